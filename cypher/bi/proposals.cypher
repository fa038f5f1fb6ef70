// The review queue of every pair of ontologies. Doubt is 1 at a confidence of 0.5.
MATCH (subject:Concept)-[m:PROPOSED_MATCH]->(object:Concept)
WHERE NOT (subject)-[:EXACT_MATCH|BROAD_MATCH|NARROW_MATCH|RELATED_MATCH]->(object)
RETURN split(subject.id, ':')[0] AS source, subject.id AS subjectId, subject.name AS subjectName,
       m.predicate AS predicate,
       split(object.id, ':')[0] AS target, object.id AS objectId, object.name AS objectName,
       toFloat(m.confidence) AS confidence, round(1 - 2 * abs(coalesce(m.confidence, 0.5) - 0.5), 3) AS doubt,
       m.rationale AS rationale;
