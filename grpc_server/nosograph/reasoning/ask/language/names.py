"""The concepts that some words name, in every loaded ontology."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import takewhile

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from nosograph import progress
from nosograph.mapping.decision.lexicon import CONTRARY_PREFIXES
from nosograph.ontology.ontology import Ontology
from nosograph.reasoning.ask.facts import Facts, kind_of
from nosograph.reasoning.ask.language.vocabulary import EVERYDAY_NAMES, WORDS, Cue, cue_of
from nosograph.retrieval.names import Kind, Name, Names
from nosograph.retrieval.trigrams import plain
from nosograph.text.word_forms import stems_of

Stems = tuple[str, ...]

# The capital of "hemophilia A", which is no article.
LETTER_A = "A"
SHORTEST_MENDED = 5
SHORTEST_WITH_TWO_SLIPS = 9
_BRACKETS = re.compile(r" ?[(\[][^()\[\]]*[)\]]")
_POSSESSIVE = re.compile(r"['\u2019]s\b", re.IGNORECASE)
_OPPOSED = tuple(prefix for pair in CONTRARY_PREFIXES for prefix in pair if len(prefix) > 3)
_SOUNDS = ((re.compile(r"ph"), "f"), (re.compile(r"y"), "i"), (re.compile(r"(.)\1"), r"\1"))


def words_of(name: str) -> list[str]:
    words = plain(_POSSESSIVE.sub("", name)).split()
    return [
        LETTER_A if word == "a" and at and (at == len(words) - 1 or words[at - 1] == "type") else word
        for at, word in enumerate(words)
    ]


def stems_in(words: Iterable[str]) -> Stems:
    return tuple(stem for word in words for stem in stems_of(word))


def _bag(stems: Iterable[str]) -> Stems:
    return tuple(sorted(stems))


def _sound(word: str) -> str:
    for pattern, plainer in _SOUNDS:
        word = pattern.sub(plainer, word)
    return word


_EXACT = (Kind.NAME, Kind.SYNONYM)
_ABNORMAL, _SYNDROME = stems_of("abnormality"), stems_of("syndrome")
_LEVELS, _BLOOD = stems_in(["high", "low"]), stems_of("blood")
# What people leave out of a name, by the kind of concept: "the liver", "X-linked", "Marfan".
_LEFT_OUT = {
    Cue.PHENOTYPE: (_ABNORMAL, stems_of("inheritance")),
    Cue.DISEASE: (_SYNDROME, _ABNORMAL),
}
_EVERYDAY = {_bag(stems_in(name.split())): names for name, names in EVERYDAY_NAMES.items()}


class _Index:
    """One ontology's names as bags of stems. Unlike the note reader's, it holds all concepts, not just findings."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology, self.kind = ontology, kind_of(ontology.name)
        self.words: Counter[str] = Counter()
        self.bags: dict[Stems, list[Name]] = {}
        self.beginnings: list[tuple[Stems, int]] = []
        stems: dict[str, Stems] = {}
        names = [each for each in Names.of(ontology, ontology.live).rows if each.kind is not Kind.CROSS_NOTE]
        for batch in progress.batches(f"Indexing {ontology.name}", names, 10_000):
            for name in batch:
                for text in {name.text, _BRACKETS.sub("", name.text) if self.kind is Cue.CODE else name.text}:
                    words = words_of(text)
                    self.words.update(words)
                    stems.update((word, self._stems([word])) for word in words if word not in stems)
                    own = tuple(stem for word in words for stem in stems[word])
                    self.bags.setdefault(_bag(own), []).append(name)
                    if self.kind is Cue.PHENOTYPE and words[-1:] == ["system"]:
                        self.bags.setdefault(_bag(own[:-1]), []).append(name)
                    if self.kind is Cue.DISEASE:
                        self.beginnings.append((own, name.concept))
        self.beginnings.sort()
        self.sounds = {_sound(word): word for word, _ in reversed(self.words.most_common()) if word.isalpha()}

    def _stems(self, words: Sequence[str]) -> Stems:
        # A symbol has no inflections.
        return tuple(words) if self.kind is Cue.GENE else stems_in(words)

    def find(self, words: Sequence[str], stems: Stems, exactly: bool = False) -> list[str]:
        names = self.bags.get(_bag(words if self.kind is Cue.GENE else stems), [])
        same = [each for each in names if words_of(each.text) == list(words)]
        names = same if same or exactly else [each for each in names if not each.text.isupper()]
        if names and self.kind is not Cue.DISEASE:
            # The broader concept claims less.
            names = [
                min(
                    names,
                    key=lambda each: (each.kind not in _EXACT, len(self.ontology.ancestors(each.concept))),
                )
            ]
        return [self.ontology.concepts[each].id for each in sorted({each.concept for each in names})]

    def beginning_with(self, stems: Stems) -> list[str]:
        rest = self.beginnings[bisect_left(self.beginnings, (stems, 0)) :]
        found = takewhile(lambda each: each[0][: len(stems)] == stems, rest)
        return [self.ontology.concepts[each].id for each in sorted({concept for _, concept in found})]

    @cached_property
    def prose(self) -> frozenset[str]:
        definitions = " ".join(each.definition or "" for each in self.ontology.concepts)
        return frozenset(re.findall(r"\b[a-z]+", definitions))


