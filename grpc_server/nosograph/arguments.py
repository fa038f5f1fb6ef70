"""Checks of procedures' positional arguments. Messages never quote a text, which may be a patient's."""

from typing import Any

from nosograph.errors import NosographError

MAX_TEXT_LENGTH = 100_000
MAX_QUESTION_LENGTH = 2000


def required_text(name: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise NosographError(f"The argument '{name}' is null or empty. Give it a text.")
    return value


def text_list(name: str, values: Any) -> list[str]:
    if values is None:
        raise NosographError(f"The argument '{name}' is null. Give it a list of texts.")
    for index, value in enumerate(values):
        if not isinstance(value, str):
            found = "null" if value is None else "not a text"
            raise NosographError(
                f"{name}[{index}] is {found}. Leave such items out: "
                f"[x IN {name} WHERE x IS :: STRING NOT NULL]."
            )
        limit_length(f"{name}[{index}]", value)
    return list(values)


def limit_length(name: str, text: str, limit: int = MAX_TEXT_LENGTH) -> None:
    if len(text) > limit:
        raise NosographError(f"{name} has {len(text):,} characters, and the limit is {limit:,}. Split it.")
