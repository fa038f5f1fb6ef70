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
BLOCKED = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked'"
FINDINGS = ["Fever", "Cough", "Headache", "Scoliosis", "Tremor", "Jaundice"]
type Read = tuple[str, Any]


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
    """Fills the server with calls that wait for a lock, and sees what becomes of further ones."""

    def refusal() -> str | None:
        try:
            db.rows(SEARCH, x="fever")
        except Neo4jError as error:
            return error.message
        return None

    # One driver holds 100 connections at most.
    clients = [Database(db.stack), Database(db.stack)]
    with ThreadPoolExecutor(MAX_CALLS) as pool, db.driver.session() as session:
        with session.begin_transaction() as holder:
            holder.run("MATCH (o:Ontology {name: 'LOCAL'}) SET o.held = true").consume()
            held = [pool.submit(clients[n % 2].rows, MAP_EDITED, client="0") for n in range(MAX_CALLS)]
            while len(db.rows(BLOCKED)) < MAX_CALLS:
                time.sleep(0.1)
            times, messages = zip(*(timed(refusal) for _ in range(20)), strict=True)
        ended = sum(each.exception() is None for each in held)
    report("overload", answers=set(messages), slowest_ms=1000 * max(times), held_calls_done=ended)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    minutes = parser.parse_args().minutes
    with full_stack("HP", "ORPHA", "ICD10CM") as db:
        db.add_source("demo", PATIENTS.name, PATIENTS.read_bytes())
        search_during_mapping(db)
        mixed_clients(db, minutes)
        overload(db)


if __name__ == "__main__":
    main()
