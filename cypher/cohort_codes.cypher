// How many patients of $source are under $concept through each code.
CALL noso.patient.cohort($source, $concept) YIELD codes
UNWIND codes AS code
WITH code, count(*) AS patients
OPTIONAL MATCH (concept:Concept {id: code})
RETURN code, concept.name AS name, patients
ORDER BY patients DESC, code;
