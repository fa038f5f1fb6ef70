// The proposals from $source to $target, most doubtful first: doubt is 1 at a confidence of 0.5.
// Decide each with CALL noso.map.review(subjectId, objectId, 'accept') or 'reject'.
MATCH (subject:Concept {ontology: $source})-[m:PROPOSED_MATCH]->(object:Concept {ontology: $target})
WHERE NOT (subject)-[:EXACT_MATCH|BROAD_MATCH|NARROW_MATCH|RELATED_MATCH]->(object)
RETURN subject.id AS subjectId, subject.name AS subjectName, m.predicate AS predicate,
       object.id AS objectId, object.name AS objectName, m.confidence AS confidence,
       round(1 - 2 * abs(coalesce(m.confidence, 0.5) - 0.5), 3) AS doubt, m.rationale AS rationale
ORDER BY doubt DESC, subjectId, objectId;
