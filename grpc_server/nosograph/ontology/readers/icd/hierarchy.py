"""ICD's hierarchy from its ids alone, for files that each hold a part of it."""

from bisect import bisect_right
from collections.abc import Iterable

from nosograph.ontology.readers.builder import ReleaseBuilder
from nosograph.ontology.readers.icd.codes import Level, chapter_code, enclosing_block, level_of
from nosograph.ontology.release import IS_A

# Every edition of ICD-10 starts its chapters here. Chapter 22, the U codes, came last.
_CHAPTER_STARTS = sorted(
    (start, number)
    for number, start in enumerate(
        ["A", "C", "D5", "E", "F", "G", "H", "H6", *"IJKLMNOPQRS", "V", "Z", "U"], 1
    )
)
# ICD-10-CM files these categories out of alphabetical order.
_FILED_WITH = {"C4A": "C43", "M1A": "M10", "Z3A": "Z36"}


def ancestors_of(code: str) -> list[str]:
    """The codes that this one would subdivide, nearest first."""
    return [code[:length] for length in range(len(code) - 1, 2, -1) if length != 4]


def link_hierarchy(builder: ReleaseBuilder, ontology: str, ids: Iterable[str]) -> None:
    """Links each id to its nearest ancestor among them: code, category, block, chapter."""
    codes = {concept_id.partition(":")[2] for concept_id in ids}
    blocks = {code for code in codes if level_of(code) is Level.BLOCK}
    parents: dict[str, str | None] = {}
    homes: dict[str, str | None] = {}
    for code in codes:
        if level_of(code) is Level.CODE:
            category = code[:3]
            if category not in homes:
                homes[category] = enclosing_block(_FILED_WITH.get(category, category), blocks)
            parents[code] = next((a for a in ancestors_of(code) if a in codes), homes[category])
    headings = blocks - set(homes.values())
    parents |= {block: enclosing_block(block, headings) for block in blocks}
    for code, parent in parents.items():
        parent = parent or _chapter_of(code)
        if parent in codes:
            builder.link(f"{ontology}:{code}", IS_A, f"{ontology}:{parent}", "")


def _chapter_of(code: str) -> str:
    return chapter_code(_CHAPTER_STARTS[bisect_right(_CHAPTER_STARTS, (code, 0)) - 1][1])
