import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

DOCKER = Path(__file__).parents[2] / "docker"
pytestmark = pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not on PATH")


def config(*options, password="a password"):
    return subprocess.run(
        ["docker-compose", *options, "config", "--format", "json"],
        cwd=DOCKER,
        env=os.environ | {"NEO4J_PASSWORD": password},
        capture_output=True,
        text=True,
    )


def test_only_neo4j_is_published_and_only_on_loopback():
    services = json.loads(config("--env-file", "gpu.env").stdout)["services"]
    published = {(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", [])}
    assert published == {("neo4j", "127.0.0.1")}
    settings = services["model-server"]["environment"]
    assert settings["NOSOGRAPH_LLM_MODEL"] == services["llm"]["command"][0]
    assert settings["NOSOGRAPH_EMBEDDING_MODEL"] == services["embedder"]["command"][0]


def test_the_default_needs_a_password_and_no_gpu():
    assert set(json.loads(config().stdout)["services"]) == {"neo4j", "model-server"}
    assert "NEO4J_PASSWORD" in config(password="").stderr
