"""Subjects with true and false objects, for link prediction."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.mapping.train import TrainingJob
from nosograph.ontology.ontology import Ontology
from nosograph.retrieval.names import Kind, Names
from nosograph.retrieval.trigrams import plain

OBJECTS = 10
RETRIEVED = 7


@dataclass(frozen=True)
class LinkExample:
    subject: int
    objects: list[int]
    true: list[bool]
    labelled: bool


def link_examples(job: TrainingJob, random: np.random.Generator, limit: int) -> list[LinkExample]:
    """Labelled subjects first. The false objects are those rejected, those retrieved, and relatives."""
    source, target = job.pipeline.source, job.pipeline.target
    sure = {
        subject: {found}
        for subject, found in sure_matches(source, target).items()
        if subject not in job.accepted and found not in job.rejected.get(subject, ())
    }
    true = sure | job.accepted
    subjects = [each for part in (job.accepted, sure) for each in random.permutation(sorted(part)).tolist()]
    examples = []
    for subject, candidates in job.pipeline.rank(sorted(subjects[:limit]), RETRIEVED).candidates.items():
        progress.check()
        right = sorted(true[subject])[: OBJECTS // 2]
        relatives = [each for found in right for each in (*target.parents[found], *target.children[found])]
        wrong = [*sorted(job.rejected.get(subject, ())), *(each.object for each in candidates)]
        wrong += random.permutation(relatives).tolist()
        wrong = [each for each in dict.fromkeys(wrong) if each not in true[subject]]
        if wrong:
            objects = (right + wrong * OBJECTS)[:OBJECTS]
            examples.append(
                LinkExample(subject, objects, [each in right for each in objects], subject not in sure)
            )
    if not examples:
        raise NosographError(
            f"The stage 'gnn' has nothing to learn from: {source.name} and {target.name} have no labelled "
            "pair, and no shared name that tells concepts apart. Load some pairs with noso.map.load."
        )
    return examples


def sure_matches(source: Ontology, target: Ontology) -> dict[int, int]:
    """Subjects whose name or exact synonym is that of just one target concept."""
    owners = defaultdict(set)
    for concept, name in _exact_names(target):
        owners[name].add(concept)
    found: dict[int, set[int]] = defaultdict(set)
    for concept, name in _exact_names(source):
        found[concept].update(owners.get(name, ()))
    return {subject: objects.pop() for subject, objects in found.items() if len(objects) == 1}


def _exact_names(ontology: Ontology) -> list[tuple[int, str]]:
    progress.check()
    names = Names.of(ontology, ontology.live)
    return [
        (row.concept, plain(text))
        for row, text in zip(names.rows, names.gists, strict=True)
        if row.kind in (Kind.NAME, Kind.SYNONYM)
    ]