class NameFinder:
    """Lives for one call, and keeps none of its words."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._indexes = [
            each.snapshot.derive(_Index, partial(_Index, each)) for each in facts.ontologies.values()
        ]

    def named(self, words: Sequence[str], stems: Stems) -> list[str]:
        """With the concepts of other ontologies that have the same title."""
        found = self.find(words, stems, exactly=True)
        if _bag(stems) in _EVERYDAY and all(self._facts.kind(each) is not Cue.PHENOTYPE for each in found):
            titles = map(words_of, _EVERYDAY[_bag(stems)])
            found += [id_ for title in titles for id_ in self.find(title, stems_in(title))]
        if not found:
            found = self.find(words, stems)
        elif _bag(stems) not in _EVERYDAY:
            found += self.find(words, stems)
        for title in [words_of(self._facts.concept(each).name or "") for each in found]:
            found += self._namesakes(title, found)
        return list(dict.fromkeys(found))

    def _namesakes(self, title: list[str], found: list[str]) -> list[str]:
        others = (each for each in self._indexes if each.ontology.position.keys().isdisjoint(found))
        return [id_ for each in others for id_ in each.find(title, stems_in(title))]

    def find(self, words: Sequence[str], stems: Stems, exactly: bool = False) -> list[str]:
        return [id_ for each in self._indexes for id_ in each.find(words, stems, exactly)]

    def shortened(self, stems: Stems, may_be_eponym: bool) -> list[str]:
        """The concepts whose name has one more word, which goes without saying."""
        # "High potassium" is that of the blood.
        if len(stems) > 1 and stems[0] in _LEVELS and (found := self.find((), (*stems, *_BLOOD))):
            return found
        bare = tuple(each for each in stems if each not in (*_ABNORMAL, *_SYNDROME))
        for kind, endings in _LEFT_OUT.items():
            for ending in endings if kind is Cue.PHENOTYPE or may_be_eponym else ():
                whole = (*(bare if kind is Cue.DISEASE else stems), *ending)
                found = [id_ for each in self._indexes if each.kind is kind for id_ in each.find((), whole)]
                # "Calves" are not "Calve disease".
                if kind is Cue.PHENOTYPE and not may_be_eponym:
                    found = [each for each in found if self._is_titled(each, ending)]
                if found:
                    return found
        return []

    def _is_titled(self, id_: str, stems: Stems) -> bool:
        return set(stems) <= set(stems_in(words_of(self._facts.concept(id_).name or "")))

    def family(self, stems: Stems) -> list[str]:
        """The diseases whose names begin so, as the types of one syndrome do."""
        return [id_ for each in self._indexes for id_ in each.beginning_with(stems)] if stems else []

    def is_prose(self, word: str) -> bool:
        return any(word in each.prose for each in self._indexes)

    def is_in_a_name(self, word: str) -> bool:
        return any(word in each.words for each in self._indexes)

    def mended(self, word: str) -> str:
        """The known word that this one is a slip of, or else itself."""
        is_known = cue_of(word) or self.is_in_a_name(word) or self.is_prose(word)
        if is_known or len(word) < SHORTEST_MENDED or not word.isalpha():
            return word
        sound, slips = _sound(word), 1 + (len(word) >= SHORTEST_WITH_TWO_SLIPS)
        rivals: list[tuple[float, float, str]] = [
            (distance, -float("inf"), right)
            for right, distance, _ in extract(word, _ASKING, scorer=OSA.distance, score_cutoff=slips)
        ]
        for index in self._indexes:
            if index.kind is not Cue.GENE:
                for alike, distance, _ in extract(
                    sound, index.sounds.keys(), scorer=OSA.distance, score_cutoff=slips
                ):
                    right = index.sounds[alike]
                    rivals.append(
                        (min(distance + 0.5, OSA.distance(word, right)), -index.words[right], right)
                    )
        prefix = next((each for each in _OPPOSED if word.startswith(each)), word[0])
        return next((right for *_, right in sorted(rivals) if right.startswith(prefix)), word)


_ASKING = sorted({form for word in WORDS for form in (word, f"{word}s") if len(word) > 3})
