"""One file's content, out of whatever it was packed in."""

import codecs
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from gzip import BadGzipFile
from typing import IO, Annotated
from zipfile import BadZipFile

from pydantic import AfterValidator

from nosograph.errors import NosographError

HEAD_BYTES = 1 << 16
DOWNLOAD_AGAIN = "Download or export the file again."


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError("it should be an encoding, such as 'cp1252' or 'utf-16'") from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


Encoding = Annotated[str, AfterValidator(_known_encoding)]
DEFAULT_ENCODING = "utf-8-sig"


@dataclass
class Document:
    """Content that can be read from its start any number of times."""

    name: str
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    encoding: str = DEFAULT_ENCODING
    # Set once `lines` is exhausted. A file that was cut seldom ends with a line break.
    ends_mid_line: bool = False

    def error(self, place: str, problem: str) -> NosographError:
        """The error to raise for a problem, which is worded as a cause and then a remedy."""
        return NosographError(f"{self.name}, {place}: {problem}" if place else f"{self.name}: {problem}")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except (BadGzipFile, BadZipFile, EOFError, zlib.error) as error:
            raise self.error("", f"the archive is cut short or damaged. {DOWNLOAD_AGAIN}") from error

    @cached_property
    def first_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    @cached_property
    def head(self) -> str:
        """The start of the text, from which its kind is told."""
        text = self.first_bytes.decode(self.encoding, errors="replace")
        return text.replace("\r\n", "\n").replace("\r", "\n").lstrip()

    @property
    def is_text(self) -> bool:
        """False for the manuals and pictures that publishers put in their zips."""
        return "\0" not in self.head[:1024] and not self.head.startswith("%PDF")

    def lines(self) -> Iterator[str]:
        with self.open() as stream:
            line = "\n"
            try:
                for line in io.TextIOWrapper(stream, encoding=self.encoding):
                    yield line
            except UnicodeError:
                raise self.undecodable() from None
            self.ends_mid_line = not line.endswith("\n")

    def undecodable(self) -> NosographError:
        return self.error(
            "",
            f"this is not {self.encoding.removesuffix('-sig').upper()} text. Save it as UTF-8, or name "
            "its encoding in the config, such as {encoding: 'cp1252'} or {encoding: 'utf-16'}.",
        )
