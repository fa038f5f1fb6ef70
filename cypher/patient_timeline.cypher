// The codes of $patient in $source in the order of time, each with its chapter.
CALL noso.patient.encounters($source, $patient) YIELD encounterId, start, codes
UNWIND codes AS code
OPTIONAL MATCH (concept:Concept {id: code})
OPTIONAL MATCH (concept)-[:IS_A*]->(top:Concept) WHERE NOT (top)-[:IS_A]->()
RETURN start, encounterId, code, concept.name AS name, min(top.name) AS chapter
ORDER BY start, encounterId, code;
