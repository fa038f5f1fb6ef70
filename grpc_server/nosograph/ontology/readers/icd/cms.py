"""The ICD-10-CM codes and order files of CMS."""

import re
from itertools import chain

from nosograph.ontology.readers.builder import ReleaseBuilder, squeeze
from nosograph.ontology.readers.icd.codes import CATEGORY, Level, dotted, level_of
from nosograph.ontology.readers.icd.hierarchy import ancestors_of, link_hierarchy
from nosograph.ontology.readers.request import Request
from nosograph.ontology.release import Concept, Release
from nosograph.reading.archives import the_only
from nosograph.reading.document import DOWNLOAD_AGAIN, Document

# Both have fixed columns: the code fills eight characters with the spaces after it.
_CODE = rf"(?=[0-9A-Z ]{{7}} \S)({CATEGORY}[0-9A-Z]{{0,4}}) +"
_CODES_LINE = re.compile(rf"{_CODE}(\S.*)")
_ORDER_LINE = re.compile(rf"\d{{5}} {_CODE}[01] .{{60}} (\S.*)")


def is_cms(document: Document) -> bool:
    return bool(_CODES_LINE.match(document.head) or _ORDER_LINE.match(document.head))


def read_cms(request: Request) -> Release:
    # CMS ships both in one zip, and the order file has all that the other has.
    orders = [document for document in request.documents if _ORDER_LINE.match(document.head)]
    builder = ReleaseBuilder(the_only(orders or request.documents))
    ontology = request.config.ontology or "ICD10CM"
    codes = _add_codes(builder, ontology, _ORDER_LINE if orders else _CODES_LINE)
    stored = request.stored(ontology)
    groupings = {i for i in stored if level_of(i.partition(":")[2]) is not Level.CODE}
    above = {f"{ontology}:{ancestor}" for code in codes for ancestor in ancestors_of(code)}
    untouched = groupings | ((above & stored.keys()) - builder.concepts.keys())
    if groupings:
        # The tabular list is loaded, and a code written again would lose its inclusion terms and notes.
        known = builder.concepts.keys() & stored.keys()
        retitled = sum(builder.concepts.pop(i).name != stored[i] for i in known)
        untouched |= known
        if retitled:
            builder.notes.append(
                f"{retitled} codes keep the title of the tabular list, which differs from this file's."
            )
    else:
        lacks = "blocks and chapters" if orders or untouched else "categories, blocks and chapters"
        builder.notes.append(f"The file has no {lacks}. For those and inclusion terms, load the tabular XML.")
    link_hierarchy(builder, ontology, chain(builder.concepts, untouched))
    return builder.build(ontology, None, frozenset(untouched))


def _add_codes(builder: ReleaseBuilder, ontology: str, layout: re.Pattern[str]) -> list[str]:
    codes = []
    for number, line in enumerate(builder.document.lines(), 1):
        if match := layout.match(line):
            codes.append(dotted(match[1]))
            builder.add(Concept(f"{ontology}:{codes[-1]}", squeeze(match[2])), f"line {number}")
        elif line.strip():
            raise builder.document.error(
                f"line {number}", f"the line is cut short, or is not a code and its title. {DOWNLOAD_AGAIN}"
            )
    return codes
