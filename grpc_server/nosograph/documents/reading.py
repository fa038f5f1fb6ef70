"""The documents in a text, Markdown or JSONL file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, Literal

import orjson
from markdown_it import MarkdownIt
from pydantic import Field

from nosograph import progress
from nosograph.config import Config
from nosograph.files import InputFile
from nosograph.reading.archives import unpack
from nosograph.reading.document import DEFAULT_ENCODING, Document, Encoding

MAX_BYTES = 64 << 20
Format = Literal["text", "markdown", "jsonl"]
_FORMATS: dict[str, Format] = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
}
_OTHER_FORMATS = (".csv", ".tsv", ".xml", ".html", ".htm", ".rtf", ".doc", ".docx", ".xlsx", ".odt", ".pdf")
_USUAL_FIELDS = {
    "text": ("text", "content", "contents", "body", "abstract", "passage", "answer"),
    "id": ("id", "_id", "doc_id", "pmid"),
    "title": ("title", "name", "heading"),
    "url": ("url", "link"),
}
_FRONT_MATTER = re.compile(r"\A---\n((?:[\w-]+:.*\n|[ -].*\n)+?)---\n")


class ReadConfig(Config):
    format: Format | None = None
    fields: dict[Literal["text", "id", "title", "url"], str] = Field(default_factory=dict)
    encoding: Encoding = DEFAULT_ENCODING


@dataclass
class Text:
    id: str
    title: str | None
    url: str | None
    # Each with the headings above it.
    sections: list[tuple[str | None, str]]


def read_texts(file: InputFile, config: ReadConfig, notes: list[str]) -> list[Text]:
    texts: list[Text] = []
    with unpack(file, config.encoding, MAX_BYTES) as members:
        size = 0
        for member in members:
            name = PurePosixPath(member.name.lower().removesuffix(".gz"))
            if not member.is_text or (name.suffix in _OTHER_FORMATS and not config.format):
                if member.first_bytes.startswith((b"\xff\xfe", b"\xfe\xff")):
                    raise member.undecodable()
                if len(members) == 1 or file.name.lower().endswith(_OTHER_FORMATS):
                    raise member.error("", "it is not text, Markdown or JSONL. Convert it to one of these.")
                notes.append(f"Left out {member.name}, which is not text, Markdown or JSONL.")
                continue
            content = "".join(member.lines())
            if (size := size + len(content)) > MAX_BYTES:
                raise member.error("", f"the texts are over the limit of {MAX_BYTES >> 20} MiB. Load a part.")
            kind = (
                config.format
                or _FORMATS.get(name.suffix)
                or ("jsonl" if member.head.startswith('{"') else "text")
            )
            if kind == "jsonl":
                texts += _records(member, content, config, notes)
            else:
                texts.append(
                    _markdown(member.name, content)
                    if kind == "markdown"
                    else Text(member.name, None, None, [(None, content)])
                )
    return texts


def _markdown(name: str, content: str) -> Text:
    text = Text(name, None, None, [])
    if front := _FRONT_MATTER.match(content):
        content = content[front.end() :]
        if title := re.search(r"^title:(.*)", front[1], re.MULTILINE):
            text.title = title[1].strip(" '\"") or None
    headings: dict[str, str] = {}
    paragraphs: list[str] = []

    def close() -> None:
        if paragraphs:
            above = [each for each in headings.values() if each != text.title]
            text.sections.append((" > ".join(above) or None, "\n\n".join(paragraphs)))
            paragraphs.clear()

    tokens = MarkdownIt().parse(content)
    for before, token in zip([None, *tokens], tokens, strict=False):
        progress.check()
        words = "".join(
            each.content or "\n" * each.type.endswith("break")
            for each in token.children or [token]
            if each.type != "html_inline"
        )
        if before and before.type == "heading_open":
            close()
            headings = {level: each for level, each in headings.items() if level < before.tag} | {
                before.tag: words
            }
            text.title = text.title or (words if before.tag == "h1" else None)
        elif words.strip():
            paragraphs.append(
                re.sub(r"<!--.*?-->|</?[A-Za-z][^<>]*>", " ", words, flags=re.DOTALL)
                if token.type == "html_block"
                else words
            )
    close()
    return text


def _records(member: Document, content: str, config: ReadConfig, notes: list[str]) -> Iterator[Text]:
    seen: set[str] = set()
    empty = 0
    for place, record in _objects(member, content):
        values: dict[str, str | None] = {}
        keys = {key.strip().casefold(): key for key in record}
        for role, usual in _USUAL_FIELDS.items():
            wanted = [config.fields[role].casefold()] if role in config.fields else usual
            key = next((keys[each] for each in wanted if each in keys), None)
            if key is None and (role == "text" or role in config.fields):
                raise member.error(
                    place,
                    f"there is no field '{wanted[0]}'. "
                    f"Name one of {', '.join(record)} in the config: {{fields: {{{role}: 'name'}}}}.",
                )
            value = record.get(key)
            if isinstance(value, list) and all(isinstance(each, str) for each in value):
                value = "\n\n".join(value)
            if isinstance(value, dict | list):
                raise member.error(place, f"the field '{key}' is no text. Name another under `fields`.")
            values[role] = None if value is None else str(value).strip() or None
        id_ = values["id"] or f"{member.name}:{place.partition(' ')[2]}"
        if id_ in seen:
            raise member.error(place, f"the id '{id_}' comes twice. Give each document its own.")
        seen.add(id_)
        if values["text"]:
            yield Text(id_, values["title"], values["url"], [(None, values["text"])])
        else:
            empty += 1
    if empty:
        notes.append(f"Left out {empty:,} records of {member.name} that have no text.")


def _objects(member: Document, content: str) -> Iterator[tuple[str, dict[Any, Any]]]:
    is_array = content.lstrip().startswith("[")
    for number, line in enumerate([content] if is_array else content.split("\n"), 1):
        progress.check()
        try:
            parsed = orjson.loads(line) if line.strip() else []
        except orjson.JSONDecodeError as error:
            place = f"line {error.lineno if is_array else number}"
            raise member.error(
                place, "this is not JSON, or the file is cut short. Give one object a line."
            ) from None
        for item, record in enumerate(parsed if isinstance(parsed, list) else [parsed], 1):
            place = f"item {item}" if is_array else f"line {number}"
            if not isinstance(record, dict):
                raise member.error(place, 'this is no object. Write it like {"id": "a", "text": "..."}.')
            yield place, record
