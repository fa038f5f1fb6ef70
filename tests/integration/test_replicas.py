"""Two model servers behind TLS, started as the Docker image starts them."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from ssl import create_default_context

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from scratch_stack import free_ports, scratch_stack

pytestmark = pytest.mark.slow

DOCKER = Path(__file__).parents[2] / "docker"
SEARCH = "CALL noso.search('fever', {ontology: 'HP', topK: 1}) YIELD id RETURN id"


class Replica:
    def __init__(self, home):
        self.port, self.metrics_port, _ = free_ports().values()
        self.link = home / "link"
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "LINK": str(self.link),
            "NOSOGRAPH_HOME": str(home),
            "NOSOGRAPH_SERVER_PORT": str(self.port),
            "NOSOGRAPH_METRICS_PORT": str(self.metrics_port),
        }

    def healthy(self):
        check = [sys.executable, DOCKER / "health.py"]
        return subprocess.run(check, env=self.environment, capture_output=True).returncode == 0

    def start(self):
        self.process = subprocess.Popen(["sh", DOCKER / "serve.sh", "127.0.0.1"], env=self.environment)
        while not self.healthy():
            assert self.process.poll() is None

    def kill(self):
        self.process.kill()
        self.process.wait()

    def searches(self):
        trusted = create_default_context(cafile=self.link / "server.crt")
        page = httpx.get(
            f"https://localhost:{self.metrics_port}/metrics", verify=trusted, trust_env=False
        ).text
        return sum(
            sample.value
            for family in text_string_to_metric_families(page)
            for sample in family.samples
            if sample.name == "nosograph_calls_total"
            and sample.labels == {"rpc": "OntologyService/Search", "outcome": "done"}
        )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("replicas")
    (home / "link").mkdir()
    replicas = [Replica(home), Replica(home)]
    (home / "neo4j.conf").write_text(
        f"dbms.nosograph.server={','.join(f'localhost:{each.port}' for each in replicas)}\n"
        f"dbms.nosograph.tls_certificate={home}/link/server.crt\n"
        f"dbms.nosograph.token_file={home}/link/token\n"
    )
    try:
        for replica in replicas:
            replica.start()
        with scratch_stack(home) as db:
            db.stack.server.stop()
            db.load("hp_mini.obo")
            yield db, replicas
    finally:
        for replica in replicas:
            replica.kill()


def test_reads_go_on_while_replicas_die_and_return(site):
    db, (first, second) = site
    done = threading.Event()

    def read():
        found = set()
        while not done.is_set():
            found.update(db.column(SEARCH))
        return found

    def await_more_searches(replica):
        before = replica.searches()
        while replica.searches() < before + 20:
            assert not any(each.done() for each in readers), [
                each.result(0) for each in readers if each.done()
            ]
            time.sleep(0.05)

    with ThreadPoolExecutor(4) as pool:
        readers = [pool.submit(read) for _ in range(4)]
        try:
            await_more_searches(first)
            await_more_searches(second)
            first.kill()
            assert not first.healthy()
            await_more_searches(second)
            first.start()
            second.kill()
            await_more_searches(first)
        finally:
            done.set()
    assert [each.result() for each in readers] == [{"HP:0001945"}] * 4


def test_a_server_beyond_loopback_refuses_to_start_without_tls_and_a_token(command, site, tmp_path):
    def refusal(*options):
        port = str(free_ports()["server_port"])
        result = command("serve", *options, NOSOGRAPH_HOME=str(tmp_path), NOSOGRAPH_SERVER_PORT=port)
        assert result.returncode == 1
        return result.stderr

    home = site[0].home.root
    certificate = ("--host", "0.0.0.0", "--tls-certificate", home / "link" / "server.crt")
    assert "TLS is required" in refusal("--host", "0.0.0.0")
    assert "needs both" in refusal(*certificate)
    assert "a certificate and its key" in refusal(*certificate, "--tls-key", home / "token")
    (tmp_path / "token").write_text("")
    assert "at least 16 characters" in refusal(*certificate, "--tls-key", home / "server.key")
