"""Finds the concepts whose names are closest to a text, by meaning and by spelling."""
