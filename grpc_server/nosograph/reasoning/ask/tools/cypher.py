"""Generated Cypher, for what no other tool covers. The plugin's GuardedQuery decides what may run."""

import re
from typing import Any

import orjson
from pydantic import Field

from nosograph.graph import Graph
from nosograph.graph.names import quoted
from nosograph.graph.proposals import NOT_FACTS, relationship_types
from nosograph.llm.prompt import Answer, Prompt
from nosograph.reasoning.ask.inquiry import Inquiry
from nosograph.reasoning.ask.result import Declined, Result, listed

MAX_ROWS = 100
MAX_SECONDS = 10
ROW_LENGTH = 2000
SAMPLED = 200
MOST_NAMES = 50
_INSTRUCTION = """Write one read-only Cypher query for Neo4j 5 that answers the question. Answer in JSON with \
"cypher", which is empty if the schema cannot answer it. Use only the schema's labels, relationship types and \
properties, and the ids under "concepts". Give every relationship a type; those under "noFacts" are only proposals. \
Return ids and names under telling column names. Use no parameters, comments, procedures, regular expressions \
or APOC, and put no text of your own in a result. If there is a "refused" query, correct it."""
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_UNTYPED = re.compile(r"\)\s*<?-\s*(?:\[[^:\]]*\]\s*)?->?\s*\(")


class Query(Answer):
    cypher: str = Field(max_length=1500)


def generated_cypher(inquiry: Inquiry, *named: Result) -> Result:
    """Writes a query for what no other tool covers, such as rankings, or nodes that are no concepts."""
    assert inquiry.llm
    data: dict[str, object] = {
        "schema": schema(inquiry.context.graph),
        "concepts": [inquiry.facts.named(id_) for each in named for id_ in list(each.paths)[:MOST_NAMES]],
        "noFacts": sorted(NOT_FACTS),
        "question": inquiry.question,
    }
    for _ in range(2):
        (query,) = inquiry.llm.answer([Prompt(_INSTRUCTION, dict(data), Query)], "Writing a query")
        if not query.cypher.strip():
            raise Declined("The graph's schema does not cover it.")
        try:
            return cypher(inquiry, query.cypher.strip().removesuffix(";"))
        except _Refused as refusal:
            inquiry.steps.append(f"cypher({query.cypher}): {refusal}")
            data["refused"] = {"cypher": query.cypher, "reason": str(refusal)}
    raise Declined("No query for it passed the checks.")


class _Refused(Declined):
    pass


def cypher(inquiry: Inquiry, query: str) -> Result:
    code = _QUOTED.sub("''", query)
    if not re.search(r"\b(?:MATCH|CALL)\b", code, re.IGNORECASE):
        raise _Refused("It must read the graph.")
    if _UNTYPED.search(code):
        raise _Refused("Every relationship needs a type, lest a proposal be taken for a fact.")
    outcome = inquiry.context.graph.read_guarded(query, MAX_ROWS, min(MAX_SECONDS, inquiry.seconds_left))
    if "refusal" in outcome:
        raise _Refused(outcome["refusal"])
    rows = [
        ", ".join(f"{name}: {_shown(value)}" for name, value in row.items())[:ROW_LENGTH]
        for row in outcome["rows"]
    ]
    if not rows:
        raise Declined("The query found nothing.")
    # A text that the query gives back is the model's own, unless the query also looks it up.
    if any(_is_made_up(each, query, rows) for each in _QUOTED.finditer(query)):
        raise _Refused("It may not put text of its own in a result.")
    ids = (id_ for row in rows for id_ in re.findall(r"\w+:[\w.-]*\w", row) if inquiry.facts.ontology_of(id_))
    return Result(
        dict.fromkeys(ids, ()),
        "that the query found",
        "concept",
        text=f"A query of the graph gives: {listed(rows, inquiry.top_k or MAX_ROWS)}.",
        remark=f"There are more than these {MAX_ROWS} rows." if outcome["more"] else "",
        records=[query, *rows],
    )


def _is_made_up(literal: re.Match[str], query: str, rows: list[str]) -> bool:
    is_looked_up = re.search(
        r"(?:[:=<>]|\bCONTAINS|\b(?:STARTS|ENDS) WITH|\bIN \[[^\]]*)\s*(?:\w+\()?$",
        query[: literal.start()],
        re.IGNORECASE,
    )
    text = literal[0][1:-1]
    return not is_looked_up and any(map(str.isalpha, text)) and any(text in row for row in rows)


def _shown(value: Any) -> str:
    if isinstance(value, dict) and "id" in value and "name" in value:
        return f"{value['name']} ({value['id']})"
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def labels(graph: Graph) -> list[str]:
    return [row["label"] for row in graph.read("CALL db.labels()")]


def schema(graph: Graph) -> dict[str, list[str]]:
    """The properties of each label and pattern, from a sample, since db.schema.* reads the whole store."""
    found: dict[str, list[str]] = {}
    keys = "UNWIND keys(it) + [null] AS key RETURN {} AS ends, collect(DISTINCT key) AS keys"
    for label in labels(graph)[:MOST_NAMES]:
        for row in graph.read(f"MATCH (it:{quoted(label)}) WITH it LIMIT {SAMPLED} {keys.format(1)}"):
            found[f"(:{label})"] = row["keys"]
    types = relationship_types(graph)
    for kind in types[:MOST_NAMES]:
        sample = f"MATCH (a)-[it:{quoted(kind)}]->(b) WITH a, it, b LIMIT {SAMPLED}"
        for row in graph.read(f"{sample} {keys.format('[labels(a), labels(b)]')}"):
            start, end = (":".join(["", *each]) for each in row["ends"])
            found[f"({start})-[:{kind}]->({end})"] = row["keys"]
    return found
