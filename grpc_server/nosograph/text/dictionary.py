"""An ontology's names as bags of stems, which no inflection or word order changes."""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from nosograph import progress
from nosograph.ontology.merge import label_of
from nosograph.ontology.ontology import Ontology
from nosograph.retrieval.names import Kind, Name, Names, gist
from nosograph.retrieval.trigrams import plain
from nosograph.text.hashes import MASK, HashTable, word_hash
from nosograph.text.tokens import Tokens
from nosograph.text.usage import DENIALS, SHORTHAND
from nosograph.text.word_forms import LISTED_WORDS, stems_of

# The rest of HPO is modifiers, frequencies and modes of inheritance, which are no findings.
PHENOTYPIC_ABNORMALITY = "HP:0000118"
LONGEST_NAME = 12
SHORTEST_NAME = 3
# A word that begins like no word of the ontology is not worth stemming.
BEGINNING = 4
# Usage ranks between an ontology's names and its synonyms, but its acronyms have other meanings too.
USUAL_WORDS, USUAL_ACRONYM = 0.997, 0.9
_OPTIONAL = re.compile(r" ?[(\[][^()\[\]]*[)\]]")
# "Aplasia/Hypoplasia of the thumb" is also named by either half, with this weight.
HALF_A_NAME = 0.85
_EITHER = re.compile(r"(\w+)(?:/| or | and/or )(\w+)")
_UNSPECIFIED_PART = re.compile(
    r",? (?:of |in )?unspecified (?:site|part|organism|type|side|cause)s?\b"
    r"|, unspecified (?:eye|ear)\b|, site not specified"
)
# What a coder assumes where a note says nothing of it.
_ASSUMED = re.compile(r"^Nontraumatic |,? without (?!.* (?:in|with) ).*$|, uncomplicated$")
# What notes say in place of ontologies' wording.
_ALSO_SAID = (
    (re.compile(r"^Abnormal(?:ity of)?\b(?=.* morphology$| the )"), "Malformation"),
    (re.compile(r"^((?:Elevated|Increased|Decreased|Reduced) \w+.*) concentration$"), r"\1"),
    (re.compile(r"(?<=ed|ow|gh) blood (.*) (?:levels?|concentration)$"), r" \1"),
    (re.compile(r"\b[Nn]on(?=[a-z]{4})"), "non "),
    (re.compile(r"\b([A-Z])(\d+)\b"), r"\1-\2"),
    (re.compile(r"\b(ear|eye|finger|toe|hair)(lobe|lid|brow|lash|nail|line)", re.IGNORECASE), r"\1 \2"),
    (re.compile(r"\b[Ll]egs?\b"), "lower limb"),
    (re.compile(r"\b[Aa]rms?\b"), "upper limb"),
    (re.compile(r"(?<=ed|ow|gh) (?:circulating|serum) (.*?)(?: concentration| activity)?$"), r" \1"),
)


class Entry(NamedTuple):
    concept: int
    words: tuple[str, ...]
    weight: float
    is_acronym: bool
    # As "afebrile" does.
    denies: bool = False


def bag_hash(stems: tuple[str, ...]) -> int:
    return sum(map(word_hash, stems)) & MASK


def _bare(name: str) -> str:
    return gist(_UNSPECIFIED_PART.sub("", name))


def _is_acronym(text: str, words: tuple[str, ...]) -> bool:
    return len(words) == 1 and text.removesuffix("s").isupper()


