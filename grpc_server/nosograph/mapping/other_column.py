"""SSSOM's `other` column, as key=value|key=value, holds what the standard has no slot for."""

from collections.abc import Mapping
from urllib.parse import quote, unquote

# As `status`, this marks a mapping that is not in force.
AWAITING_REVIEW = "proposed"


def pack(values: Mapping[str, object]) -> str:
    return "|".join(f"{key}={quote(str(value), safe='+: ')}" for key, value in values.items() if value)


def unpack(cell: str | None) -> dict[str, str]:
    pairs = (item.partition("=") for item in (cell or "").split("|"))
    return {key: unquote(value) for key, _, value in pairs}
