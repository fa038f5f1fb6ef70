"""A local list of codes in CSV, TSV or xlsx."""

import re
from collections import Counter

from nosograph.ontology.readers.builder import ReleaseBuilder, squeeze
from nosograph.ontology.readers.request import Request
from nosograph.ontology.release import IS_A, Concept, Release, prefix_of
from nosograph.reading.curies import is_curie, prefixed
from nosograph.reading.table import Record, Table, find_table

_HEADERS = {
    "id": ["id", "code", "concept_id", "concept_code", "identifier", "curie"],
    "name": ["name", "label", "title", "term", "concept_name", "display", "description"],
    "parent": ["parent", "parents", "parent_id", "parent_ids", "parent_code", "is_a", "broader"],
    "synonyms": ["synonyms", "synonym", "aliases", "alias"],
    "definition": ["definition"],
}
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?E\+\d\d+")


def find_code_list(request: Request) -> Table | None:
    columns, named = request.config.named_columns(_HEADERS)
    return find_table(request.document, columns, {"id", "name", *named}, request.config.sheet)


def read_code_list(request: Request, table: Table) -> Release:
    rows = list(table.rows)
    ontology, written_prefix = _ontology(request, rows)

    def final_id(written: str, number: int) -> str:
        if _SCIENTIFIC.fullmatch(written):
            raise table.error(
                number,
                f"Excel has turned a code into {written}. Format the column as Text and enter it again.",
            )
        return prefixed(written.removeprefix(written_prefix), ontology)

    builder = ReleaseBuilder(request.document)
    separator = request.config.separator
    for number, (code, name, parents, synonyms, definition) in rows:
        if not code or not name:
            raise table.error(
                number, f"the row has no {'name' if code else 'id'}. Fill it in, or remove the row."
            )
        concept = Concept(final_id(code, number), squeeze(name), _split(synonyms, separator))
        concept.definition = squeeze(definition) or None
        builder.add(concept, table.place(number))
        for parent in _split(parents, separator):
            builder.link(concept.id, IS_A, final_id(parent, number), table.place(number))
    if table.unused:
        builder.notes.append(
            f"These columns were not read: {', '.join(table.unused)}. "
            f"To use one, name its role: {{columns: {{parent: '{table.unused[0]}'}}}}."
        )
    return builder.build(ontology, None)


def _ontology(request: Request, rows: list[Record]) -> tuple[str, str]:
    """The list's name, and the prefix with its colon that this name replaces."""
    prefixes = Counter(prefix_of(code) if is_curie(code) else "" for _, (code, *_) in rows)
    own = prefixes.most_common(1)[0][0]
    if not own or request.config.ontology in prefixes:
        return request.ontology("LOCAL"), ""
    return request.config.ontology or own, f"{own}:"


def _split(cell: str, separator: str | None) -> list[str]:
    """By default a semicolon parts values only where no bar does."""
    separator = separator or ("|" if "|" in cell else ";")
    parts = (squeeze(part) for line in cell.splitlines() for part in line.split(separator))
    return [part for part in parts if part]
