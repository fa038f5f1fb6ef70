"""A throwaway stack and a client for it, shared by the integration tests and the benchmarks."""

import shutil
import socket
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from nosograph.settings import Settings
from nosograph.stack import neo4j_server
from nosograph.stack.stack import Stack

FIXTURES = Path(__file__).parent / "fixtures"
BUILD = Path(__file__).parents[1] / "procedures" / "target"


def free_ports():
    with ExitStack() as sockets:
        return {
            name: sockets.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for name in ("server_port", "bolt_port", "http_port")
        }


class Database:
    """Cypher over Bolt."""

    def __init__(self, stack):
        self.stack = stack
        self.home = stack.home
        self.driver = stack.driver()

    def rows(self, cypher, /, **parameters):
        with self.driver.session(fetch_size=-1) as session:
            return session.run(cypher, parameters).data()

    def one(self, cypher, /, **parameters):
        (row,) = self.rows(cypher, **parameters)
        return row

    def column(self, cypher, /, **parameters):
        return [next(iter(row.values())) for row in self.rows(cypher, **parameters)]

    def put(self, file, content=None):
        """Puts a file into import/: a path, a fixture's name, or a name with its content."""
        target = self.home.imports / Path(file).name
        if content is None:
            shutil.copyfile(FIXTURES / file, target)
        else:
            target.write_bytes(content if isinstance(content, bytes) else content.encode())
        return target.name

    def load(self, file, content=None, **config):
        return self.rows(
            "CALL noso.ontology.load($file, $config)", file=self.put(file, content), config=config
        )

    def add_source(self, name, file=None, content=None, **definition):
        """Declares a source, after putting a fixture or some content into sources/."""
        if content is not None or (file and (FIXTURES / file).is_file()):
            content = (FIXTURES / file).read_bytes() if content is None else content
            (self.home.sources / file).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        call = "CALL noso.source.add($name, $definition, {replace: true})"
        return self.one(call, name=name, definition={"file": file, **definition})

    def patient(self, procedure, source, argument, **config):
        call = f"CALL noso.patient.{procedure}($source, $argument, $config)"
        return self.rows(call, source=source, argument=argument, config=config)

    def info(self):
        return {row["name"]: row["value"] for row in self.rows("CALL noso.info()")}

    def contents(self):
        """Every concept and every relationship between concepts, to compare two states."""
        return self.column(
            "MATCH (c:Concept) OPTIONAL MATCH (c)-[r]->(o:Concept) WITH c, r, o ORDER BY c.id, type(r), o.id "
            "RETURN [labels(c), properties(c), type(r), properties(r), o.id]"
        )

    def clear(self):
        for name in self.column("SHOW VECTOR INDEXES YIELD name"):
            self.rows("DROP INDEX $name", name=name)
        self.rows("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 50000 ROWS")
        self.rows("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 50000 ROWS")

    def await_progress(self, words, call):
        """The transaction of a call, given as a future, once its progress starts with these words."""
        shown = "SHOW TRANSACTIONS YIELD transactionId, statusDetails WHERE statusDetails STARTS WITH $words"
        while not (found := self.rows(shown, words=words)):
            assert not call.done(), call.result()
            time.sleep(0.02)
        return found[0]

    def reconnect(self):
        self.driver.close()
        self.driver = self.stack.driver()

    def restart_server(self):
        """The model server starts again with nothing in memory, and reads its settings anew."""
        self.stack.server.stop()
        self.stack.up()


def _share_jars(settings):
    """Neo4j is fetched once, into the build's folder."""
    BUILD.mkdir(exist_ok=True)
    with FileLock(BUILD / "fetch.lock"):
        jars = neo4j_server.library(settings.model_copy(update={"home": BUILD}), print)
    link = settings.home / jars.relative_to(BUILD)
    link.parent.mkdir(parents=True, exist_ok=True)
    if not link.exists():
        link.symlink_to(jars)


@contextmanager
def scratch_stack(home, **settings):
    stack = Stack(Settings(home=home, **free_ports(), **settings))
    _share_jars(stack.settings)
    try:
        stack.up()
        database = Database(stack)
        try:
            yield database
        finally:
            database.driver.close()
    finally:
        stack.down()


@contextmanager
def configured(db, **settings):
    file = db.home.root / "settings.env"
    file.write_text("".join(f"NOSOGRAPH_{name.upper()}={value}\n" for name, value in settings.items()))
    db.restart_server()
    try:
        yield
    finally:
        file.unlink()
        db.restart_server()
