"""noso.search during a whole mapping, then 32 mixed clients, then more calls than the server takes."""

import argparse
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import Any

import numpy as np
from neo4j.exceptions import Neo4jError

from benchmarks.harness import full_stack, report, timed
from nosograph.cli.demo import PATIENTS
from nosograph.rpc.server import MAX_CALLS
from scratch_stack import Database

CLIENTS = 32
SEARCH = "CALL noso.search($x, {ontology: 'HP'}) YIELD id, score RETURN *"
EDIT = "MERGE (c:Concept {id: 'LOCAL:' + $client}) SET c.ontology = 'LOCAL', c.name = $name"
MAP_EDITED = "CALL noso.map.write('LOCAL', 'HP', {ids: ['LOCAL:' + $client]})"
MAPPED = "MATCH (:Concept {id: 'LOCAL:' + $client})-[:EXACT_MATCH]->(term) RETURN term.name"
FINDINGS = ["Fever", "Cough", "Headache", "Scoliosis", "Tremor", "Jaundice"]
Read = tuple[str, Any]


def sample_reads(db: Database) -> list[Read]:
    chance = random.Random(0)
    codes = chance.sample(db.rows("MATCH (c:IcdCode) RETURN c.id AS id, c.name AS name ORDER BY id"), 60)
    terms = db.column("MATCH (:Disease)-[:HAS_PHENOTYPE]->(t) RETURN DISTINCT t.id ORDER BY t.id")
    patients = ["ada", "ben", "cleo", "dan"] * 5
    return [
        *((SEARCH, code["name"]) for code in codes),
        *(("CALL noso.map.stream('ICD10CM', 'HP', {ids: [$x]})", code["id"]) for code in codes[:20]),
        *(("CALL noso.text.annotate([$x])", f"No fever. Has {code['name']}.") for code in codes[:20]),
        *(("CALL noso.diagnose($x)", chance.sample(terms, 5)) for _ in range(20)),
        *(("CALL noso.patient.phenotypes('demo', $x)", each) for each in patients),
        *(("CALL noso.patient.graph('demo', $x) YIELD fromId, type, toId", each) for each in patients),
    ]


def search_during_mapping(db: Database) -> None:
    titles = db.column("MATCH (c:IcdCode) RETURN c.name ORDER BY c.id")
    db.rows(SEARCH, x="fever")
    times = []
    with ThreadPoolExecutor(1) as pool:
        mapping = pool.submit(timed, partial(db.rows, "CALL noso.map.write('ICD10CM', 'HP')"))
        while not wait([mapping], timeout=0.05).done:
            times.append(1000 * timed(partial(db.rows, SEARCH, x=random.choice(titles)))[0])
    median, p95 = np.percentile(times, [50, 95])
    report("search during a mapping", median_ms=median, p95_ms=p95, mapping_seconds=mapping.result()[0])


def mixed_clients(db: Database, minutes: float) -> None:
    reads = sample_reads(db)
    expected = [db.rows(query, x=argument) for query, argument in reads]
    end = time.monotonic() + 60 * minutes

    def read(chance: random.Random, _: str) -> bool:
        at = chance.randrange(len(reads))
        return bool(db.rows(reads[at][0], x=reads[at][1]) == expected[at])

    def edit_and_map(chance: random.Random, client: str) -> bool:
        name = chance.choice(FINDINGS)
        db.rows(EDIT, client=client, name=name)
        db.rows(MAP_EDITED, client=client)
        return bool(db.column(MAPPED, client=client) == [name])

    def client(number: int) -> Counter[str]:
        chance, outcomes = random.Random(number), Counter[str]()
        step = edit_and_map if number < 4 else read
        while time.monotonic() < end:
            try:
                outcomes[step.__name__ if step(chance, str(number)) else f"wrong_{step.__name__}"] += 1
            except Neo4jError as error:
                outcomes[str(error.message)[:80]] += 1
        return outcomes

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client, number) for number in range(CLIENTS)]
        while wait(clients, timeout=6 * minutes).not_done:
            daemons = {"server_mb": db.stack.server, "neo4j_mb": db.stack.neo4j}
            report(
                "memory", **{name: each.process().memory_info().rss >> 20 for name, each in daemons.items()}
            )
    report(f"{CLIENTS} clients for {minutes} minutes", **sum((each.result() for each in clients), Counter()))


def overload(db: Database) -> None:
    """Calls whose rows are not fetched stay open."""
    held, refusals = [], []
    with (
        db.home.driver(db.stack.settings.bolt_port) as one,
        db.home.driver(db.stack.settings.bolt_port) as other,
    ):
        for number in range(MAX_CALLS + 10):
            held.append((one, other)[number % 2].session(fetch_size=1))
            started = time.perf_counter()
            try:
                held[-1].run("CALL noso.embed([i IN range(1, 99999) | '']) YIELD index RETURN index").peek()
            except Neo4jError as error:
                refusals.append((1000 * (time.perf_counter() - started), error.message))
        for session in held:
            session.close()
    report("overload", refused=len(refusals), slowest_ms=max(refusals)[0], message=max(refusals)[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    with full_stack("HP", "ORPHA", "ICD10CM") as db:
        db.add_source("demo", PATIENTS.name, PATIENTS.read_bytes())
        search_during_mapping(db)
        mixed_clients(db, parser.parse_args().minutes)
        overload(db)


if __name__ == "__main__":
    main()
