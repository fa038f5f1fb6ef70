"""What an abbreviation means in its note."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nosograph.text.page import Match, Page
from nosograph.text.tokens import following, previous

LONGEST = 8
# How much of the confidence is left where the note defines it, and where only its neighbours tell.
SHORTENED, GUESSED = 0.95, 0.7
# In tokens.
NEIGHBOURHOOD = 25


def settle_acronyms(page: Page, matches: list[Match]) -> list[Match]:
    """An acronym of several concepts means that of the nearest finding in its sentence, or else nothing.

    Their categories tell, so "ASD" is a heart defect beside "VSD", and autism beside "ADHD".
    """
    ambiguous = [each for each in matches if each.rivals]
    if not ambiguous:
        return matches
    shown, sentences = page.dictionary.findings.shown, np.cumsum(page.tokens.is_stop)
    settled = [each for each in matches if not each.rivals]
    categories = {end: shown(each.concept).category for each in settled for end in (each.first, each.last)}
    for match in ambiguous:
        at, meanings = match.first, (match.concept, *match.rivals)
        for near in sorted(
            range(at - NEIGHBOURHOOD, at + NEIGHBOURHOOD + 1), key=lambda each: abs(each - at)
        ):
            if near in categories and sentences[near] == sentences[at]:
                fitting = [each for each in meanings if shown(each).category == categories[near]]
                if len(fitting) == 1:
                    settled.append(replace(match, concept=fitting[0], confidence=match.confidence * GUESSED))
                    break
    return settled


def with_abbreviations(page: Page, matches: Sequence[Match]) -> list[Match]:
    """One that a note defines, as in "atrial septal defect (ASD)", holds throughout that note."""
    tokens = page.tokens
    ending: dict[int, list[Match]] = {}
    for match in matches:
        ending.setdefault(match.last, []).append(match)
    # A definition that is no finding still overrules the ontology's reading of the letters.
    meanings: dict[tuple[int, str], Match | None] = {}
    bracketed = previous(tokens.among("(")) & following(tokens.among({")", ",", ";"})) & tokens.capital
    definitions = set()
    for at in np.flatnonzero(bracketed).tolist():
        short = tokens.quote(at, at).removesuffix("s")
        if 1 < len(short) <= LONGEST and not short[1:].islower():
            first = _long_form(page, short.lower(), at - 2)
            if first is not None:
                whole = [each for each in ending.get(at - 2, ()) if each.first <= first and not each.denial]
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
    """The first token of the fewest words that it can stand for."""
    for first in range(last, max(last - 2 * len(short), 0), -1):
        if page.tokens.is_stop[first]:
            break
        if can_stand_for(short, "".join(page.words[first : last + 1])):
            return first
    return None


def can_stand_for(short: str, name: str) -> bool:
    """Whether the name starts with the first letter, and holds them all in order (Schwartz and Hearst, 2003)."""
    letters = iter(name)
    return name[0] == short[0] and all(letter in letters for letter in short)
