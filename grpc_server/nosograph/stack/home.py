"""Where things lie in the home folder."""

from dataclasses import dataclass
from pathlib import Path

from neo4j import Driver, GraphDatabase

from nosograph.errors import NosographError
from nosograph.secret_files import secret_in

USER = "neo4j"
LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Home:
    root: Path

    @property
    def imports(self) -> Path:
        return self.root / "import"

    @property
    def sources(self) -> Path:
        return self.root / "sources"

    @property
    def neo4j(self) -> Path:
        return self.root / "neo4j"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def run(self) -> Path:
        return self.root / "run"

    @property
    def password_file(self) -> Path:
        return self.root / "password"

    @property
    def token_file(self) -> Path:
        """What the plugin shows the model server, so that no other local user can call it."""
        return self.root / "token"

    def create(self) -> None:
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            for folder in (self.imports, self.sources, self.neo4j, self.logs, self.run):
                folder.mkdir(mode=0o700, exist_ok=True)
            secret_in(self.token_file)
        except OSError as error:
            raise NosographError(
                f"Cannot write to {self.root}: {error.strerror}. Set NOSOGRAPH_HOME to a folder of yours."
            ) from None

    def driver(self, bolt_port: int) -> Driver:
        return GraphDatabase.driver(
            f"bolt://{LOOPBACK}:{bolt_port}",
            auth=(USER, self.password_file.read_text().strip()),
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
