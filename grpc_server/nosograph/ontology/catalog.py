"""noso.ontology.list and noso.ontology.drop"""

from collections.abc import Iterable
from dataclasses import dataclass

from nosograph.config import Config
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.graph import Graph
from nosograph.graph.edits import write_rows
from nosograph.graph.snapshots import Selection
from nosograph.ontology.ontology import census, required_name


class DropConfig(Config):
    force: bool = False


@dataclass
class Listed:
    ontology: str
    concepts: int
    obsolete: int
    version: str | None = None
    source: str | None = None
    checksum: str | None = None
    loaded_at: str | None = None


@dataclass
class Dropped:
    ontology: str
    concepts: int
    relationships: int


def lock_ontologies(graph: Graph, names: Iterable[str]) -> None:
    """Makes other writers wait until the commit, so that two runs cannot both add the same thing."""
    graph.write(
        "UNWIND $names AS name MERGE (o:Ontology {name: name}) SET o.locked = true REMOVE o.locked",
        names=sorted(names),
    )


def list_ontologies(context: Context) -> Iterable[Listed]:
    graph = context.graph
    rows = graph.read(
        "MATCH (o:Ontology) RETURN o.name AS name, "
        "o {.version, .source, .checksum, loaded_at: toString(o.loadedAt)} AS facts"
    )
    facts = {row["name"]: row["facts"] for row in rows}
    for name, concepts in census(graph).items():
        yield Listed(name, concepts, _count_obsolete(graph, name), **facts.get(name, {}))


def _count_obsolete(graph: Graph, name: str) -> int:
    flags = graph.snapshot(Selection(name, ("obsolete",)))
    return flags.derive(_count_obsolete, lambda: sum(row[1] is True for row in flags.content()["concepts"]))


def drop_ontology(context: Context, ontology: str, config: DropConfig) -> list[Dropped]:
    graph = context.graph
    name = required_name(graph, ontology)
    lock_ontologies(graph, [name])
    ids = [row[0] for row in graph.snapshot(Selection(name)).content()["concepts"]]
    (links,) = graph.read(
        """
        UNWIND $ids AS id MATCH (:Concept {id: id})-[r]-() WITH DISTINCT r
        RETURN count(r) AS total, count(r.reviewedBy) AS reviewed
        """,
        ids=ids,
    )
    if links["reviewed"] and not config.force:
        raise NosographError(
            f"Dropping {name} would delete {links['reviewed']:,} reviewed mappings. To update it, load the "
            "new release over it. To delete them too, add {force: true}."
        )
    write_rows(graph, "Deleting concepts", "MATCH (c:Concept {id: row}) DETACH DELETE c", ids)
    graph.write("MATCH (run:MappingRun) WHERE $name IN [run.source, run.target] DETACH DELETE run", name=name)
    graph.write("MATCH (o:Ontology {name: $name}) DETACH DELETE o", name=name)
    return [Dropped(name, len(ids), links["total"])]
