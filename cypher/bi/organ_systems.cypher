// For each of HPO's organ systems, the terms under it and the codes that imply one of them.
MATCH (term:Phenotype)-[:IS_A*0..]->(system:Phenotype)-[:IS_A]->(:Concept {id: 'HP:0000118'})
WITH DISTINCT system, term
OPTIONAL MATCH (code:IcdCode)-[:EXACT_MATCH|BROAD_MATCH]->(term)
RETURN system.id AS systemId, system.name AS systemName, count(DISTINCT term) AS terms, count(DISTINCT code) AS codes;
