"""Triples as users give them. Messages never quote one, for it may be about a patient."""

import re
from typing import Any, NamedTuple

from nosograph.arguments import limit_length
from nosograph.errors import NosographError

MAX_TRIPLES = 1_000_000
MAX_PART_LENGTH = 1000
EXAMPLE = "['Marfan syndrome', 'HAS_PHENOTYPE', 'HP:0001166']"


class Triple(NamedTuple):
    head: str
    relation: str
    tail: str


def triple_list(name: str, values: Any) -> list[Triple]:
    """One triple or a list of them."""
    if not isinstance(values, list):
        raise NosographError(f"The argument '{name}' is not a list. Give it triples, as in [{EXAMPLE}].")
    if len(values) > MAX_TRIPLES:
        raise NosographError(
            f"There are {len(values):,} triples, and the limit is {MAX_TRIPLES:,}. Split them."
        )
    values = [values] if values and isinstance(values[0], str) else values
    for index, value in enumerate(values):
        if not (isinstance(value, list) and len(value) == 3 and all(isinstance(each, str) for each in value)):
            raise NosographError(f"{name}[{index}] is not a list of three texts, such as {EXAMPLE}.")
        limit_length(f"A part of {name}[{index}]", max(value, key=len), MAX_PART_LENGTH)
    return [Triple(*value) for value in values]


def relation_key(relation: str) -> str:
    """Equal for HAS_PHENOTYPE, 'has phenotype' and hasPhenotype."""
    return re.sub(r"[\W_]", "", relation).casefold()
