"""SSSOM tables, with their metadata embedded or in a YAML file beside them."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from nosograph.files import InputFile
from nosograph.mapping.readers.row import MappingRow
from nosograph.reading.curies import (
    OBO_BASE,
    OBO_IN_OWL,
    OWL,
    PREFIX,
    RDFS,
    SKOS,
    curie_of,
    is_curie,
    obo_name,
    usual_prefix,
)
from nosograph.reading.document import Document
from nosograph.reading.table import Table, is_workbook, mentions, read_table

MAX_METADATA_LINES = 10_000

_REQUIRED = ("subject_id", "predicate_id", "object_id")
# The slots for which a value in the metadata is the default. A set's comment is about the set.
_INHERITED = (
    "confidence",
    "mapping_justification",
    "reviewer_label",
    "reviewer_id",
    "subject_source",
    "object_source",
)
_SLOTS = (*_REQUIRED, *_INHERITED, "predicate_modifier", "comment", "other")
_SSSOM = "https://w3id.org/sssom/"
_BUILT_IN = {"skos": SKOS, "owl": OWL, "rdfs": RDFS, "oboInOwl": OBO_IN_OWL, "oio": OBO_IN_OWL}
_BUILT_IN |= {"sssom": _SSSOM, "obo": OBO_BASE}
_NO_TERM = {f"{_SSSOM}NoTermFound", f"{_SSSOM}NoMapping"}
_PREDICATES = {
    **{f"{SKOS}{kind}Match": f"{kind}Match" for kind in ("exact", "broad", "narrow", "related", "close")},
    f"{OBO_IN_OWL}hasDbXref": "hasDbXref",
    f"{OWL}equivalentClass": "exactMatch",
    f"{OWL}sameAs": "exactMatch",
    f"{RDFS}subClassOf": "broadMatch",
}
_PREDICATES_BY_NAME = {name.lower(): name for name in _PREDICATES.values()}
_LIST_ITEM = re.compile(r"(?:\\[\\|]|[^|])+")


def is_sssom(document: Document) -> bool:
    return is_workbook(document) or mentions(document, *_REQUIRED)


def read_sssom(
    document: Document, file: InputFile, members: list[Document], sheet: str | None
) -> Iterator[MappingRow]:
    remedy = "Load an SSSOM table or UMLS's MRCONSO.RRF; a terminology goes to noso.ontology.load."
    table = read_table(document, {slot: [slot] for slot in _SLOTS}, _REQUIRED, remedy, sheet)
    metadata = _external_metadata(document, file, members) | _embedded_metadata(table)
    prefixes = metadata.get("curie_map") or {}
    if not isinstance(prefixes, dict) or not all(isinstance(base, str) for base in prefixes.values()):
        raise document.error("", "curie_map is not a map of prefixes. Write each as 'HP: http://...'.")
    reader = _RowReader(_BUILT_IN | prefixes)
    defaults = {slot: _as_cell(metadata[slot]) for slot in _INHERITED if slot in metadata}
    for number, cells in table.rows:
        slots = {slot: cell or defaults.get(slot, "") for slot, cell in zip(_SLOTS, cells, strict=True)}
        try:
            yield reader.row(slots, table.place(number))
        except _BadSlotError as error:
            slot, remedy = error.args
            value = f"'{slots[slot]}'" if slots[slot] else "empty"
            raise table.error(number, f"{slot} is {value}. {remedy}") from None


class _BadSlotError(Exception):
    """Holds the slot's name and the remedy."""