class Dictionary:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self.is_icd = label_of(ontology.name) == "IcdCode"
        self.findings = self._findings()
        self.stems = {word: stems_of(word) for word in LISTED_WORDS}
        self.hashes = {word: bag_hash(stems) for word, stems in self.stems.items()}
        bags: dict[int, list[Entry]] = {}
        names = [each for each in Names.of(ontology, sorted(self.findings)).rows if self.is_sought(each)]
        for batch in progress.batches(f"Indexing {ontology.name}", names, 10_000):
            spellings = [(name, *each) for name in batch for each in self._spellings(name)]
            texts = [text for _, text, _ in spellings]
            for (name, text, weight), (words, key) in zip(spellings, self._bags(texts), strict=True):
                if len(text) >= SHORTEST_NAME and key:
                    entry = Entry(name.concept, words, weight, _is_acronym(text, words))
                    bags.setdefault(key, []).append(entry)
        for key, entry in list(self._usage(bags)):
            bags.setdefault(key, []).append(entry)
        self._index(bags)
        self.keys: dict[int, list[int]] = {}
        for key, entries in bags.items():
            for concept in {each.concept for each in entries}:
                self.keys.setdefault(concept, []).append(key)
        self.known_stems = {stem for stems in self.stems.values() for stem in stems}
        self.beginnings = {word[:BEGINNING] for word in (*self.stems, *self.known_stems)}
        self._described: dict[tuple[int, bool], tuple[str, str | None, str | None]] = {}

    @classmethod
    def of(cls, ontology: Ontology) -> Dictionary:
        return ontology.snapshot.derive("dictionary", lambda: cls(ontology))

    def named(self, key: int) -> list[Entry]:
        return self.bags.get(key & MASK, [])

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

    def is_sought(self, name: Name) -> bool:
        # HPO gives each fracture a synonym like "bone nose", by which every nasal bone would be broken.
        if name.text.startswith("bone ") and "Fractured" in (self.ontology.concepts[name.concept].name or ""):
            return False
        return name.concept in self.findings and not (self.is_icd and self._is_fragment(name))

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

    def _usage(self, bags: dict[int, list[Entry]]) -> Iterator[tuple[int, Entry]]:
        meanings = SHORTHAND | {said: [name] for said, name in DENIALS.items()}
        texts = list({*meanings, *chain(*meanings.values())})
        read = dict(zip(texts, self._bags(texts), strict=True))
        for said, names in meanings.items():
            if named := next(filter(None, (bags.get(read[name][1]) for name in names)), None):
                words, key = read[said]
                is_acronym = _is_acronym(said, words)
                weight = USUAL_ACRONYM if is_acronym else USUAL_WORDS
                yield (
                    key,
                    Entry(min(named, key=self._rank).concept, words, weight, is_acronym, said in DENIALS),
                )

    def _findings(self) -> set[int]:
        ontology = self.ontology
        if PHENOTYPIC_ABNORMALITY in ontology.position:
            return ontology.descendants(ontology.position[PHENOTYPIC_ABNORMALITY]) & set(ontology.live)
        if self.is_icd:
            # Chapters and blocks are no codes.
            is_code = re.compile(r"[^:]+:[A-Z]\d\w(?:\.|$)").match
            return {each for each in ontology.live if is_code(ontology.concepts[each].id)}
        return set(ontology.live) - {self._only_root}

    def _spellings(self, name: Name) -> Iterator[tuple[str, float]]:
        """A name and its variants, which rank below any name as it is written."""
        text, weight = _bare(name.text), name.kind.weight
        short = _OPTIONAL.sub("", text)
        if " mellitus" in short:
            yield short.replace(" mellitus", ""), weight - 0.05
        if self.is_icd:
            # "Nephropathy NOS" is where the bare word belongs.
            weight = max(weight, Kind.RELATED.weight) if name.text.endswith("NOS") else weight
            yield from ((each, weight) for each in {text, short})
            if short.startswith("Nontraumatic "):
                yield _ASSUMED.sub("", short), weight - 0.05
            return
        yield text, weight
        if short != text:
            yield short, weight - 0.05
        if " " in short and len(_EITHER.findall(short)) == 1:
            yield from ((_EITHER.sub(side, short), weight * HALF_A_NAME) for side in (r"\1", r"\2"))
        for pattern, other in _ALSO_SAID:
            if pattern.search(short):
                yield pattern.sub(other, short), weight - 0.12

    def _is_fragment(self, name: Name) -> bool:
        """Whether it leans on its place in the book, as "Axis" does under fractures of the neck."""
        words = plain(_OPTIONAL.sub("", _bare(name.text))).split()
        words = [word for word in words if word != "and"]
        concept = self.ontology.concepts[name.concept]
        letter = concept.id.partition(":")[2][0]
        if len(words) > 2:
            return False
        if name.kind is not Kind.NAME:
            is_manifestation = "classified elsewhere" in (concept.name or "")
            if name.kind is Kind.CROSS_NOTE or letter >= "V" or is_manifestation:
                return True
        if name.text.endswith("NOS") or sum(len(stems_of(word)) for word in words) > 1:
            return False
        return letter >= "V" or (name.kind is not Kind.NAME and letter in "CQST")

    def _rank(self, entry: Entry) -> tuple[float, int]:
        # A coder takes a code that has no further digit. Elsewhere the broader concept claims less.
        if self.is_icd:
            return -entry.weight, bool(self.ontology.children[entry.concept])
        return -entry.weight, len(self.ontology.ancestors(entry.concept))

    @cached_property
    def _only_root(self) -> int | None:
        ontology = self.ontology
        roots = [each for each in ontology.live if not ontology.parents[each]]
        is_top = len(roots) == 1 and ontology.children[roots[0]] and not self.is_icd
        return ontology.position.get(PHENOTYPIC_ABNORMALITY, roots[0] if is_top else None)

    def described(self, concept: int, nested: bool) -> tuple[str, str | None, str | None]:
        """The id, name and category that a mention shows. Of a nested one, the longer mention says more."""
        key = (concept, self.is_icd and not nested)
        if key not in self._described:
            shown = self.ontology.concepts[self._unspecified(concept) if key[1] else concept]
            self._described[key] = (shown.id, shown.name, self._category(concept))
        return self._described[key]

    def _unspecified(self, code: int) -> int:
        """The code below this one that says no more than it, as J18.9 does below J18, or else itself."""

        def title(position: int) -> str:
            return _OPTIONAL.sub("", _bare(self.ontology.concepts[position].name or ""))

        def says_no_more(position: int) -> bool:
            return own in (plain(title(position)), plain(_ASSUMED.sub("", title(position))))

        own = plain(title(code))
        return max(filter(says_no_more, self.ontology.descendants(code) & self.findings), default=code)

    def _category(self, concept: int) -> str | None:
        """The ICD chapter, the HPO organ system, or the like. Of several, the first by id."""
        parents, root = self.ontology.parents, self._only_root
        line = (concept, *self.ontology.ancestors(concept))
        tops = [each for each in line if root in parents[each]] or [
            each for each in line if not parents[each]
        ]
        return self.ontology.concepts[min(tops)].name if tops else None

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
