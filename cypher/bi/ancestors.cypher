// Each concept with itself and with every concept above it. Join on conceptId to roll up.
MATCH (concept:Concept)-[:IS_A*0..]->(ancestor:Concept)
WITH DISTINCT concept, ancestor
RETURN split(concept.id, ':')[0] AS ontology, concept.id AS conceptId, concept.name AS conceptName,
       ancestor.id AS ancestorId, ancestor.name AS ancestorName, NOT EXISTS { (ancestor)-[:IS_A]->() } AS isTop;
