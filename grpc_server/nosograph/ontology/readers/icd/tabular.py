"""The CDC's ICD-10-CM tabular list in XML."""

import re

from nosograph.ontology.readers.builder import ReleaseBuilder, squeeze
from nosograph.ontology.readers.icd.codes import (
    BLOCK,
    CODE,
    block_code,
    chapter_code,
    dotted,
    enclosing_block,
    split_range,
)
from nosograph.ontology.readers.icd.cross_notes import attach_cross_notes, without_instruction
from nosograph.ontology.readers.request import Request
from nosograph.ontology.release import IS_A, Concept, Release
from nosograph.reading.document import DOWNLOAD_AGAIN, Document
from nosograph.reading.xml import Element, parse_xml, place_of, root_name

_RESTRICTION = re.compile(r"7th characters? (.+?) do(?:es)? not apply to .* with 6th character (.+)")
_LONE_CHARACTER = re.compile(r"\b[0-9A-Z]\b")
_CODE = re.compile(CODE)


def is_tabular(document: Document) -> bool:
    return root_name(document) == "ICD10CM.tabular"


def read_tabular(request: Request) -> Release:
    root = parse_xml(request.document)
    reader = _Tabular(request.document, request.config.ontology or "ICD10CM")
    for chapter in root.iterfind("chapter"):
        reader.add_chapter(chapter)
    attach_cross_notes(reader.citing_notes, reader.ontology, reader.builder.concepts)
    return reader.builder.build(reader.ontology, squeeze(root.findtext("version")) or None)


class _Tabular:
    def __init__(self, document: Document, ontology: str) -> None:
        self.ontology = ontology
        self.builder = ReleaseBuilder(document)
        self.citing_notes: list[str] = []

    def add_chapter(self, element: Element) -> None:
        number = self._checked(element, squeeze(element.findtext("name")), r"\d+")
        title, span = split_range(element.findtext("desc"))
        chapter = self._add(element, chapter_code(int(number)), title, None)
        sections = [
            (self._checked(section, block_code(section.get("id", "")), BLOCK), section)
            for section in element.iterfind("section")
        ]
        if span and all(span != code for code, _ in sections):
            chapter.alt_ids.append(f"{self.ontology}:{span}")
        # A section without codes, such as "Malignant neoplasms (C00-C96)", heads the sections in its range.
        headings = [code for code, section in sections if section.find("diag") is None]
        for code, section in sections:
            heading = enclosing_block(code, headings)
            parent = f"{self.ontology}:{heading}" if heading else chapter.id
            block = self._add(section, code, split_range(section.findtext("desc"))[0], parent)
            for diag in section.iterfind("diag"):
                self._add_diag(diag, block.id, {}, frozenset())

    def _add_diag(
        self, element: Element, parent: str, extensions: dict[str, str], barred: frozenset[str]
    ) -> None:
        """`barred` holds the pairs of a sixth and a seventh character that make no code."""
        code = title = ""
        children = []
        for child in element:
            tag = child.tag
            if tag == "name":
                code = squeeze(child.text)
            elif tag == "desc":
                title = squeeze(child.text)
            elif tag == "diag":
                children.append(child)
            elif tag == "sevenChrDef":
                extensions = {e.get("char", ""): squeeze(e.text) for e in child.iterfind("extension")}
            elif tag in ("notes", "sevenChrNote"):
                barred |= _barred_endings(child)
        concept = self._add(element, self._checked(element, code, _CODE), title, parent)
        for child in children:
            self._add_diag(child, concept.id, extensions, barred)
        if children or not extensions:
            return
        stem, place = dotted(code.replace(".", "").ljust(6, "X")), place_of(element)
        for character, text in extensions.items():
            if stem[-1] + character not in barred:
                extended = Concept(f"{self.ontology}:{stem}{character}", f"{title}, {text}", qualifier=text)
                self.builder.add(extended, place)
                self.builder.link(extended.id, IS_A, concept.id, place)

    def _add(self, element: Element, code: str, title: str, parent: str | None) -> Concept:
        place = place_of(element)
        concept = self.builder.add(Concept(f"{self.ontology}:{code}", title or None), place)
        if parent:
            self.builder.link(concept.id, IS_A, parent, place)
        for child in element:
            tag = child.tag
            if tag in ("inclusionTerm", "includes"):
                concept.inclusions += _notes(child)
            elif tag in ("excludes1", "excludes2"):
                self.citing_notes += _notes(child)
            elif tag in ("codeFirst", "useAdditionalCode", "codeAlso"):
                self.citing_notes += map(without_instruction, _notes(child))
        return concept

    def _checked(self, element: Element, code: str, pattern: str | re.Pattern[str]) -> str:
        if not re.fullmatch(pattern, code):
            raise self.builder.document.error(
                place_of(element), f"'{code}' is not the code of a <{element.tag}>. {DOWNLOAD_AGAIN}"
            )
        return code


def _notes(element: Element) -> list[str]:
    return [squeeze(note.text) for note in element]


def _barred_endings(element: Element) -> set[str]:
    """Reads "7th characters D and S do not apply to codes in category S06 with 6th character 7 ... or 8"."""
    return {
        sixth + seventh
        for match in filter(None, map(_RESTRICTION.search, _notes(element)))
        for seventh in _LONE_CHARACTER.findall(match[1])
        for sixth in _LONE_CHARACTER.findall(match[2])
    }
