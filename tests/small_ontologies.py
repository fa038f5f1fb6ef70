"""Ontologies made in a line, for tests that need no Neo4j."""

import orjson

from nosograph.graph.snapshots import Snapshot
from nosograph.ontology.ontology import PROPERTIES, Ontology


def ontology(name, *concepts, ids=None):
    """Each concept is a dict of Concept's fields, with `parents` as positions."""
    ids = ids or [f"{name}:{index:0{len(str(len(concepts)))}}" for index in range(len(concepts))]
    rows = dict(zip(ids, concepts, strict=True))
    content = {
        "concepts": [[id_, *map(row.get, PROPERTIES)] for id_, row in rows.items()],
        "links": [[id_, "IS_A", ids[each]] for id_, row in rows.items() for each in row.get("parents", [])],
    }
    return Ontology(name, Snapshot(name, orjson.dumps(content)))
