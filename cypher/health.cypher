// Fails unless the model server answers, has the plugin's version, and can embed.
CALL noso.embed(['health']) YIELD embedding
CALL noso.info() YIELD name, value
RETURN name, value;
