"""SKOS mapping predicates, and the relationship types that store them."""

EXACT = "exactMatch"
BROAD = "broadMatch"
NARROW = "narrowMatch"
RELATED = "relatedMatch"
CLOSE = "closeMatch"
# A shared UMLS concept or a cross-reference: evidence of a match, of no known kind.
CROSS_REFERENCE = "hasDbXref"
NO_MATCH = "none"

IN_FORCE = {
    EXACT: "EXACT_MATCH",
    BROAD: "BROAD_MATCH",
    NARROW: "NARROW_MATCH",
    RELATED: "RELATED_MATCH",
    CLOSE: "RELATED_MATCH",
}
PROPOSED = "PROPOSED_MATCH"
REJECTED = "REJECTED_MATCH"
MAPPING_TYPES = tuple(dict.fromkeys([*IN_FORCE.values(), PROPOSED, REJECTED]))
