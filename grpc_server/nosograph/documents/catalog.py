"""noso.docs.list and noso.docs.drop"""

from collections.abc import Sequence
from dataclasses import dataclass

from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.graph import Graph
from nosograph.graph.edits import write_rows


@dataclass
class Listed:
    collection: str
    documents: int
    chunks: int
    files: list[str]


def collection_names(graph: Graph) -> list[str]:
    rows = graph.read(
        "MATCH (c:DocumentCollection) WHERE c.name IS :: STRING NOT NULL RETURN c.name AS name ORDER BY name"
    )
    return [row["name"] for row in rows]


def require_collection(graph: Graph, name: str) -> None:
    if name not in (names := collection_names(graph)):
        # The name is not quoted: with the arguments swapped it is a question.
        raise NosographError(
            f"There is no collection of that name. The collections are: {', '.join(names) or 'none'}. "
            "Make one with noso.docs.load(collection, file)."
        )


def lock_collection(graph: Graph, name: str) -> None:
    """Makes other writers wait until the commit."""
    graph.write("MERGE (c:DocumentCollection {name: $name}) SET c.loadedAt = datetime()", name=name)


def delete_chunks(graph: Graph, element_ids: Sequence[str]) -> None:
    write_rows(graph, "Deleting chunks", "MATCH (c) WHERE elementId(c) = row DETACH DELETE c", element_ids)


def list_collections(context: Context) -> list[Listed]:
    return [_listed(context.graph, name) for name in collection_names(context.graph)]


def drop_collection(context: Context, collection: str) -> list[Listed]:
    graph = context.graph
    require_collection(graph, collection)
    lock_collection(graph, collection)
    listed = _listed(graph, collection)
    rows = graph.read("MATCH (c:Chunk {collection: $name}) RETURN elementId(c) AS id", name=collection)
    delete_chunks(graph, [row["id"] for row in rows])
    graph.write("MATCH (c:DocumentCollection {name: $name}) DETACH DELETE c", name=collection)
    return [listed]


def _listed(graph: Graph, name: str) -> Listed:
    (row,) = graph.read(
        "MATCH (c:Chunk {collection: $name}) RETURN count(DISTINCT c.document) AS documents, "
        "count(c) AS chunks, collect(DISTINCT toString(c.file)) AS files",
        name=name,
    )
    return Listed(name, row["documents"], row["chunks"], sorted(row["files"]))
