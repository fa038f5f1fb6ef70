// One row for each mapping in force.
MATCH (subject:Concept)-[m:EXACT_MATCH|BROAD_MATCH|NARROW_MATCH|RELATED_MATCH]->(object:Concept)
RETURN split(subject.id, ':')[0] AS source, subject.id AS subjectId, subject.name AS subjectName,
       type(m) AS relation, type(m) IN ['EXACT_MATCH', 'BROAD_MATCH'] AS implies,
       split(object.id, ':')[0] AS target, object.id AS objectId, object.name AS objectName,
       toFloat(m.confidence) AS confidence, m.method AS method, m.reviewedBy AS reviewedBy;
