"""ClaML, the XML in which WHO and national centres publish ICD-10."""

import re
from collections.abc import Iterator, Mapping

from nosograph.ontology.readers.builder import ReleaseBuilder, squeeze
from nosograph.ontology.readers.icd.codes import BLOCK, CATEGORY, CODE, block_code, chapter_code, dotted
from nosograph.ontology.readers.icd.cross_notes import attach_cross_notes
from nosograph.ontology.readers.request import Request
from nosograph.ontology.release import IS_A, Concept, Release
from nosograph.reading.document import DOWNLOAD_AGAIN, Document
from nosograph.reading.xml import Element, parse_xml, place_of, root_name

MAX_CODES = 500_000
MAX_MODIFIERS = 4

_EDITIONS = {"ICD10EN": "ICD10", "ICD10": "ICD10", "ICD10WHO": "ICD10", "ICD10GM": "ICD10GM"}
_NUMERALS = [
    tens + units
    for tens in ("", "X", "XX")
    for units in ("", *["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"])
]
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_RUNNING_TEXT = ("Term", "Include")


def is_claml(document: Document) -> bool:
    return root_name(document) == "ClaML"


def read_claml(request: Request) -> Release:
    root = parse_xml(request.document)
    title: Mapping[str, str] = next((e.attrib for e in root.iterfind("Title")), {})
    edition = _EDITIONS.get(re.sub(r"\W", "", title.get("name", "")).upper())
    ontology = request.config.ontology or edition or request.ontology("ICD10")
    reader = _Classification(request, root, ontology)
    reader.read()
    return reader.builder.build(ontology, title.get("version"))


