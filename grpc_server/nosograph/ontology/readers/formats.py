"""Tells a file's kind from its content, and hands it to its reader."""

from collections.abc import Callable
from typing import NamedTuple

from nosograph.files import InputFile
from nosograph.ontology.readers import genes, hpoa, obo
from nosograph.ontology.readers.icd import tabular
from nosograph.ontology.readers.request import Format, ReadConfig, Request, Stored
from nosograph.ontology.release import Release
from nosograph.reading.archives import unpack
from nosograph.reading.document import Document


class _Reader(NamedTuple):
    recognises: Callable[[Document], bool]
    read: Callable[[Request], Release]


_READERS: dict[Format, _Reader] = {
    "icd10cm": _Reader(tabular.is_tabular, tabular.read_tabular),
    "obo": _Reader(obo.is_obo, obo.read_obo),
    "hpoa": _Reader(hpoa.is_hpoa, hpoa.read_hpoa),
    "genes": _Reader(genes.is_genes, genes.read_genes),
}


def read_release(file: InputFile, config: ReadConfig, stored: Stored) -> Release:
    """Everything that the file says, or a NosographError with the place of the first problem."""
    with unpack(file, config.encoding) as documents:
        for name, reader in _READERS.items():
            if config.format in (None, name) and (fitting := list(filter(reader.recognises, documents))):
                release = reader.read(Request(fitting, config, stored))
                release.version = config.version or release.version
                return release
        raise documents[0].error("", "this is no terminology file. Load OBO, HPOA or ICD-10-CM XML.")
