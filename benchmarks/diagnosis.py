"""Accuracy and speed of noso.diagnose through Bolt, beside hpo3 and phrank."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.diagnosis_cases import accuracy, mean_rank, read_cases
from nosograph.cli.demo import public_files
from scratch_stack import scratch_stack

CALL = "CALL noso.diagnose(c.observed, {excluded: c.excluded, sex: c.sex, ontology: 'OMIM', topK: $top})"
COLUMNS = (
    "rank, diseaseId, diseaseName, score, coverage, covered, total, matched, missing, unexplained, vague"
)
EXPLAINED = f"UNWIND $cases AS c {CALL} YIELD {COLUMNS} RETURN c.id AS id, {COLUMNS}"
# Deep enough that a tie across the tenth place is seen whole.
SCORED = f"""
UNWIND $cases AS c {CALL} YIELD diseaseId, score, vague
RETURN c.id AS id, vague, collect(score) AS scores,
  max(CASE WHEN diseaseId IN c.diseases THEN score END) AS truth
"""


def seconds(db, cypher, **parameters):
    """Until the client has every row."""
    start = time.perf_counter()
    with db.driver.session(fetch_size=-1) as session:
        assert list(session.run(cypher, parameters))
    return time.perf_counter() - start


def report_accuracy(db, cases):
    rows = {row["id"]: row for row in db.rows(SCORED, cases=cases, top=60)}
    for label, wanted in {"all": (False, True), "vague": (True,)}.items():
        chosen = [case for case in cases if rows[case["id"]]["vague"] in wanted]
        ranks = [
            np.inf if row["truth"] is None else mean_rank(np.array(row["scores"]), row["truth"])
            for row in (rows[case["id"]] for case in chosen)
        ]
        print(f"noso.diagnose, {label} ({len(chosen)} cases):", accuracy(chosen, ranks))


def peer_speed(peer, folder, cases):
    command = [
        sys.executable,
        Path(__file__).with_name("diagnosis_peers.py"),
        peer,
        public_files()["HP"].parent,
    ]
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    output = subprocess.check_output(command, input=json.dumps(cases).encode(), env=environment)
    result = json.loads(output)
    ranks = [
        mean_rank(np.array(scores), scores[result["diseases"].index(case["diseases"][0])])
        for case, scores in zip(cases, result["scores"], strict=True)
    ]
    speed = len(cases) / result["seconds"]
    print(f"{peer}: {speed:.1f} patients a second; on these {len(cases)} cases", accuracy(cases, ranks))
    return speed


def run(db, hpo3, peer_cases):
    cases = read_cases(set(db.column("MATCH (term:Phenotype) RETURN term.id")).__contains__)
    print(f"First call: {seconds(db, EXPLAINED, cases=cases[:1], top=10):.1f} s")
    singles = [seconds(db, EXPLAINED, cases=[case], top=10) for case in cases[1:301]]
    print(
        f"One patient: {1000 * median(singles):.1f} ms median, {1000 * np.quantile(singles, 0.95):.1f} ms p95"
    )
    report_accuracy(db, cases)
    speeds = {
        "noso.diagnose": len(cases) / median(seconds(db, EXPLAINED, cases=cases, top=10) for _ in range(3))
    }
    fastest_peer = max(peer_speed(peer, hpo3, cases[:peer_cases]) for peer in ("hpo3", "phrank"))
    for name, speed in speeds.items():
        print(f"{name}: {speed:.0f} patients a second, {speed / fastest_peer:.0f} times the faster peer")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hpo3", type=Path, help="the folder of `pip install --target FOLDER hpo3==1.5.1`")
    parser.add_argument("--peer-cases", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, scratch_stack(Path(home)) as db:
        for ontology in ("HP", "ORPHA", "NCBIGene"):
            db.load(public_files()[ontology])
        run(db, options.hpo3.absolute(), options.peer_cases)


if __name__ == "__main__":
    main()
