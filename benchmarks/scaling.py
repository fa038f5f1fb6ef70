"""Every procedure and command on generated input: small, of the usual size, and ten times that."""

import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.harness import full_stack, report, timed
from scratch_stack import Database

SCALES = {"WARM": 0.01, "SMALL": 0.01, "USUAL": 1, "LARGE": 10}
CONCEPTS, ROWS, SENTENCES, TEXTS, VERDICTS, PATIENTS = 2000, 100_000, 500, 1000, 20, 200
type Call = tuple[str, dict[str, Any]]


class Inputs:
    """An ontology named `name` of findings at made-up sites, and patients who have its codes."""

    def __init__(self, db: Database, name: str, scale: float) -> None:
        self.db, self.name, self.scale, self.chance = db, name, scale, random.Random(name)
        self.terms = db.column(
            "MATCH (:Disease)-[:HAS_PHENOTYPE]->(t) RETURN DISTINCT [t.id, t.name] AS term ORDER BY term"
        )
        self.codes = range(self.size(CONCEPTS))

    def size(self, usual: int) -> int:
        return max(1, int(usual * self.scale))

    def findings(self, count: int, field: int = 1) -> list[str]:
        return [term[field] for term in self.chance.choices(self.terms, k=count)]

    def ontology(self) -> str:
        rows = (
            f"{code}\t{finding} of site {code}\t{code // 8 if code else ''}\n"
            for code, finding in zip(self.codes, self.findings(len(self.codes)), strict=True)
        )
        return self.db.put("codes.tsv", "id\tname\tparent\n" + "".join(rows))

    def patients(self) -> str:
        rows = (
            f"p{row // 10},e{row // 3},2024-01-{row % 28 + 1:02},{self.chance.choice(self.codes)}\n"
            for row in range(self.size(ROWS))
        )
        (self.db.home.sources / f"{self.name}.csv").write_text(
            "patient,encounter,date,code\n" + "".join(rows)
        )
        return f"{self.name}.csv"

    def calls(self) -> Iterator[Call]:
        """In an order in which each finds what it needs."""
        db, name, size = self.db, self.name, self.size
        yield "CALL noso.ontology.load($x, {ontology: $name})", {"x": self.ontology()}
        yield "CALL noso.ontology.list()", {}
        yield "CALL noso.info()", {}
        yield "CALL noso.embed($x)", {"x": self.findings(size(TEXTS))}
        yield "CALL noso.search('fever', {ontology: $name})", {}
        yield "CALL noso.map.stream($name, 'HP')", {}
        yield "CALL noso.map.write($name, 'HP')", {}
        pairs = list(enumerate(self.findings(size(VERDICTS), 0)))
        yield "UNWIND $x AS x CALL noso.map.review($name + ':' + x[0], x[1], 'accept')", {"x": pairs}
        yield "CALL noso.map.export($name, 'HP')", {}
        exported = db.put(
            "map.tsv", "".join(db.column("CALL noso.map.export($n, 'HP') YIELD content", n=name))
        )
        yield "CALL noso.map.evaluate($name, 'HP', $x)", {"x": exported}
        yield "CALL noso.map.load($x)", {"x": exported}
        yield "CALL noso.map.train($name, 'HP', {maxExamples: $x})", {"x": size(TEXTS)}
        yield "CALL noso.embeddings.write($name, {property: $name})", {}
        yield "CALL noso.source.add($name, {file: $x, codeSystem: $name})", {"x": self.patients()}
        yield "CALL noso.source.list()", {}
        for procedure in ("encounters", "phenotypes", "graph"):
            yield f"CALL noso.patient.{procedure}($name, 'p7')", {}
        yield "CALL noso.patient.cohort($name, 'HP:0000707')", {}
        yield "CALL noso.patient.diagnose($name, $x)", {"x": [f"p{n}" for n in range(size(PATIENTS))]}
        yield "CALL noso.diagnose($x)", {"x": self.findings(size(10), 0)}
        yield "CALL noso.diagnose.next($x)", {"x": self.findings(size(10), 0)}
        sentences = [f"There is no sign of {each.lower()} today." for each in self.findings(size(SENTENCES))]
        yield "CALL noso.text.annotate([$x])", {"x": " ".join(sentences)}
        spans = [{"text": each, "start": 20, "end": len(each) - 7} for each in sentences]
        yield "CALL noso.text.context($x)", {"x": spans}
        yield from self._reasoning(sentences)
        yield from self._learning()
        yield "CALL noso.embeddings.index($name, {property: $name})", {}
        db.rows("CALL db.awaitIndexes()")
        yield "CALL noso.source.drop($name)", {}
        yield "CALL noso.ontology.drop($name, {force: true})", {}

    def _reasoning(self, sentences: list[str]) -> Iterator[Call]:
        lines = (json.dumps({"text": " ".join(sentences[at : at + 5])}) for at in range(0, len(sentences), 5))
        yield (
            "CALL noso.docs.load($name, $x, {ontology: 'HP'})",
            {"x": self.db.put("d.jsonl", "\n".join(lines))},
        )
        yield "CALL noso.docs.search($name, 'short stature')", {}
        yield "CALL noso.docs.ask($name, 'Is there a sign of short stature?')", {}
        yield "CALL noso.docs.list()", {}
        yield "CALL noso.docs.drop($name)", {}
        yield "CALL noso.ask('What are the children of ' + $name + ':0?')", {}
        yield "CALL noso.reason('Does Marfan syndrome cause scoliosis?', {generate: false})", {}
        triples = [["OMIM:154700", "HAS_PHENOTYPE", each] for each in self.findings(self.size(TEXTS), 0)]
        yield "CALL noso.verify($x)", {"x": triples}
        yield "CALL noso.verify.write($x)", {"x": triples}

    def _learning(self) -> Iterator[Call]:
        self.db.rows(
            "MATCH (c:Concept {ontology: $name}) SET c:$($name), c.x = [rand(), rand()], c.kind = size(c.name) % 3",
            name=self.name,
        )
        graph = {"nodes": {self.name: {"features": ["x"]}}, "relationships": ["IS_A"]}
        classes = graph | {"task": "nodeClassification", "target": "kind"}
        yield "CALL noso.gnn.train($name, $x, {encoder: 'gcn', epochs: 20, patience: 20})", {"x": classes}
        yield "CALL noso.gnn.stream($name)", {}
        yield "CALL noso.gnn.write($name)", {}
        links = {"task": "linkPrediction", "nodes": [self.name], "relationships": ["IS_A"]}
        self.db.rows("CALL noso.gnn.train('links', $x, {encoder: 'gae', epochs: 2, replace: true})", x=links)
        yield "CALL noso.gnn.generate('links', {kind: 'links', count: $x})", {"x": self.size(TEXTS)}
        yield "CALL noso.model.list()", {}
        yield "CALL noso.model.drop($name, {predictions: true})", {}
        spread = {"x": {"relationships": ["IS_A"], "direction": "in", "probability": 0.3, "runs": 1000}}
        yield "CALL noso.cascade([$name + ':0'], $x)", spread
        yield "CALL noso.cascade.write([$name + ':0'], $x)", {"x": spread["x"] | {"name": self.name}}


