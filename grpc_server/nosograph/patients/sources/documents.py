"""A source's files, unpacked. They go by the source's title, since a file may be named after its patient."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from nosograph.errors import NosographError
from nosograph.reading.archives import unpack
from nosograph.reading.document import DEFAULT_ENCODING, Document


@dataclass(frozen=True)
class _TitledFile:
    name: str
    path: Path

    def open(self) -> BinaryIO:
        return self.path.open("rb")

    def sibling(self, name: str) -> None:
        return None


@contextmanager
def documents_in(title: str, path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[list[Document]]:
    # The bound on a source is that of the memory that holds it.
    with unpack(_TitledFile(title, path), encoding, sys.maxsize) as documents:
        for document in documents:
            document.name = title
        yield documents


@contextmanager
def only_document(title: str, path: Path, encoding: str) -> Iterator[Document]:
    with documents_in(title, path, encoding) as documents:
        if len(documents) > 1:
            raise NosographError(f"{title} is an archive of several files. Unpack it first.")
        yield documents[0]
