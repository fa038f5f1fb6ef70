"""XML that reaches neither the network nor other files."""

import re

from lxml import etree

from nosograph.reading.document import DOWNLOAD_AGAIN, Document

Element = etree._Element

_PROLOGUE = re.compile(r"<!--.*?(?:-->|$)|<[?!][^<>]*", re.DOTALL)
_TAG = re.compile(r"<(?:[\w.-]+:)?([\w.-]+)")


def root_name(document: Document) -> str | None:
    """The local name of the root element, or None if the document is not XML."""
    tag = _TAG.search(_PROLOGUE.sub("", document.head)) if document.head.startswith("<") else None
    return tag[1] if tag else None


def parse_xml(document: Document) -> Element:
    """The root element. libxml2 limits nesting to 256 levels, and how far entities may expand."""
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        with document.open() as stream:
            while chunk := stream.read(1 << 20):
                parser.feed(chunk)
        return parser.close()
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? (use XML_PARSE_HUGE|see xmlCtxt|line \d+, column).*", "", error.msg, flags=re.S)
        raise document.error(
            f"line {error.lineno}",
            f"the XML is cut short, malformed or past a limit ({cause.strip()}). {DOWNLOAD_AGAIN}",
        ) from None


def place_of(element: Element) -> str:
    return f"line {element.sourceline}"
