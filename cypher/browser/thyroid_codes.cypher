// The codes of thyroid findings
MATCH path = (:IcdCode)-[:EXACT_MATCH]->()-[:IS_A*0..2]->(:Concept {id: 'HP:0000820'})
RETURN path
