"""Who read which patient, and when. A patient appears as a keyed hash."""

import hmac
import os
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from nosograph.errors import NosographError
from nosograph.secret_files import secret_in


class Audit:
    def __init__(self, home: Path) -> None:
        self._key = secret_in(home / "audit.key")
        self._log = home / "logs" / "audit.jsonl"

    def pseudonym(self, *identity: str) -> str:
        return hmac.digest(self._key, "\0".join(identity).encode(), "sha256")[:16].hex()

    def record(self, user: str, source: str, procedure: str, patients: Iterable[str] = ()) -> None:
        """Comes before the read, which does not happen if this fails."""
        line = {
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "user": user,
            "source": source,
            "procedure": procedure,
            "patients": [self.pseudonym(each) for each in patients],
        }
        try:
            with open(self._log, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as log:
                log.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
        except OSError as error:
            raise NosographError(f"No patient is read while {self._log} fails: {error.strerror}.") from None

    def reads(self, patient: str | None = None) -> Iterator[dict[str, Any]]:
        """Of one patient or of all, with the number of patients in each."""
        wanted = self.pseudonym(patient.strip()).encode() if patient else b""
        if self._log.exists():
            with self._log.open("rb") as log:
                for read in (orjson.loads(line) for line in log if wanted in line):
                    yield read | {"patients": len(read["patients"])}
