"""Nosograph: the model server and the command."""
