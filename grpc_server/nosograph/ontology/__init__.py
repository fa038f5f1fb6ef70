"""Loading, holding and searching ontologies."""
