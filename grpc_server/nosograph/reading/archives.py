"""Reading .gz and .zip files as they are, within limits."""

import gzip
import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from nosograph.errors import NosographError
from nosograph.files import InputFile
from nosograph.reading.document import DEFAULT_ENCODING, Document

MAX_BYTES = 2 << 30
MAX_MEMBERS = 1_000
# Terminologies pack 5 to 40 times. Small files may pack better without doing harm.
MAX_EXPANSION = 200
ALWAYS_ALLOWED_BYTES = 16 << 20

ZIP_MAGIC = b"PK\x03\x04"
_EMPTY_ZIP_MAGIC = b"PK\x05\x06"
_GZIP_MAGIC = b"\x1f\x8b"
_WORKBOOK_PART = "xl/workbook.xml"


@contextmanager
def unpack(
    file: InputFile, encoding: str = DEFAULT_ENCODING, max_bytes: int = MAX_BYTES
) -> Iterator[list[Document]]:
    """The file itself, what a .gz holds, or the members of a zip. A workbook stays whole."""
    whole = Document(file.name, file.open, encoding)
    with whole.open() as stream, ExitStack() as stack:
        size = stream.seek(0, io.SEEK_END)
        limit = unpacked_limit(size, max_bytes)
        documents = [whole]
        if whole.first_bytes.startswith((ZIP_MAGIC, _EMPTY_ZIP_MAGIC)):
            archive = stack.enter_context(ZipFile(stream))
            if _WORKBOOK_PART not in archive.namelist():
                documents = _members(whole, archive, limit)
        elif size > max_bytes:
            raise whole.error("", f"it is over the limit of {max_bytes >> 20:,} MiB. Load a part of it.")
        documents = [_gunzipped(document, limit) for document in documents]
        documents = [d for d in documents if d.first_bytes.strip(b"\xef\xbb\xbf \t\r\n")]
        if not documents:
            raise whole.error("", "the file is empty. Check that it was downloaded or saved in full.")
        yield documents


def choose_members(documents: list[Document], member: str | None) -> list[Document]:
    """The documents whose name has the configured text."""
    chosen = [document for document in documents if member is None or member in document.name]
    if not chosen:
        raise NosographError(f"No file's name has '{member}'. Set `member` to one of: {names(documents)}.")
    return chosen


def the_only(documents: list[Document]) -> Document:
    if len(documents) > 1:
        example = PurePosixPath(documents[0].name).name
        raise NosographError(f"Several files fit: {names(documents)}. Choose one: {{member: '{example}'}}.")
    return documents[0]


def names(documents: list[Document]) -> str:
    return ", ".join(document.name for document in documents[:10]) + (", ..." if documents[10:] else "")


def unpacked_limit(packed_bytes: int, max_bytes: int = MAX_BYTES) -> int:
    return min(max_bytes, max(ALWAYS_ALLOWED_BYTES, packed_bytes * MAX_EXPANSION))


def too_large(document: Document, limit: int) -> NosographError:
    return document.error(
        "",
        f"it unpacks to over {limit >> 20:,} MiB, the limit for a file of its size. "
        "If it is what you meant to load, unpack it first or load a part of it.",
    )


def _members(whole: Document, archive: ZipFile, limit: int) -> list[Document]:
    entries = archive.infolist()
    if len(entries) > MAX_MEMBERS:
        raise whole.error("", f"it holds over {MAX_MEMBERS:,} files. Unpack it and load the one you need.")
    return [
        Document(
            f"{whole.name}/{entry.filename}",
            partial(_open_member, whole, archive, entry, limit),
            whole.encoding,
        )
        for entry in entries
        if not entry.is_dir() and not PurePosixPath(entry.filename).name.startswith(".")
    ]


def _open_member(whole: Document, archive: ZipFile, entry: ZipInfo, limit: int) -> IO[bytes]:
    if entry.flag_bits & 1 or entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise whole.error("", "it has a password or an unusual compression. Unpack it first.")
    # zipfile never reads past the declared size, so a false one gains nothing.
    if entry.file_size > limit:
        raise too_large(whole, limit)
    return archive.open(entry)


def _gunzipped(packed: Document, limit: int) -> Document:
    if not packed.first_bytes.startswith(_GZIP_MAGIC):
        return packed

    @contextmanager
    def opener() -> Iterator[IO[bytes]]:
        with packed.open() as stream, gzip.GzipFile(fileobj=stream, mode="rb") as content:
            yield io.BufferedReader(_Limited(content, packed, limit), 1 << 16)

    return Document(packed.name, opener, packed.encoding)


class _Limited(io.RawIOBase):
    """Counts bytes as they come, since a .gz does not declare its size reliably."""

    def __init__(self, content: gzip.GzipFile, packed: Document, limit: int) -> None:
        self._content, self._packed, self._limit = content, packed, limit

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._content.readinto(buffer)
        if self._content.tell() > self._limit:
            raise too_large(self._packed, self._limit)
        return count
