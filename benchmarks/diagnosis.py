"""Accuracy and speed of diagnosis through Bolt, beside hpo3 and phrank."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.diagnosis_cases import accuracy, mean_rank, read_cases
from benchmarks.harness import full_stack, report, timed
from nosograph.cli.demo import public_files

CALL = "CALL noso.diagnose(c.observed, {excluded: c.excluded, sex: c.sex, ontology: 'OMIM', topK: $top})"
COLUMNS = (
    "rank, diseaseId, diseaseName, score, coverage, covered, total, matched, missing, unexplained, vague"
)
ONE_BY_ONE = f"UNWIND $cases AS c {CALL} YIELD {COLUMNS} RETURN c.id AS id, {COLUMNS}"
COHORT = f"CALL noso.patient.diagnose('cases', $ids, {{ontology: 'OMIM'}}) YIELD patientId, {COLUMNS}"
SCORED = f"""
UNWIND $cases AS c {CALL} YIELD diseaseId, score, vague
RETURN c.id AS id, vague, collect(score) AS scores, max(CASE WHEN diseaseId IN c.diseases THEN score END) AS truth
"""
# Deep enough that a tie across the tenth place is seen whole.
SCORED_DEPTH = 40


def seconds(db, cypher, patients, **parameters):
    """Until the client has ten rows of every patient."""
    with db.driver.session(fetch_size=-1) as session:
        took, rows = timed(lambda: sum(1 for _ in session.run(cypher, parameters, top=10)))
    assert rows == 10 * patients
    return took


def report_accuracy(db, cases):
    rows = {row["id"]: row for row in db.rows(SCORED, cases=cases, top=SCORED_DEPTH)}
    for label, wanted in {"All cases": (False, True), "Vague cases": (True,)}.items():
        chosen = [case for case in cases if rows[case["id"]]["vague"] in wanted]
        ranks = [
            np.inf if row["truth"] is None else mean_rank(np.array(row["scores"]), row["truth"])
            for row in (rows[case["id"]] for case in chosen)
        ]
        report(label, cases=len(chosen), **accuracy(chosen, ranks))


def cohort_speed(db, cases):
    lines = [
        f"{case['id']}\t{case['sex'] or ''}\t{status}\t{';'.join(case[key])}\n"
        for case in cases
        for key, status in (("observed", "present"), ("excluded", "absent"))
    ]
    db.add_source("cases", "cases.tsv", "patient\tsex\tassertion\tcode\n" + "".join(lines))
    ids = [case["id"] for case in cases]
    return len(ids) / median(seconds(db, COHORT, len(ids), ids=ids) for _ in range(7))


def peer_speed(peer, folder, cases):
    command = [sys.executable, "-m", "benchmarks.diagnosis_peers", peer, public_files()["HP"].parent]
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    result = json.loads(subprocess.check_output(command, input=json.dumps(cases).encode(), env=environment))
    ranks = [
        mean_rank(np.array(scores), scores[result["diseases"].index(case["diseases"][0])])
        for case, scores in zip(cases, result["scores"], strict=True)
    ]
    speed = len(cases) / result["seconds"]
    report(peer, patients_a_second=speed, cases=len(cases), **accuracy(cases, ranks))
    return speed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hpo3", type=Path, help="the folder of `pip install --target FOLDER hpo3==1.5.1`")
    parser.add_argument("--peer-cases", type=int, default=20)
    options = parser.parse_args()
    with full_stack("HP", "ORPHA", "NCBIGene") as db:
        cases = read_cases(set(db.column("MATCH (term:Phenotype) RETURN term.id")).__contains__)
        report("First call", seconds=seconds(db, ONE_BY_ONE, 1, cases=cases[:1]))
        singles = [1000 * seconds(db, ONE_BY_ONE, 1, cases=[case]) for case in cases[1:301]]
        report("One new patient", median_ms=median(singles), p95_ms=np.quantile(singles, 0.95))
        report_accuracy(db, cases)
        speeds = {
            "noso.diagnose under UNWIND": len(cases) / seconds(db, ONE_BY_ONE, len(cases), cases=cases),
            "noso.patient.diagnose": cohort_speed(db, cases),
        }
    peers = [
        peer_speed(peer, options.hpo3.absolute(), cases[: options.peer_cases]) for peer in ("hpo3", "phrank")
    ]
    for name, speed in speeds.items():
        report(name, patients_a_second=speed, times_the_faster_peer=speed / max(peers))


if __name__ == "__main__":
    main()
