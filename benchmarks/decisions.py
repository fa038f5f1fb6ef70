"""Relation types, traps, coverage and calibration of what noso.map.write decides.

It trains first unless given --untrained. With --sample FILE it writes 200 random mappings in force, to be judged.
"""

import argparse
import csv
import gzip
import random
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.harness import data, full_stack, gold_pairs, report, table, timed
from scratch_stack import Database

IMPLIES = "EXACT_MATCH|BROAD_MATCH"
SPECIFIC_BELOW = 500


def macro_f1(gold: list[str], found: list[str], classes: list[str]) -> float:
    both = Counter(truth for truth, guess in zip(gold, found, strict=True) if truth == guess)
    return float(np.mean([2 * both[each] / (gold.count(each) + found.count(each)) for each in classes]))


def relation_types(db: Database, file: str, source: str, classes: list[str]) -> None:
    """The predicate of the gold pair's row. A pair that is not among the candidates counts as related."""
    rows = [row for row in table("mapping", file) if row["predicate_id"].removeprefix("skos:") in classes]
    live = set(db.column("MATCH (c:Concept) WHERE NOT c.obsolete RETURN c.id"))
    usable = [row for row in rows if {row["subject_id"], row["object_id"]} <= live]
    typed = db.column(
        "CALL noso.map.stream($source, 'HP', {ids: $ids, topK: 200}) YIELD subjectId, objectId, predicate "
        "WHERE subjectId + objectId IN $pairs RETURN [subjectId + objectId, predicate]",
        source=source,
        ids=[row["subject_id"] for row in usable],
        pairs=[row["subject_id"] + row["object_id"] for row in usable],
    )
    gold = [row["predicate_id"].removeprefix("skos:") for row in usable]
    found = [dict(typed).get(row["subject_id"] + row["object_id"], "relatedMatch") for row in usable]
    always_exact = macro_f1(gold, ["exactMatch"] * len(gold), classes)
    report(
        file,
        pairs=len(usable),
        of=len(rows),
        macro_f1=macro_f1(gold, found, classes),
        always_exact=always_exact,
    )


def load_labels(db: Database, file: str, ontology: str) -> None:
    names = {row["subject_id"]: row["subject_label"] for row in table("mapping", file)}
    db.load(
        "list.tsv",
        "id\tname\n" + "".join(f"{key}\t{name}\n" for key, name in names.items()),
        ontology=ontology,
    )


def traps(db: Database) -> None:
    pairs = [[row["subject_id"], row["forbidden_id"]] for row in table("mapping", "traps.tsv")]
    in_force = db.column(
        "UNWIND $pairs AS pair "
        f"MATCH (:Concept {{id: pair[0]}})-[:{IMPLIES}]->()-[:IS_A*0..]->(:Concept {{id: pair[1]}}) "
        "RETURN DISTINCT pair",
        pairs=pairs,
    )
    streamed = db.column(
        "UNWIND $pairs AS pair CALL noso.map.stream('ICD10CM', 'HP', {ids: [pair[0]], topK: 10}) "
        "YIELD objectId, predicate WHERE predicate IN ['exactMatch', 'broadMatch'] "
        "MATCH (:Concept {id: objectId})-[:IS_A*0..]->(:Concept {id: pair[1]}) RETURN DISTINCT pair",
        pairs=pairs,
    )
    report(
        "traps",
        traps=len(pairs),
        violated_in_force=len(in_force),
        violated_among_ten_candidates=len(streamed),
    )


def mimic_coverage(db: Database) -> None:
    with gzip.open(data("ehr", "mimic_iv_demo", "diagnoses_icd.csv.gz"), "rt") as file:
        codes = [
            row["icd_code"]
            for row in csv.DictReader(file)
            if row["icd_version"] == "10" and row["icd_code"] < "S"
        ]
    sizes = dict(
        db.column(
            f"MATCH (c:IcdCode {{ontology: 'ICD10CM'}})-[:{IMPLIES}]->(term) "
            "WITH replace(split(c.id, ':')[1], '.', '') AS code, term WHERE code IN $codes "
            "WITH code, min(COUNT { MATCH (below)-[:IS_A*]->(term) RETURN DISTINCT below }) AS size "
            "RETURN [code, size]",
            codes=list(set(codes)),
        )
    )
    specific = sum(sizes.get(code, SPECIFIC_BELOW) < SPECIFIC_BELOW for code in codes)
    report(
        "MIMIC demo, A to R",
        rows=len(codes),
        specific=specific / len(codes),
        any=sum(code in sizes for code in codes) / len(codes),
    )


