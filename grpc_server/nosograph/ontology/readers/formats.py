"""Tells a file's kind from its content, and hands it to its reader."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from nosograph.errors import NosographError
from nosograph.files import InputFile
from nosograph.ontology.readers import code_list, genes, hpoa, obo, obographs, owl, triples
from nosograph.ontology.readers.icd import claml, cms, semicolon, tabular
from nosograph.ontology.readers.request import Format, ReadConfig, Request, Stored
from nosograph.ontology.release import Release
from nosograph.reading.archives import choose_members, names, the_only, unpack
from nosograph.reading.document import Document
from nosograph.reading.table import Table, is_workbook, mentions
from nosograph.reading.xml import root_name


class _Reader(NamedTuple):
    recognises: Callable[[Document], bool]
    read: Callable[[Request], Release]
    takes_several: bool = False


class _TableReader(NamedTuple):
    find: Callable[[Request], Table | None]
    read: Callable[[Request, Table], Release]


# Where a zip holds several kinds, the first here is read.
_READERS: dict[Format, _Reader] = {
    "icd10cm": _Reader(tabular.is_tabular, tabular.read_tabular),
    "claml": _Reader(claml.is_claml, claml.read_claml),
    "obo": _Reader(obo.is_obo, obo.read_obo),
    "owl": _Reader(owl.is_owl, owl.read_owl),
    "obographs": _Reader(obographs.is_obographs, obographs.read_obographs),
    "hpoa": _Reader(hpoa.is_hpoa, hpoa.read_hpoa),
    "genes": _Reader(genes.is_genes, genes.read_genes),
    "who": _Reader(semicolon.is_semicolon_file, semicolon.read_semicolon_files, takes_several=True),
    "cms": _Reader(cms.is_cms, cms.read_cms, takes_several=True),
}
_TABLE_READERS: dict[Format, _TableReader] = {
    "table": _TableReader(code_list.find_code_list, code_list.read_code_list),
    "triples": _TableReader(triples.find_triples, triples.read_triples),
}


def read_release(file: InputFile, config: ReadConfig, stored: Stored) -> Release:
    """Everything that the file says, or a NosographError with the place of the first problem."""
    with unpack(file, config.encoding) as members, _collector_paused():
        request = Request(choose_members(members, config.member), config, stored)
        release = _read_published(request) or _read_table(request)
        if release is None:
            raise _unrecognised(request)
    release.version = config.version or release.version
    return release


def _read_published(request: Request) -> Release | None:
    kinds = {
        name: fitting
        for name, reader in _READERS.items()
        if request.config.format in (None, name)
        and (fitting := list(filter(reader.recognises, request.documents)))
    }
    if not kinds and request.config.format in ("obo", "obographs", "hpoa", "genes"):
        # These readers say for themselves what is wrong, and can read what was not recognised.
        kinds = {request.config.format: request.documents}
    if not kinds:
        return None
    (name, documents), *others = kinds.items()
    reader = _READERS[name]
    release = reader.read(request.of(documents if reader.takes_several else [the_only(documents)]))
    if left := [document for _, fitting in others for document in fitting if document not in documents]:
        release.notes.append(f"Not read: {names(left)}. Choose one with `member` to load it.")
    return release


def _read_table(request: Request) -> Release | None:
    candidates = [d for d in request.documents if _other_kind(d) is None]
    if len(request.documents) > 1:
        candidates = [d for d in candidates if d.is_text or is_workbook(d)] or candidates
    for name, reader in _TABLE_READERS.items():
        if request.config.format not in (None, name):
            continue
        tables = [table for document in candidates if (table := reader.find(request.of([document])))]
        if tables:
            return reader.read(request.of([the_only([table.document for table in tables])]), tables[0])
    return None


def _other_kind(document: Document) -> str | None:
    """What is wrong with a document that is plainly no table of concepts."""
    if is_workbook(document):
        return None
    if mentions(document, "subject_id", "predicate_id") or document.head.partition("\n")[0].count("|") == 18:
        return "it holds mappings. Load it with noso.map.load."
    if (root := root_name(document)) == "Ontology":
        return "it is OWL/XML. Save it as RDF/XML or OBO."
    if root and root.lower() == "html":
        return "it is a web page. Download the file that the page links to."
    if root:
        return f"it is XML with the root <{root}>. Load ClaML, the ICD-10-CM tabular list or OWL as RDF/XML."
    if document.head.startswith(("{", "[")):
        return "it is JSON without `graphs`. Load OBO Graphs JSON."
    if document.head.startswith("%PDF"):
        return "it is a PDF. Load the publisher's XML or text edition."
    return None


def _unrecognised(request: Request) -> NosographError:
    config, document = request.config, request.document
    if config.format in _READERS:
        cause = f"it is not in the format '{config.format}'. Leave `format` out to have its kind told."
    elif len(request.documents) == 1 and (other := _other_kind(document)):
        cause = other
    elif config.columns:
        cause = (
            f"no header row has the columns {', '.join(map(repr, config.columns.values()))} along with an id "
            "and a name, or a head and a tail. Correct `columns`."
        )
    else:
        cause = (
            "it is not OBO, OWL, OBO Graphs, HPO annotations or an ICD release, and no header row has the "
            "columns id and name, or head, relation and tail. For a list, name its columns, such as "
            "{columns: {id: 'Code', name: 'Title'}}; for triples with no header, set {format: 'triples'}."
        )
    return NosographError(f"{names(request.documents)} cannot be read as a terminology: {cause}")


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Readers make millions of objects and no cycles. Looking for cycles would triple their time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
