// Loads $file from import/, or updates its ontology to that release.
CALL noso.ontology.load($file) YIELD ontology, version, added, changed, retired, mappingsToReview, notes
RETURN ontology, version, added, changed, retired, mappingsToReview, notes;
