"""A local Neo4j with the plugin, beside a model server."""
