"""Whether a phrase means the name that retrieval found for it, judged by the words in which they differ."""

from collections.abc import Collection, Mapping
from itertools import product

import numpy as np

from nosograph.mapping.decision import lexicon
from nosograph.mapping.decision import words as mapping_words
from nosograph.retrieval.names import Name, gist
from nosograph.retrieval.trigrams import plain
from nosograph.text.gaps import MODIFIERS
from nosograph.text.interchange import Interchange
from nosograph.text.page import Page
from nosograph.text.tokens import word_set
from nosograph.text.word_forms import ABNORMAL, stem_set

# Retrieval scores, and at each the cosine that a word needs with the one that takes its place.
LEAST_SCORE, SAME_WORD = 0.7, 0.75
SURE_SCORE, SIMILAR_WORD = 0.84, 0.55
MOST_DIFFERENCES, MOST_INSERTED = 3, 2
_OPPOSED = [
    way for pair in (*lexicon.CONTRARY_PREFIXES, ("uni", "bi"), ("im", "")) for way in (pair, pair[::-1])
]
_LIGHT = stem_set("appearance feature finding sign symptom region area concentration system")
# These name no finding, however close they are to one: "breast size", "axillary lymphadenectomy".
_NEUTRAL = word_set("size thickness width length amount function")
_PROCEDURES = ("tomy", "tomies", "plasty", "scopy", "graph", "graphy", "gram")
_NEVER_INSERTED = word_set(f"{lexicon.UNREAL} {lexicon.DEVICES} non like")


class Rewording:
    """`extra` are the words of the phrase that the name lacks, and `missing` those of the name."""

    def __init__(self, page: Page, interchange: Interchange, phrase: str, name: Name, score: float) -> None:
        self.phrase, self.concept, self.score = phrase, name.concept, score
        self._interchange, self._name = interchange, plain(gist(name.text))
        self._ours, self._theirs = (
            {word: stems for word in text.split() if (stems := page.stems_of(word))}
            for text in (phrase, self._name)
        )
        ours, theirs = (set().union(*side.values()) for side in (self._ours, self._theirs))
        self.extra = [word for word, stems in self._ours.items() if not theirs.issuperset(stems)]
        self.missing = [word for word, stems in self._theirs.items() if not ours.issuperset(stems)]
        self.says_more = False

    @property
    def is_possible(self) -> bool:
        if not self._ours:
            return False
        # The dictionary has judged a phrase with the very words of the name.
        if not 0 < max(len(self.extra), len(self.missing)) <= MOST_DIFFERENCES:
            return False
        # With no word in common, only retrieval speaks for it.
        if len(self.extra) == len(self._ours) and self.score < SURE_SCORE:
            return False
        for ours_word, theirs_word in product(self.extra, self.missing):
            for one, other in _OPPOSED:
                if ours_word.startswith(one) and theirs_word == other + ours_word.removeprefix(one):
                    return False
        ours = {stem for word in self.extra for stem in mapping_words.stems.__wrapped__(word)}
        # Only the first argument is cached.
        if mapping_words.contradict(mapping_words.stem_set(" ".join(self.missing)), ours):
            return False
        # A synonym may leave out the word that the phrase contradicts: "deep veins", "Prominent superficial veins".
        title = plain(self._interchange.dictionary.ontology.concepts[self.concept].name or "")
        unsaid = mapping_words.stem_set(title) - mapping_words.stem_set(self._name)
        return not mapping_words.contradict(unsaid, ours)

    def agrees(self, vectors: Mapping[str, np.ndarray]) -> bool:
        """Each word of the name needs a counterpart. A few of the phrase, inside it, may have none."""
        pairs = [
            (ours, theirs)
            for ours, theirs in product(self.extra, self.missing)
            if self._is_counterpart(ours, theirs, float(vectors[ours] @ vectors[theirs]))
        ]
        missing = set(self.missing) - {theirs for _, theirs in pairs}
        extra = set(self.extra) - {ours for ours, _ in pairs}
        if missing:
            return extra <= MODIFIERS and self._goes_without(missing)
        first, last = next(iter(self._ours)), next(reversed(self._ours))
        self.says_more = not extra <= MODIFIERS
        if self.says_more:
            return (
                not pairs
                and len(extra) <= MOST_INSERTED
                and extra.isdisjoint({first, last, *_NEVER_INSERTED})
            )
        return extra.isdisjoint({first, last})

    def _is_counterpart(self, ours: str, theirs: str, cosine: float) -> bool:
        if (
            ours in _NEUTRAL
            or ours.endswith(_PROCEDURES)
            or (theirs.startswith(ours) and theirs.endswith("pathy"))
        ):
            return False
        same, other = self._interchange.swapping(self._ours[ours][-1], self._theirs[theirs][-1])
        if other > 2 * same + 1:
            return False
        if same >= 2 * other + 2:
            return True
        # "Position" is close to "displaced", but says nothing.
        says_less = self._is_change(self._theirs[theirs]) and not self._is_change(self._ours[ours])
        return cosine >= (SIMILAR_WORD if self.score >= SURE_SCORE and not says_less else SAME_WORD)

    def _is_change(self, stems: Collection[str]) -> bool:
        return ABNORMAL in stems or not self._interchange.changes.isdisjoint(stems)

    def _goes_without(self, missing: set[str]) -> bool:
        stems = {stem for word in missing for stem in self._theirs[word]}
        if self._is_change(stems):
            return False
        if stems <= _LIGHT or (missing <= {"bone", "bones"} and self._name.split()[-1] in missing):
            return len(self._ours) > 1 and any(map(self._is_change, self._ours.values()))
        # What is found in one place only may go without it: "odontogenic keratocysts" (of the jaw).
        head, _, place = self._name.partition(" of ")
        places = set(place.split())
        lacks_place = missing <= places and places.isdisjoint(self._ours)
        return not self.extra and self.score >= SURE_SCORE and " " in head and lacks_place
