"""One real Neo4j with the built jar, and one real model server, for the whole run."""

import os
import socket
import subprocess
import sys

import psycopg
import pytest

from nosograph.cli import demo
from scratch_postgres import postgres_programs, scratch_postgres
from scratch_stack import FIXTURES, scratch_stack

# Each JVM here lives for minutes at most, which does not repay its optimising compiler.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    # A space and an accent, as users' folders have.
    home = tmp_path_factory.mktemp("stack") / "José's home"
    home.mkdir()
    if cypher := os.environ.get("NOSOGRAPH_TEST_CYPHER"):
        (home / "neo4j.conf").write_text(f"db.query.default_language=CYPHER_{cypher}\n")
    with scratch_stack(home) as database:
        yield database


@pytest.fixture
def db(running):
    """An empty database."""
    running.clear()
    return running


@pytest.fixture
def mini(db):
    """Small excerpts of HPO, its annotations and ICD-10-CM."""
    for file in ("hp_mini.obo", "phenotype_mini.hpoa", "genes_mini.txt", "icd10cm_mini.xml"):
        db.load(file)
    return db


@pytest.fixture
def clinic(mini):
    """The excerpts, some mappings between them, and the source 'clinic'."""
    for kind, pairs in {
        "EXACT_MATCH": {"E03.9": "0000821", "E04.9": "0000853", "R50.9": "0001945", "R51": "0002315"},
        "BROAD_MATCH": {"E03.1": "0000851", "M25.561": "0030839", "E11.9": "0005978"},
        "RELATED_MATCH": {"Z80.3": "0003002"},
        "PROPOSED_MATCH": {"R50.9": "0001250"},
    }.items():
        mini.rows(
            "UNWIND keys($pairs) AS code "
            "MATCH (c:Concept {id: 'ICD10CM:' + code}), (t:Concept {id: 'HP:' + $pairs[code]}) "
            f"CREATE (c)-[:{kind}]->(t)",
            pairs=pairs,
        )
    mini.add_source("clinic", "visits_mini.csv", columns={"properties": "ward"})
    return mini


@pytest.fixture
def small_demo(db, monkeypatch):
    """The demo, run on the excerpts and on the few more concepts that its queries and the docs name."""
    files = {}
    for ontology, name, parts in [
        ("HP", "hp.obo", ["hp_mini.obo", "hp_demo.obo"]),
        ("ORPHA", "phenotype.hpoa", ["phenotype_mini.hpoa", "phenotype_demo.hpoa"]),
        ("NCBIGene", "genes_to_phenotype.txt", ["genes_mini.txt"]),
        ("ICD10CM", "icd10cm.xml", ["icd10cm_mini.xml"]),
    ]:
        text = "".join((FIXTURES / part).read_text() for part in parts)
        more_codes = (FIXTURES / "icd10cm_demo.xml").read_text()
        files[ontology] = db.home.imports / db.put(
            name, text.replace("</version>", f"</version>{more_codes}")
        )
    monkeypatch.setattr(demo, "public_files", lambda: files)
    demo.run_demo(db.stack, print)
    return db


@pytest.fixture(scope="session")
def postgres():
    if not postgres_programs():
        pytest.skip("PostgreSQL is not installed")
    with scratch_postgres() as url, psycopg.connect(url, autocommit=True) as client:
        yield client, url


@pytest.fixture
def ehr(postgres, running):
    """The client of an empty PostgreSQL database. The model server knows it as 'ehr', and a dead one as 'down'."""
    client, url = postgres
    client.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    settings = running.home.root / "settings.env"
    # Bound, so that no other program can have the port, but not listening.
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        down = url.replace(f":{client.info.port}/", f":{dead.getsockname()[1]}/")
        settings.write_text(f"NOSOGRAPH_CONNECTIONS__EHR={url}\nNOSOGRAPH_CONNECTIONS__DOWN={down}\n")
        yield client
    settings.unlink()


@pytest.fixture
def command(running):
    """Runs `nosograph` against the running stack."""

    def run(*arguments, stdin=None, **environment):
        return subprocess.run(
            [sys.executable, "-m", "nosograph", *map(str, arguments)],
            env={**os.environ, "NOSOGRAPH_HOME": str(running.home.root), **environment},
            input=stdin,
            capture_output=True,
            text=True,
        )

    return run
