"""Starts, finds and stops the two processes."""

import os
import socket
import sys
import time
from collections.abc import Callable

import grpc
from filelock import FileLock
from grpc_health.v1 import health_pb2, health_pb2_grpc
from neo4j import Driver
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from nosograph.errors import NosographError
from nosograph.settings import Settings
from nosograph.stack import neo4j_server
from nosograph.stack.home import LOOPBACK, USER, Home
from nosograph.stack.process import Daemon, require_free

# The first start also downloads the embedding model.
SECONDS_TO_START = 900


class Stack:
    def __init__(self, settings: Settings) -> None:
        self.home = Home(settings.home)
        self.server = Daemon(self.home, "model-server", "The model server")
        self.neo4j = Daemon(self.home, "neo4j-console", "Neo4j")
        self._configured = settings

    @property
    def settings(self) -> Settings:
        """With the ports that the processes really have, whatever the environment says now."""
        return self._configured.model_copy(update={**self.server.ports(), **self.neo4j.ports()})

    def up(self, say: Callable[[str], None] = lambda _: None) -> None:
        self.home.create()
        with FileLock(self.home.run / "lock"):
            if self.settings.gds and self.neo4j.process() and not neo4j_server.gds_jars(self.home):
                say("Stopping Neo4j to add Graph Data Science")
                self._configured = self.settings
                self.neo4j.stop()
            stopped = [daemon for daemon in (self.server, self.neo4j) if not daemon.process()]
            try:
                self._start(stopped, say)
                self._wait(self.server, self._server_answers)
                self._wait(self.neo4j, self._neo4j_answers)
            except BaseException:
                for daemon in stopped:
                    daemon.stop()
                raise

    def _start(self, stopped: list[Daemon], say: Callable[[str], None]) -> None:
        settings = self.settings
        server_port = {"server_port": settings.server_port}
        neo4j_ports = {"bolt_port": settings.bolt_port, "http_port": settings.http_port}
        require_free(
            {
                **(server_port if self.server in stopped else {}),
                **(neo4j_ports if self.neo4j in stopped else {}),
            }
        )
        if self.server in stopped:
            say("Starting the model server")
            own = {"NOSOGRAPH_HOME": str(settings.home), "NOSOGRAPH_SERVER_PORT": str(settings.server_port)}
            self.server.start(
                [sys.executable, "-P", "-m", "nosograph", "serve"], server_port, os.environ | own
            )
        if self.neo4j in stopped:
            command = neo4j_server.prepare(settings, say)
            say("Starting Neo4j")
            # Neo4j keeps the server's port too, so that a restarted server comes back on it.
            self.neo4j.start(command, neo4j_ports | server_port, os.environ)

    def fetch(self, say: Callable[[str], None]) -> None:
        """Leaves no password or token behind, so that the folder can be handed on."""
        from nosograph.hub import model_folder

        settings = self.settings
        self.home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        neo4j_server.library(settings, say)
        embedded = [
            settings.gretriever_model,
            settings.reviewer_model,
            settings.reranker_model,
            *([] if settings.embedding_url else [settings.embedding_model]),
            *([] if settings.llm_url else [settings.llm_model]),
        ]
        for model in sorted(set(embedded)):
            say(f"{model} is in {model_folder(model, self.home.root)}")

    def down(self) -> None:
        self.neo4j.stop()
        self.server.stop()

    def driver(self) -> Driver:
        if not self.neo4j.process():
            raise NosographError(f"Neo4j is not running in {self.home.root}. Start it with `nosograph up`.")
        return self.home.driver(self.settings.bolt_port)

    def status(self) -> dict[str, str | bool]:
        settings = self.settings
        return {
            "neo4j_running": bool(self.neo4j.process()) and self._neo4j_answers(),
            "server_running": bool(self.server.process()) and self._server_answers(),
            "bolt": f"bolt://{LOOPBACK}:{settings.bolt_port}",
            "http": f"http://{LOOPBACK}:{settings.http_port}",
            "server": f"{LOOPBACK}:{settings.server_port}",
            "user": USER,
            "password_file": str(self.home.password_file),
            "home": str(self.home.root),
        }

    def _wait(self, daemon: Daemon, answers: Callable[[], bool]) -> None:
        deadline = time.monotonic() + SECONDS_TO_START
        while not answers():
            if not daemon.process():
                raise daemon.failure("stopped")
            if time.monotonic() > deadline:
                raise daemon.failure("does not answer")
            time.sleep(0.1)

    def _server_answers(self) -> bool:
        address = f"{LOOPBACK}:{self.settings.server_port}"
        with grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)]) as channel:
            try:
                reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=5)
            except grpc.RpcError:
                return False
        return bool(reply.status == health_pb2.HealthCheckResponse.SERVING)

    def _neo4j_answers(self) -> bool:
        try:
            with self.home.driver(self.settings.bolt_port) as driver, driver.session() as session:
                # The plugin makes this constraint last. Bolt opens before HTTP does.
                ready = bool(session.run("SHOW CONSTRAINTS WHERE 'Concept' IN labelsOrTypes").data())
            socket.create_connection((LOOPBACK, self.settings.http_port), timeout=5).close()
        except AuthError:
            raise NosographError(
                f"Neo4j refuses the password in {self.home.password_file}. Write the current one into it."
            ) from None
        except DriverError, Neo4jError, OSError:
            return False
        return ready
