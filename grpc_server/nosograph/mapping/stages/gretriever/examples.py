"""What G-Retriever learns from: labels, and then cases whose answer is known and whose giveaway is hidden."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import orjson
import xxhash

from nosograph import progress
from nosograph.graph.snapshots import Snapshot
from nosograph.mapping.pipeline import RERANKED, Pipeline
from nosograph.mapping.stages.doubt import in_doubt
from nosograph.mapping.stages.gretriever.subgraph import Subgraph, subgraphs
from nosograph.mapping.stages.link_examples import sure_matches
from nosograph.mapping.train import TrainingJob
from nosograph.ontology.ontology import PROPERTIES, Ontology
from nosograph.retrieval.names import Kind, Names, gist
from nosograph.retrieval.trigrams import plain

NAME_LISTS = ("synonyms", "related_synonyms", "inclusions", "cross_notes")


@dataclass(frozen=True)
class Example:
    origin: str
    subgraph: Subgraph
    right: np.ndarray  # [choices] of bool


def examples(job: TrainingJob) -> Iterator[Example]:
    """The most telling origins come first, and later ones cost nothing unless they are reached."""
    shuffler = random.Random(job.seed)
    for origin, cases in (("labels", _labelled), ("matches", _sure_matches), ("synonyms", _synonyms)):
        pipeline, answers = cases(job, shuffler)
        if not answers:
            continue
        ranking = pipeline.rank(sorted(answers), RERANKED)
        # Like the cases that the stage will be given, except that no label is spared.
        subjects = [each for each, found in ranking.candidates.items() if found]
        if origin != "labels":
            subjects = list(in_doubt(ranking))
        shuffler.shuffle(subjects)
        for subject, subgraph in zip(subjects, subgraphs(pipeline.context, ranking, subjects), strict=True):
            right = np.array([each.object in answers[subject] for each in subgraph.choices])
            if right.any() and not right.all():
                yield Example(origin, subgraph, right)


def _labelled(job: TrainingJob, _: random.Random) -> tuple[Pipeline, Mapping[int, set[int]]]:
    return job.pipeline, job.accepted


def _sure_matches(job: TrainingJob, _: random.Random) -> tuple[Pipeline, Mapping[int, set[int]]]:
    """Pairs that share an exact name, which the target loses if it has another, or else the source."""
    pipeline = job.pipeline
    ours, theirs = _exact_names(pipeline.source), _exact_names(pipeline.target)
    answers: dict[int, set[int]] = {}
    hide_ours: dict[int, set[str]] = {}
    hide_theirs: dict[int, set[str]] = {}
    for subject, found in sure_matches(pipeline.source, pipeline.target).items():
        if subject in job.accepted or found in job.rejected.get(subject, ()):
            continue
        names = ours[subject]
        shared = names.keys() & theirs[found].keys()
        if (hidden := shared | hide_theirs.get(found, set())) < theirs[found].keys():
            hide_theirs[found] = hidden
        elif shared < names.keys() or pipeline.source.concepts[subject].inclusions:
            hide_ours[subject] = shared
        else:
            continue
        answers[subject] = {found}
    source, target = _without(pipeline.source, hide_ours), _without(pipeline.target, hide_theirs)
    return replace(pipeline, source=source, target=target), answers


def _synonyms(job: TrainingJob, shuffler: random.Random) -> tuple[Pipeline, Mapping[int, set[int]]]:
    """One of a target concept's names, taken from it and posed as a subject without relatives."""
    target = job.pipeline.target
    names = _exact_names(target)
    owners = Counter(name for own in names.values() for name in own)
    taken = {
        concept: shuffler.choice(own)
        for concept, all_ in names.items()
        if len(all_) > 1 and (own := [name for name in all_ if owners[name] == 1])
    }
    rows = [
        [target.concepts[concept].id, *map({"name": names[concept][name]}.get, PROPERTIES)]
        for concept, name in taken.items()
    ]
    source = _variant(target, {"concepts": rows, "links": []})
    bereft = _without(target, {concept: {name} for concept, name in taken.items()})
    answers = {subject: {concept} for subject, concept in enumerate(taken)}
    return replace(job.pipeline, source=source, target=bereft), answers


def _exact_names(ontology: Ontology) -> dict[int, dict[str, str]]:
    """By concept, and by their plain form."""
    progress.report(f"Reading the names of {ontology.name}")
    names: dict[int, dict[str, str]] = {}
    for name in Names.of(ontology, ontology.live).rows:
        if name.kind in (Kind.NAME, Kind.SYNONYM):
            names.setdefault(name.concept, {}).setdefault(plain(gist(name.text)), name.text)
    return names


def _without(ontology: Ontology, hidden: Mapping[int, set[str]]) -> Ontology:
    """The ontology with some names gone. Another name takes the place of a title."""
    progress.check()
    content = ontology.snapshot.content()
    for position, names in hidden.items():
        concept = ontology.concepts[position]
        fields = {field: getattr(concept, field) for field in PROPERTIES}
        for field in NAME_LISTS:
            fields[field] = [text for text in fields[field] if plain(gist(text)) not in names]
        if plain(gist(concept.name or "")) in names:
            fields["name"] = next((text for field in NAME_LISTS for text in fields[field]), None)
        content["concepts"][position] = [concept.id, *fields.values()]
    return _variant(ontology, content)


def _variant(ontology: Ontology, content: dict[str, Any]) -> Ontology:
    progress.check()
    packed = orjson.dumps(content)
    snapshot = Snapshot(xxhash.xxh3_128_hexdigest(packed), packed, ontology.snapshot.uncommitted)
    return Ontology(ontology.name, snapshot)
