"""The codes, groups and chapters files of WHO and of the German edition."""

import re
from itertools import chain

from nosograph.ontology.readers.builder import ReleaseBuilder, squeeze
from nosograph.ontology.readers.icd.codes import BLOCK, CATEGORY, CODE, Level, chapter_code, level_of
from nosograph.ontology.readers.icd.hierarchy import link_hierarchy
from nosograph.ontology.readers.request import Request
from nosograph.ontology.release import Concept, Release
from nosograph.reading.archives import the_only
from nosograph.reading.document import DOWNLOAD_AGAIN, Document
from nosograph.reading.table import headerless_table, records

_FIRST_LINES = {
    Level.CODE: re.compile(rf"[345];[NT];[A-Z];\d\d?;{CATEGORY};[^;]+;{CODE};[^;]+;"),
    Level.BLOCK: re.compile(rf"{CATEGORY};{CATEGORY};\d\d?;"),
}
_FILES = {Level.CODE: "codes", Level.BLOCK: "groups", Level.CHAPTER: "chapters"}
_CHAPTERS = 22


def is_semicolon_file(document: Document) -> bool:
    return _level(document) is not None


def _level(document: Document) -> Level | None:
    for level, pattern in _FIRST_LINES.items():
        if pattern.match(document.head):
            return level
    lines = [line for line in document.head.splitlines() if line.strip("; ")]
    numbers = [match[1] for line in lines if (match := re.match(r'(\d\d?);("|[^;]+;*$)', line))]
    if not numbers or len(numbers) < len(lines) - 1 or max(map(int, numbers)) > _CHAPTERS:
        return None
    # Any short numbered list looks much the same, so it takes two digits or all the chapters.
    is_whole = len(numbers) >= _CHAPTERS - 1
    return Level.CHAPTER if lines[0][0].isdigit() and (is_whole or min(map(len, numbers)) == 2) else None


def read_semicolon_files(request: Request) -> Release:
    ontology = request.ontology("ICD10")
    builder = ReleaseBuilder(request.document)
    levels = [level for level in Level if level in map(_level, request.documents)]
    for level in levels:
        builder.document = the_only([document for document in request.documents if _level(document) is level])
        _add_part(builder, ontology, level)
    stored = request.stored(ontology) if len(levels) < len(Level) else {}
    untouched = frozenset(i for i in stored if level_of(i.partition(":")[2]) not in levels)
    link_hierarchy(builder, ontology, chain(builder.concepts, untouched))
    present = {*levels, *(level_of(i.partition(":")[2]) for i in untouched)}
    if missing := [name for level, name in _FILES.items() if level not in present]:
        builder.notes.append(f"To complete the hierarchy, also load the file of {' and of '.join(missing)}.")
    return builder.build(ontology, None, untouched)


def _add_part(builder: ReleaseBuilder, ontology: str, level: Level) -> None:
    document = builder.document
    width = next(len(cells) for _, cells in records(document, ";") if any(cells))
    positions = {Level.CODE: (6, 8), Level.BLOCK: (0, 1, 3), Level.CHAPTER: (0, 1)}[level]
    table = headerless_table(document, records(document, ";"), width, positions)
    pattern = re.compile({Level.CODE: CODE, Level.BLOCK: BLOCK, Level.CHAPTER: r"\d\d?"}[level])
    for number, (*parts, title) in table.rows:
        code = "-".join(parts)
        if not pattern.fullmatch(code) or not title:
            raise table.error(
                number, f"this line of the {_FILES[level]} file lacks its code or title. {DOWNLOAD_AGAIN}"
            )
        code = chapter_code(int(code)) if level is Level.CHAPTER else code
        builder.add(Concept(f"{ontology}:{code}", squeeze(title)), table.place(number))
