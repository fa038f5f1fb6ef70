// Every code that implies a phenotype at or under $phenotype.
MATCH (term:Phenotype)-[:IS_A*0..]->(:Concept {id: $phenotype})
WITH DISTINCT term
MATCH (code:IcdCode)-[m:EXACT_MATCH|BROAD_MATCH]->(term)
RETURN code.id AS codeId, code.name AS codeName, type(m) AS relation, term.id AS termId, term.name AS termName
ORDER BY codeId, termId;
