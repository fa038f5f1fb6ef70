// Maps the ontology $source to $target, and counts the mappings by kind.
CALL noso.map.write($source, $target);
MATCH (:Concept {ontology: $source})-[m:EXACT_MATCH|BROAD_MATCH|NARROW_MATCH|RELATED_MATCH|PROPOSED_MATCH]->(:Concept {ontology: $target})
RETURN type(m) AS kind, count(*) AS mappings
ORDER BY kind;
