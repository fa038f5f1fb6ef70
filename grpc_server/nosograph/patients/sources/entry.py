"""What one row of a source says."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

PRESENT, NEGATED, UNCERTAIN = "present", "negated", "uncertain"
# Refuted or entered in error: neither a finding nor the absence of one.
VOID = "void"


class Coding(NamedTuple):
    code: str
    system: str = ""
    description: str = ""


@dataclass(slots=True)
class Entry:
    patient: str
    encounter: str
    # When the encounter began, and when the row was recorded. Both are ISO 8601.
    start: str | None
    time: str | None
    codings: list[Coding]
    assertion: str
    note: str
    sex: str
    properties: Mapping[str, str]
