"""Files that a call reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Protocol


class InputFile(Protocol):
    """A file, wherever it lies."""

    @property
    def name(self) -> str:
        """The name that the user gave, for messages."""

    def open(self) -> BinaryIO:
        """A buffered, seekable stream that has no descriptor. Read it on the calling thread only."""

    def sibling(self, name: str) -> InputFile | None:
        """The file of that name in the same folder, if there is one."""


@dataclass(frozen=True)
class LocalFile:
    """A file on this machine."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    def open(self) -> BinaryIO:
        return self.path.open("rb")

    def sibling(self, name: str) -> LocalFile | None:
        path = self.path.with_name(name)
        return LocalFile(path) if path.is_file() else None