def calibration(db: Database) -> None:
    gold = gold_pairs(db, "icd10cm_hpo.dev.tsv")
    rows = db.rows("CALL noso.map.stream('ICD10CM', 'HP', {ids: $ids, topK: 1})", ids=list(gold))
    gaps = np.array([row["confidence"] - (row["objectId"] in gold[row["subjectId"]]) for row in rows])
    bins = np.minimum([int(10 * row["confidence"]) for row in rows], 9)
    report(
        "dev, first candidate",
        expected_calibration_error=float(np.abs(np.bincount(bins, gaps)).sum() / len(rows)),
    )


def twin_ontologies(db: Database) -> None:
    """Two views of HPO: one by name, and one in which half of the terms go by a synonym alone."""
    terms = db.rows(
        "MATCH (c:Concept {ontology: 'HP'}) WHERE NOT c.obsolete "
        "RETURN c.name AS name, c.synonyms AS synonyms ORDER BY c.id"
    )
    chance = random.Random(0)
    terms = chance.sample([term for term in terms if term["synonyms"]], 4000)
    views = {
        "LEFT": {at: terms[at]["name"] for at in range(3000)},
        "RIGHT": {
            at: chance.choice(terms[at]["synonyms"]) if at % 2 else terms[at]["name"]
            for at in range(1000, 4000)
        },
    }
    for ontology, names in views.items():
        db.rows(
            "UNWIND $rows AS row CREATE (:Concept {id: row[0], name: row[1]})",
            rows=[[f"{ontology}:{at}", name] for at, name in names.items()],
        )
    db.rows("CALL noso.map.write('LEFT', 'RIGHT')")
    right = db.column(
        "MATCH (a)-[:EXACT_MATCH]->(b) WHERE a.id STARTS WITH 'LEFT:' RETURN 'RIGHT' + substring(a.id, 4) = b.id"
    )
    precision, recall = sum(right) / len(right), sum(right) / 2000
    report(
        "two views of HPO",
        precision=precision,
        recall=recall,
        f1=2 * precision * recall / (precision + recall),
    )


def write_sample(db: Database, path: Path, seed: int) -> None:
    rows = db.column(
        f"MATCH (c:IcdCode {{ontology: 'ICD10CM'}})-[m:{IMPLIES}]->(t) "
        "RETURN [c.id, c.name, type(m), t.id, t.name] ORDER BY c.id, t.id"
    )
    path.write_text(
        "".join("\t".join(row) + "\n" for row in random.Random(seed).sample(rows, 200)), encoding="utf-8"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--untrained", action="store_true")
    parser.add_argument("--sample", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with full_stack("HP", "ICD10CM") as db:
        if not options.untrained:
            report(
                "noso.map.train", seconds=timed(lambda: db.rows("CALL noso.map.train('ICD10CM', 'HP')"))[0]
            )
        report(
            "noso.map.write",
            **db.one("CALL noso.map.write('ICD10CM', 'HP') YIELD written, proposed, unmapped, seconds"),
        )
        if options.sample:
            write_sample(db, options.sample, options.seed)
        traps(db)
        mimic_coverage(db)
        calibration(db)
        db.load(data("formats", "who", "icd102019en.xml.zip"), ontology="ICD10")
        relation_types(db, "icd10who_hpo.ukb.tsv", "ICD10", ["exactMatch", "broadMatch"])
        load_labels(db, "mp_hpo.mgi.tsv", "MP")
        relation_types(
            db, "mp_hpo.mgi.tsv", "MP", ["exactMatch", "broadMatch", "narrowMatch", "relatedMatch"]
        )
        twin_ontologies(db)


if __name__ == "__main__":
    main()
