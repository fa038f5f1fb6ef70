"""Phrases that mean a name without being one, found by mapping's retrieval and checked word by word."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from nosograph import progress
from nosograph.context import Resources
from nosograph.mapping.decision import words as mapping_words
from nosograph.mapping.decision.lexicon import CONTRARY_PREFIXES
from nosograph.retrieval.index import ConceptIndex, Nearest, Queries
from nosograph.retrieval.trigrams import plain
from nosograph.text.dictionary import Dictionary
from nosograph.text.gaps import MODIFIERS
from nosograph.text.matching import Match, Page, ends_of
from nosograph.text.tokens import word_set
from nosograph.text.word_forms import NORMAL, stems_of

LONGEST_PHRASE = 5
CANDIDATES = 4
PHRASES_PER_STEP = 512
SHORTEST_LONE_WORD = 8
# Retrieval scores, and at each the cosine that a word needs with the one that takes its place.
LEAST_SCORE, SAME_WORD = 0.78, 0.75
SURE_SCORE, SIMILAR_WORD = 0.86, 0.5
PARAPHRASED = 0.9
# No phrase spans one of these.
_BREAKS = NORMAL | word_set(
    """and or nor but with without no not he she they it we you i who whom which that this these those there
    for by from as than then when while if because due since after before during until also however although
    patient patients case cases family families year years month months week weeks day days age old mother
    father parents history showed shows show shown revealed reveals found noted seen reported reports report
    include includes including included presented presents presenting developed associated characterized
    described denies denied examination exam study studies gene genes mutation mutations may can could would
    should will did does do one two three other such all some any each more most only between among into
    syndrome diagnosis diagnosed treatment treated clinical mri ct performed underwent"""
)
_OPPOSED = [way for pair in (*CONTRARY_PREFIXES, ("uni", "bi")) for way in (pair, pair[::-1])]
_WEAK_ENDS = frozenset({"to", "up", "out", "over", "under"})
_LIGHT = frozenset(
    stem
    for word in word_set("appearance feature finding sign symptom bone region area concentration")
    for stem in stems_of(word)
)


class Paraphrases:
    def __init__(self, dictionary: Dictionary, resources: Resources) -> None:
        self._dictionary = dictionary
        self._encoder = resources.encoder()
        self._index = ConceptIndex.of(dictionary.ontology, self._encoder, resources.embeddings)

    def nearest(self, phrases: Sequence[str], count: int) -> Nearest:
        # Straight to the encoder: the embedding cache is for ontologies.
        vectors = self._encoder.embed(phrases)
        queries = Queries(phrases, vectors, np.arange(len(phrases)), np.ones(len(phrases)))
        return self._index.nearest(queries, count, "Linking phrases")

    def find(self, page: Page, known: Sequence[Match]) -> Iterator[Match]:
        places: dict[str, list[tuple[int, int]]] = {}
        for first, last in _phrases(page, known):
            places.setdefault(" ".join(page.words[first : last + 1]), []).append((first, last))
        for phrases in progress.batches("Linking phrases", list(places), PHRASES_PER_STEP):
            for phrase, (concept, score) in self._linked(page, phrases).items():
                yield from (Match(*place, concept, PARAPHRASED * score) for place in places[phrase])

    def _linked(self, page: Page, phrases: Sequence[str]) -> dict[str, tuple[int, float]]:
        nearest = self.nearest(phrases, CANDIDATES)
        pairs = []
        for row, rank in np.argwhere(nearest.scores >= LEAST_SCORE).tolist():
            concept, name = (
                int(nearest.concepts[row, rank]),
                self._index.names.gists[nearest.name_rows[row, rank]],
            )
            if concept in self._dictionary.findings and not name.isupper():
                pair = _Pair(page, phrases[row], name, concept, float(nearest.scores[row, rank]))
                if not pair.contradicts:
                    pairs.append(pair)
        words = sorted({word for pair in pairs for word in (*pair.ours, *pair.theirs)})
        vectors = dict(zip(words, self._encoder.embed(words), strict=True)) if words else {}
        linked: dict[str, tuple[int, float]] = {}
        for pair in pairs:
            if pair.phrase not in linked and pair.agrees(vectors):
                linked[pair.phrase] = (pair.concept, pair.score)
        return linked


class _Pair:
    """A phrase and a name, with the words of each that the other lacks."""

    def __init__(self, page: Page, phrase: str, name: str, concept: int, score: float) -> None:
        self.phrase, self.name, self.concept, self.score = phrase, name, concept, score
        self.ours, self.theirs = (
            {word: stems for word in text.split() if (stems := set(page.stems_of(word)))}
            for text in (phrase, plain(name))
        )
        ours, theirs = (set().union(*side.values()) for side in (self.ours, self.theirs))
        self.extra = [word for word, stems in self.ours.items() if not stems <= theirs]
        self.missing = [word for word, stems in self.theirs.items() if not stems <= ours]

    @property
    def contradicts(self) -> bool:
        for ours_word, theirs_word in product(self.extra, self.missing):
            for one, other in _OPPOSED:
                if ours_word.startswith(one) and theirs_word == other + ours_word.removeprefix(one):
                    return True
        ours = {stem for word in self.extra for stem in mapping_words.stems.__wrapped__(word)}
        # Only the first argument is cached.
        return mapping_words.contradict(mapping_words.stem_set(" ".join(self.missing)), ours)

    def agrees(self, vectors: dict[str, np.ndarray]) -> bool:
        def closeness(word: str, others: Sequence[str]) -> float:
            return max((float(vectors[word] @ vectors[other]) for other in others), default=0)

        missing = [word for word in self.missing if not self.theirs[word] <= _LIGHT]
        extra = [word for word in self.extra if word not in MODIFIERS]
        if not self.extra and self.score >= SURE_SCORE:
            # What is found in one place only may go without it: "odontogenic keratocysts" (of the jaw).
            head, _, place = plain(self.name).partition(" of ")
            if " " in head and set(missing) <= set(place.split()):
                return True
        closenesses = [closeness(word, self.extra) for word in missing]
        closenesses += [closeness(word, self.missing) for word in extra]
        return min(closenesses, default=1) >= (SIMILAR_WORD if self.score >= SURE_SCORE else SAME_WORD)


def _phrases(page: Page, known: Sequence[Match]) -> Iterator[tuple[int, int]]:
    """Runs of words that no mention holds, and that cut through none."""
    tokens, content = page.tokens, page.content.tolist()
    firsts, lasts = ends_of([each for each in known if not each.has_gap])
    continues, is_continued = tokens.within(firsts + 1, lasts), tokens.within(firsts, lasts - 1)
    taken = {(each.first, each.last) for each in known}
    numbers = {word for word in tokens.words if word.isdigit()}
    is_break = (~tokens.is_word | tokens.among(_BREAKS | numbers)).tolist()
    is_known = page.is_known.tolist()
    for at, first in enumerate(content):
        if at % 4096 == 0:
            progress.check()
        if continues[first] or page.words[first] in _WEAK_ENDS:
            continue
        unknown = 0
        for length, last in enumerate(content[at : at + LONGEST_PHRASE], 1):
            unknown += not is_known[at + length - 1]
            if is_break[last] or unknown > 1:
                break
            if length == 1 and (len(page.words[first]) < SHORTEST_LONE_WORD or not unknown):
                continue
            if not (is_continued[last] or (first, last) in taken or page.words[last] in _WEAK_ENDS):
                yield first, last
