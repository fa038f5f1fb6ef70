"""UMLS's MRCONSO.RRF: the pairs of codes that share a concept."""

import re
from collections.abc import Iterator

from nosograph.mapping.readers.row import MappingRow
from nosograph.reading.document import DOWNLOAD_AGAIN, Document

_FIELDS = 18
_CUI, _SOURCE, _CODE, _SUPPRESS = 0, 11, 13, 16
_CHUNK_BYTES = 1 << 20
_FIRST_LINE = re.compile(r"C\d{7}\|[A-Z]{3}\|[PS]\|L\d+\|\w+\|S\d+\|[YN]\|A\d+\|")
# Where UMLS's abbreviation of a source is not the ontology's name.
_SOURCES = {
    "HP": "HPO",
    "ICD10GM": "DMDICD10",
    "MESH": "MSH",
    "NCIT": "NCI",
    "ORPHA": "ORPHANET",
    "SNOMEDCT": "SNOMEDCT_US",
}

# For each CUI, its ids in one ontology and the first line of each.
_Atoms = dict[str, dict[str, int]]


def is_mrconso(document: Document) -> bool:
    return _FIRST_LINE.match(document.head) is not None


def read_mrconso(document: Document, source: str, target: str) -> Iterator[MappingRow]:
    """Memory grows with the two ontologies, not with the file, which need not be sorted."""
    atoms: dict[str, _Atoms] = {source: {}, target: {}}
    for first_line, chunk in _checked_chunks(document):
        for ontology, found in atoms.items():
            _collect(chunk, first_line, ontology, found)
    for ontology, found in atoms.items():
        if not found:
            raise document.error(
                "",
                f"it has no current row of the source {_SOURCES.get(ontology, ontology)}. Use a UMLS subset "
                "that has it, or choose the ontologies: {source: 'ICD10CM', target: 'HP'}.",
            )
    pairs: dict[tuple[str, str], tuple[int, list[str]]] = {}
    for cui, subjects in atoms[source].items():
        for subject_id, line in subjects.items():
            for object_id in atoms[target].get(cui, {}):
                if object_id != subject_id:
                    pairs.setdefault((subject_id, object_id), (line, []))[1].append(cui)
    for (subject_id, object_id), (line, cuis) in pairs.items():
        yield MappingRow(
            subject_id,
            "hasDbXref",
            object_id,
            comment=f"Shared UMLS concept {', '.join(cuis)}",
            subject_source=source,
            object_source=target,
            place=f"line {line}",
        )


def _checked_chunks(document: Document) -> Iterator[tuple[int, bytes]]:
    """Runs of whole lines, each with the number of its first. Counting bars checks them without a split."""
    number = 1
    with document.open() as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            chunk += stream.readline(_CHUNK_BYTES)
            lines = chunk.count(b"\n")
            if chunk.count(b"|") != _FIELDS * lines or not chunk.endswith(b"\n"):
                for offset, line in enumerate(chunk.split(b"\n")):
                    if line.strip() and line.count(b"|") != _FIELDS:
                        raise document.error(
                            f"line {number + offset}",
                            f"it is cut short, or lacks MRCONSO's {_FIELDS} fields. {DOWNLOAD_AGAIN}",
                        )
            yield number, chunk
            number += lines


def _collect(chunk: bytes, number: int, ontology: str, atoms: _Atoms) -> None:
    abbreviation = _SOURCES.get(ontology, ontology)
    needle = f"|{abbreviation}|".encode()
    counted = end = 0
    while (hit := chunk.find(needle, end)) >= 0:
        start, end = chunk.rfind(b"\n", 0, hit) + 1, chunk.find(b"\n", hit) + 1 or len(chunk)
        number, counted = number + chunk.count(b"\n", counted, start), start
        # The fields that matter are ASCII.
        fields = chunk[start:end].decode("ascii", errors="ignore").split("|")
        if len(fields) <= _FIELDS or fields[_SOURCE] != abbreviation:
            continue
        if fields[_SUPPRESS] not in ("O", "E", "Y") and fields[_CODE] != "NOCODE":
            atoms.setdefault(fields[_CUI], {}).setdefault(_concept_id(ontology, fields[_CODE]), number)


def _concept_id(ontology: str, code: str) -> str:
    code = code.removeprefix(f"{ontology}:")
    # UMLS writes a block of WHO's ICD-10 as A00-A09.9.
    return f"{ontology}:{code.removesuffix('.9') if '-' in code and ontology.startswith('ICD') else code}"
