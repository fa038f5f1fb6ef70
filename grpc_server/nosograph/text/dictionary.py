"""An ontology's names as bags of stems, which no inflection or word order changes."""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from nosograph import progress
from nosograph.ontology.ontology import Ontology
from nosograph.retrieval.names import Name, Names
from nosograph.text import icd_wording, wording
from nosograph.text.findings import Findings
from nosograph.text.hashes import MASK, HashTable, word_hash
from nosograph.text.tokens import Tokens
from nosograph.text.usage import DENIALS, SHORTHAND
from nosograph.text.word_forms import LISTED_WORDS, stems_of

# In words, and in characters.
LONGEST_NAME, SHORTEST_NAME = 12, 3
# A word that begins like no word of the ontology is not worth stemming.
BEGINNING = 4
# Usage ranks between an ontology's names and its synonyms, but its acronyms have other meanings too.
USUAL_WORDS, USUAL_ACRONYM = 0.997, 0.9


class Entry(NamedTuple):
    concept: int
    words: tuple[str, ...]
    weight: float
    is_acronym: bool
    needs_plural: bool = False
    # As "afebrile" does.
    denies: bool = False


def bag_hash(stems: tuple[str, ...]) -> int:
    return sum(map(word_hash, stems)) & MASK


def _is_acronym(text: str, words: tuple[str, ...]) -> bool:
    return len(words) == 1 and text.removesuffix("s").isupper()


class Dictionary:
    """A name's key is the sum of its stems' hashes, so a text's keys are differences of running sums."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology, self.findings = ontology, Findings(ontology)
        self._wording = icd_wording if self.findings.is_icd else wording
        # By word.
        self.stems = {word: stems_of(word) for word in LISTED_WORDS}
        self.hashes = {word: bag_hash(stems) for word, stems in self.stems.items()}
        bags: dict[int, list[Entry]] = {}
        for key, entry in chain(self._names(), self._usage(bags)):
            bags.setdefault(key, []).append(entry)
        self._index(bags)
        self.keys_by_concept: dict[int, list[int]] = {}
        for key, entries in bags.items():
            for concept in {each.concept for each in entries}:
                self.keys_by_concept.setdefault(concept, []).append(key)
        self.known_stems = {stem for stems in self.stems.values() for stem in stems}
        self.beginnings = {word[:BEGINNING] for word in (*self.stems, *self.known_stems)}

    @classmethod
    def of(cls, ontology: Ontology) -> Dictionary:
        return ontology.snapshot.derive("dictionary", lambda: cls(ontology))

    def named(self, key: int) -> list[Entry]:
        return self.bags.get(key & MASK, [])

    def is_sought(self, name: Name) -> bool:
        concept = self.ontology.concepts[name.concept]
        return name.concept in self.findings.concepts and self._wording.is_sought(name, concept)

    def extended(self, variants: Iterable[tuple[int, Entry]]) -> Dictionary:
        """A copy that also has these entries, under the keys that no name has."""
        added: dict[int, list[Entry]] = {}
        for key, entry in variants:
            added.setdefault(key, []).append(entry)
        wider = copy(self)
        wider._index(added | self.bags)
        return wider

    def _index(self, bags: dict[int, list[Entry]]) -> None:
        # For each key, the likeliest first.
        self.bags = {
            key: each if len(each) == 1 else sorted(each, key=self._rank) for key, each in bags.items()
        }
        self.table, self.entries = HashTable(list(bags)), list(self.bags.values())

    def _rank(self, entry: Entry) -> tuple[float, int]:
        # A coder takes a code that has no further digit. Elsewhere the broader concept claims less.
        if self.findings.is_icd:
            return -entry.weight, bool(self.ontology.children[entry.concept])
        return -entry.weight, len(self.ontology.ancestors(entry.concept))

    def _names(self) -> Iterator[tuple[int, Entry]]:
        ontology = self.ontology
        names = Names.of(ontology, sorted(self.findings.concepts)).rows
        for batch in progress.batches(f"Indexing {ontology.name}", names, 10_000):
            spelt = [
                (name.concept, each)
                for name in batch
                for each in self._wording.spellings(name, ontology.concepts[name.concept])
            ]
            bags = self._bags([each.text for _, each in spelt])
            for (concept, (text, weight, needs_plural)), (words, key) in zip(spelt, bags, strict=True):
                if len(text) >= SHORTEST_NAME and key:
                    yield key, Entry(concept, words, weight, _is_acronym(text, words), needs_plural)

    def _usage(self, bags: dict[int, list[Entry]]) -> Iterator[tuple[int, Entry]]:
        meanings = SHORTHAND | {said: [name] for said, name in DENIALS.items()}
        texts = list({*meanings, *chain(*meanings.values())})
        read = dict(zip(texts, self._bags(texts), strict=True))
        meant = {name: min(bags[key], key=self._rank) for name, (_, key) in read.items() if key in bags}
        for said, names in meanings.items():
            if entry := next(filter(None, map(meant.get, names)), None):
                words, key = read[said]
                is_acronym = _is_acronym(said, words)
                weight = USUAL_ACRONYM if is_acronym else USUAL_WORDS
                yield (
                    key,
                    Entry(entry.concept, words, weight, is_acronym, entry.needs_plural, said in DENIALS),
                )

    def _bags(self, texts: list[str]) -> Iterator[tuple[tuple[str, ...], int]]:
        """The words and the key of each text. New words are learnt."""
        tokens = Tokens(texts)
        for word in set(tokens.words) - self.stems.keys():
            self.stems[word] = stems_of(word)
            self.hashes[word] = bag_hash(self.stems[word])
        words = [tokens.words[each] for each in tokens.ids[tokens.is_word].tolist()]
        for start, end in pairwise(np.cumsum(tokens.is_word)[tokens.is_edge].tolist()):
            own = tuple(words[start:end])
            yield own, sum(map(self.hashes.__getitem__, own)) & MASK

    @cached_property
    def prose_words(self) -> frozenset[str]:
        """The words of the definitions, which are therefore neither typos nor acronyms."""
        definitions = " ".join(each.definition for each in self.ontology.concepts if each.definition)
        return frozenset(re.findall(r"\b[a-z]+", definitions))

    @cached_property
    def words_by_initial(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for word in sorted(self.stems):
            groups.setdefault(word[0], []).append(word)
        return groups
