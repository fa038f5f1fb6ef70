"""noso.embeddings.write and noso.embeddings.index"""

import numpy as np
import pytest
from neo4j.exceptions import ClientError


def write(db, ontology="HP", **config):
    return db.one("CALL noso.embeddings.write($ontology, $config)", ontology=ontology, config=config)


def index(db, ontology="HP", **config):
    return db.one("CALL noso.embeddings.index($ontology, $config)", ontology=ontology, config=config)


def vector(db, concept, key):
    return db.column("MATCH (c:Concept {id: $id}) RETURN c[$key]", id=concept, key=key)[0]


@pytest.mark.parametrize("key", [None, "my `odd` vector') //"])
def test_stored_vectors_are_searched_by_neo4j(mini, key):
    written = write(mini, property=key)
    assert (written["property"], written["skipped"], written["dimensions"]) == (key or "embedding", 1, 384)
    write(mini, "ICD10CM", property=key)
    made = index(mini, property=key)
    assert (made["label"], made["concepts"], made["created"]) == ("Phenotype", written["written"], True)
    assert index(mini, property=key) == made | {"created": False}
    mini.rows("CALL db.awaitIndexes()")
    found = mini.one(
        "CALL noso.embed(['Headache']) YIELD embedding "
        "CALL db.index.vector.queryNodes($index, 1, embedding) YIELD node, score RETURN node.id AS id, score",
        index=made["index"],
    )
    assert found == {"id": "HP:0002315", "score": pytest.approx(1, abs=0.01)}


def test_a_retired_concept_loses_its_vector(mini):
    assert write(mini, ids=["HP:0001945"])["written"] == 1
    assert vector(mini, "HP:0001945", "embedding")
    assert vector(mini, "HP:0002315", "embedding") is None
    mini.rows("MATCH (c:Concept {id: 'HP:0001945'}) SET c.obsolete = true")
    write(mini)
    assert vector(mini, "HP:0001945", "embedding") is None


def test_graph_vectors_of_a_pair_share_a_space(mini):
    with pytest.raises(ClientError, match=r"need a GNN.*stages: \['gnn'\]"):
        write(mini, kind="graph")
    mini.rows("CALL noso.map.train('ICD10CM', 'HP', {stages: ['gnn']})")
    for ontology in ("HP", "ICD10CM"):
        write(mini, ontology, kind="graph")
    code, term, other = (
        np.array(vector(mini, each, "graphEmbedding")) for each in ("ICD10CM:R51", "HP:0002315", "HP:0000853")
    )
    assert code @ code == pytest.approx(1, abs=1e-3)
    assert 0.999 > code @ term > code @ other
    codes = "MATCH (c:IcdCode) RETURN reduce(sum = 0, x IN c.graphEmbedding | sum + x * x)"
    assert min(mini.column(codes)) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("call", "config", "message"),
    [
        (write, {"property": "synonyms"}, "one of a concept's own properties"),
        (write, {"property": "ward"}, "HP:0001945 has a property 'ward' that is no vector"),
        (write, {"property": "a\\u0060b"}, "Config key 'property'"),
        (write, {"kind": "image"}, "'text' or 'graph'"),
        (index, {}, r"no vectors in 'embedding'.*noso.embeddings.write\('HP'"),
    ],
)
def test_what_cannot_be_done_is_named(mini, call, config, message):
    mini.rows("MATCH (c:Concept {id: 'HP:0001945'}) SET c.ward = 'B'")
    with pytest.raises(ClientError, match=message):
        call(mini, **config)
