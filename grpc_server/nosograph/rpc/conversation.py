"""The server's side of one call's stream."""

import io
import queue
import threading
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import PurePosixPath
from typing import Any, BinaryIO

import numpy as np
import orjson

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.graph import NewConcept, NewLink
from nosograph.graph.snapshots import Selection, Snapshot, SnapshotStore
from nosograph.v1 import call_pb2
from nosograph.v1.call_pb2 import Answer, FromPlugin, FromServer

ROWS_PER_MESSAGE = 256
WRITES_PER_MESSAGE = 5000
FILE_CHUNK = 1 << 20
SECONDS_BETWEEN_PROGRESS = 0.1


def _json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


class Conversation:
    """Implements Graph and progress.Watcher for the thread that does a call's work."""

    def __init__(self, incoming: Iterator[FromPlugin], call: call_pb2.Call, store: SnapshotStore) -> None:
        # Bounded, so that work keeps pace with a slow reader. It ends with None or an exception.
        self.outgoing: queue.Queue[FromServer | BaseException | None] = queue.Queue(maxsize=8)
        self.ended = threading.Event()
        self.heap_bytes = call.heap_bytes
        self._incoming = incoming
        self._fingerprints = dict(call.fingerprints)
        self._store = store
        self._taken: dict[Selection, Snapshot] = {}
        # Quick calls show no progress at all.
        self._shown_at = time.monotonic()

    def check(self) -> None:
        if self.ended.is_set():
            raise progress.Cancelled

    def show(self, line: str) -> None:
        # Never blocks: the work may hold a lock that the reader's next call needs.
        now = time.monotonic()
        if now - self._shown_at > SECONDS_BETWEEN_PROGRESS and not self.outgoing.full():
            self._shown_at = now
            self.send(FromServer(progress=line))

    def send(self, message: FromServer | BaseException | None) -> None:
        while True:
            self.check()
            try:
                return self.outgoing.put(message, timeout=0.2)
            except queue.Full:
                continue

    def send_rows(self, rows: Iterable[object]) -> None:
        batch = []
        try:
            for row in rows:
                batch.append(row)
                if len(batch) == ROWS_PER_MESSAGE:
                    self.send(FromServer(rows=_json(batch)))
                    batch.clear()
        finally:
            # A cancelled call gives back what it holds, such as a database connection, now.
            if isinstance(rows, Generator):
                rows.close()
        if batch:
            self.send(FromServer(rows=_json(batch)))

    def ask(self, **request: Any) -> Answer:
        self.send(FromServer(**request))
        return self._answer()

    def _answer(self) -> Answer:
        try:
            return next(self._incoming).answer
        except Exception:
            # Whatever broke the stream, no one is left to tell.
            raise progress.Cancelled from None

    def snapshot(self, selection: Selection) -> Snapshot:
        if selection not in self._taken:
            held = self._store.versions(selection)
            snapshot, uncommitted = held.get(self._fingerprints.get(selection.key, "")), False
            if snapshot is None:
                progress.report(f"Reading {selection.ontology or 'the graph'}")
                wanted = call_pb2.Selection(key=selection.key, **asdict(selection))
                answer = self.ask(
                    take_snapshot=call_pb2.TakeSnapshot(selection=wanted, held_fingerprints=held)
                )
                uncommitted = answer.uncommitted
                snapshot = held.get(answer.fingerprint) or Snapshot(
                    answer.fingerprint, answer.content, uncommitted
                )
            snapshot = self._taken[selection] = self._store.keep(selection, snapshot)
            snapshot.uncommitted &= uncommitted
        return self._taken[selection]

    def read(self, cypher: str, /, **parameters: object) -> list[dict[str, Any]]:
        answer = self.ask(run_query=call_pb2.RunQuery(cypher=cypher, parameters=_json(parameters)))
        rows: list[dict[str, Any]] = orjson.loads(answer.content)
        return rows

    def read_guarded(self, cypher: str, max_rows: int, seconds: float) -> dict[str, Any]:
        query = call_pb2.RunGuardedQuery(cypher=cypher, max_rows=max_rows, max_millis=round(1000 * seconds))
        outcome: dict[str, Any] = orjson.loads(self.ask(run_guarded_query=query).content)
        return outcome

    def write(self, cypher: str, /, **parameters: object) -> list[dict[str, Any]]:
        self._forget_snapshots()
        return self.read(cypher, **parameters)

    def read_numbers(self, cypher: str, /, **parameters: object) -> tuple[np.ndarray, np.ndarray]:
        content = self.ask(
            read_numbers=call_pb2.RunQuery(cypher=cypher, parameters=_json(parameters))
        ).content
        words = np.frombuffer(content, dtype="<i4")
        return words[1 : 1 + words[0]], words[1 + words[0] :].view("<f4")

    def create_concepts(self, concepts: Sequence[NewConcept]) -> None:
        self._create("create_concepts", "Writing concepts", concepts)

    def create_links(self, links: Sequence[NewLink]) -> None:
        self._create("create_links", "Writing relationships", links)

    def _create(self, request: str, task: str, rows: Sequence[object]) -> None:
        self._forget_snapshots()
        sent = 0
        for batch in progress.batches(task, rows, WRITES_PER_MESSAGE):
            # The next batch is on its way while the plugin writes this one.
            self.send(FromServer(**{request: _json(batch)}))  # type: ignore[arg-type]
            sent += 1
            if sent > 1:
                self._answer()
        if sent:
            self._answer()

    def _forget_snapshots(self) -> None:
        self._fingerprints.clear()
        self._taken.clear()

    def file(self, path: str) -> ImportFile:
        # LOAD CSV has taught users this spelling.
        found = self.find_file(path.removeprefix("file:///"))
        if found is None:
            raise NosographError(
                f"There is no file '{path}' in Neo4j's import folder. Copy it into import/ and give its name."
            )
        return found

    def find_file(self, path: str) -> ImportFile | None:
        size = self.ask(read_file=call_pb2.ReadFile(path=path)).size
        return ImportFile(self, path, size) if size >= 0 else None


@dataclass(frozen=True)
class ImportFile:
    """A file that the plugin reads out by ranges, so that no copy of it is made."""

    conversation: Conversation
    name: str
    size: int

    def open(self) -> BinaryIO:
        return io.BufferedReader(_Ranges(self), FILE_CHUNK)

    def sibling(self, name: str) -> ImportFile | None:
        return self.conversation.find_file(str(PurePosixPath(self.name).with_name(name)))


class _Ranges(io.RawIOBase):
    def __init__(self, file: ImportFile) -> None:
        self._file = file
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._file.size)[whence]
        if position < 0:
            raise OSError("Seek before the start of the file")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        progress.report("Reading the file", self._position, self._file.size)
        length = min(len(buffer), FILE_CHUNK)
        request = call_pb2.ReadFile(path=self._file.name, offset=self._position, length=length)
        answer = self._file.conversation.ask(read_file=request)
        if answer.size != self._file.size:
            raise NosographError(f"'{self._file.name}' changed while it was read. Wait until it is whole.")
        content = answer.content
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)

    def readall(self) -> bytes:
        # The default asks for 8 KB at a time.
        return b"".join(iter(lambda: self.read(FILE_CHUNK), b""))
