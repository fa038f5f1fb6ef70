"""noso.map.train, and the stages that it trains."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from neo4j.exceptions import ClientError, Neo4jError

TRAIN = "CALL noso.map.train($source, 'HP', $config)"
STREAM = "CALL noso.map.stream($source, 'HP', $config)"
CHECKSUMS = "MATCH (m:Model) RETURN m.checksum ORDER BY m.name"


def train(db, source="ICD10CM", **config):
    rows = db.rows(TRAIN, source=source, config=config)
    return {row["stage"]: row | json.loads(row["card"]) for row in rows}


def stream(db, source="ICD10CM", **config):
    return db.rows(STREAM, source=source, config=config)


def rank_of(db, subject, wanted, **config):
    rows = stream(db, subject.partition(":")[0], ids=[subject], topK=30, **config)
    return [row["objectId"] for row in rows].index(wanted) + 1


def add_concepts(db, ontology, names, **properties):
    db.rows(
        "UNWIND range(1, size($names)) AS n "
        "CREATE (c:Concept {id: $ontology + ':' + n, ontology: $ontology, name: $names[n - 1]}) "
        "SET c += $more",
        ontology=ontology,
        names=names,
        more=properties,
    )


def test_later_calls_use_what_was_trained(mini):
    before = stream(mini, ids=["M54"])
    with pytest.raises(ClientError, match=r"'adapted' is not trained.*noso.map.train\('ICD10CM', 'HP'"):
        stream(mini, stages=["adapted"])
    card = train(mini)["adapted"]
    assert (card["model"], card["labels"], card["tuned"]) == ("map/ICD10CM/HP/adapted", 0, True)
    assert card["lastLoss"] < card["firstLoss"]
    after = stream(mini, ids=["M54"])
    assert after[0]["method"] == "retrieval+adapted"
    assert [row["confidence"] for row in after] != [row["confidence"] for row in before]
    assert stream(mini, ids=["M54"], stages=["retrieval"]) == before
    assert rank_of(mini, "ICD10CM:E03.9", "HP:0000821") == 1


def test_labels_teach_the_encoder(mini):
    add_concepts(mini, "WARD", ["Code purple"])
    before = rank_of(mini, "WARD:1", "HP:0001250")
    mini.rows("CALL noso.map.review('WARD:1', 'HP:0001250', 'accept')")
    mini.rows("CALL noso.map.review('WARD:1', 'HP:0001945', 'reject')")
    assert train(mini, "WARD")["adapted"]["labels"] == 2
    assert rank_of(mini, "WARD:1", "HP:0001250") < before


def test_with_nothing_to_learn_from_the_ranking_stays(db):
    add_concepts(db, "HP", ["Fever", "Cough", "Rash"])
    add_concepts(db, "WARD", ["High temperature"])
    before = stream(db, "WARD")
    assert train(db, "WARD")["adapted"]["tuned"] is False
    assert [row | {"method": "retrieval"} for row in stream(db, "WARD")] == before
    with pytest.raises(ClientError, match=r"nothing to learn from.*noso.map.load"):
        train(db, "WARD", stages=["gnn"])


def test_a_cancelled_training_leaves_the_earlier_model(mini):
    train(mini, maxExamples=16)
    models, rows = mini.column(CHECKSUMS), stream(mini, ids=["M54"])
    add_concepts(mini, "MANY", [f"Finding {n}" for n in range(5000)], definition="A thing that was found.")
    mini.rows("MATCH (c:Concept {ontology: 'MANY'}) SET c.ontology = 'ICD10CM'")
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(train, mini, seed=1)
        mini.rows("TERMINATE TRANSACTION $id", id=mini.await_progress("Tuning", call)["transactionId"])
        with pytest.raises(Neo4jError, match="terminated"):
            call.result()
    assert mini.column(CHECKSUMS) == models
    assert stream(mini, ids=["M54"]) == rows


def test_the_gnn_reads_hierarchy_and_annotations_but_no_mappings(mini):
    card = train(mini, stages=["gnn"])["gnn"]
    assert card["labelledSubjects"] == 0 < card["lexicalSubjects"]

    def ranked():
        return [(row["objectId"], row["confidence"]) for row in stream(mini, stages=["gnn"])]

    before = ranked()
    assert before != [(row["objectId"], row["confidence"]) for row in stream(mini)]
    mini.rows("CALL noso.map.write('ICD10CM', 'HP')")
    assert ranked() == before
    mini.rows("MATCH ()-[r:HAS_PHENOTYPE]->() DELETE r")
    assert ranked() != before
    mini.rows("CALL noso.map.review('M54', 'HP:0003418', 'accept')")
    assert train(mini, stages=["gnn"])["gnn"]["labelledSubjects"] == 1


def test_the_gnn_places_a_new_concept_by_its_parent(mini):
    train(mini, stages=["gnn"])
    mini.rows(
        "UNWIND [['X1', 'M25.56'], ['X2', 'E03']] AS row MATCH (p:Concept {id: 'ICD10CM:' + row[1]}) "
        "CREATE (:Concept {id: 'ICD10CM:' + row[0], ontology: 'ICD10CM', name: 'Other disorder'})"
        "-[:IS_A]->(p)"
    )
    ranks = [rank_of(mini, f"ICD10CM:{code}", "HP:0030839", stages=["gnn"]) for code in ("X1", "X2")]
    assert ranks[0] < ranks[1]


@pytest.mark.parametrize(
    ("stage", "key"), [("adapted", "embeddingChecksum"), ("gnn", "embeddingModel")], ids=["adapted", "gnn"]
)
def test_a_stage_refuses_another_embedding_model(mini, stage, key):
    card = train(mini, stages=[stage], maxExamples=8, seed=7)[stage]
    mini.rows("MATCH (m:Model) SET m.card = replace(m.card, $old, 'another')", old=card[key])
    with pytest.raises(ClientError, match=rf"'{stage}' was trained with the embedding model.*noso.map.train"):
        stream(mini, stages=[stage])
