"""noso.map.write"""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import Field

from nosograph.context import Context
from nosograph.graph import NewLink
from nosograph.mapping.decision.implied import SURE, Known, Match
from nosograph.mapping.decision.judge import Judge, MappingRow
from nosograph.mapping.pipeline import Pipeline
from nosograph.mapping.predicates import BROAD, EXACT, IN_FORCE, PROPOSED, REJECTED, RELATED
from nosograph.mapping.store import (
    MACHINE,
    StoredMapping,
    mappings_from,
    new_run_id,
    record_run,
    replace_mappings,
)
from nosograph.mapping.stream import StreamConfig
from nosograph.ontology.catalog import lock_ontologies
from nosograph.ontology.ontology import Ontology, required_name


class WriteConfig(StreamConfig):
    top_k: int = Field(3, ge=1, le=20)
    min_confidence: float = Field(SURE, ge=0, le=1)


@dataclass
class Written:
    run: str
    written: int
    proposed: int
    unmapped: int
    seconds: float


def decided_rows(
    pipeline: Pipeline, subjects: Sequence[int], config: WriteConfig, known: Known | None = None
) -> Iterator[tuple[MappingRow, bool]]:
    return Judge(pipeline, subjects, config.top_k, known or {}).decided(config.min_confidence)


def write_mappings(context: Context, source: str, target: str, config: WriteConfig) -> list[Written]:
    started, graph, run = time.monotonic(), context.graph, new_run_id()
    lock_ontologies(graph, [required_name(graph, source), required_name(graph, target)])
    pipeline = Pipeline.between(context, source, target).configured(config)
    source_concepts = pipeline.source.concepts
    subjects = config.subjects(pipeline.source)
    wanted = {source_concepts[each].id for each in subjects}
    # What people decided of a concept bears on those below it.
    above = {source_concepts[each].id for subject in subjects for each in pipeline.source.ancestors(subject)}
    stored = [
        each for each in mappings_from(graph, wanted | above) if each.object in pipeline.target.position
    ]
    theirs = [each for each in stored if not each.by_machine]
    ours = [each for each in stored if each.by_machine]

    links = list(
        _links(
            pipeline.source,
            decided_rows(pipeline, subjects, config, _known(pipeline, theirs)),
            ours,
            theirs,
            run,
        )
    )
    replace_mappings(graph, [each for each in ours if each.subject in wanted], links)
    proposed = sum(kind == PROPOSED for _, kind, _, _ in links)
    mapped = {link[0] for link in links} | {each.subject for each in theirs if each.type != REJECTED}
    counts = {"written": len(links) - proposed, "proposed": proposed, "unmapped": len(wanted - mapped)}
    record_run(
        graph,
        run,
        context.user,
        config.model_dump(by_alias=True),
        source=pipeline.source.name,
        target=pipeline.target.name,
        whole=config.ids is None,
        stages=pipeline.stages,
        models=[
            context.resources.settings.embedding_model,
            *(
                f"{model.name}@{model.checksum}"
                for stage, model in pipeline.models.items()
                if stage in pipeline.stages
            ),
        ],
        **counts,
    )
    return [Written(run, seconds=round(time.monotonic() - started, 2), **counts)]


def _known(pipeline: Pipeline, theirs: Sequence[StoredMapping]) -> Known:
    known: dict[int, dict[int, Match]] = defaultdict(dict)
    # A mapping in force outweighs a rejection of the same pair under another predicate.
    for mapping in sorted(theirs, key=lambda each: each.type != REJECTED):
        # A verdict on a term that was merged holds for its successor.
        concept = pipeline.target.ids.find(mapping.object)
        if mapping.type == PROPOSED or concept is None or concept.obsolete:
            continue
        found = pipeline.target.position[concept.id]
        if mapping.type == REJECTED:
            match = Match(found, RELATED, 0.0, f"{mapping.subject} was rejected as a match.")
        else:
            who = "A reviewer" if mapping.reviewed else "The graph"
            match = Match(found, mapping.predicate or RELATED, 1.0, f"{who} maps {mapping.subject} to it.")
        known[pipeline.source.position[mapping.subject]][found] = match
    return known


def _links(
    source: Ontology,
    rows: Iterator[tuple[MappingRow, bool]],
    ours: Sequence[StoredMapping],
    theirs: Sequence[StoredMapping],
    run: str,
) -> Iterator[NewLink]:
    standing = {(each.subject, each.object) for each in ours if each.type != PROPOSED}
    decided = {(each.subject, each.object) for each in theirs if each.type != PROPOSED or each.reviewed}
    proposed = {(each.subject, each.object) for each in theirs if each.type == PROPOSED}
    seen = {each.subject for each in theirs if each.type != PROPOSED}
    approved = standing | decided
    answered = {
        each.subject
        for each in theirs
        if each.type != REJECTED and each.type != PROPOSED and each.predicate in (EXACT, BROAD)
    }
    for row, in_force in rows:
        pair = (row.subject_id, row.object_id)
        # Once a person has ruled on a subject, nothing new comes into force for it unseen.
        in_force = in_force and (row.subject_id not in seen or pair in standing)
        stem = source.concepts[source.stem(source.position[row.subject_id])].id
        # A seventh-character code has in force only what its stem has.
        if stem != row.subject_id and stem in seen and (stem, row.object_id) not in approved:
            continue
        if pair in decided or (not in_force and (pair in proposed or row.subject_id in answered)):
            continue
        properties = {
            "predicate": row.predicate,
            "confidence": row.confidence,
            "method": row.method,
            "rationale": row.rationale,
            "run": run,
            "origin": MACHINE,
        }
        yield row.subject_id, IN_FORCE[row.predicate] if in_force else PROPOSED, row.object_id, properties
