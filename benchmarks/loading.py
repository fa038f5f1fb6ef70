"""noso.ontology.load beside batched UNWIND ... MERGE, and on generated ontologies of growing size."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.harness import full_stack, report, timed
from nosograph.cli.demo import public_files
from nosograph.files import LocalFile
from nosograph.ontology.readers import ReadConfig, read_release
from scratch_stack import Database, scratch_stack

BATCH = 10_000
HEAP_FOR_GENERATED = "6g"


def with_the_driver(db: Database) -> None:
    """The same graph, parsed by the product's own readers, so that only the way in differs."""

    def unwind(statement: str, rows: list[object]) -> None:
        for start in range(0, len(rows), BATCH):
            db.rows(f"UNWIND $rows AS row {statement}", rows=rows[start : start + BATCH])

    for ontology, label in (("HP", "Phenotype"), ("ORPHA", "Disease")):
        release = read_release(LocalFile(public_files()[ontology]), ReadConfig(), lambda _: {})
        fields = ("id", "name", "synonyms", "related_synonyms", "definition", "alt_ids", "xrefs", "obsolete")
        concepts = [
            {name: getattr(each, name) for name in fields if getattr(each, name)} for each in release.concepts
        ]
        unwind(f"MERGE (c:Concept {{id: row.id}}) SET c += row, c:{label}", concepts)
        for kind in sorted({link.type for link in release.links}):
            unwind(
                f"MATCH (a:Concept {{id: row[0]}}), (b:Concept {{id: row[1]}}) "
                f"MERGE (a)-[r:{kind}]->(b) SET r += row[2]",
                [
                    [link.start, link.end, link.properties or {}]
                    for link in release.links
                    if link.type == kind
                ],
            )


def with_the_procedure(db: Database) -> None:
    for ontology in ("HP", "ORPHA"):
        db.load(public_files()[ontology])


def generated(name: str, size: int) -> str:
    terms = (
        f'[Term]\nid: {name}:{number}\nname: generated term {number}\nsynonym: "another name {number}" EXACT []\n'
        + (f"is_a: {name}:{number // 8}\n\n" if number else "\n")
        for number in range(size)
    )
    return f"format-version: 1.2\nontology: {name.lower()}\n\n{''.join(terms)}"


def main() -> None:
    seconds = {}
    for way in (with_the_procedure, with_the_driver):
        with full_stack() as db:
            # As a running hospital's is, the JVM is warmed first.
            db.load(public_files()["ICD10CM"])
            seconds[way], _ = timed(partial(way, db))
            report(
                way.__name__,
                seconds=seconds[way],
                relationships=db.column("MATCH ()-[r]->(:Phenotype) RETURN count(r)")[0],
            )
    report("HPO with its annotations", ratio=seconds[with_the_driver] / seconds[with_the_procedure])

    with (
        tempfile.TemporaryDirectory() as folder,
        scratch_stack(Path(folder), neo4j_heap=HEAP_FOR_GENERATED) as db,
    ):
        for name, size in (("WARM", 20_000), ("SMALL", 50_000), ("LARGE", 500_000)):
            file = db.put(f"{name}.obo", generated(name, size))
            taken, _ = timed(partial(db.rows, "CALL noso.ontology.load($file)", file=file))
            report(
                f"{size} concepts",
                seconds=taken,
                microseconds_each=1e6 * taken / size,
                server_mb=db.info()["memoryMegabytes"],
            )


if __name__ == "__main__":
    main()
