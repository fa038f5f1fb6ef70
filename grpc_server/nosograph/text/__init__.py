"""Finds the findings in clinical notes. No word of a note outlives its call."""
