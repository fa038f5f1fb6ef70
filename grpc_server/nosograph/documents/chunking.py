"""Cuts a text into sentences, and packs these into chunks."""

import re
import textwrap

_ABBREVIATION = (
    r"(?<!\b[A-Z]\.)(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bDr\.)(?<!\bal\.)(?<!\bFig\.)(?<!\bSt\.)"
)
_END = re.compile(rf"(?<=[.?!]){_ABBREVIATION}\s+(?=[^a-z\s])|\n[^\S\n]*\n|\n(?= ?[-*\u2022] )")


def sentences(text: str) -> list[str]:
    return [" ".join(each.split()) for each in _END.split(text) if each.strip()]


def chunks(text: str, size: int) -> list[str]:
    """Of about equal length, at most `size`. A sentence is cut only if it is longer than that."""
    pieces = [
        piece
        for each in sentences(text)
        for piece in ([each] if len(each) <= size else textwrap.wrap(each, size))
    ]
    total = sum(len(each) + 2 for each in pieces)
    aim = total / max(1, -(-total // size))
    packed: list[str] = []
    for piece in pieces:
        if packed and len(packed[-1]) < aim and len(packed[-1]) + 2 + len(piece) <= size:
            # A heading or list item has no full stop to end it.
            packed[-1] += (" " if packed[-1].endswith((".", "?", "!")) else "\n\n") + piece
        else:
            packed.append(piece)
    return packed
