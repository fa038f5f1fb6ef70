// Records the verdicts in $file, a CSV in import/ with the columns subjectId, objectId and verdict.
// Rows without a verdict are passed over, so a saved review queue with that column added will do.
// If one row fails, none is recorded.
LOAD CSV WITH HEADERS FROM 'file:///' + $file AS row
WITH row WHERE NOT 'verdict' IN keys(row) OR trim(row.verdict) <> ''
CALL noso.map.review(row.subjectId, row.objectId, toLower(trim(row.verdict))) YIELD subjectId
RETURN count(*) AS recorded;
