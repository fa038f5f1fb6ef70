// Loads HPO with its disease and gene annotations, or updates them to a new release.
// First copy the three files into import/.
CALL noso.ontology.load('hp.obo') YIELD ontology, version, added, changed, retired, mappingsToReview
RETURN *;
CALL noso.ontology.load('phenotype.hpoa') YIELD ontology, version, added, changed, retired
RETURN *;
CALL noso.ontology.load('genes_to_phenotype.txt') YIELD ontology, added, changed, retired
RETURN *;
