"""What a reader is given besides the file."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import Field, field_validator

from nosograph.config import Config
from nosograph.reading.curies import PREFIX
from nosograph.reading.document import DEFAULT_ENCODING, Document, Encoding
from nosograph.reading.table import Columns

Format = Literal[
    "obo", "owl", "obographs", "hpoa", "genes", "icd10cm", "claml", "who", "cms", "table", "triples"
]
Role = Literal["id", "name", "parent", "synonyms", "definition", "head", "relation", "tail"]
# The id and name of each live concept that the graph has of an ontology.
type Stored = Callable[[str], Mapping[str, str | None]]


class ReadConfig(Config):
    ontology: str | None = None
    format: Format | None = None
    version: str | None = None
    encoding: Encoding = DEFAULT_ENCODING
    # The part of a zip member's name that picks it among several.
    member: str | None = None
    sheet: str | None = None
    columns: dict[Role, str] = Field(default_factory=dict)
    # What parts several synonyms or parents in one cell.
    separator: str | None = Field(default=None, min_length=1)
    # The relation of every row in an edge list of two columns.
    relation: str | None = None
    language: str = "en"
    # Whether ClaML subdivisions that are marked optional become codes too.
    optional_modifiers: bool = False

    def named_columns(self, usual: Columns) -> tuple[Columns, list[str]]:
        """The usual headers with the configured ones in their place, and the roles that were configured."""
        named: dict[str, list[str]] = {
            role: [header] for role, header in self.columns.items() if role in usual
        }
        return {**usual, **named}, list(named)

    @field_validator("ontology")
    @classmethod
    def _usable_as_prefix(cls, name: str) -> str:
        if not re.fullmatch(PREFIX, name):
            raise ValueError("it should be a prefix for ids: a letter, then letters, digits, _, . or -")
        return name

    @field_validator("version", mode="before")
    @classmethod
    def _year_as_text(cls, version: object) -> object:
        return str(version) if type(version) is int else version


@dataclass(frozen=True)
class Request:
    """The documents of one load: one, except for the parts of a classification in a zip."""

    documents: list[Document]
    config: ReadConfig
    stored: Stored

    @property
    def document(self) -> Document:
        return self.documents[0]

    def of(self, documents: list[Document]) -> Request:
        return Request(documents, self.config, self.stored)

    def ontology(self, example: str) -> str:
        """The configured name, for a file that does not say what it is."""
        if self.config.ontology is None:
            raise self.document.error(
                "",
                "the file does not say which ontology it is. "
                f"Name it in the config, such as {{ontology: '{example}'}}.",
            )
        return self.config.ontology
