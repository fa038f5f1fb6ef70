"""noso.verify.write"""

from collections.abc import Sequence
from dataclasses import dataclass

from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.graph.edits import write_rows
from nosograph.graph.proposals import PREDICTED_LINK
from nosograph.learning.store import find_models
from nosograph.reasoning.verify.triples import Triple
from nosograph.reasoning.verify.verify import MODEL, Verdict, Verifier, VerifyConfig


@dataclass(slots=True)
class Proposal:
    index: int
    head: str
    relation: str
    tail: str
    verdict: Verdict
    score: float | None
    head_id: str | None
    tail_id: str | None
    written: bool


def write_plausible(context: Context, triples: Sequence[Triple], config: VerifyConfig) -> list[Proposal]:
    """Only concepts and types of the graph are stored, never the caller's words."""
    if config.reviewer == "none" or "" not in find_models(context, MODEL):
        raise NosographError("Only a reviewer finds a link plausible. Run noso.verify.train(), and use it.")
    rows = [
        Proposal(
            *(each.index, each.head, each.relation, each.tail, each.verdict, each.score),
            *(each.head_id, each.tail_id, each.verdict == "plausible"),
        )
        for each in Verifier(context, config).check(triples)
    ]
    write_rows(
        context.graph,
        "Writing proposals",
        "MATCH (head:Concept {id: row.head}), (tail:Concept {id: row.tail}) "
        f"MERGE (head)-[r:{PREDICTED_LINK} {{type: row.type, model: '{MODEL}'}}]->(tail) SET r.score = row.score",
        [
            {"head": each.head_id, "type": each.relation, "tail": each.tail_id, "score": each.score}
            for each in rows
            if each.written
        ],
    )
    return rows
