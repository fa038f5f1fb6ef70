"""What a release stored, kept so that every later one must open it. Run this file to add the present release."""

import json
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from neo4j.time import DateTime

from scratch_stack import FIXTURES, scratch_stack

RELEASES = FIXTURES / "releases"
FOLDERS = ("models", "sources")
WORK = [
    "MATCH (c:Concept {id: 'HP:0001945'}) SET c.synonyms = c.synonyms + 'Code amber'",
    "CALL noso.map.write('ICD10CM', 'HP')",
    "CALL noso.map.review('R51', 'HP:0002315', 'reject')",
    "CALL noso.map.train('ICD10CM', 'HP', {stages: ['gnn']})",
    "CALL noso.verify.train({dimensions: 8})",
    "CALL noso.gnn.train('tree', {task: 'linkPrediction', nodes: {Phenotype: {features: ['name']}}, "
    "target: 'IS_A'}, {dimensions: 8, epochs: 5})",
    "CALL noso.docs.load('leaflets', 'leaflet.txt')",
]


def save(db, folder):
    folder.mkdir(parents=True)
    rows = db.rows(
        "MATCH (n) RETURN id(n) AS key, labels(n) AS labels, properties(n) AS properties, "
        "[(n)-[r]->(m) | {type: type(r), end: id(m), properties: properties(r)}] AS links"
    )
    lines = (json.dumps(row, default=lambda time: {"datetime": time.iso_format()}) for row in rows)
    (folder / "graph.jsonl").write_text("\n".join(lines) + "\n")
    for name in FOLDERS:
        shutil.copytree(db.home.root / name, folder / name)


def restore(db, folder):
    def with_times(value):
        return DateTime.from_iso_format(value["datetime"]) if "datetime" in value else value

    rows = [json.loads(line, object_hook=with_times) for line in (folder / "graph.jsonl").open()]
    made = db.column(
        "UNWIND $rows AS row CREATE (n:$(row.labels)) SET n = row.properties RETURN elementId(n)", rows=rows
    )
    ids = {row["key"]: each for row, each in zip(rows, made, strict=True)}
    db.rows(
        "UNWIND $links AS link MATCH (a) WHERE elementId(a) = link.start MATCH (b) WHERE elementId(b) = link.end "
        "CREATE (a)-[r:$(link.type)]->(b) SET r = link.properties",
        links=[
            link | {"start": ids[row["key"]], "end": ids[link["end"]]}
            for row in rows
            for link in row["links"]
        ],
    )
    for name in FOLDERS:
        shutil.copytree(folder / name, db.home.root / name, dirs_exist_ok=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, scratch_stack(Path(home)) as db:
        for file in ("hp_mini.obo", "phenotype_mini.hpoa", "genes_mini.txt", "icd10cm_mini.xml"):
            db.load(file)
        db.add_source("clinic", "visits_mini.csv")
        db.put("leaflet.txt", "Hypothyroidism is treated with thyroxine.")
        for statement in WORK:
            db.rows(statement)
        save(db, RELEASES / version("nosograph"))
