"""OWL ontologies and SKOS schemes in RDF/XML."""

from collections import defaultdict
from typing import NamedTuple

from lxml import etree

from nosograph.ontology.readers.request import Request
from nosograph.ontology.readers.terms import LIST_ANNOTATIONS, Term, TermGraph, unfollowed_import
from nosograph.ontology.release import IS_A, Link, Release
from nosograph.reading.curies import OBO_BASE, OBO_IN_OWL, OWL, RDFS, SKOS, local_name
from nosograph.reading.document import Document
from nosograph.reading.xml import parse_in_parts, place_of, root_name

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_CONCEPT_TYPES = {f"{OWL}Class", f"{RDFS}Class", f"{SKOS}Concept", f"{OWL}DeprecatedClass"}
_OBSOLETE_CLASS = f"{OBO_IN_OWL}ObsoleteClass"
_NAMES = (f"{SKOS}prefLabel", f"{_SKOS_XL}prefLabel", f"{RDFS}label")
_DEFINITIONS = (f"{OBO_BASE}IAO_0000115", f"{SKOS}definition", f"{OBO_IN_OWL}hasDefinition")
_LISTS = LIST_ANNOTATIONS | {f"{_SKOS_XL}altLabel": "synonyms"}
_TEXT_OF_NODE = (f"{RDFS}label", f"{_SKOS_XL}literalForm", f"{_RDF}value")
# Classes of the languages themselves, such as owl:Thing and oboInOwl:Synonym, and blank nodes.
_NO_CONCEPTS = (OWL, OBO_IN_OWL, RDFS, SKOS, "_:")


class _Text(NamedTuple):
    value: str
    language: str


# A node's IRI, or a literal.
_Value = str | _Text


def is_owl(document: Document) -> bool:
    return root_name(document) == "RDF"


def read_owl(request: Request) -> Release:
    return _Statements(request.document, request.config.language.lower()).graph().release(request)


class _Statements:
    def __init__(self, document: Document, language: str) -> None:
        self.language = language
        self.nodes: defaultdict[str, dict[str, list[_Value]]] = defaultdict(dict)
        self.places: dict[str, str] = {}
        self._parse(document)

    def _parse(self, document: Document) -> None:
        import pyoxigraph as rdf

        # lxml goes first, as it is what limits entities and nesting and sees a file that is cut short.
        for part in parse_in_parts(document):
            for axiom in part.findall(f"{{{OWL}}}Axiom"):
                part.remove(axiom)
            self.places.update((e.get(f"{{{_RDF}}}about"), place_of(e)) for e in part)
            try:
                xml = etree.tostring(part, encoding="utf-8")
                for quad in rdf.parse(xml, rdf.RdfFormat.RDF_XML, base_iri="file:///ontology", lenient=True):
                    subject, value = quad.subject, quad.object
                    self.nodes[str(subject).strip("<>")].setdefault(quad.predicate.value, []).append(
                        _Text(value.value, (value.language or "").lower().partition("-")[0])
                        if isinstance(value, rdf.Literal)
                        else str(value).strip("<>")
                    )
            except SyntaxError as error:
                raise document.error(
                    f"at or after {place_of(part[0])}" if len(part) else "",
                    f"this is not valid RDF/XML ({error.msg}). Save it again from an ontology editor.",
                ) from None

    def graph(self) -> TermGraph:
        graph = TermGraph()
        for node in list(self.nodes):
            types = self._links(node, f"{_RDF}type")
            if f"{OWL}Ontology" in types and not graph.title:
                graph.title = node
                versions = self._links(node, f"{OWL}versionIRI") or self._texts(node, f"{OWL}versionInfo")
                graph.version = next(iter(versions), None)
                graph.notes += [unfollowed_import(iri) for iri in self._links(node, f"{OWL}imports")]
            elif not node.startswith(_NO_CONCEPTS) and _CONCEPT_TYPES.intersection(types):
                graph.terms.append(self._term(node))
                graph.links += self._outgoing(node)
        for relation in {link.type for link in graph.links}:
            if names := self._texts(relation, f"{RDFS}label", f"{OBO_IN_OWL}shorthand"):
                graph.relation_names[relation] = names[0]
        if not any(term.name for term in graph.terms):
            for term in graph.terms:
                term.name = local_name(term.id)
        return graph

    def _term(self, node: str) -> Term:
        names = self._texts(node, *_NAMES)
        name = next(iter(names), None)
        term = Term(node, name, [other for other in names if other != name], place=self.places.get(node, ""))
        term.definition = next(iter(self._texts(node, *_DEFINITIONS)), None)
        for annotation in self.nodes[node].keys() & _LISTS.keys():
            field = _LISTS[annotation]
            # A successor is the node itself, where a synonym is the label of its node.
            points = field in ("successors", "consider")
            getattr(term, field).extend(self._texts(node, annotation, follow=not points))
        term.obsolete = (
            not {"true", "1"}.isdisjoint(self._texts(node, f"{OWL}deprecated"))
            or f"{OWL}DeprecatedClass" in self._links(node, f"{_RDF}type")
            or _OBSOLETE_CLASS in self._links(node, f"{RDFS}subClassOf")
        )
        return term

    def _outgoing(self, node: str) -> list[Link]:
        place = self.places.get(node, "")
        links = [Link(child, IS_A, node, place) for child in self._links(node, f"{SKOS}narrower")]
        for parent in self._links(node, f"{RDFS}subClassOf") + self._links(node, f"{SKOS}broader"):
            relations = self._links(parent, f"{OWL}onProperty")
            if not relations:
                links.append(Link(node, IS_A, parent, place))
            elif not relations[0].startswith("_:"):
                ends = self._links(parent, f"{OWL}someValuesFrom")
                links += [Link(node, relations[0], end, place) for end in ends]
        return [link for link in links if not link.end.startswith(_NO_CONCEPTS)]

    def _values(self, node: str, predicate: str) -> list[_Value]:
        return self.nodes.get(node, {}).get(predicate, [])

    def _links(self, node: str, predicate: str) -> list[str]:
        return [value for value in self._values(node, predicate) if isinstance(value, str)]

    def _texts(self, node: str, *predicates: str, follow: bool = True) -> list[str]:
        """Literals, direct or behind a node: those of the configured language, if there are any."""
        texts: list[_Text] = []
        for predicate in predicates:
            for value in self._values(node, predicate):
                if isinstance(value, _Text):
                    texts.append(value)
                    continue
                behind = [t for p in _TEXT_OF_NODE for t in self._values(value, p) if isinstance(t, _Text)]
                if follow and behind:
                    texts += behind
                elif not value.startswith("_:"):
                    texts.append(_Text(value, ""))
        tagged = [text for text in texts if text.language == self.language]
        plain = [text for text in texts if not text.language]
        return [text.value for text in tagged + plain or texts]