class _RowReader:
    def __init__(self, prefixes: Mapping[str, str]) -> None:
        self._prefixes = prefixes
        self._predicate = cache(self._read_predicate)

    def row(self, slots: Mapping[str, str], place: str) -> MappingRow:
        subject_id, object_id = self._id(slots, "subject_id"), self._id(slots, "object_id")
        if slots["predicate_modifier"].lower() not in ("", "not"):
            raise _BadSlotError("predicate_modifier", "Write Not, or leave it empty.")
        return MappingRow(
            subject_id,
            self._predicate(slots["predicate_id"]),
            object_id,
            negated=bool(slots["predicate_modifier"]),
            confidence=_confidence(slots["confidence"]),
            justification=slots["mapping_justification"] or None,
            comment=slots["comment"] or None,
            reviewer=", ".join(_items(slots["reviewer_label"] or slots["reviewer_id"])) or None,
            subject_source=self._source(subject_id, slots["subject_source"]),
            object_source=self._source(object_id, slots["object_source"]),
            other=slots["other"] or None,
            place=place,
        )

    def _iri(self, written: str) -> str:
        prefix, _, local = written.partition(":")
        return self._prefixes[prefix] + local if prefix in self._prefixes else written

    def _curie(self, written: str) -> str | None:
        if curie := curie_of(self._iri(written)):
            return curie
        if is_curie(written):
            prefix, _, local = written.partition(":")
            return f"{usual_prefix(prefix)}:{local}"
        bases = [(base, prefix) for prefix, base in self._prefixes.items() if written.startswith(base)]
        return f"{max(bases)[1]}:{written.removeprefix(max(bases)[0])}" if bases else None

    def _id(self, slots: Mapping[str, str], slot: str) -> str | None:
        if self._iri(slots[slot]) in _NO_TERM:
            return None
        if curie := self._curie(slots[slot]):
            return curie
        raise _BadSlotError(slot, "Write an id with its prefix, such as HP:0001250, or sssom:NoTermFound.")

    def _read_predicate(self, written: str) -> str:
        known = _PREDICATES.get(self._iri(written)) or _PREDICATES_BY_NAME.get(
            written.lower().removeprefix("skos:")
        )
        if predicate := known or self._curie(written):
            return predicate
        raise _BadSlotError("predicate_id", "Write a predicate such as skos:exactMatch.")

    def _source(self, concept_id: str | None, written: str) -> str | None:
        if concept_id:
            return concept_id.partition(":")[0]
        if self._iri(written).startswith(OBO_BASE) and written not in self._prefixes:
            return obo_name(self._iri(written))
        name = written.removeprefix("infores:").removesuffix(":")
        return usual_prefix(name) if re.fullmatch(PREFIX, name) else None


def _confidence(text: str) -> float | None:
    if not text:
        return None
    try:
        # A value from 0 to 1 has no thousands, so a comma can only be a decimal one.
        value = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = -1
    if not 0 <= value <= 1:
        raise _BadSlotError("confidence", "Write a number from 0 to 1.")
    return value


def _items(cell: str) -> list[str]:
    return [re.sub(r"\\([\\|])", r"\1", item).strip() for item in _LIST_ITEM.findall(cell)]


def _as_cell(value: object) -> str:
    items = value if isinstance(value, list) else [value]
    return "|".join(re.sub(r"[\\|]", r"\\\g<0>", item) for item in items if isinstance(item, str))


def _embedded_metadata(table: Table) -> dict[str, Any]:
    # Saved as CSV, a line that has commas falls into several cells.
    lines = [", ".join(filter(None, cells)) for cells in table.preamble]
    yaml_lines = [line[1:] if line.startswith("#") else "" for line in lines]
    return _parse_yaml(table.document, "\n".join(yaml_lines))


def _external_metadata(document: Document, file: InputFile, members: list[Document]) -> dict[str, Any]:
    path = PurePosixPath(document.name.removesuffix(".gz").removesuffix(".zip"))
    stems = (path.stem, f"{path.stem}.sssom", path.stem.removesuffix(".sssom"))
    for name in dict.fromkeys(stem + suffix for stem in stems for suffix in (".yml", ".yaml")):
        found = next((member for member in members if member.name == str(path.with_name(name))), None)
        if found is None and (sibling := file.sibling(name)):
            found = Document(sibling.name, sibling.open, document.encoding)
        if found:
            return _parse_yaml(found, "".join(islice(found.lines(), MAX_METADATA_LINES)))
    return {}


def _parse_yaml(document: Document, text: str) -> dict[str, Any]:
    import yaml

    try:
        # This loader builds only text, lists and maps, so a prefix such as NO stays text.
        metadata = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise document.error(
            f"line {mark.line + 1}" if mark else "",
            "the metadata is not valid YAML. Correct its indentation, and quote values that hold ': '.",
        ) from None
    return metadata if isinstance(metadata, dict) else {}
