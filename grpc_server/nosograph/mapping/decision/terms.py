"""The target ontology's names, indexed by their words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from nosograph import progress
from nosograph.mapping.decision import lexicon
from nosograph.mapping.decision.statement import Clause, Statement, read_title
from nosograph.mapping.decision.words import stem_set
from nosograph.ontology.ontology import Ontology

# Beside its findings HPO has modifiers and modes of inheritance, which no code implies.
FINDINGS_ROOTS = {"HP": "HP:0000118"}
_NO_TITLE = read_title("")
_RESTRICTIVE = stem_set(lexicon.RESTRICTIVE)


@dataclass(frozen=True, slots=True)
class Term:
    concept: int
    text: str
    is_name: bool
    statement: Statement


class Terms:
    """Names and exact synonyms. Concepts are read when first needed, and all of them only for an index."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self._read: dict[int, list[Term]] = {}
        self._usages: dict[tuple[int, str], _Usage] = {}
        self._word_systems: dict[str, frozenset[int]] = {}

    @classmethod
    def of(cls, ontology: Ontology) -> Terms:
        return ontology.snapshot.derive("terms", lambda: cls(ontology))

    @cached_property
    def _scopes_stated(self) -> bool:
        """Some ontologies file every synonym as related."""
        return any(concept.synonyms for concept in self.ontology.concepts)

    def __getitem__(self, position: int) -> list[Term]:
        if position not in self._read:
            concept = self.ontology.concepts[position]
            synonyms = concept.synonyms if self._scopes_stated else concept.related_synonyms
            terms = [
                Term(position, text, text is concept.name, read_title(text))
                for text in (concept.name, *synonyms)
                if text
            ]
            self._read[position] = [
                term for term in terms if term.statement.words and not _wider(term, terms[0])
            ]
        return self._read[position]

    def title(self, position: int) -> Statement:
        terms = self[position]
        return terms[0].statement if terms else _NO_TITLE

    @cached_property
    def findings(self) -> frozenset[int]:
        """The concepts that a mapping in force may lead to."""
        ontology = self.ontology
        root = ontology.position.get(FINDINGS_ROOTS.get(ontology.name, ""))
        others: set[int] = set()
        if root is not None:
            others = {root, *ontology.ancestors(root)}
            others = others.union(*map(ontology.descendants, ontology.parents[root])) - ontology.descendants(
                root
            )
        return frozenset(each for each in ontology.live if ontology.stem(each) == each) - others

    @cached_property
    def by_key(self) -> dict[tuple[frozenset[str], ...], list[Term]]:
        index = defaultdict(list)
        for batch in progress.batches(
            f"Reading the names of {self.ontology.name}", sorted(self.findings), 5000
        ):
            for position in batch:
                for term in self[position]:
                    index[term.statement.key].append(term)
        return dict(index)

    @cached_property
    def _by_word(self) -> dict[str, list[Term]]:
        index = defaultdict(list)
        for terms in self.by_key.values():
            for term in terms:
                for word in term.statement.words:
                    index[word].append(term)
        return dict(index)

    @cached_property
    def _by_rarest_word(self) -> dict[str, list[Term]]:
        counts = Counter({word: len(terms) for word, terms in self._by_word.items()})
        index = defaultdict(list)
        for terms in self.by_key.values():
            for term in terms:
                # The rest of a group is not known to hold any given case.
                if not term.statement.residual:
                    index[min(term.statement.words, key=lambda word: (counts[word], word))].append(term)
        return dict(index)

    def within(self, clause: Clause) -> Iterator[Term]:
        """The terms whose words are all in the clause."""
        index, words = self._by_rarest_word, clause.words
        return (
            term for word in sorted(words) for term in index.get(word, ()) if term.statement.words <= words
        )

    def tells_apart(self, word: str, other: str) -> bool:
        """Whether two concepts here have names that differ in these words alone."""
        frames = {term.statement.words - {word}: term.concept for term in self._by_word.get(word, ())}
        return any(
            frames.get(term.statement.words - {other}, term.concept) != term.concept
            for term in self._by_word.get(other, ())
        )

    def survives_modifiers(self, term: Term) -> bool:
        """Whether this ontology files most longer forms of the term under it.

        A renal cyst is a cyst, but neither portal nor ocular hypertension is hypertension.
        """
        return self._usage(term).reliable

    def belongs_elsewhere(self, term: Term, words: Iterable[str]) -> bool:
        """Whether one of the words is of an organ system in which the term is never used.

        An open bite of the toe is not the open bite of the teeth.
        """
        systems = self._usage(term).systems
        return any((own := self._systems_of_word(word)) and own.isdisjoint(systems) for word in words)

    def _usage(self, term: Term) -> _Usage:
        key = (term.concept, term.text)
        if key not in self._usages:
            words = term.statement.words
            longer = {
                other.concept
                for other in min((self._by_word[word] for word in words), key=len)
                if other.statement.clauses
                and words < other.statement.clauses[0].words
                and not words.isdisjoint(other.statement.clauses[0].heads())
            } - {term.concept}
            inside = [each for each in longer if term.concept in self.ontology.ancestors(each)]
            reliable = len(longer) - len(inside) <= max(2, len(longer) // 2)
            self._usages[key] = _Usage(
                reliable, frozenset().union(*map(self._systems, [term.concept, *inside]))
            )
        return self._usages[key]

    def _systems(self, concept: int) -> frozenset[int]:
        return self._top_branches & self.ontology.ancestors(concept)

    def _systems_of_word(self, word: str) -> frozenset[int]:
        """None for a word that is rare, or used all over."""
        if word not in self._word_systems:
            concepts = {term.concept for term in self._by_word.get(word, ())}
            counts = Counter(system for concept in concepts for system in self._systems(concept))
            bound = len(concepts) >= 3 and max(counts.values(), default=0) >= 0.75 * len(concepts)
            self._word_systems[word] = frozenset(counts) if bound else frozenset()
        return self._word_systems[word]

    @cached_property
    def _top_branches(self) -> frozenset[int]:
        """In HPO, the organ systems."""
        ontology = self.ontology
        tops = [each for each in self.findings if self.findings.isdisjoint(ontology.parents[each])]
        return frozenset(ontology.children[tops[0]] if len(tops) == 1 else tops)


def _wider(synonym: Term, name: Term) -> bool:
    """As "Neonatal jaundice" is, though filed as a synonym of "Prolonged neonatal jaundice"."""
    short, full = synonym.statement.words, name.statement.words
    return short < full and not _RESTRICTIVE.isdisjoint(full - short)


class _Usage(NamedTuple):
    reliable: bool
    systems: frozenset[int]
