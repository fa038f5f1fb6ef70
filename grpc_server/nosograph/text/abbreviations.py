"""Abbreviations that a note defines, as in "atrial septal defect (ASD)", hold throughout that note."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nosograph.text.matching import Match, Page

LONGEST = 8
SHORTENED = 0.95


def with_abbreviations(page: Page, matches: Sequence[Match]) -> list[Match]:
    tokens = page.tokens
    ending: dict[int, list[Match]] = {}
    for match in matches:
        ending.setdefault(match.last, []).append(match)
    # A definition that is no finding still overrules the ontology's reading of the letters.
    meanings: dict[tuple[int, str], Match | None] = {}
    bracketed = np.roll(tokens.among("("), 1) & np.roll(tokens.among({")", ",", ";"}), -1) & tokens.capital
    definitions = set()
    for at in np.flatnonzero(bracketed).tolist():
        short = tokens.quote(at, at).removesuffix("s")
        if 1 < len(short) <= LONGEST and not short[1:].islower():
            first = _long_form(page, short.lower(), at - 2)
            if first is not None:
                whole = [each for each in ending.get(at - 2, ()) if each.first <= first and not each.normal]
                meaning = max(whole, key=lambda each: each.first, default=None)
                meanings[int(tokens.text_index[at]), short] = meaning
                definitions.add(at)
    found, defined = [], set()
    spellings = {short.lower() + plural for _, short in meanings for plural in ("", "s")}
    for at in np.flatnonzero(tokens.among(spellings)).tolist():
        key = (int(tokens.text_index[at]), tokens.quote(at, at).removesuffix("s"))
        if key in meanings:
            defined.add(at)
            if (meaning := meanings[key]) and at not in definitions:
                found.append(replace(meaning, first=at, last=at, confidence=meaning.confidence * SHORTENED))
    return [each for each in matches if each.first != each.last or each.first not in defined] + found


def _long_form(page: Page, short: str, last: int) -> int | None:
    """The first token of the fewest words that hold the letters in order (Schwartz and Hearst, 2003)."""
    for first in range(last, max(last - 2 * len(short), 0), -1):
        if page.tokens.is_stop[first]:
            break
        letters = iter("".join(page.words[first : last + 1]))
        if page.words[first][0] == short[0] and all(letter in letters for letter in short):
            return first
    return None
