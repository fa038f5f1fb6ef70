"""Mapping one ontology to another."""