def time_procedures(db: Database) -> None:
    first_column = dict(
        db.column("SHOW PROCEDURES YIELD name, returnDescription AS c RETURN [name, c[0].name]")
    )
    # It learns from the whole graph, so it has one size.
    seconds = {
        "noso.verify.train": {"usual": timed(lambda: db.rows("CALL noso.verify.train({epochs: 2})"))[0]}
    }
    report("noso.verify.train", **seconds["noso.verify.train"])
    for name, scale in SCALES.items():
        for call, parameters in Inputs(db, name, scale).calls():
            procedure = call.partition("CALL ")[2].partition("(")[0]
            counted = partial(db.rows, f"{call} YIELD {first_column[procedure]} RETURN count(*)", name=name)
            seconds.setdefault(procedure, {})[name.lower()] = timed(partial(counted, **parameters))[0]
            if name == "LARGE":
                each = seconds[procedure]
                report(procedure, **each, growth=each["large"] / each["usual"])
    report(
        "not timed", procedures=sorted({each for each in first_column if "noso." in each} - seconds.keys())
    )


def time_commands(db: Database) -> None:
    def command(*arguments: str) -> float:
        environment = os.environ | {"NOSOGRAPH_HOME": str(db.home.root)}
        environment |= {f"NOSOGRAPH_{key.upper()}": str(port) for key, port in ports.items()}
        run = partial(subprocess.run, env=environment, check=True, capture_output=True)
        return timed(partial(run, [sys.executable, "-m", "nosograph", *arguments]))[0]

    ports = db.stack.neo4j.ports()
    for verb in ("--help", "status", "up", "audit"):
        report(f"nosograph {verb}", seconds=min(command(verb) for _ in range(3)))
    for layout in ("table", "csv", "json"):
        query = "UNWIND range(1, {}) AS n RETURN n, 'row ' + n AS text"
        times = {
            f"rows_{n}": command("cypher", query.format(n), "--format", layout) for n in (1, 5000, 50_000)
        }
        report(f"nosograph cypher --format {layout}", **times)
    neo4j = db.stack.neo4j.process().cmdline()
    down = command("down")
    with subprocess.Popen(neo4j, stdout=subprocess.PIPE, text=True) as alone:
        own_start, _ = timed(lambda: next(line for line in alone.stdout if "Started." in line))
        alone.terminate()
    report("nosograph down, then up", down=down, up=command("up"), neo4j_alone=own_start)


def main() -> None:
    with full_stack("HP", "ORPHA") as db:
        time_procedures(db)
        time_commands(db)


if __name__ == "__main__":
    main()
