"""Reads the mappings of an SSSOM file or of UMLS."""

from nosograph.mapping.readers.formats import MappingReadConfig, read_mappings
from nosograph.mapping.readers.row import MappingRow

__all__ = ["MappingReadConfig", "MappingRow", "read_mappings"]
