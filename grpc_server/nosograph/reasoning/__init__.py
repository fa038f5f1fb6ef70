"""Answers that the graph backs."""
