"""Words in a form that is the same across spellings, inflections and Latin twins."""

import re
from collections.abc import Set
from functools import lru_cache

from nosograph.mapping.decision import lexicon

_BRITISH = [
    (re.compile(r"(?<=[^aeiou])ae(?=[^aeiou]\w)|^ae(?=t)"), "e"),
    (re.compile(r"(?:^|(?<=[cfh]))oe(?=[adlst]\w*)"), "e"),
    (re.compile(r"(?<=\w{3})our(?=s?$|al$|ed$)"), "or"),
    (re.compile(r"(?<=\w[bt])re(?=s?$)"), "er"),
    (re.compile(r"(?<=\w{3})is(?=ed$|ation|ing$)"), "iz"),
    (re.compile(r"^grey"), "gray"),
    (re.compile(r"leuco"), "leuko"),
]
_SINGULAR = [
    (re.compile(r"ies$"), "y"),
    (re.compile(r"oses$|otic$"), "osis"),
    (re.compile(r"(?<=ss|sh|ch)es$|(?<=[^siu])s$"), ""),
]
_ENDING = re.compile(r"(?<=\w{4})(?:ional|ical|ial|ic|al|ar|ary|ous|ive|ion|ia|ium|um|us|ed|ing|ae|a|e|y)$")
_SAME = {word: group[0] for group in map(str.split, lexicon.SAME.strip().splitlines()) for word in group}
_UNRELATED = frozenset(lexicon.UNRELATED.split())
_EMPTY = frozenset(lexicon.EMPTY.split())


@lru_cache(maxsize=200_000)
def stems(word: str) -> tuple[str, ...]:
    """None for an empty word, and two for a compound, its head last. Only ontology text comes here."""
    if word in _EMPTY:
        return ()
    for pattern, american in _BRITISH:
        word = pattern.sub(american, word)
    if word not in _SAME and len(word) > 3:
        for pattern, singular in _SINGULAR:
            word = pattern.sub(singular, word)
    if word in lexicon.PHRASES:
        return tuple(map(_stem, lexicon.PHRASES[word].split()))
    for ending, meaning in lexicon.ENDINGS.items():
        root = word.removesuffix(ending)
        if root != word and len(root) > 1:
            return _stem(lexicon.ROOTS.get(root, root)), _stem(meaning)
    return () if word in _EMPTY else (_stem(word),)


def _stem(word: str) -> str:
    return word if word in _UNRELATED else _ENDING.sub("", _SAME.get(word, word))


def stem_set(words: str) -> frozenset[str]:
    return frozenset(stem for word in words.split() for stem in stems(word))


QUALIFIERS = stem_set(lexicon.QUALIFIERS)
(ABNORMAL,) = stems("abnormal")
_CONTRARY: dict[str, set[str]] = {}
for _group in map(stem_set, lexicon.CONTRARY.strip().splitlines()):
    for _word in _group:
        _CONTRARY.setdefault(_word, set()).update(_group - {_word})


@lru_cache(maxsize=200_000)
def _contraries(stem: str) -> frozenset[str]:
    found = set(_CONTRARY.get(stem, ()))
    for pair in lexicon.CONTRARY_PREFIXES:
        for own, other in (pair, pair[::-1]):
            if stem.startswith(own) and len(stem) > len(own) + 3:
                found.add(other + stem[len(own) :])
    return frozenset(found)


def has_contrary(stem: str) -> bool:
    return stem in _CONTRARY


def contradict(ours: Set[str], theirs: Set[str]) -> bool:
    """Whether two names differ by opposites, or by their numbers or letters."""
    only_ours, only_theirs = ours - theirs, theirs - ours
    if any(not _contraries(stem).isdisjoint(only_theirs) for stem in only_ours):
        return True
    return any(map(_is_label, only_ours)) and any(map(_is_label, only_theirs))


def _is_label(stem: str) -> bool:
    return len(stem) == 1 or not stem.isalpha()