class _Classification:
    def __init__(self, request: Request, root: Element, ontology: str) -> None:
        self.ontology = ontology
        self.config = request.config
        self.builder = ReleaseBuilder(request.document)
        self.elements = root.findall("Class")
        self.classes = {element.get("code"): element for element in self.elements}
        self.modifiers: dict[str, list[Element]] = {}
        for value in root.iterfind("ModifierClass"):
            self.modifiers.setdefault(value.get("modifier"), []).append(value)
        self.exclusions: list[str] = []
        self.optional_left_out = 0

    def read(self) -> None:
        supers = {parent for element in self.elements for parent in _codes(element, "SuperClass")}
        for element in self.elements:
            place = place_of(element)
            if not element.get("code"):
                raise self.builder.document.error(place, f"the class has no code. {DOWNLOAD_AGAIN}")
            # Of "Malignant neoplasm: Nipple" and "Nipple", only the long title can stand alone.
            titles = self._rubrics(element, "preferredLong") or self._rubrics(element, "preferred")
            concept = self._add(Concept(self._id(element.get("code")), next(iter(titles), None)), element)
            for parent in _codes(element, "SuperClass"):
                self.builder.link(concept.id, IS_A, self._id(parent), place)
            if element.get("kind") == "category" and element.get("code") not in supers:
                self._subdivide(concept, self._modifiers_of(element), "")
        self._add_chapter_ranges()
        attach_cross_notes(self.exclusions, self.ontology, self.builder.concepts)
        if self.optional_left_out:
            self.builder.notes.append(
                f"The optional subdivisions of {self.optional_left_out} codes, such as sites, were left out. "
                "To have them, set {optionalModifiers: true}."
            )

    def _id(self, code: str) -> str:
        kind = self.classes[code].get("kind") if code in self.classes else None
        if kind == "chapter" and (code in _NUMERALS or code.isdecimal()):
            code = chapter_code(int(code) if code.isdecimal() else _NUMERALS.index(code))
        elif kind == "block" and re.fullmatch(CATEGORY, code):
            code = block_code(code)
        return f"{self.ontology}:{code}"

    def _add(self, concept: Concept, element: Element) -> Concept:
        concept.inclusions = self._rubrics(element, "inclusion")
        concept.definition = " ".join(self._rubrics(element, "definition")) or None
        self.exclusions += self._rubrics(element, "exclusion", cite=True)
        return self.builder.add(concept, place_of(element))

    def _add_chapter_ranges(self) -> None:
        for element in self.elements:
            blocks = sorted(code for code in _codes(element, "SubClass") if re.fullmatch(BLOCK, code))
            if element.get("kind") == "chapter" and blocks:
                span = f"{self.ontology}:{blocks[0][:3]}-{max(block[4:] for block in blocks)}"
                if span not in self.builder.concepts:
                    self.builder.concepts[self._id(element.get("code"))].alt_ids.append(span)

    def _modifiers_of(self, element: Element) -> list[Element]:
        """The ModifiedBy elements in force, outermost first. The nearest word on a modifier counts."""
        uses: list[Element] = []
        settled: set[str] = set()
        seen = set()
        while element is not None and element not in seen:
            seen.add(element)
            settled.update(_codes(element, "ExcludeModifier"))
            uses[:0] = [use for use in element.iterfind("ModifiedBy") if use.get("code") not in settled]
            settled.update(_codes(element, "ModifiedBy"))
            element = self.classes.get(next(iter(_codes(element, "SuperClass")), ""))
        wanted = [u for u in uses if self.config.optional_modifiers or "optional" not in _meta(u, "usage")]
        self.optional_left_out += len(wanted) < len(uses)
        return sorted(wanted, key=_position)

    def _subdivide(self, stem: Concept, uses: list[Element], preceding: str) -> None:
        if not uses:
            return
        use, error = uses[0], self.builder.document.error
        modifier = use.get("code")
        if modifier not in self.modifiers:
            raise error(place_of(use), f"the modifier {modifier} is not defined. {DOWNLOAD_AGAIN}")
        if len(uses) > MAX_MODIFIERS or len(self.builder.concepts) > MAX_CODES:
            raise error(
                place_of(use),
                f"the modifiers pass the limit of {MAX_MODIFIERS} on a code or {MAX_CODES:,} codes in all. "
                "Load the publisher's list of codes instead.",
            )
        valid = _codes(use, "ValidModifierClass")
        for value in self.modifiers[modifier]:
            ending = value.get("code", "")
            if (valid and ending not in valid) or preceding in _meta(value, "excludeOnPrecedingModifier"):
                continue
            code = _extended(stem.id.partition(":")[2], ending, _position(use))
            # A class that the file spells out wins over the same code made by rule.
            if code in self.classes:
                continue
            text = next(iter(self._rubrics(value, "preferred")), ending)
            concept = self._add(Concept(self._id(code), f"{stem.name}: {text}"), value)
            self.builder.link(concept.id, IS_A, stem.id, place_of(use))
            self._subdivide(concept, uses[1:], f"{modifier} {ending}")

    def _rubrics(self, element: Element, kind: str, cite: bool = False) -> list[str]:
        texts = []
        for rubric in element.iterchildren("Rubric"):
            if rubric.get("kind") == kind and (labels := rubric.findall("Label")):
                fitting = (x for x in labels if x.get(_LANGUAGE, "").startswith(self.config.language))
                texts.append(squeeze("".join(_pieces(next(fitting, labels[0]), cite))))
        return texts


def _pieces(element: Element, cite: bool) -> Iterator[str]:
    """A label's text with its fragments joined. The codes in brackets are kept only with `cite`."""
    yield element.text or ""
    for child in element:
        text = "".join(_pieces(child, cite))
        if child.tag == "Reference" and child.get("class") == "in brackets":
            yield f" ({text})" if cite else ""
        elif child.tag in _RUNNING_TEXT:
            yield text
        else:
            yield f" {text.rstrip().removesuffix(':') if child.tag == 'Fragment' else text} "
        yield child.tail or ""


def _codes(element: Element, tag: str) -> list[str]:
    return [child.get("code", "") for child in element.iterchildren(tag)]


def _meta(element: Element, name: str) -> list[str]:
    return [meta.get("value") for meta in element.iterchildren("Meta") if meta.get("name") == name]


def _position(use: Element) -> int:
    """Which character of a code a modifier fills, as its name says (S13M40_5), else 0."""
    match = re.search(r"_([4-7])$", use.get("code", ""))
    return int(match[1]) if match else 0


def _extended(stem: str, ending: str, position: int) -> str:
    if not re.fullmatch(CODE, stem):
        return stem + ending
    # A fifth character on a category with no fourth needs a filler: M45.X6.
    filled = stem.replace(".", "").ljust(0 if ending.startswith(".") else position - 1, "X")
    return dotted(filled + ending)
