// Mappings that touch a retired concept, with its successor where the release names one.
MATCH (subject:Concept)-[m:EXACT_MATCH|BROAD_MATCH|NARROW_MATCH|RELATED_MATCH|PROPOSED_MATCH]->(object:Concept)
UNWIND [concept IN [subject, object] WHERE concept.obsolete] AS retired
RETURN subject.id AS subjectId, type(m) AS relation, object.id AS objectId,
       retired.id AS retiredId, retired.replacedBy AS replacedBy, m.reviewedBy AS reviewedBy
ORDER BY subjectId, objectId;
