"""Which of several matches stay where they claim the same words."""

from collections.abc import Iterable, Iterator, Sequence

from nosograph.ontology.ontology import Ontology
from nosograph.text.page import Match, Page
from nosograph.text.usage import SIZES


def uncrossed(page: Page, matches: Sequence[Match]) -> list[Match]:
    """Without the names that only come about where two phrases meet."""
    solid = [each for each in matches if each.first != each.last and not each.has_gap]
    starts, ends = {each.first for each in solid}, {each.last for each in solid}
    # The "palate short" of "high palate short neck".
    ends_in_size = [each for each in solid if page.words[each.last] in SIZES]
    seams = {(each.first, each.last) for each in ends_in_size if each.first in ends and each.last in starts}
    # "Non-bloody diarrhea" is diarrhea.
    seams |= {(each.first, each.last) for each in solid if page.words[each.first - 1] == "non"}
    # The kidney of "small kidney cyst" is not small.
    attributes = {each.first for each in solid if page.words[each.last] not in SIZES}
    return [
        each
        for each in matches
        if (each.first, each.last) not in seams
        and not (each.last in attributes and each.first != each.last and page.words[each.first] in SIZES)
    ]


def telling_paraphrases(ontology: Ontology, names: Sequence[Match], found: Iterable[Match]) -> list[Match]:
    """A paraphrase must say more than the names in it, and of those that overlap, the surest stays."""
    named: dict[int, set[int]] = {}
    for name in names:
        for token in (name.first, name.last):
            named.setdefault(token, set()).add(name.concept)
    kept: list[Match] = []
    taken: set[int] = set()
    for match in sorted(found, key=lambda each: -each.confidence):
        span = range(match.first, match.last + 1)
        inner = {concept for token in span for concept in named.get(token, ())}
        if taken.isdisjoint(span) and inner <= ontology.ancestors(match.concept):
            taken.update(span)
            kept.append(match)
    return kept


def nesting(page: Page, matches: Sequence[Match], denied: Sequence[bool]) -> Iterator[tuple[int, bool]]:
    """The position of each match that is a mention, and whether it is nested. Longer matches come first."""
    ancestors = page.dictionary.ontology.ancestors
    around: list[tuple[Match, bool]] = []
    for at, (match, is_denied) in enumerate(zip(matches, denied, strict=True)):
        if match.is_broader and is_denied:
            continue
        is_nested = False
        if around := [each for each in around if each[0].last >= match.first]:
            outer = [
                (each, denies)
                for each, denies in around
                if each.last >= match.last
                and (not each.has_gap or match.concept in (each.concept, *ancestors(each.concept)))
            ]
            # "Chest pain" is pain, but "no chest pain" does not deny pain, nor is "heat stroke" a stroke.
            if any(denies or match.concept not in ancestors(each.concept) for each, denies in outer):
                continue
            is_nested = bool(outer)
            # The "ataxic" of "ataxic gait" is no mention.
            if is_nested and match.first == match.last and page.words[match.first].endswith("ic"):
                continue
        around.append((match, is_denied))
        yield at, is_nested
