"""noso.map.write"""

import time
from dataclasses import dataclass

from pydantic import Field

from nosograph.context import Context
from nosograph.graph import NewLink
from nosograph.mapping.predicates import EXACT, IN_FORCE, PROPOSED
from nosograph.mapping.store import MACHINE, mappings_from, new_run_id, record_run, replace_mappings
from nosograph.mapping.stream import StreamConfig, stream_mappings
from nosograph.ontology.catalog import lock_ontologies
from nosograph.ontology.ontology import open_ontology, required_name


class WriteConfig(StreamConfig):
    top_k: int = Field(1, ge=1, le=100)
    min_confidence: float = Field(0.9, ge=0, le=1)


@dataclass
class Written:
    run: str
    written: int
    proposed: int
    unmapped: int
    seconds: float


def write_mappings(context: Context, source: str, target: str, config: WriteConfig) -> list[Written]:
    started, graph, run = time.monotonic(), context.graph, new_run_id()
    lock_ontologies(graph, [required_name(graph, source), required_name(graph, target)])
    subjects, objects = open_ontology(graph, source), open_ontology(graph, target)
    wanted = subjects.live if config.ids is None else set(map(subjects.require, config.ids))
    stored = mappings_from(graph, [subjects.concepts[each].id for each in wanted])
    stored = [each for each in stored if each.object in objects.position]
    settled = {(each.subject, each.object) for each in stored if not each.by_machine}
    links: list[NewLink] = []
    for row in stream_mappings(context, source, target, config):
        if (row.subject_id, row.object_id) not in settled:
            sure = row.predicate == EXACT and row.confidence >= config.min_confidence
            facts = {"predicate": row.predicate, "confidence": row.confidence, "method": row.method}
            facts |= {"rationale": row.rationale, "run": run, "origin": MACHINE}
            links.append((row.subject_id, IN_FORCE[EXACT] if sure else PROPOSED, row.object_id, facts))
    replace_mappings(graph, [each for each in stored if each.by_machine], links)
    proposed = sum(link[1] == PROPOSED for link in links)
    counts = {"written": len(links) - proposed, "proposed": proposed}
    counts["unmapped"] = len(wanted) - len({link[0] for link in links} | {pair[0] for pair in settled})
    record_run(
        graph,
        run,
        context.user,
        config.model_dump(by_alias=True),
        source=subjects.name,
        target=objects.name,
        whole=config.ids is None,
        **counts,
    )
    return [Written(run, seconds=round(time.monotonic() - started, 2), **counts)]
