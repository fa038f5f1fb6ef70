// A patient, drawn
CALL noso.patient.graph('demo', 'ada') YIELD path
RETURN path
