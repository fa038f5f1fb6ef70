// Every disease with a phenotype at or under $phenotype, such as HP:0000818,
// "Abnormality of the endocrine system".
MATCH (term:Phenotype)-[:IS_A*0..]->(:Concept {id: $phenotype})
WITH DISTINCT term
MATCH (disease:Disease)-[:HAS_PHENOTYPE]->(term)
WITH disease, term ORDER BY term.name
RETURN disease.id AS diseaseId, disease.name AS diseaseName, collect(term.name) AS phenotypes
ORDER BY size(phenotypes) DESC, diseaseId;
