"""Phrases that mean a name without being one, found by mapping's retrieval and checked word by word."""

from collections.abc import Iterator, Sequence

import numpy as np

from nosograph import progress
from nosograph.context import Resources
from nosograph.retrieval.index import ConceptIndex, Nearest, Queries
from nosograph.text.interchange import Interchange
from nosograph.text.matching import has_other_sense
from nosograph.text.page import Match, Page, ends_of
from nosograph.text.rewording import LEAST_SCORE, SURE_SCORE, Rewording
from nosograph.text.tokens import word_set
from nosograph.text.word_forms import NORMAL

LONGEST_PHRASE = 5
CANDIDATES = 6
PHRASES_PER_STEP = 512
SHORTEST_LONE_WORD = 8
PARAPHRASED = 0.9
# No phrase spans one of these.
_BREAKS = NORMAL | word_set(
    """and or nor but with without no not negative he she they it we you i who whom which that this these those there
    for by from as than then when while if because due since after before during until also however although
    patient patients case cases family families year years month months week weeks day days age old mother
    father parents history showed shows show shown revealed reveals found noted seen reported reports report
    include includes including included presented presents presenting developed associated characterized
    described denies denied examination exam study studies gene genes mutation mutations may can could would
    should will did does do one two three other such all some any each more most only between among into
    syndrome diagnosis diagnosed treatment treated clinical mri ct performed underwent never neither longer possibly
    possible probably probable perhaps maybe likely unlikely questionably through near around behind against
    strong good adequate regular steady preserved equal clear healthy"""
)
_WEAK_ENDS = frozenset({"to", "up", "out", "over", "under"})


class Paraphrases:
    def __init__(self, interchange: Interchange, resources: Resources) -> None:
        self.interchange = interchange
        self._dictionary = interchange.dictionary
        self._encoder = resources.encoder()
        self._index = ConceptIndex.of(self._dictionary.ontology, self._encoder, resources.embeddings)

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
            for phrase, pair in self._linked(page, phrases).items():
                for first, last in places[phrase]:
                    yield Match(
                        first, last, pair.concept, PARAPHRASED * pair.score, is_broader=pair.says_more
                    )

    def _linked(self, page: Page, phrases: Sequence[str]) -> dict[str, Rewording]:
        nearest, names = self.nearest(phrases, CANDIDATES), self._index.names
        pairs = []
        # ICD has too few synonyms to show which words differ in meaning.
        least = SURE_SCORE if self._dictionary.findings.is_icd else LEAST_SCORE
        for row, rank in np.argwhere(nearest.scores >= least).tolist():
            name = names.rows[nearest.name_rows[row, rank]]
            if self._dictionary.is_sought(name) and not name.text.isupper():
                pair = Rewording(page, self.interchange, phrases[row], name, float(nearest.scores[row, rank]))
                if pair.is_possible:
                    pairs.append(pair)
        words = sorted({word for pair in pairs for word in (*pair.extra, *pair.missing)})
        vectors = dict(zip(words, self._encoder.embed(words), strict=True)) if words else {}
        linked: dict[str, Rewording] = {}
        for pair in pairs:
            if pair.phrase not in linked and pair.agrees(vectors):
                linked[pair.phrase] = pair
        return linked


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
            is_whole = not (is_continued[last] or page.words[last] in _WEAK_ENDS or page.is_cut_off(last))
            if is_whole and (first, last) not in taken and not has_other_sense(page, first, last):
                yield first, last
