"""noso.map.evaluate"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pydantic import Field

from nosograph import progress
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.mapping.load import Skips
from nosograph.mapping.metrics import calibration_error, share
from nosograph.mapping.pipeline import Pipeline, PipelineConfig
from nosograph.mapping.predicates import CROSS_REFERENCE, IN_FORCE
from nosograph.mapping.readers import MappingReadConfig, read_mappings
from nosograph.mapping.stream import ranked_rows
from nosograph.mapping.train import labels_of
from nosograph.mapping.write import WriteConfig, decided_rows
from nosograph.ontology.ontology import Ontology
from nosograph.reading.document import DEFAULT_ENCODING, Encoding


class EvaluateConfig(PipelineConfig):
    # How far down MRR looks.
    top_k: int = Field(10, ge=5, le=100)
    min_confidence: float | None = Field(None, ge=0, le=1)
    encoding: Encoding = DEFAULT_ENCODING
    member: str | None = None
    sheet: str | None = None


@dataclass
class EvaluatedStage:
    stage: str
    subjects: int
    hits_at1: float | None
    hits_at5: float | None
    mrr: float | None
    precision: float | None
    recall: float | None
    calibration_error: float | None
    seconds: float
    won: list[str]
    lost: list[str]
    unresolved: int
    leaked: int
    notes: list[str]


@dataclass
class Answers:
    # The right objects of each subject, by id. None are right where the file says that no term was found.
    objects: dict[str, set[str]] = field(default_factory=dict)
    skips: Skips = field(default_factory=Skips)


def evaluate_mapping(
    context: Context, source: str, target: str, file: str, config: EvaluateConfig
) -> Iterator[EvaluatedStage]:
    whole = Pipeline.between(context, source, target).configured(config)
    answers = _read_answers(whole, file, config)
    right, notes = answers.objects, answers.skips.notes()
    answerable = sum(map(bool, right.values()))
    subjects = sorted(whole.source.position[each] for each in right)
    accepted, rejected = labels_of(whole)
    leaked = sum(stem in accepted or stem in rejected for stem in map(whole.source.stem, subjects))
    if leaked:
        notes.append(f"{leaked:,} subjects have labels in the graph. Training on them inflates scores.")

    hits_before: set[str] | None = None
    for number, stage in enumerate(whole.stages, 1):
        pipeline = replace(whole, stages=whole.stages[:number])
        # Models and indexes are loaded off the clock.
        list(ranked_rows(pipeline, subjects[:1], 1))
        started = time.monotonic()
        rows = list(ranked_rows(pipeline, subjects, config.top_k))
        seconds = time.monotonic() - started
        ranks = {row.subject_id: row.rank for row in reversed(rows) if row.object_id in right[row.subject_id]}
        hits = {subject for subject, rank in ranks.items() if rank == 1}
        firsts = [row for row in rows if row.rank == 1]
        decided = decided_rows(
            pipeline, subjects, WriteConfig.parse({"minConfidence": config.min_confidence})
        )
        in_force = {(row.subject_id, row.object_id) for row, sure in decided if sure}
        true = sum(found in right[subject] for subject, found in in_force)
        yield EvaluatedStage(
            stage,
            len(subjects),
            share(len(hits), answerable),
            share(sum(rank <= 5 for rank in ranks.values()), answerable),
            share(sum(1 / rank for rank in ranks.values()), answerable),
            share(true, len(in_force)),
            share(true, sum(map(len, right.values()))),
            calibration_error([row.confidence for row in firsts], [row.subject_id in hits for row in firsts]),
            round(seconds, 3),
            [] if hits_before is None else sorted(hits - hits_before),
            [] if hits_before is None else sorted(hits_before - hits),
            answers.skips.counts.total(),
            leaked,
            notes,
        )
        hits_before = hits


def _read_answers(pipeline: Pipeline, file: str, config: EvaluateConfig) -> Answers:
    source, target, answers = pipeline.source, pipeline.target, Answers()
    reading = MappingReadConfig(
        source=source.name, target=target.name, **config.model_dump(include={"encoding", "member", "sheet"})
    )
    for row in read_mappings(pipeline.context.graph.file(file), reading):
        progress.check()
        ours, theirs = row.subject_id, row.object_id
        if not _live_id(source, ours) and _live_id(source, theirs):
            ours, theirs = theirs, ours
        subject, found = _live_id(source, ours), _live_id(target, theirs)
        if row.negated or not (row.predicate in IN_FORCE or row.predicate == CROSS_REFERENCE):
            answers.skips.add("it states no match", row.place)
        elif not subject:
            answers.skips.add(f"{source.name} has no such live concept", f"{row.place}, {ours}")
        elif theirs and not found:
            answers.skips.add(f"{target.name} has no such live concept", f"{row.place}, {theirs}")
        else:
            answers.objects.setdefault(subject, set()).update([found] if found else [])
    if not answers.objects:
        raise NosographError(
            " ".join([f"No row of {file} maps {source.name} to {target.name}.", *answers.skips.notes()])
            + " Give a file of known mappings between these two."
        )
    return answers


def _live_id(ontology: Ontology, text: str | None) -> str | None:
    concept = ontology.ids.find(text) if text else None
    return concept.id if concept and not concept.obsolete else None
