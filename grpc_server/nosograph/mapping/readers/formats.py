"""Tells a mapping file's kind from its content, and hands it to its reader."""

from collections.abc import Iterator
from typing import Literal

from nosograph.config import Config
from nosograph.files import InputFile
from nosograph.mapping.readers.row import MappingRow
from nosograph.mapping.readers.sssom import is_sssom, read_sssom
from nosograph.mapping.readers.umls import is_mrconso, read_mrconso
from nosograph.reading.archives import choose_members, the_only, unpack
from nosograph.reading.document import DEFAULT_ENCODING, Encoding

# A UMLS release has members far larger than any terminology, and they are streamed.
MAX_BYTES = 64 << 30


class MappingReadConfig(Config):
    format: Literal["sssom", "mrconso"] | None = None
    # The two ontologies to take from MRCONSO.RRF.
    source: str = "ICD10CM"
    target: str = "HP"
    encoding: Encoding = DEFAULT_ENCODING
    member: str | None = None
    sheet: str | None = None


def read_mappings(file: InputFile, config: MappingReadConfig) -> Iterator[MappingRow]:
    """The file's rows. A problem is raised when its row is reached, so write nothing until the end."""
    with unpack(file, config.encoding, MAX_BYTES) as members:
        chosen = choose_members(members, config.member)
        atoms = [] if config.format == "sssom" else list(filter(is_mrconso, chosen))
        if atoms or config.format == "mrconso":
            yield from read_mrconso(the_only(atoms or chosen), config.source, config.target)
        else:
            document = the_only(list(filter(is_sssom, chosen)) or chosen[:1])
            yield from read_sssom(document, file, members, config.sheet)
