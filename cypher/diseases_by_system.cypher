// How many diseases affect each of HPO's organ systems.
MATCH (system:Phenotype)-[:IS_A]->(:Concept {id: 'HP:0000118'})
MATCH (term:Phenotype)-[:IS_A*0..]->(system)
WITH DISTINCT system, term
MATCH (disease:Disease)-[:HAS_PHENOTYPE]->(term)
RETURN system.id AS systemId, system.name AS systemName, count(DISTINCT disease) AS diseases
ORDER BY diseases DESC, systemId;
