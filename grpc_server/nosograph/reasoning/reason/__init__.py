"""Answers from triples that were generated, reviewed and revised."""
