"""Which words an ontology's own names interchange, and which tell its concepts apart.

"Small nails" and "hypoplastic nails" are one concept, as are hundreds of such pairs. So "small hippocampus",
which is no name, is read as "hypoplastic hippocampus".
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from nosograph import progress
from nosograph.mapping.decision.words import contradict
from nosograph.retrieval.names import Kind
from nosograph.text.dictionary import Dictionary, Entry
from nosograph.text.hashes import MASK, word_hash
from nosograph.text.word_forms import ABNORMAL, stem_set

# A swap needs this many concepts that allow it, and this many times as many as those that it would change.
LEAST_CONCEPTS, LEAST_ODDS = 4, 3
SWAPPED = 0.92
# In a note these do other work than in a name.
_NEVER_SWAPPED = stem_set("abnormal no not with within or to upper lower loss blood mg")


class Evidence(NamedTuple):
    """Of the concepts whose names are names again after some change: those that stay, and those that do not."""

    same: int
    other: int


class Interchange:
    def __init__(self, dictionary: Dictionary) -> None:
        # By stem, the key of the rest of each name that has it, and that name.
        self._rests: dict[str, dict[int, Entry]] = {}
        names = {
            key: entry
            for key, (entry, *_) in dictionary.bags.items()
            if entry.weight >= Kind.INCLUSION.weight
        }
        alternatives: dict[tuple[int, int], list[str]] = {}
        for batch in progress.batches("Indexing words", list(names.items()), 10_000):
            for key, entry in batch:
                for stem in {stem for word in entry.words for stem in dictionary.stems[word]}:
                    if rest := (key - word_hash(stem)) & MASK:
                        self._rests.setdefault(stem, {})[rest] = entry
                        alternatives.setdefault((rest, entry.concept), []).append(stem)
        pairs = Counter(pair for each in alternatives.values() for pair in combinations(sorted(each), 2))
        self._swaps = [
            pair for pair, count in pairs.items() if count >= LEAST_CONCEPTS and self._is_swap(*pair)
        ]
        self.dictionary = dictionary.extended(self._variants())
        # The stems that make a part abnormal, as "hypoplastic" does: they give names below "abnormal" that part.
        parts, ancestors = self._rests.get(ABNORMAL, {}), dictionary.ontology.ancestors
        self.changes = {
            stem
            for stem, rests in self._rests.items()
            if sum(parts[key].concept in ancestors(rests[key].concept) for key in rests.keys() & parts.keys())
            >= LEAST_CONCEPTS
        }

    @classmethod
    def of(cls, dictionary: Dictionary) -> Interchange:
        return dictionary.ontology.snapshot.derive("interchange", lambda: cls(dictionary))

    def swapping(self, one: str, other: str) -> Evidence:
        return _evidence(self._rests.get(one, {}), self._rests.get(other, {}))

    def _is_swap(self, one: str, other: str) -> bool:
        same, changed = self.swapping(one, other)
        if not _NEVER_SWAPPED.isdisjoint((one, other)) or contradict({one}, {other}):
            return False
        return same >= max(LEAST_CONCEPTS, LEAST_ODDS * changed)

    def _variants(self) -> Iterator[tuple[int, Entry]]:
        lone = set(map(word_hash, self._rests))
        for pair in self._swaps:
            progress.check()
            # Long names say "bone" for "phalanx", but only beside "finger": a bone defect may be anywhere.
            ours, theirs = (self._rests[each] for each in pair)
            stands_alone = any(
                ours[rest].concept == theirs[rest].concept for rest in ours.keys() & theirs.keys() & lone
            )
            for old, new in (pair, pair[::-1]):
                code = word_hash(new)
                for rest, entry in self._rests[old].items():
                    if stands_alone or rest not in lone:
                        yield (rest + code) & MASK, entry._replace(weight=entry.weight * SWAPPED)


def _evidence(ours: dict[int, Entry], theirs: dict[int, Entry]) -> Evidence:
    shared = ours.keys() & theirs.keys()
    same = {ours[rest].concept for rest in shared if ours[rest].concept == theirs[rest].concept}
    return Evidence(len(same), len({ours[rest].concept for rest in shared} - same))
