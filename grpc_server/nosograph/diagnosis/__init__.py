"""Differential diagnosis from HPO findings."""
