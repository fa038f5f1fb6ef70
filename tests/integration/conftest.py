"""One real Neo4j with the built jar, and one real model server, for the whole run."""

import os
import subprocess
import sys

import pytest

from scratch_stack import scratch_stack


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    # A space and an accent, as users' folders have.
    with scratch_stack(tmp_path_factory.mktemp("stack") / "José's home") as database:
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
