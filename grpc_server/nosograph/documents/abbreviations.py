"""What a collection's abbreviations stand for. One document often defines what the others only use."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from nosograph import progress
from nosograph.retrieval.trigrams import plain
from nosograph.text.abbreviations import can_stand_for
from nosograph.text.tokens import word_set

LONGEST_NAME = 12
MOST_REWORDINGS = 4
_WORD = re.compile(r"[^\W_]+")
_DEFINED = re.compile(r"\((?:also (?:known as|called) |or )?([A-Z\d][\w-]{0,8}[A-Z][\w-]{0,4})(?: \w+)?\)")
_INITIALS = re.compile(r"\b[A-Z]{3,8}\b")
_WITHOUT_INITIAL = word_set("of the and with")


class Abbreviations:
    def __init__(self, texts: Sequence[str], openings: Sequence[str]) -> None:
        # Both ways, by the plain form.
        self._others: dict[str, Counter[str]] = {}
        for batch in progress.batches("Reading abbreviations", texts, 5000):
            for short, name in (pair for text in batch for pair in _definitions(text)):
                self._others.setdefault(plain(short), Counter())[name] += 1
                self._others.setdefault(name, Counter())[short] += 1
        self._openings = openings
        self._initials = ["".join(word[0] for word in _spelt_out(each)) for each in openings]

    def rewordings(self, query: str) -> list[str]:
        """The query with a name in place of its abbreviation, or the other way round."""
        return list(islice(self._rewordings(query), MOST_REWORDINGS))

    def _rewordings(self, query: str) -> Iterator[str]:
        words = list(_WORD.finditer(query))
        for at, first in enumerate(words):
            for last in words[at : at + LONGEST_NAME]:
                phrase = query[first.start() : last.end()]
                for other, _ in self._others.get(plain(phrase), Counter()).most_common(2):
                    # "All" is not the leukemia ALL.
                    if not other.islower() or not phrase[1:].islower():
                        yield query[: first.start()] + other + query[last.end() :]

    def guesses(self, query: str) -> list[str]:
        """The query with words that open a chunk in place of their initials, where nothing defines these."""
        found: Counter[str] = Counter()
        for letters in islice(_INITIALS.finditer(query), MOST_REWORDINGS):
            short = letters[0].lower()
            for opening, initials in zip(self._openings, self._initials, strict=True):
                if short not in self._others and (at := initials.find(short)) >= 0:
                    name = " ".join(_spelt_out(opening)[at : at + len(short)])
                    found[query[: letters.start()] + name + query[letters.end() :]] += 1
        return [each for each, _ in found.most_common(MOST_REWORDINGS)]


def _spelt_out(text: str) -> list[str]:
    return [word for word in plain(text).split() if word not in _WITHOUT_INITIAL]


def _definitions(text: str) -> Iterator[tuple[str, str]]:
    """Each abbreviation in brackets, and the fewest words before it that hold its letters in order."""
    for found in _DEFINED.finditer(text):
        short = plain(found[1]).replace(" ", "")
        words = plain(text[max(found.start() - 200, 0) : found.start()]).split()[-2 * len(short) :]
        for name in (" ".join(words[at:]) for at in reversed(range(len(words)))):
            if can_stand_for(short, name) and name != plain(found[1]):
                yield found[1], name
                break
