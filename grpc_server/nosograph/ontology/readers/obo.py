"""OBO flat files, versions 1.2 and 1.4.

Read line by line: fastobo takes several times as long, gives no line numbers for terms, and refuses
unknown tags and loose xrefs, which published ontologies have.
"""

import re

from nosograph.ontology.readers.request import Request
from nosograph.ontology.readers.terms import Term, TermGraph, unfollowed_import
from nosograph.ontology.release import IS_A, Link, Release
from nosograph.reading.document import DOWNLOAD_AGAIN, Document

_OPENING = re.compile(r"^(format-version:|\[(Term|Typedef)\]\s*$)", re.MULTILINE)
_QUOTED = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"\s*(\w*)')
# A comment, or qualifiers such as {source="x"}. A chemical name may have braces of its own.
_TRAILER = re.compile(r"\s(?:!(?:\s|$)|\{[\w:/.#-]+=).*")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": " ", "t": " ", "W": " "}
_TAG = re.compile(r"[\w-]+")
_SYNONYM_TAGS = {"synonym", "exact_synonym", "related_synonym", "broad_synonym", "narrow_synonym"}
_ID_LISTS = {"alt_id": "alt_ids", "replaced_by": "successors", "consider": "consider"}


class _BadLineError(Exception):
    pass


def is_obo(document: Document) -> bool:
    return _OPENING.search(document.head) is not None


def read_obo(request: Request) -> Release:
    parser = _Parser(request.document)
    parser.read()
    return parser.graph.release(request)


class _Parser:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.graph = TermGraph()
        self.stanza = "header"
        self.term = Term("")
        self.term_links: list[tuple[str, str, int]] = []

    def read(self) -> None:
        for number, line in enumerate(self.document.lines(), 1):
            line = line.strip()
            if not line or line[0] == "!":
                continue
            if line[0] == "[" and line[-1] == "]":
                self._close_stanza()
                self.stanza, self.term = line, Term("", place=f"line {number}")
                continue
            tag, colon, value = line.partition(":")
            try:
                if not colon or not _TAG.fullmatch(tag):
                    raise _BadLineError("it is not of the form 'tag: value'")
                if self.stanza == "header":
                    self._header_clause(tag, value.lstrip())
                else:
                    self._clause(tag, value.lstrip(), number)
            except _BadLineError as error:
                raise self.document.error(
                    f"line {number}",
                    f"the line is cut short or is not OBO: {error}. Correct it, or download the file again.",
                ) from None
        self._close_stanza()
        self._check_ending()

    def _header_clause(self, tag: str, value: str) -> None:
        if tag == "ontology":
            self.graph.title = _plain(value)
        elif tag == "data-version":
            self.graph.version = _plain(value)
        elif tag == "import":
            self.graph.notes.append(unfollowed_import(value))

    def _clause(self, tag: str, value: str, number: int) -> None:
        term = self.term
        if tag == "is_a":
            self.term_links.append((IS_A, _ids(value, 1)[0], number))
        elif tag in _SYNONYM_TAGS:
            text, scope = _quoted(value)
            exact = scope == "EXACT" or tag == "exact_synonym"
            (term.synonyms if exact else term.related_synonyms).append(text)
        elif tag == "id":
            if term.id:
                raise _BadLineError(f"{term.id} already has its id, so a [Term] line is missing")
            term.id, term.place = _ids(value, 1)[0], f"line {number}"
        elif tag == "name":
            term.name = term.name or _plain(value)
        elif tag == "def":
            term.definition = _quoted(value)[0]
        elif tag == "xref":
            term.xrefs.append(_plain(value.partition(' "')[0]))
        elif tag == "relationship":
            relation, end = _ids(value, 2)
            self.term_links.append((relation, end, number))
        elif tag in _ID_LISTS:
            getattr(term, _ID_LISTS[tag]).append(_ids(value, 1)[0])
        elif tag == "is_obsolete":
            flag = _plain(value).lower()
            if flag not in ("true", "false"):
                raise _BadLineError("is_obsolete must be true or false")
            term.obsolete = flag == "true"

    def _close_stanza(self) -> None:
        term = self.term
        if self.stanza != "header" and not term.id:
            raise self.document.error(
                term.place, "the stanza has no id, or is cut short. Add one, or download the file again."
            )
        if self.stanza == "[Term]":
            self.graph.terms.append(term)
            for relation, end, number in self.term_links:
                self.graph.links.append(Link(term.id, relation, end, f"line {number}"))
        elif self.stanza == "[Typedef]" and term.name:
            self.graph.relation_names[term.id] = term.name
        elif self.stanza not in ("header", "[Typedef]", "[Instance]"):
            raise self.document.error(term.place, f"{self.stanza} is no OBO stanza. Write [Term].")
        self.term_links.clear()

    def _check_ending(self) -> None:
        """OBO has no end mark, so a cut shows only as a last term that lacks what the others have."""
        last, others = self.term, self.graph.terms[:-1]
        if self.stanza != "[Term]" or not others or last.obsolete:
            return
        cut = not last.name and all(term.name for term in others)
        if self.document.ends_mid_line and self.graph.links:
            cut = cut or not any(last.id in (link.start, link.end) for link in self.graph.links)
        if cut:
            raise self.document.error(
                last.place,
                f"the file is cut short inside {last.id}, which lacks its name or parent. {DOWNLOAD_AGAIN} "
                "If it is whole, give the term a name and end the file with a line break.",
            )


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), text) if "\\" in text else text


def _plain(value: str) -> str:
    return _unescape(_TRAILER.sub("", value) if "!" in value or "{" in value else value).strip()


def _ids(value: str, count: int) -> list[str]:
    words = value.partition("!")[0].partition("{")[0].split()
    if len(words) != count or words[-1].endswith(":"):
        raise _BadLineError("it should hold one id" if count == 1 else "it should hold a relation and an id")
    return [_unescape(word) for word in words]


def _quoted(value: str) -> tuple[str, str]:
    """The text in quotes, and the word after it."""
    match = _QUOTED.match(value)
    if not match:
        raise _BadLineError("its text is not between two quotes")
    if value.find("[", match.end()) > value.rfind("]"):
        raise _BadLineError("its list of references is not closed")
    return _unescape(match[1]), match[2]
