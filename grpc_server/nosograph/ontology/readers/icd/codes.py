"""The ids and titles of ICD chapters, blocks and codes."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from nosograph.ontology.readers.builder import squeeze

# QA0 is a category of ICD-10-CM, so the second character may be a letter where the third is a digit.
CATEGORY = r"[A-Z](?:\d[0-9A-Z]|[A-Z]\d)"
CODE = rf"{CATEGORY}(?:\.[0-9A-Z]{{1,4}})?"
BLOCK = rf"{CATEGORY}-{CATEGORY}"
_CHAPTER = "CHAPTER-"
_TRAILING_RANGE = re.compile(rf"\s*\(({CATEGORY}(?:-{CATEGORY})?)\)$")


class Level(Enum):
    CODE = auto()
    BLOCK = auto()
    CHAPTER = auto()


def level_of(code: str) -> Level:
    if code.startswith(_CHAPTER):
        return Level.CHAPTER
    return Level.BLOCK if code[3:4] == "-" else Level.CODE


def dotted(code: str) -> str:
    code = code.replace(".", "")
    return f"{code[:3]}.{code[3:]}" if len(code) > 3 else code


def chapter_code(number: int) -> str:
    """Not the chapter's range, which a block may have too."""
    return f"{_CHAPTER}{number:02}"


def block_code(span: str) -> str:
    return span if "-" in span else f"{span}-{span}"


def split_range(title: str | None) -> tuple[str, str | None]:
    """A title without its trailing "(A00-A09)", and that range."""
    title = squeeze(title)
    match = _TRAILING_RANGE.search(title)
    return (title[: match.start()], block_code(match[1])) if match else (title, None)


def enclosing_block(span: str, blocks: Iterable[str]) -> str | None:
    """The narrowest other block that holds a category or a block."""
    first, last = span[:3], span[-3:]
    holding = sorted(b for b in blocks if b != span and b[:3] <= first and last <= b[4:])
    return min(reversed(holding), key=lambda block: block[4:], default=None)
