"""Killed processes, a full disk and damaged caches."""

import resource
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from neo4j.exceptions import ClientError, DriverError, Neo4jError

pytestmark = pytest.mark.slow

SEARCH = "CALL noso.search('high temperature', {ontology: 'HP'}) YIELD id, score RETURN id, score"
LOAD = "CALL noso.ontology.load('big.obo')"
MAP = "CALL noso.map.write('WARD', 'HP')"
TRAIN = "CALL noso.map.train('WARD', 'HP', $config)"
LOADED = "MATCH (c:Concept {ontology: 'BIG'}) RETURN count(c)"
MAPPED = "MATCH (c:Concept {ontology: 'WARD'}) WHERE (c)-[:BROAD_MATCH]->() RETURN count(c)"
MODELS = "MATCH (m:Model) RETURN m.checksum"
FIRST = "CALL noso.map.stream('WARD', 'HP', {ids: ['7'], topK: 1}) YIELD objectId RETURN objectId"
BIG, WARD = 15000, 600


def terms(prefix, count, name):
    return "format-version: 1.2\n\n" + "".join(
        f'[Term]\nid: {prefix}:{n}\nname: {name} {n}\ndef: "Finding {n}." []\n\n' for n in range(count)
    )


@pytest.fixture
def ward(mini):
    # New words each time, so that there is something to embed.
    mini.load("ward.obo", terms("WARD", WARD, f"Fever in room {uuid.uuid4().int % 10**6} bed"))
    mini.put("big.obo", terms("BIG", BIG, "Term"))
    return mini


def revive(db, daemon):
    daemon.process().kill()
    daemon.stop()
    db.stack.up()
    # Connections in the pool may have died with Neo4j.
    db.reconnect()


@pytest.mark.parametrize("victim", ["server", "neo4j"])
def test_a_killed_process_leaves_all_of_a_change_or_none(ward, victim):
    found = ward.rows(SEARCH)
    with ThreadPoolExecutor(3) as pool:
        training = pool.submit(ward.rows, TRAIN, config={})
        ward.await_progress("Tuning", training)
        loading, mapping = pool.submit(ward.rows, LOAD), pool.submit(ward.rows, MAP)
        ward.await_progress("Writing concepts", loading)
        revive(ward, getattr(ward.stack, victim))
    for call in (training, loading, mapping):
        assert isinstance(call.exception(), DriverError | Neo4jError | None)
    assert ward.column(LOADED) in ([0], [BIG])
    assert ward.column(MAPPED) in ([0], [WARD])
    assert ward.rows(SEARCH) == found
    # With the model, if its training came through.
    assert ward.column(FIRST) == ["HP:0001945"]

    for call in (LOAD, MAP, TRAIN):
        ward.rows(call, config={"maxExamples": 16})
    assert (ward.column(LOADED), ward.column(MAPPED), len(ward.column(MODELS))) == ([BIG], [WARD], 1)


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
    ward.rows(TRAIN, config={"maxExamples": 16})
    models = ward.column(MODELS)
    with full_disk(ward.stack.server):
        ward.rows(MAP)
        with pytest.raises(ClientError, match="disk is full"):
            ward.rows(TRAIN, config={"maxExamples": 16, "seed": 1})
    assert ward.column(MAPPED) == [WARD]
    assert ward.column(MODELS) == models
    assert not list((ward.home.root / "models").glob("*.part"))


def test_a_load_onto_neo4js_full_disk_changes_nothing(ward):
    with full_disk(ward.stack.neo4j), pytest.raises((DriverError, Neo4jError)):
        ward.rows(LOAD)
    revive(ward, ward.stack.neo4j)
    assert ward.column(LOADED) == [0]
    ward.rows(LOAD)
    assert ward.column(LOADED) == [BIG]


def test_damaged_cache_files_are_made_again(mini):
    found = mini.rows(SEARCH)
    files = [each for each in (mini.home.root / "cache").rglob("*") if each.is_file()]
    assert files
    for file in files:
        file.write_bytes(b"\xff" * 5000)
    mini.restart_server()
    assert mini.rows(SEARCH) == found
    assert mini.info()["textsEmbedded"] != "0"
