// The surest proposals that await review
MATCH path = ()-[m:PROPOSED_MATCH]->()
RETURN path ORDER BY m.confidence DESC LIMIT 25
