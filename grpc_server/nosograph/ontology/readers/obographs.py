"""OBO Graphs JSON."""

from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from nosograph.ontology.readers.request import Request
from nosograph.ontology.readers.terms import LIST_ANNOTATIONS, Term, TermGraph
from nosograph.ontology.release import IS_A, Link, Release
from nosograph.reading.curies import OBO_IN_OWL, OWL, local_name
from nosograph.reading.document import DOWNLOAD_AGAIN, Document

_NO_RELATIONS = {"subPropertyOf", "inverseOf", "type"}


class _Value(BaseModel):
    pred: str = ""
    val: str = ""


class _Meta(BaseModel):
    definition: _Value | None = None
    synonyms: tuple[_Value, ...] = ()
    xrefs: tuple[_Value, ...] = ()
    properties: tuple[_Value, ...] = Field(default=(), alias="basicPropertyValues")
    deprecated: bool = False
    version: str | None = None


class _Node(BaseModel):
    id: str
    lbl: str | None = None
    type: Literal["CLASS", "INDIVIDUAL", "PROPERTY"] = "CLASS"
    meta: _Meta | None = None


class _Edge(BaseModel):
    sub: str
    pred: str
    obj: str


class _Graph(BaseModel):
    id: str = ""
    meta: _Meta | None = None
    nodes: tuple[_Node, ...] = ()
    edges: tuple[_Edge, ...] = ()


class _File(BaseModel):
    graphs: list[_Graph] = Field(min_length=1)


def is_obographs(document: Document) -> bool:
    return document.head.startswith("{") and '"graphs"' in document.head


def read_obographs(request: Request) -> Release:
    source, *imported = _parse(request.document).graphs
    graph = TermGraph(title=source.id, version=source.meta.version if source.meta else None)
    if imported:
        graph.notes.append(f"Only the first of the file's {len(imported) + 1} graphs was read.")
    others = {f"{OWL}Thing"}
    for number, node in enumerate(source.nodes, 1):
        if node.type == "CLASS" and not node.id.startswith((OWL, OBO_IN_OWL)):
            graph.terms.append(_term(node, f"node {number}"))
            continue
        others.add(node.id)
        if node.lbl:
            graph.relation_names[node.id] = node.lbl
    graph.links = [
        Link(edge.sub, IS_A if edge.pred == "is_a" else edge.pred, edge.obj, f"edge {number}")
        for number, edge in enumerate(source.edges, 1)
        if edge.pred not in _NO_RELATIONS and edge.sub not in others and edge.obj not in others
    ]
    return graph.release(request)


def _parse(document: Document) -> _File:
    try:
        return _File.model_validate_json("".join(document.lines()))
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        raise document.error(
            ".".join(map(str, problem["loc"])),
            f"the JSON is cut short, too deep or not OBO Graphs ({problem['msg']}). {DOWNLOAD_AGAIN}",
        ) from None


def _term(node: _Node, place: str) -> Term:
    term = Term(node.id, node.lbl, place=place)
    if meta := node.meta:
        term.definition = meta.definition.val if meta.definition else None
        term.obsolete = meta.deprecated
        term.xrefs = [xref.val for xref in meta.xrefs]
        for synonym in meta.synonyms:
            exact = local_name(synonym.pred) == "hasExactSynonym"
            (term.synonyms if exact else term.related_synonyms).append(synonym.val)
        for value in meta.properties:
            if value.pred in LIST_ANNOTATIONS:
                getattr(term, LIST_ANNOTATIONS[value.pred]).append(value.val)
    return term
