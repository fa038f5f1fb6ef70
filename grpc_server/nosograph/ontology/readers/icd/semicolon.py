"""The codes, groups and chapters files of WHO and of the German edition."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile
from typing import NamedTuple

from nosograph.ontology.readers.builder import ReleaseBuilder, squeeze
from nosograph.ontology.readers.icd.codes import CATEGORY, CODE, Level, chapter_code, level_of
from nosograph.ontology.readers.icd.hierarchy import link_hierarchy
from nosograph.ontology.readers.request import Request
from nosograph.ontology.release import Concept, Release
from nosograph.reading.archives import the_only
from nosograph.reading.document import DOWNLOAD_AGAIN, Document
from nosograph.reading.table import Record, headerless_table, openings

_LINE_START = re.compile(r'^"?(\d\d?|[A-Z]\d\d)"?[;,\t]', re.MULTILINE)
_CHAPTERS = 22
_SAMPLE_ROWS = 30


class _Layout(NamedTuple):
    name: str
    # How a row starts, written with semicolons.
    row: re.Pattern[str]
    # The columns of the code, or of a range's two ends, and last of the title.
    columns: tuple[int, ...]


_LAYOUTS = {
    Level.CODE: _Layout(
        "codes", re.compile(rf"[345];[NT];[A-Z];\d\d?;{CATEGORY};[^;]+;{CODE};[^;]+;[^;]"), (6, 8)
    ),
    Level.BLOCK: _Layout("groups", re.compile(rf"{CATEGORY};{CATEGORY};\d\d?;[^;]"), (0, 1, 3)),
    Level.CHAPTER: _Layout("chapters", re.compile(r"\d\d?;[^;]+;*$"), (0, 1)),
}


def is_semicolon_file(document: Document) -> bool:
    return document.is_text and bool(_LINE_START.search(document.head) and _part(document))


def _part(document: Document) -> tuple[Level, Iterator[Record]] | None:
    """Which of the three files this is, and its rows below any title."""
    for first, rest in openings(document, _SAMPLE_ROWS):
        rows = list(dropwhile(lambda row: not "".join(row[1][1:]).strip(), first))
        for level, layout in _LAYOUTS.items():
            if rows and _fits(layout, rows[0]) and (level is not Level.CHAPTER or _are_chapters(rows)):
                return level, chain(rows, rest)
    return None


def _fits(layout: _Layout, row: Record) -> bool:
    return bool(layout.row.match(";".join(cell.strip().replace(";", ",") for cell in row[1])))


def _are_chapters(rows: list[Record]) -> bool:
    """Any short numbered list looks much the same, so it takes two digits or all the chapters."""
    numbers = [row[1][0].strip() for row in rows if _fits(_LAYOUTS[Level.CHAPTER], row)]
    is_whole = len(numbers) >= _CHAPTERS - 1
    return max(map(int, numbers)) <= _CHAPTERS and (is_whole or min(map(len, numbers)) == 2)


def read_semicolon_files(request: Request) -> Release:
    ontology = request.ontology("ICD10")
    builder = ReleaseBuilder(request.document)
    parts = [(document, *part) for document in request.documents if (part := _part(document))]
    for _, level, rows in parts:
        builder.document = the_only([document for document, other, _ in parts if other is level])
        _add_part(builder, ontology, level, rows)
    levels = {level for _, level, _ in parts}
    stored = request.stored(ontology) if len(levels) < len(Level) else {}
    untouched = frozenset(i for i in stored if level_of(i.partition(":")[2]) not in levels)
    link_hierarchy(builder, ontology, chain(builder.concepts, untouched))
    present = {*levels, *(level_of(i.partition(":")[2]) for i in untouched)}
    if missing := [layout.name for level, layout in _LAYOUTS.items() if level not in present]:
        builder.notes.append(f"To complete the hierarchy, also load the file of {' and of '.join(missing)}.")
    return builder.build(ontology, None, untouched)


def _add_part(builder: ReleaseBuilder, ontology: str, level: Level, rows: Iterator[Record]) -> None:
    layout, first = _LAYOUTS[level], next(rows)
    width = len(first[1])
    table = headerless_table(builder.document, chain([first], rows), width, range(width))
    for row in table.rows:
        number, cells = row
        if not _fits(layout, row):
            raise table.error(
                number, f"the line is cut short, or is not one of a {layout.name} file. {DOWNLOAD_AGAIN}"
            )
        *ends, title = (cells[column] for column in layout.columns)
        code = chapter_code(int(ends[0])) if level is Level.CHAPTER else "-".join(ends)
        builder.add(Concept(f"{ontology}:{code}", squeeze(title)), table.place(number))
