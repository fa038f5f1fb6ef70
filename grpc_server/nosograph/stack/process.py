"""A background process that outlives the command that started it."""

import json
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil

from nosograph.errors import NosographError
from nosograph.stack.home import LOOPBACK, Home

SECONDS_TO_STOP = 60


@dataclass(frozen=True)
class Daemon:
    home: Home
    name: str
    title: str

    def _record(self) -> dict[str, int]:
        path = self.home.run / f"{self.name}.json"
        record: dict[str, int] = json.loads(path.read_bytes()) if path.is_file() else {}
        return record

    def process(self) -> psutil.Process | None:
        if record := self._record():
            with suppress(psutil.Error):
                process = psutil.Process(record["pid"])
                # After a reboot the number may be another program's.
                same = abs(process.create_time() - psutil.boot_time() - record["started"]) <= 2
                # A killed process keeps its ports until its last thread has gone.
                while same and process.status() == psutil.STATUS_ZOMBIE and process.num_threads() > 1:
                    time.sleep(0.02)
                if same and process.status() != psutil.STATUS_ZOMBIE:
                    return process
        return None

    def ports(self) -> dict[str, int]:
        """The ports that it was started with, by setting, while it runs."""
        return (
            {key: port for key, port in self._record().items() if key.endswith("_port")}
            if self.process()
            else {}
        )

    def start(self, command: Sequence[str], ports: Mapping[str, int], environment: Mapping[str, str]) -> None:
        with (self.home.logs / f"{self.name}.log").open("ab") as log:
            process = psutil.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.home.root,
                env=environment,
                start_new_session=True,
            )
        started = int(process.create_time() - psutil.boot_time())
        partial = self.home.run / f"{self.name}.part"
        partial.write_text(json.dumps({"pid": process.pid, "started": started, **ports}))
        partial.replace(partial.with_suffix(".json"))

    def stop(self) -> None:
        if process := self.process():
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                for _ in range(SECONDS_TO_STOP * 10):
                    if not psutil.wait_procs([process], timeout=0.1)[1] or not self.process():
                        break
                else:
                    process.kill()
        (self.home.run / f"{self.name}.json").unlink(missing_ok=True)

    def failure(self, what: str) -> NosographError:
        log = self.home.logs / f"{self.name}.log"
        lines = [
            line
            for line in log.read_text(errors="replace").splitlines()
            if line.strip() and not line[0].isspace()
        ]
        cause = lines[-1].removeprefix("Error: ") if lines else "It wrote nothing."
        return NosographError(f"{self.title} {what}: {cause} (see {log})")


def require_free(ports: Mapping[str, int]) -> None:
    if len(set(ports.values())) < len(ports):
        raise NosographError(
            f"Two ports are the same. Give {', '.join(map(_variable, ports))} different values."
        )
    for setting, port in ports.items():
        try:
            socket.create_server((LOOPBACK, port)).close()
        except OSError as error:
            reason = "is not allowed" if isinstance(error, PermissionError) else "is in use"
            raise NosographError(
                f"Port {port} {reason}. Stop the program that has it, or set {_variable(setting)} to another."
            ) from None


def _variable(setting: str) -> str:
    return f"NOSOGRAPH_{setting.upper()}"
