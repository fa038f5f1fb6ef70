// What to examine next in $patient of $source.
CALL noso.patient.phenotypes($source, $patient) YIELD id, assertion
WITH collect(CASE assertion WHEN 'present' THEN id END) AS observed,
     collect(CASE assertion WHEN 'negated' THEN id END) AS excluded
CALL noso.diagnose.next(observed, {excluded: excluded, topK: 5}) YIELD id, name, score, ifPresent
RETURN id, name, score, ifPresent;
