"""Decides how a concept relates to its candidates, how surely, and why."""
