// The leading diagnosis of every patient of $source who is under $concept.
CALL noso.patient.cohort($source, $concept) YIELD patientId
WITH collect(patientId) AS patients
CALL noso.patient.diagnose($source, patients, {topK: 1})
YIELD patientId, diseaseId, diseaseName, coverage, matched, vague
RETURN patientId, diseaseId, diseaseName, coverage, matched, vague
ORDER BY patientId;
