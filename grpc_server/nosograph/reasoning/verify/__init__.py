"""Triples checked against the graph, and reviewed where it is silent (KGARevion, Su et al. 2025)."""
