"""Killed processes, a full disk and damaged caches."""

import resource
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from neo4j.exceptions import ClientError, DriverError, Neo4jError

SEARCH = "CALL noso.search('high temperature', {ontology: 'HP'}) YIELD id, score RETURN id, score"
TRAIN = "CALL noso.map.train('WARD', 'HP', {maxExamples: 300})"
MAPPED = "MATCH (c:Concept {ontology: 'WARD'}) WHERE (c)-[:BROAD_MATCH]->() RETURN count(c)"
# Each job's call, the progress at which it is cut off, and a count of what it makes.
JOBS = {
    "load": (
        "CALL noso.ontology.load('big.obo')",
        "Writing",
        "MATCH (c {ontology: 'BIG'}) RETURN count(c)",
        30000,
    ),
    "map": ("CALL noso.map.write('WARD', 'HP')", "Embedding", MAPPED, 1500),
    "train": (TRAIN, "Tuning", "MATCH (m:Model) RETURN count(m)", 1),
}


def terms(prefix, count, name):
    return "format-version: 1.2\n\n" + "".join(
        f'[Term]\nid: {prefix}:{n}\nname: {name} {n}\ndef: "Finding {n}." []\n\n' for n in range(count)
    )


@pytest.fixture
def ward(mini):
    # New words each time, so that there is something to embed.
    mini.load("ward.obo", terms("WARD", 1500, f"Fever in room {uuid.uuid4().int % 10**6} bed"))
    mini.put("big.obo", terms("BIG", 30000, "Term"))
    return mini


def revive(db, daemon):
    daemon.process().kill()
    daemon.stop()
    db.stack.up()
    # Connections in the pool may have died with Neo4j.
    db.reconnect()


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("victim", ["neo4j", "server"])
def test_a_killed_process_leaves_all_of_a_change_or_none(ward, victim, job):
    call, progress, made, whole = JOBS[job]
    found = ward.rows(SEARCH)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(ward.rows, call)
        ward.await_progress(progress, running)
        revive(ward, getattr(ward.stack, victim))
        assert isinstance(running.exception(), DriverError | Neo4jError | None)
    assert ward.column(made) in ([0], [whole])
    assert ward.rows(SEARCH) == found
    ward.rows(call)
    assert ward.column(made) == [whole]
    assert ward.column("CALL noso.map.stream('WARD', 'HP', {ids: ['7'], topK: 1}) YIELD objectId") == [
        "HP:0001945"
    ]


@contextmanager
def full_disk(daemon):
    """Every write to a file fails, for this process alone."""
    process = daemon.process()
    limits = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        process.rlimit(resource.RLIMIT_FSIZE, limits)


def test_the_server_maps_on_a_full_disk_and_keeps_its_earlier_model(ward):
    ward.rows(TRAIN)
    models = ward.column("MATCH (m:Model) RETURN m.checksum")
    with full_disk(ward.stack.server):
        ward.rows("CALL noso.map.write('WARD', 'HP')")
        with pytest.raises(ClientError, match="disk is full"):
            ward.rows("CALL noso.map.train('WARD', 'HP', {maxExamples: 16, seed: 1})")
    assert ward.column(MAPPED) == [1500]
    assert ward.column("MATCH (m:Model) RETURN m.checksum") == models
    assert not list((ward.home.root / "models").glob("*.part"))


def test_a_load_onto_neo4js_full_disk_changes_nothing(ward):
    call, _, made, whole = JOBS["load"]
    with full_disk(ward.stack.neo4j), pytest.raises((DriverError, Neo4jError)):
        ward.rows(call)
    revive(ward, ward.stack.neo4j)
    assert ward.column(made) == [0]
    ward.rows(call)
    assert ward.column(made) == [whole]


def test_damaged_cache_files_are_made_again(mini):
    found = mini.rows(SEARCH)
    files = [each for each in (mini.home.root / "cache").rglob("*") if each.is_file()]
    assert files
    for file in files:
        file.write_bytes(b"\xff" * 5000)
    mini.restart_server()
    assert mini.rows(SEARCH) == found
    assert mini.info()["textsEmbedded"] != "0"
