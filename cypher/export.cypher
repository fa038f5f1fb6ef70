// The mappings from $source to $target, as $format: sssom or fhir.
CALL noso.map.export($source, $target, {format: $format}) YIELD content
RETURN content;
