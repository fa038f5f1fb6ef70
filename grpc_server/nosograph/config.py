"""The base of every procedure's config map."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from nosograph.errors import NosographError


class Config(BaseModel):
    """Keys are camel case in Cypher and snake case in Python. A null value means the default."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, extra="forbid", frozen=True, strict=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in values:
            if key not in known and key not in cls.model_fields:
                close = get_close_matches(key.lower(), known, n=1)
                hint = f" Did you mean '{close[0]}'?" if close else ""
                keys = ", ".join(known) or "none"
                raise NosographError(f"Unknown config key '{key}'.{hint} The keys here are: {keys}.")
        return {key: value for key, value in values.items() if value is not None}

    @classmethod
    def parse(cls, values: Mapping[str, object] | None) -> Self:
        try:
            return cls.model_validate(dict(values or {}))
        except ValidationError as error:
            problem = error.errors()[0]
            key = ".".join(str(part) for part in problem["loc"])
            if problem["type"] == "missing":
                raise NosographError(f"Config key '{key}' is required.") from None
            value = "null" if problem["input"] is None else repr(problem["input"])
            rule = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            raise NosographError(f"Config key '{key}' is {value}, but {rule}.") from None
