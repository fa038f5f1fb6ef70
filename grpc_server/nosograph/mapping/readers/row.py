"""What a mapping file says, whatever its format."""

from typing import NamedTuple


class MappingRow(NamedTuple):
    # Either id is None where the file says that no term was found.
    subject_id: str | None
    # exactMatch, broadMatch, narrowMatch, relatedMatch, closeMatch, hasDbXref, or another predicate's CURIE.
    predicate: str
    object_id: str | None
    negated: bool = False
    confidence: float | None = None
    justification: str | None = None
    comment: str | None = None
    reviewer: str | None = None
    # The prefix of that side's id, or the ontology that was searched where it has none.
    subject_source: str | None = None
    object_source: str | None = None
    other: str | None = None
    place: str = ""
