"""Runs Cypher, showing the progress that procedures report."""

import json
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import neo4j
from neo4j.exceptions import DriverError, Neo4jError
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeElapsedColumn

from nosograph.errors import NosographError

_TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|.""", re.DOTALL)
_STATUS = re.compile(r"(.*?)(?:: (\d+)/(\d+))?")


@dataclass
class Result:
    columns: list[str]
    rows: list[dict[str, Any]]


def split_statements(script: str) -> list[str]:
    statements = [""]
    for token in _TOKEN.findall(script):
        if token == ";":
            statements.append("")
        else:
            statements[-1] += " " if token.startswith(("//", "/*")) else token
    return [each.strip() for each in statements if each.strip()]


def parse_parameters(pairs: Iterable[str]) -> dict[str, Any]:
    parameters = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise NosographError(f"The parameter '{pair}' has no value. Write it as NAME=VALUE.")
        try:
            parameters[name] = json.loads(value)
        except ValueError:
            parameters[name] = value
    return parameters


class Client:
    def __init__(self, driver: neo4j.Driver) -> None:
        self._driver = driver

    def run(self, statement: str, parameters: Mapping[str, Any] | None = None) -> Result:
        tag = str(uuid.uuid4())
        with _plain_errors(), ThreadPoolExecutor(1) as pool:
            running = pool.submit(self._fetch, neo4j.Query(statement, {"nosograph": tag}), parameters)
            try:
                self._watch(running, tag)
            except KeyboardInterrupt:
                for row in self._own_transaction(tag):
                    self._fetch("TERMINATE TRANSACTION $id", {"id": row["transactionId"]})
                raise
            return running.result()

    def _fetch(self, query: neo4j.Query | str, parameters: Mapping[str, Any] | None) -> Result:
        with self._driver.session(fetch_size=-1) as session:
            result = session.run(query, dict(parameters or {}))
            return Result(list(result.keys()), result.data())

    def _own_transaction(self, tag: str) -> list[dict[str, Any]]:
        query = (
            "SHOW TRANSACTIONS YIELD transactionId, metaData, statusDetails WHERE metaData.nosograph = $tag"
        )
        return self._fetch(query, {"tag": tag}).rows

    def _watch(self, running: Future[Result], tag: str) -> None:
        if wait([running], timeout=1).done:
            return
        console = Console(stderr=True)
        columns = (
            TextColumn("  {task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
        )
        tasks: dict[str, TaskID] = {}
        with Progress(
            *columns, console=console, refresh_per_second=4, disable=not console.is_terminal
        ) as bars:
            while not wait([running], timeout=0.4).done:
                for row in self._own_transaction(tag):
                    status = _STATUS.fullmatch(row["statusDetails"] or "")
                    if not status or not status[1]:
                        continue
                    if status[1] not in tasks:
                        _finish(bars)
                        tasks[status[1]] = bars.add_task(status[1], total=None)
                        if not console.is_terminal:
                            console.print(f"  {status[1]}", markup=False)
                    if status[3]:
                        bars.update(tasks[status[1]], completed=int(status[2]), total=int(status[3]))
            if not running.exception():
                _finish(bars)


def _finish(bars: Progress) -> None:
    for task in bars.task_ids:
        bars.update(task, completed=1, total=1)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except Neo4jError as error:
        raise NosographError(error.message) from None
    except DriverError:
        raise NosographError("The connection to Neo4j was lost. Check `nosograph status`.") from None
