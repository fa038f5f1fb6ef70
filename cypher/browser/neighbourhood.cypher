// A concept, found by its words, with its parents and children
CALL noso.search('underactive thyroid', {ontology: 'HP', topK: 1}) YIELD concept
MATCH path = (concept)-[:IS_A]-()
RETURN path
