"""The target terms that a concept's own words, or its ancestors', make true of every case."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from nosograph.mapping.decision import lexicon
from nosograph.mapping.decision.statement import Clause, Statement
from nosograph.mapping.decision.subjects import is_symptom, not_a_finding
from nosograph.mapping.decision.terms import Term, Terms
from nosograph.mapping.decision.words import ABNORMAL, QUALIFIERS, contradict, has_contrary, stem_set
from nosograph.mapping.predicates import BROAD, EXACT

# How often each kind of evidence is right. The method is in docs/mapping.md.
SAME_NAME = 0.99
SAME_SYNONYM = 0.97
AMBIGUOUS_NAME = 0.7
ONLY_QUALIFIERS_ADDED = 0.97
WORDS_ADDED = 0.93
MEANING_MAY_SHIFT = 0.6
INHERITED = 0.98
SURE = 0.85

_WOUNDS = stem_set(lexicon.WOUNDS)
_MIDDLE = stem_set("middle")


class Match(NamedTuple):
    object: int
    predicate: str
    confidence: float
    rationale: str
    # It says no more than that something is abnormal.
    vague: bool = False
    # The concept above the subject whose words the rationale quotes.
    ancestor: int | None = None

    @property
    def sure(self) -> bool:
        return self.confidence >= SURE


# What people decided, by subject and object. A rejection is a related match with no confidence.
type Known = Mapping[int, Mapping[int, Match]]


class Implications:
    def __init__(self, subjects: Terms, objects: Terms, known: Known) -> None:
        self.subjects = subjects
        self.objects = objects
        self._known = known
        self._found: dict[int, list[Match]] = {}
        self._twins: dict[int, Match] = {}

    def of(self, subject: int) -> list[Match]:
        """The nearest true terms, one for each finding, and the doubtful ones that are nearer still."""
        if subject in self._twins:
            return [self._twins[subject]]
        pending = [subject]
        entered = set()
        # Parents first, without recursion: a hierarchy may be deep, or have a cycle.
        while pending:
            current = pending[-1]
            if current in self._found:
                pending.pop()
            elif current not in entered:
                entered.add(current)
                pending += [each for each in self.subjects.ontology.parents[current] if each not in entered]
            else:
                self._found[pending.pop()] = self._decide(current)
        return self._found[subject]

    def _decide(self, subject: int) -> list[Match]:
        source = self.subjects.ontology
        known = self._known.get(subject, {})
        stated = [match for match in known.values() if match.predicate in (EXACT, BROAD)]
        if any(match.predicate == EXACT for match in stated):
            return stated
        terms = self.subjects[subject] if source.stem(subject) == subject else []
        matches = [match for match in self._same(terms) if match.object not in known]
        if any(match.predicate == EXACT and match.sure for match in matches):
            return self.nearest(stated + matches)
        if not not_a_finding(source, subject):
            matches += self._covered(terms)
            own = [match.object for match in matches if match.sure and not match.vague]
            matches += self._inherited(subject, terms[0].statement if terms else None, own)
        return self.nearest(stated + [match for match in matches if match.object not in known])

    def _same(self, terms: list[Term]) -> Iterator[Match]:
        """Terms that say the same. Names outrank synonyms."""
        pairs = [
            (ours, theirs) for ours in terms for theirs in self.objects.by_key.get(ours.statement.key, ())
        ]
        pairs = [pair for pair in pairs if pair[0].statement.residual >= pair[1].statement.residual]
        if not pairs:
            return

        def closeness(pair: tuple[Term, Term]) -> tuple[bool, int, bool, int]:
            ours, theirs = pair
            return (
                ours.statement.residual == theirs.statement.residual,
                ours.is_name + theirs.is_name,
                ours.text.casefold() == theirs.text.casefold(),
                # Of "Abnormality of the liver" and "Abnormal liver morphology", the wider is the safer.
                -len(self.objects.ontology.ancestors(theirs.concept)),
            )

        best = max(map(closeness, pairs))
        winners = {pair[1].concept: pair for pair in pairs if closeness(pair) == best}
        for ours, theirs in winners.values():
            confidence = SAME_NAME if ours.is_name and theirs.is_name else SAME_SYNONYM
            # An abbreviation stands for too many things.
            if len(winners) > 1 or (
                theirs.text.isupper() != ours.text.isupper() and min(len(ours.text), len(theirs.text)) < 6
            ):
                confidence = AMBIGUOUS_NAME
            said = f"'{ours.text}' says the same as {describe(theirs)}"
            predicate, rest = EXACT, ""
            if ours.statement.residual > theirs.statement.residual:
                predicate, rest = BROAD, ", less the cases that have other codes"
            # "Lung cancer" may be listed as a synonym of any lung neoplasm.
            elif self.objects[theirs.concept][0].statement.words < terms[0].statement.words:
                predicate, rest = BROAD, ", and more than the term's name"
            yield Match(theirs.concept, predicate, confidence, f"{said}{rest}.", _is_vague(theirs))

    def _covered(self, terms: list[Term]) -> Iterator[Match]:
        for ours in terms[:1]:
            for clause in ours.statement.clauses:
                found = [
                    theirs
                    for theirs in self.objects.within(clause)
                    if theirs.statement.denied <= ours.statement.denied and _fits(theirs, clause)
                ]
                # "Demyelination" may be a synonym of the peripheral kind, and the title say "central".
                found = [
                    each
                    for each in found
                    if each.is_name
                    or not contradict(ours.statement.words, self.objects.title(each.concept).words)
                ]
                for theirs in found:
                    # "Portal hypertension" uses up the word "hypertension".
                    if not any(theirs.statement.words < other.statement.words for other in found):
                        yield self._broader(ours, clause, theirs, found)

    def _broader(self, ours: Term, clause: Clause, theirs: Term, rivals: list[Term]) -> Match:
        words = theirs.statement.words
        modifiers = set(clause.phrases[0]) - words - QUALIFIERS - clause.heads()
        takes_a_site = not words.issubset(clause.phrases[0])
        if not takes_a_site and self.objects.belongs_elsewhere(theirs, clause.words - words - QUALIFIERS):
            confidence = MEANING_MAY_SHIFT
        elif not modifiers:
            confidence = ONLY_QUALIFIERS_ADDED
        else:
            confidence = WORDS_ADDED if self.objects.survives_modifiers(theirs) else MEANING_MAY_SHIFT
        twins = [each for each in rivals if each.statement.words == words and each.concept != theirs.concept]
        ancestors = self.objects.ontology.ancestors(theirs.concept)
        if any((twin.is_name, twin.concept in ancestors) > (theirs.is_name, False) for twin in twins):
            confidence = MEANING_MAY_SHIFT
        return Match(
            theirs.concept,
            BROAD,
            confidence,
            f"'{ours.text}' says all that {describe(theirs)} says, and more.",
            _is_vague(theirs),
        )

    def _inherited(self, subject: int, statement: Statement | None, own: list[int]) -> Iterator[Match]:
        source = self.subjects.ontology
        for parent in source.parents[subject]:
            for match in self._found.get(parent, ()):
                if not match.sure or (
                    statement and not self._passes_to(statement, subject, parent, own, match)
                ):
                    continue
                if match.ancestor is None:
                    match = match._replace(
                        predicate=BROAD, confidence=match.confidence * INHERITED, ancestor=parent
                    )
                yield match

    def _passes_to(
        self, statement: Statement, subject: int, parent: int, own: list[int], match: Match
    ) -> bool:
        """A classification also files things together that are merely alike."""
        names = [term.statement for term in self.objects[match.object]]
        if names and denies(statement, names[0]):
            return False
        names_another = bool(own) and self.objects.ontology.ancestors(match.object).isdisjoint(own)
        above = self.subjects.title(parent)
        repeats_parent = statement.words >= above.words
        # A disorder of an organ may be one of function alone.
        if match.vague and "morphology" in (self.objects.ontology.concepts[match.object].name or ""):
            return repeats_parent
        leftovers = above.residual and not repeats_parent
        if match.vague or names_another or leftovers or is_symptom(self.subjects.ontology, subject):
            return any(name.words - {ABNORMAL} <= statement.words for name in names)
        return True

    def nearest(self, matches: Iterable[Match], threshold: float = SURE) -> list[Match]:
        """One match for each term, less those that lie above a sure one."""
        best: dict[int, Match] = {}
        for match in sorted(matches, key=lambda match: -match.confidence):
            best.setdefault(match.object, match)
        if len(best) < 2:
            return list(best.values())
        ancestors = self.objects.ontology.ancestors
        sure = [match.object for match in best.values() if match.confidence >= threshold]
        return [
            match
            for found, match in best.items()
            if not any(each != found and found in ancestors(each) for each in sure)
        ]

    def stated(self, subject: int, found: int) -> Match | None:
        known = self._known.get(subject)
        return known.get(found) if known else None

    def is_known(self, subject: int, found: int) -> bool:
        return self.stated(subject, found) is not None

    def has_exact(self, subject: int) -> bool:
        return any(match.sure and match.predicate == EXACT for match in self.of(subject))

    def add_twins(self, twins: Mapping[int, Match]) -> None:
        """Exact matches by likeness. They pass to no child, so that runs on a part agree with the whole."""
        self._twins.update(twins)

    def explain(self, match: Match) -> str:
        if match.ancestor is None:
            return match.rationale
        return f"It is a kind of {self.subjects.ontology.concepts[match.ancestor].id}. {match.rationale}"


def describe(term: Term) -> str:
    return f"the {'name' if term.is_name else 'synonym'} '{term.text}'"


def denies(ours: Statement, theirs: Statement) -> bool:
    """Whether one title rules out what the other says."""
    return (
        not (ours.denied - ours.words).isdisjoint(theirs.words)
        or not (theirs.denied - theirs.words).isdisjoint(ours.words)
        or contradict(ours.words, theirs.words)
    )


def _is_vague(term: Term) -> bool:
    return ABNORMAL in term.statement.words


def _fits(term: Term, clause: Clause) -> bool:
    """A term must take the clause's head, and a phrase's other words only with that phrase's head."""
    words = term.statement.words
    if len(term.statement.key) > 2 or (term.text.isupper() and not term.is_name):
        return False
    if not term.statement.clauses or words.isdisjoint(clause.heads()):
        return False
    if term.statement.clauses[0].heads().isdisjoint(clause.heads()) and words.isdisjoint(
        clause.phrases[0][-1:]
    ):
        return False
    # "Brown-Sequard syndrome" is not "Brown syndrome".
    if len(term.statement.clauses[0].heads()) > 1 and not _is_vague(term) and not clause.heads() <= words:
        return False
    # "Reiter's disease, hand" is no disease of the hand.
    if _is_vague(term) and not words.issuperset(set(clause.phrases[0]) - QUALIFIERS):
        return False
    left = words.difference(clause.phrases[0])
    if not left and not _WOUNDS.isdisjoint(clause.heads()):
        return False
    for index, phrase in enumerate(clause.phrases[1:], 1):
        # All that a vague term says is where, so it takes the whole of that: "acid-base balance".
        if (
            words.issuperset(set(phrase) - QUALIFIERS)
            if _is_vague(term)
            else not words.isdisjoint(clause.heads(index))
        ):
            left = left.difference(phrase)
    # The middle phalanx of a finger is no phalanx of the middle finger.
    ours, theirs = _what_they_place(clause), _what_they_place(term.statement.clauses[0])
    return not left and all(ours.get(word, placed) & placed for word, placed in theirs.items())


def _what_they_place(clause: Clause) -> dict[str, set[str]]:
    """For words such as "distal" and "second", the words that each may describe."""
    placed: dict[str, set[str]] = {}
    for phrase in clause.phrases:
        for index, word in enumerate(phrase[:-1], 1):
            if has_contrary(word) and word not in QUALIFIERS:
                counts = word.isdigit() or word in _MIDDLE
                placed.setdefault(word, set()).update(phrase[index : index + 1] if counts else phrase[index:])
    return placed
