"""Exact matches by likeness, between two ontologies that describe the same things.

Where most concepts are known to have a twin, two that have none by name, and are each other's
nearest, are very likely twins. Elsewhere that proves little: most ICD codes have no twin in HPO.
"""

from collections.abc import Callable, Sequence

from nosograph.mapping.decision import lexicon
from nosograph.mapping.decision.implied import SURE, Implications, Match, denies
from nosograph.mapping.decision.statement import Statement, read_title
from nosograph.mapping.decision.subjects import not_a_finding
from nosograph.mapping.decision.words import stem_set
from nosograph.mapping.predicates import EXACT
from nosograph.mapping.ranking import Candidate, Ranking
from nosograph.ontology.merge import label_of

# The share of the smaller ontology that must have a twin by name.
SAME_DOMAIN = 0.25
SAMPLE = 2000
ALIKE = 0.75
BY_TYPE_WORD = 0.95
_TYPE_WORDS = stem_set(lexicon.TYPE_WORDS)


def share_a_domain(implications: Implications) -> bool:
    subjects, objects = implications.subjects, implications.objects
    # A classification's titles are groups of cases, which a terminology's are not.
    if len({terms.ontology.name.upper().startswith("ICD") for terms in (subjects, objects)}) > 1:
        return False
    everyone = sorted(subjects.findings)
    sample = everyone[:: len(everyone) // SAMPLE + 1]
    twinned = sum(any(term.statement.key in objects.by_key for term in subjects[each]) for each in sample)
    return twinned > 0 and twinned / len(sample) * len(everyone) >= SAME_DOMAIN * min(
        len(everyone), len(objects.findings)
    )


def find_twins(
    implications: Implications, ranking: Ranking, rank_back: Callable[[Sequence[int]], Ranking]
) -> dict[int, Match]:
    subjects, objects = implications.subjects, implications.objects
    hopeful: dict[int, Candidate] = {}
    for subject, candidates in ranking.candidates.items():
        if not candidates or implications.has_exact(subject):
            continue
        best = candidates[0]
        if (
            best.similarity >= ALIKE
            and best.object in objects.findings
            and not implications.is_known(subject, best.object)
            and not any(term.statement.key in subjects.by_key for term in objects[best.object])
            and not_a_finding(subjects.ontology, subject) == not_a_finding(objects.ontology, best.object)
        ):
            hopeful[subject] = best
    back = (
        rank_back(sorted({candidate.object for candidate in hopeful.values()})).candidates if hopeful else {}
    )
    twins = {}
    for subject, best in hopeful.items():
        ours, theirs = best.subject_name.text, best.object_name.text
        mutual = [each.object for each in back.get(best.object, ())] == [subject]
        if mutual and (confidence := _confidence(implications, read_title(ours), read_title(theirs))):
            rationale = f"'{ours}' and '{theirs}' are each other's nearest, and neither has a twin by name."
            twins[subject] = Match(best.object, EXACT, confidence, rationale)
    return twins


def _confidence(implications: Implications, ours: Statement, theirs: Statement) -> float | None:
    if denies(ours, theirs) or ours.residual != theirs.residual or ours.denied != theirs.denied:
        return None
    extra, lacking = ours.words - theirs.words, theirs.words - ours.words
    if extra and lacking:
        both = (implications.subjects, implications.objects)
        if len(extra) == len(lacking) == 1 and any(terms.tells_apart(*extra, *lacking) for terms in both):
            return None
        # Too often wrong to give a patient a finding or a disease unreviewed.
        return None if label_of(implications.objects.ontology.name) else SURE
    # One name says all that the other does. Any more than its type makes it something narrower.
    return BY_TYPE_WORD if extra | lacking <= _TYPE_WORDS else None
