"""From names and ids to concepts. Nothing is linked by likeness: type 1 is very like type 2."""

import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache, cached_property

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.mapping.decision import words
from nosograph.ontology.ontology import Ontology
from nosograph.reasoning.verify.facts import Facts
from nosograph.retrieval.names import Kind, Names, gist
from nosograph.retrieval.trigrams import plain

_POSSESSIVE = re.compile("(?<=\\w)['\u2019]s\\b")
_ARTICLES = frozenset({"of", "the", "an"})
# "Left to right shunt": with one of these, the order of the words matters.
_ORDERING = frozenset({"to", "with", "without", "by", "from", "than", "in", "not", "no", "non"})

Stems = Callable[[str], tuple[str, ...]]


def spelling(text: str) -> str:
    return plain(_POSSESSIVE.sub("", text))


def _wording(spelled: str, stems: Stems) -> tuple[str, ...]:
    """Equal across inflections, British spellings and word order. No word that may matter is dropped."""
    kept = [word for word in spelled.split() if word not in _ARTICLES]
    found = [stem for word in kept for stem in stems(word) or (word,)]
    return tuple(sorted(found) if _ORDERING.isdisjoint(kept) else found)


class NameIndex:
    """One ontology's names and exact synonyms."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._spelled: dict[Kind, dict[str, dict[str, None]]] = {Kind.NAME: {}, Kind.SYNONYM: {}}
        rows = Names.of(ontology, ontology.live).rows
        for batch in progress.batches(f"Indexing {ontology.name}", rows, 20_000):
            for position, kind, text in batch:
                if kind in self._spelled:
                    curie = ontology.concepts[position].id
                    self._spelled[kind].setdefault(spelling(text), {})[curie] = None
                    if (short := gist(text)) != text:
                        self._spelled[Kind.SYNONYM].setdefault(spelling(short), {})[curie] = None

    @classmethod
    def of(cls, ontology: Ontology) -> NameIndex:
        return ontology.snapshot.derive("exact names", lambda: cls(ontology))

    def find(self, spelled: str, wording: Hashable) -> list[str]:
        """Concepts that share their name are taken for one thing. Any other tie is ambiguous, and links to none."""
        if named := self._spelled[Kind.NAME].get(spelled):
            return list(named)
        found = self._spelled[Kind.SYNONYM].get(spelled) or self._worded.get(wording, {})
        return list(found) if len(found) == 1 else []

    @cached_property
    def _worded(self) -> dict[Hashable, dict[str, None]]:
        worded: dict[Hashable, dict[str, None]] = {}
        rows = [row for names in self._spelled.values() for row in names.items()]
        for batch in progress.batches(f"Indexing {self._ontology.name}", rows, 20_000):
            for spelled, curies in batch:
                # A symbol has no inflections: ACTA is not ACTS.
                if " " in spelled or (len(spelled) > 4 and spelled.isalpha()):
                    worded.setdefault(_wording(spelled, words.stems), {}).update(curies)
        return worded


class Linker:
    """Lives for one call, and its caches with it, for the words may be a patient's."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._stems = cache(words.stems.__wrapped__)
        self._linked: dict[str, list[str]] = {}

    def link(self, text: str) -> list[str]:
        """The concept that has this id, or else those that have this name, in any ontology."""
        if text in self._facts.homes:
            return [text]
        if text not in self._linked:
            self._linked[text] = self.by_name(text) or self._by_id(text)
        return self._linked[text]

    def by_name(self, text: str) -> list[str]:
        spelled = spelling(text)
        wording = _wording(spelled, self._stems)
        ontologies = self._facts.ontologies if spelled else ()
        return [curie for each in ontologies for curie in NameIndex.of(each).find(spelled, wording)]

    def _by_id(self, text: str) -> list[str]:
        """However it is typed. One without its prefix counts if only one ontology has it."""
        found = []
        for ontology in self._facts.ontologies:
            # An ambiguous id links to nothing.
            with suppress(NosographError):
                if (concept := ontology.ids.find(text)) and not concept.obsolete:
                    found.append(concept.id)
        return found if len(found) == 1 else []
