"""A knowledge graph as rows of head, relation and tail."""

from collections import Counter
from functools import cache
from itertools import chain

from nosograph.ontology.readers.builder import ReleaseBuilder, link_type, squeeze
from nosograph.ontology.readers.request import Request
from nosograph.ontology.release import Concept, Release
from nosograph.reading.curies import curie_of, local_name, prefixed
from nosograph.reading.table import Record, Table, find_table, headerless_table, openings

_HEADERS = {
    "head": ["head", "subject", "source", "from", "head_id", "source_id"],
    "relation": ["relation", "predicate", "relationship", "relation_type", "rel", "type"],
    "tail": ["tail", "object", "target", "to", "tail_id", "target_id"],
}
_SAMPLE_ROWS = 2_000


def find_triples(request: Request) -> Table | None:
    columns, named = request.config.named_columns(_HEADERS)
    headed = find_table(request.document, columns, {"head", "tail", *named}, request.config.sheet)
    return headed if headed or request.config.columns else _headerless(request)


def _headerless(request: Request) -> Table | None:
    config = request.config
    for start, rows in openings(request.document, _SAMPLE_ROWS, config.sheet):
        sample = [row for row in start if not _is_comment(row)]
        width = len(sample[0][1]) if sample else 0
        if width not in (2, 3):
            continue
        # "#Drug Gene" above two columns is how SNAP and its like mark an edge list.
        marked = width == 2 and _is_comment(start[0]) and len(start[0][1]) == 2
        if config.format or config.relation or marked or (width == 3 and _looks_like_triples(sample)):
            body = (row for row in chain(sample, rows) if not _is_comment(row))
            return headerless_table(request.document, body, width, (0, 1 if width == 3 else -1, width - 1))
    return None


def _is_comment(row: Record) -> bool:
    return row[1][0].startswith("#")


def _looks_like_triples(sample: list[Record]) -> bool:
    """Relations recur where a list's names do not, and a header's words would occur once."""
    relations = {cells[1] for _, cells in sample if len(cells) > 1}
    uses = Counter(cell for _, cells in sample for cell in cells)
    return len(relations) <= 0.75 * len(sample) and any(uses[cell] > 1 for cell in sample[0][1])


def read_triples(request: Request, table: Table) -> Release:
    ontology = request.ontology("KG")
    builder = ReleaseBuilder(request.document)
    # Nodes that only triples have declared are nameless, so they do not count as a loaded ontology.
    is_loaded = cache(lambda prefix: prefix != ontology and any(request.stored(prefix).values()))
    type_of = cache(lambda text: link_type(local_name(text) if "//" in text else text.removeprefix("rdfs:")))

    @cache
    def node(written: str) -> str:
        node_id = curie_of(written) or prefixed(written, ontology)
        prefix, _, local = node_id.partition(":")
        if node_id not in builder.concepts and not is_loaded(prefix):
            name = squeeze(local.replace("_", " ")) if prefix == ontology else None
            builder.add(Concept(node_id, name), "")
        return node_id

    for number, (head, relation, tail) in table.rows:
        if not head or not tail:
            raise table.error(
                number, f"the row has no {'tail' if head else 'head'}. Fill it in, or remove the row."
            )
        if not (relation_type := type_of(relation or request.config.relation or "")):
            raise table.error(
                number, "the row has no relation. Add one, or name one for all rows: {relation: 'TARGETS'}."
            )
        builder.link(node(head), relation_type, node(tail), table.place(number))
    return builder.build(ontology, None)
