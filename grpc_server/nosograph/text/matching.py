"""Finds the dictionary's names in texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse

import numpy as np

from nosograph import progress
from nosograph.text.dictionary import BEGINNING, HALF_A_NAME, LONGEST_NAME, Dictionary, Entry, bag_hash
from nosograph.text.tokens import Tokens, word_set
from nosograph.text.typos import has_slipped, mended
from nosograph.text.usage import EVERYDAY, OTHER_SENSE
from nosograph.text.word_forms import FILLERS, NORMAL, base_form, stems_of

MOST_FILLERS = 3
# How much of the confidence is left by a change of form or order, a typo, and a rival concept.
REWORDED, MISSPELT, AMBIGUOUS = 0.95, 0.9, 0.7
# A word alone is a finding only in the forms that keep its sense: "anemic", but not "palpated" or "neutrophils".
SHORTEST_DERIVED = 6
SAME_SENSE_ENDINGS = ("ic", "ous", "ness", "alia", "mia", "nia", "nias")
RELATIONAL_ENDINGS = ("al", "ar", "ac", "ic", "ary", "ous", "ine")
PHRASE_ENDS = word_set(
    """and or nor but with without in on at as that which who was were is are has have had for to by from
    since during after before bilaterally noted seen present"""
)


@dataclass(slots=True)
class Match:
    """A concept, and the first and last token of its mention."""

    first: int
    last: int
    concept: int
    confidence: float
    # The token that says that all is well, as in "palate intact".
    normal: int = 0
    # Whether words in between belong to another mention, or to none.
    has_gap: bool = False
    # Whether the words say more than the concept, so that their denial is none of it.
    is_broader: bool = False


def ends_of(matches: Sequence[Match]) -> tuple[np.ndarray, np.ndarray]:
    firsts, lasts = [each.first for each in matches], [each.last for each in matches]
    return np.array(firsts, dtype=np.intp), np.array(lasts, dtype=np.intp)


class Page:
    """Texts as one dictionary sees them. `content` lists the tokens that are no fillers."""

    def __init__(self, tokens: Tokens, dictionary: Dictionary, mend_typos: bool) -> None:
        self.tokens, self.dictionary, self._mends_typos = tokens, dictionary, mend_typos
        # By distinct word. One that is in no name has no entry.
        self.stems: dict[str, tuple[str, ...]] = {}
        self.typos: set[str] = set()
        known = dictionary.hashes.get
        hashes = [self._learn(word, mend_typos) if (h := known(word)) is None else h for word in tokens.words]
        by_token = np.array(hashes, dtype=np.uint64)[tokens.ids]
        self.content = np.flatnonzero(by_token)
        self.is_known = (tokens.is_word & (by_token != 1))[self.content]
        self.sums = np.cumsum(np.append(np.uint64(0), by_token[self.content]))
        self.is_normal = tokens.among(NORMAL)
        self.words: list[str] = np.array(tokens.words, dtype=object)[tokens.ids].tolist()

    def _learn(self, word: str, mend_typos: bool) -> int:
        """The hash of a word that the ontology does not spell so, or 1 if it is in no name."""
        dictionary = self.dictionary
        is_respelt = "ae" in word or "oe" in word or not word.isascii()
        if mend_typos or is_respelt or word[:BEGINNING] in dictionary.beginnings:
            stems = stems_of(word)
            if dictionary.known_stems.issuperset(stems):
                self.stems[word] = stems
                return bag_hash(stems)
        if mend_typos:
            progress.check()
            if right := mended(word, dictionary):
                self.typos.add(word)
                self.stems[word] = dictionary.stems[right]
                return dictionary.hashes[right]
        return 1

    def stems_of(self, word: str) -> tuple[str, ...]:
        return self.dictionary.stems.get(word) or self.stems.get(word) or stems_of(word)

    def names(self) -> list[Match]:
        """Every run of words that is a name, those within longer ones included."""
        follows = np.append(self.is_known[1:] & (np.diff(self.content) <= MOST_FILLERS + 1), False)
        matches = []
        starts = np.flatnonzero(self.is_known)
        for length in range(1, LONGEST_NAME + 1):
            found, keys = self.dictionary.table.find(self.sums[starts + length] - self.sums[starts])
            firsts, lasts = self.content[starts[found]], self.content[starts[found] + length - 1]
            for first, last, key in zip(firsts.tolist(), lasts.tolist(), keys.tolist(), strict=True):
                if match := self.match(first, last, key):
                    matches.append(match)
            starts = starts[follows[starts + length - 1]]
            if not len(starts):
                break
        return matches

    def match(self, first: int, last: int, key: int) -> Match | None:
        """The best of the names that share a bag of stems, if any fits."""
        words = tuple(self.words[first : last + 1])
        entries = self.dictionary.entries[key]
        if words[0] in OTHER_SENSE and self._has_other_sense(first, last):
            return None
        if first == last:
            entries = [each for each in entries if self._fits_alone(first, each)]
            if not entries:
                return None
        alike = [each for each in entries if each.words == words]
        best, *rest = alike or entries
        if not alike and first != last and self._misleads(first, last, best):
            return None
        # "Ear anomalies" is a synonym of one concept, and rewords the very name of a broader one.
        if len(entries) > 1:
            above = self.dictionary.ontology.ancestors(best.concept)
            broader = (each for each in entries if each.concept in above and each.weight > HALF_A_NAME)
            best = next((each for each in broader if not alike or each.weight > best.weight), best)
        confidence = best.weight * (1 if alike else REWORDED if self.typos.isdisjoint(words) else MISSPELT)
        if rest and best.is_acronym and any(each.concept != best.concept for each in rest):
            confidence *= AMBIGUOUS
        # "Type" tells no names apart, but belongs to "type 1 diabetes".
        match = Match(
            first - (self.words[first - 1] == "type" and len(words[0]) < 3), last, best.concept, confidence
        )
        if best.denies:
            match.normal = first
        elif not NORMAL.isdisjoint(words) and NORMAL.isdisjoint(best.words):
            # "Normal heart rate" says nothing of the heart's form.
            if first == last or not (words[-1] in NORMAL or (words[0] in NORMAL and self.ends_phrase(last))):
                return None
            match.normal = last if words[-1] in NORMAL else first
        return match

    def _has_other_sense(self, first: int, last: int) -> bool:
        before, after = OTHER_SENSE[self.words[first]]
        following = next(
            filterfalse(FILLERS.__contains__, self.words[last + 1 : last + 2 + MOST_FILLERS]), ""
        )
        return self.words[first - 1] in before or not after.isdisjoint((self.words[last + 1], following))

    def _misleads(self, first: int, last: int, entry: Entry) -> bool:
        """Whether a name's words, in another form or order, mean something else."""
        # "Renal pelvis" is no pelvic kidney: what can be abnormal is a part.
        if self.dictionary.named(sum(map(self.dictionary.hashes.__getitem__, (*entry.words, "abnormal")))):
            return True
        if self.words[first] in ("absence", "lack") and not self.ends_phrase(last):
            return True
        return self.words[last] != entry.words[-1] and self.is_cut_off(last)

    def _fits_alone(self, token: int, entry: Entry) -> bool:
        word = self.words[token]
        if word in EVERYDAY or "glands" in entry.words:
            return False
        if entry.is_acronym:
            # Among other capitals, "ALL" is a word.
            if self.tokens.all_capitals[[token - 1, token + 1]].any() and word in self.dictionary.prose_words:
                return False
            is_same = word.removesuffix("s") == entry.words[0].removesuffix("s")
            return is_same and self.tokens.quote(token, token).removesuffix("s").isupper()
        if word == entry.words[0] or word in self.typos or base_form(word) == base_form(entry.words[0]):
            return True
        if self._mends_typos and has_slipped(word, entry.words[0], self.dictionary):
            return True
        is_compound = len(self.stems_of(word)) > 1
        return is_compound or (len(word) >= SHORTEST_DERIVED and word.endswith(SAME_SENSE_ENDINGS))

    def is_cut_off(self, last: int) -> bool:
        """Whether the last word belongs to the next, as in "absence of retinal hamartomas"."""
        word = self.words[last]
        if self.ends_phrase(last) or self.words[last + 1] in FILLERS or word in NORMAL:
            return False
        return word.endswith(RELATIONAL_ENDINGS)

    def ends_phrase(self, token: int) -> bool:
        following = self.words[token + 1]
        return not self.tokens.is_word[token + 1] or following in PHRASE_ENDS
