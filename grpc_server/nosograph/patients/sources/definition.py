"""What noso.source.add is told, and the graph keeps."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from nosograph.config import Config
from nosograph.errors import NosographError
from nosograph.patients.sources.dates import order_of
from nosograph.reading.document import DEFAULT_ENCODING, Encoding


def _no_address(text: str) -> str:
    if "://" in text or re.search(r"password\s*=", text, re.IGNORECASE):
        raise NosographError(
            "A definition holds no address or password. Put a file into the sources folder, or set "
            "NOSOGRAPH_CONNECTIONS__EHR to a database's URL in settings.env and write {connection: 'ehr'}."
        )
    return text


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _date_format(text: str) -> str:
    if not order_of(text):
        raise ValueError("it should show the order of day, month and year, such as 'DD/MM/YYYY'")
    return text


Name = Annotated[str, Field(min_length=1), AfterValidator(_no_address)]
Names = Annotated[list[Name], BeforeValidator(_listed), Field(min_length=1)]


class Columns(Config):
    """The header of the column that plays each role."""

    patient: Name | None = None
    encounter: Name | None = None
    time: Name | None = None
    code: Names | None = None
    system: Name | None = None
    description: Name | None = None
    status: Name | None = None
    note: Name | None = None
    sex: Name | None = None
    properties: Names | None = None


class Definition(Config):
    file: Name | None = None
    connection: Name | None = None
    table: Name | None = None
    database_schema: Name | None = Field(None, alias="schema")
    preset: Literal["omop", "mimic", "synthea"] | None = None
    columns: Columns = Columns()
    code_system: Name | None = None
    # What the values of the system column mean, where that is not plain.
    systems: dict[str, Name] = Field(default_factory=dict)
    separator: Name | None = None
    date_format: Annotated[str, AfterValidator(_date_format)] | None = None
    encoding: Encoding = DEFAULT_ENCODING
    sheet: Name | None = None
    # Of phenopackets, whose id names the patient.
    identify_by: Literal["subject", "packet"] | None = None

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.file is None) == (self.connection is None):
            raise NosographError(
                "Say where the rows are, with either {file: 'visits.csv'} or "
                "{connection: 'ehr', table: 'diagnoses'}."
            )
        if self.preset and (self.table or self.columns != Columns()):
            raise NosographError("A preset knows its tables and columns. Leave out `table` and `columns`.")
        return self

    def stored(self) -> str:
        return self.model_dump_json(by_alias=True, exclude_defaults=True)
