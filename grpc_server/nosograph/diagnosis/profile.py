"""One patient's findings."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nosograph.diagnosis.knowledge import Knowledge, Sex


@dataclass(frozen=True)
class Profile:
    # The most specific findings, the rarest first.
    observed: list[int]
    # These with all that they imply.
    present: frozenset[int]
    excluded: list[int]
    sex: Sex | None
    # For each finding, how many say the same, itself included: five kinds of seizure are not five clues.
    redundancy: NDArray[np.float32]
    # The findings hold less information than it takes to single out one disease.
    vague: bool


def make_profile(
    knowledge: Knowledge, observed: Iterable[int], excluded: Iterable[int] = (), sex: Sex | None = None
) -> Profile:
    """Terms that are no findings are left out, and what was observed is not excluded."""
    lineage, information = knowledge.lineage, knowledge.information
    findings = {term for term in observed if lineage[term]}
    present = knowledge.closure(findings)
    implied = frozenset().union(*(lineage[term] - {term} for term in findings))
    # In a cycle, which plain Cypher can make, all findings imply each other.
    specific = sorted(findings - implied or findings, key=lambda term: (-information[term], term))
    absent = {term for term in excluded if lineage[term]} - present
    broadest = sorted(term for term in absent if len(lineage[term] & absent) == 1)

    column = {term: index for index, term in enumerate(present)}
    vectors = np.zeros((len(specific), len(column)), np.float32)
    for row, term in enumerate(specific):
        vectors[row, [column[each] for each in lineage[term]]] = 1
    vectors *= information[list(column)]
    vectors /= np.sqrt((vectors * vectors).sum(axis=1, keepdims=True)) + 1e-9
    redundancy = np.maximum(vectors @ vectors.sum(axis=0), 1)
    total = float((information[specific] / redundancy).sum())
    vague = total < np.log(len(knowledge.diseases)) - 1e-3
    return Profile(specific, present, broadest, sex, redundancy, bool(vague))
