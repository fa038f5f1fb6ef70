"""XML that reaches neither the network nor other files."""

import re
from collections.abc import Iterator

from lxml import etree

from nosograph.reading.document import DOWNLOAD_AGAIN, Document

type Element = etree._Element

_PROLOGUE = re.compile(r"<!--.*?(?:-->|$)|<[?!][^<>]*", re.DOTALL)
_TAG = re.compile(r"<(?:[\w.-]+:)?([\w.-]+)")


def root_name(document: Document) -> str | None:
    """The local name of the root element, or None if the document is not XML."""
    tag = _TAG.search(_PROLOGUE.sub("", document.head)) if document.head.startswith("<") else None
    return tag[1] if tag else None


def parse_xml(document: Document) -> Element:
    """The root element."""
    *_, root = _growing_root(document)
    return root


def parse_in_parts(document: Document) -> Iterator[Element]:
    """Copies of the root element that hold its children a few at a time, so that memory stays flat."""
    for root in _growing_root(document):
        # The last child may still be open.
        yield _moved(root, root[:-1])
    yield _moved(root, root[:])


def place_of(element: Element) -> str:
    return f"line {element.sourceline}"


def _moved(root: Element, children: list[Element]) -> Element:
    part = etree.Element(root.tag, root.attrib, root.nsmap)
    part.extend(children)
    return part


def _growing_root(document: Document) -> Iterator[Element]:
    """The root after each chunk. libxml2 limits nesting to 256 levels, and how far entities may expand."""
    parser = etree.XMLPullParser(
        events=["start"],
        tag=f"{{*}}{root_name(document)}",
        resolve_entities="internal",
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    root = None
    try:
        with document.open() as stream:
            while chunk := stream.read(1 << 20):
                parser.feed(chunk)
                for _, element in parser.read_events():
                    root = element if root is None else root
                if root is not None:
                    yield root
        yield parser.close()
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? (use XML_PARSE_HUGE|see xmlCtxt|line \d+, column).*", "", error.msg, flags=re.S)
        raise document.error(
            f"line {error.lineno}",
            f"the XML is cut short, malformed or past a limit ({cause.strip()}). {DOWNLOAD_AGAIN}",
        ) from None
