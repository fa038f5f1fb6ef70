"""noso.gnn.* and noso.model.*"""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from neo4j.exceptions import ClientError, Neo4jError

from nosograph.errors import NosographError
from nosograph.gnn import selection
from nosograph.gnn.definition import Definition
from planted_graphs import CLASSES, LINKS, TOPICS, add_drugs, add_papers, link

CHECKSUMS = "CALL noso.model.list() YIELD checksum"
QUICK = {"epochs": 1}


@pytest.fixture
def papers(db):
    add_papers(db)
    return db


@pytest.fixture
def drugs(db):
    add_drugs(db)
    return db


def train(db, definition, name="m", **config):
    call = "CALL noso.gnn.train($name, $definition, $config)"
    return db.one(call, name=name, definition=definition, config={"replace": True} | config)


def call(db, procedure, name="m", **config):
    return db.rows(f"CALL noso.gnn.{procedure}($name, $config)", name=name, config=config)


def card(db):
    return json.loads(db.one("CALL noso.model.list()")["card"])


def refused(message, work, *arguments, **options):
    with pytest.raises(ClientError, match=message):
        work(*arguments, **options)


def test_every_encoder_classifies_whole_and_in_sampled_batches(papers):
    for encoder in ("GCN", "GraphSAGE", "gat"):
        for batches in ({}, {"batchSize": 25, "neighbours": 3}):
            row = train(papers, CLASSES | {"split": "split"}, encoder=encoder, epochs=20, **batches)
            assert row["metric"] == "accuracy" and row["score"] > 0.8
            assert card(papers)["sampled"] == bool(batches)
    tested = [each for each in call(papers, "stream") if each["node"]["split"] == "test"]
    right = np.mean([each["predicted"] == each["node"]["topic"] for each in tested])
    assert right == pytest.approx(row["metrics"]["accuracy"], abs=1e-4)


def test_a_seed_repeats_and_test_labels_teach_nothing(papers):
    def weights(**config):
        train(papers, CLASSES | {"split": "split"}, epochs=5, **config)
        return papers.column(CHECKSUMS)

    first = weights()
    papers.rows("MATCH (p:Paper {split: 'test'}) SET p.topic = 'lung'")
    assert weights() == first != weights(seed=1)


def test_a_node_added_later_is_classified_by_its_neighbours(papers):
    train(papers, CLASSES)
    papers.rows("UNWIND range(0, 2) AS n CREATE (:Paper {id: 1000 + n, words: [x IN range(1, 30) | 0]})")
    link(papers, "Paper", "CITES", "Paper", [[1000 + n % 3, n] for n in range(18)])
    rows = papers.rows(
        "MATCH (p:Paper) WHERE p.id >= 1000 WITH p ORDER BY p.id WITH collect(p) AS new "
        "CALL noso.gnn.stream('m', {nodes: new}) YIELD nodeId, predicted RETURN nodeId, predicted"
    )
    assert rows == [{"nodeId": str(1000 + n), "predicted": topic} for n, topic in enumerate(TOPICS)]


def test_the_default_encoder_reads_a_node_itself_where_neighbours_mislead(db):
    db.rows(
        "UNWIND range(0, 199) AS n CREATE (:Sample {id: n, level: 1000 + n % 2 * 10 + n % 7, high: n % 2 = 1})"
    )
    link(db, "Sample", "NEAR", "Sample", np.random.default_rng(0).integers(200, size=(2000, 2)))
    definition = {"nodes": {"Sample": {"features": "level"}}, "relationships": "NEAR", "target": "high"}
    row = train(db, CLASSES | definition)
    assert (row["encoder"], row["score"]) == ("sage", 1)
    assert call(db, "stream", nodes=[1])[0]["predicted"] is True


def test_class_weights_keep_a_rare_class_in_sight(db):
    db.rows(
        "UNWIND range(0, 399) AS n CREATE (:Case {id: n, sign: n % 4 = 0, rare: n % 20 = 0})-[:AT]->(:Ward)"
    )
    nodes = {"Case": {"features": ["sign"]}}
    db.rows("MATCH (c:Case) CREATE (c)-[:SAME]->(c)")
    found = []
    for weighted in (True, False):
        train(
            db,
            CLASSES | {"nodes": nodes, "relationships": "SAME", "target": "rare"},
            classWeights=weighted,
            encoder="gcn",
            epochs=30,
        )
        found.append(call(db, "stream", nodes=[0])[0]["predicted"])
    assert found == [True, False]


def test_text_categories_and_several_types_with_odd_names(db):
    signs = ["chest pain and palpitations", "cough and wheezing", "itchy red rash"]
    db.rows(
        "UNWIND range(0, 2) AS k CREATE (w:`Ward ``x`) WITH k, w UNWIND range(0, 19) AS n "
        "CREATE (:`Cas é`:Extra {`the text`: $signs[k] + ' ' + n, codes: range(0, n % 4), tags: ['a'], `the class`: k})"
        "-[:`IN``) DELETE n //`]->(w)",
        signs=signs,
    )
    db.rows(
        "MATCH (c:Extra) WITH collect(c) AS all UNWIND all[1..9] AS c WITH c, all[0] AS d CREATE (c)-[:SEE]->(d)"
    )
    nodes = {"Cas é": {"features": ["the text", "tags"], "categories": "codes"}, "Ward `x": {}}
    definition = {"nodes": nodes, "relationships": ["IN`) DELETE n //", "SEE"], "target": "the class"}
    embedded = db.info()["textsEmbedded"]
    assert train(db, CLASSES | definition | {"directed": True}, epochs=30)["score"] == 1
    db.rows("CREATE (:`Cas é` {`the text`: 'coughing and wheezy', codes: [9], tags: ['b']})")
    rows = call(db, "stream")
    assert len(rows) == 61
    assert [row["predicted"] for row in rows if "the class" not in row["node"]] == [1]
    assert db.info()["textsEmbedded"] == embedded


def test_written_classes_stay_apart_from_curated_ones(papers):
    train(papers, CLASSES, **QUICK)
    curated = papers.column("MATCH (p:Paper) RETURN p.topic ORDER BY p.id")
    assert call(papers, "write", property="guess", embeddingProperty="vector")[0]["embeddings"] == 150
    stored = papers.rows(
        "MATCH (p:Paper)-[r:PREDICTED_CLASS {model: 'm'}]->(c:PredictedClass) WHERE c.value = p.guess "
        "AND size(p.vector) = 64 RETURN toString(p.id) AS id, [c.value, r.score] AS prediction"
    )
    streamed = {row["nodeId"]: [row["predicted"], row["probability"]] for row in call(papers, "stream")}
    assert {row["id"]: row["prediction"] for row in stored} == streamed
    (again,) = call(papers, "write", property="guess", nodes=[3])
    assert (again["written"], again["removed"]) == (1, 150)
    assert papers.column("MATCH (p:Paper) WHERE p.guess IS NOT NULL RETURN p.id") == [3]
    for key in ("topic", "split", "words"):
        refused("holds values that 'm' did not write", call, papers, "write", property=key)
    assert papers.column("MATCH (p:Paper) RETURN p.topic ORDER BY p.id") == curated
    papers.rows("CALL noso.model.drop('m', {predictions: true})")
    assert papers.column("MATCH (n) WHERE NOT n:Paper RETURN n") == []


@pytest.mark.parametrize("encoder", ["gcn", "sage", "gat", "gae", "vgae", "TransE", "ComplEx"])
def test_predicted_links_are_new_and_follow_the_structure(drugs, encoder):
    train(drugs, LINKS, encoder=encoder, epochs=10)
    rows = call(drugs, "stream", topK=2)
    stored = {tuple(each) for each in drugs.column("MATCH (a)-[:BINDS]->(b) RETURN [a.id, b.id]")}
    pairs = [(row["source"]["id"], row["target"]["id"]) for row in rows]
    assert len(pairs) == 120 and stored.isdisjoint(pairs)
    assert np.mean([drug % 6 == protein % 6 for drug, protein in pairs]) > 0.6
    assert [row["rank"] for row in rows[:4]] == [1, 2, 1, 2] and rows[0]["score"] >= rows[1]["score"]
    given = call(drugs, "stream", pairs=[pairs[0], min(stored)])
    assert given[0]["score"] == pytest.approx(rows[0]["score"], abs=1e-4)
    assert [row["existing"] for row in given] == [False, True]


def test_held_out_links_reach_the_network_by_no_path(papers):
    """In a random graph nothing can be predicted, unless a reverse or a twin gives a link away."""
    pairs = np.random.default_rng(0).integers(150, size=(900, 2))
    link(papers, "Paper", "KNOWS", "Paper", [*pairs, *pairs[:, ::-1], *pairs])
    link(papers, "Paper", "KNOWN_BY", "Paper", pairs[:, ::-1])
    definition = {"task": "linkPrediction", "nodes": "Paper", "target": "KNOWS", "relationships": "KNOWN_BY"}
    for options in ({}, {"directed": True}):
        assert train(papers, definition | options, epochs=4)["metrics"]["auroc"] < 0.65


def test_a_split_property_and_sampled_batches_for_links(drugs):
    drugs.rows("MATCH (a)-[r:BINDS]->(b) WHERE (a.id / 6 + b.id / 6) % 7 = 0 SET r.part = 'test'")
    row = train(drugs, LINKS | {"split": "part"}, batchSize=128, epochs=10)
    assert row["metrics"]["auroc"] > 0.8 > row["metrics"]["degreeAuroc"]
    assert [card(drugs)["split"]["test"]] == drugs.column("MATCH ()-[r {part: 'test'}]->() RETURN count(r)")
    before = call(drugs, "stream", pairs=[[0, 6]])[0]["score"]
    drugs.rows("MATCH ()-[r {part: 'test'}]->() DELETE r")
    assert call(drugs, "stream", pairs=[[0, 6]])[0]["score"] == before


def test_direction_is_learnt_when_asked_for(db):
    db.rows("UNWIND range(0, 39) AS n CREATE (:Step {id: n, early: n < 20})")
    link(db, "Step", "BEFORE", "Step", [[a, b] for a in range(20) for b in range(20, 40) if (a + b) % 3])
    nodes = {"Step": {"features": ["early"]}}
    train(db, {"task": "linkPrediction", "nodes": nodes, "target": "BEFORE", "directed": True}, epochs=3)
    forward, backward = call(db, "stream", pairs=[[1, 20], [20, 1]])
    assert forward["score"] > 0.5 > backward["score"]


def test_learnt_embeddings_are_for_known_nodes_only(drugs):
    train(drugs, LINKS, **QUICK)
    drugs.rows("MATCH (d:Drug {id: 0}) DETACH DELETE d")
    drugs.rows("MATCH (p:Protein {id: 0}) CREATE (:Drug {id: 99})-[:BINDS]->(p)")
    assert {row["sourceId"] for row in call(drugs, "stream", topK=1)} == set(map(str, range(1, 60)))
    refused("newer than the model.*declare features", call, drugs, "stream", sources=[99])
    assert call(drugs, "write", topK=1)[0]["skipped"] == 1


def test_several_types_at_once(drugs):
    drugs.rows("MATCH (a)-[:BINDS]->(b) CREATE (b)-[:BOUND_BY]->(a)")
    row = train(
        drugs, {"task": "linkPrediction", "nodes": LINKS["nodes"], "relationships": ["BINDS", "BOUND_BY"]}
    )
    assert (row["encoder"], row["metric"]) == ("complex", "mrr") and row["score"] > 0.5
    assert {each["type"] for each in call(drugs, "stream", topK=1)} == {"BINDS", "BOUND_BY"}
    refused("does not predict 'X'.*BINDS, BOUND_BY", call, drugs, "stream", types="X")


def test_written_links_are_no_facts_and_replace_their_own(drugs):
    train(drugs, LINKS, encoder="vgae", **QUICK)
    weights, facts = drugs.column(CHECKSUMS), drugs.column("MATCH ()-[r:BINDS]->() RETURN count(r)")
    drugs.rows("MATCH (d:Drug {id: 0}) CREATE (d)-[:PREDICTED_LINK {model: 'other'}]->(d)")
    written = "MATCH (a)-[r:PREDICTED_LINK {model: 'm', type: 'BINDS'}]->(b) RETURN [a.id, b.id, r.score]"
    assert call(drugs, "write", topK=2)[0]["written"] == 120
    streamed = [
        [row["source"]["id"], row["target"]["id"], row["score"]] for row in call(drugs, "stream", topK=2)
    ]
    assert sorted(drugs.column(written)) == sorted(streamed)
    assert call(drugs, "write", generate=7, seed=3)[0]["removed"] == 120
    generated = call(drugs, "generate", kind="links", count=7, seed=3)
    assert sorted(drugs.column(written)) == sorted(
        [int(r["fromId"]), int(r["toId"]), r["score"]] for r in generated
    )
    assert generated[0]["path"][1] == "PREDICTED_LINK"
    assert drugs.column("MATCH ()-[r:PREDICTED_LINK]->() RETURN count(r)") == [8]
    train(drugs, LINKS, encoder="vgae", **QUICK)
    assert (drugs.column(CHECKSUMS), drugs.column("MATCH ()-[r:BINDS]->() RETURN count(r)")) == (
        weights,
        facts,
    )


def test_generated_graphs_keep_labels_and_direction_and_are_stored_nowhere(drugs):
    for encoder in ("graphrnn", "vgae"):
        train(drugs, LINKS | {"task": "graphGeneration"}, encoder=encoder, epochs=1)
        with drugs.driver.session() as session:
            rows = list(session.run("CALL noso.gnn.generate('m', {count: 3})"))
        assert {row["graph"] for row in rows} == {0, 1, 2}
        links = [row["path"].relationships[0] for row in rows]
        assert {(*each.start_node.labels, each.type, *each.end_node.labels) for each in links} == {
            ("Drug", "BINDS", "Protein")
        }
        assert call(drugs, "generate") == call(drugs, "generate") != call(drugs, "generate", seed=1)
    assert drugs.column("MATCH (n) WHERE NOT n:Model RETURN count(n)") == [120]


def test_new_links_of_a_large_graph_come_from_a_sample_of_all_of_it(db):
    db.rows("UNWIND range(0, 5999) AS n CREATE (:Atom {id: n})")
    db.rows(
        "MATCH (a:Atom) WITH a.id / 6 AS n, collect(a) AS atoms "
        "UNWIND atoms[1..] AS other WITH atoms[0] AS hub, other CREATE (hub)-[:BOND]->(other)"
    )
    train(db, {"task": "linkPrediction", "nodes": "Atom", "relationships": "BOND"}, encoder="gae", **QUICK)
    rows = call(db, "generate", count=10_000)
    sources = {int(row["fromId"]) for row in rows}
    assert len({frozenset((row["fromId"], row["toId"])) for row in rows}) == 10_000
    assert len(sources) <= 2000
    assert {each // 1000 for each in sources} == set(range(6))


def test_graphrnn_learns_the_shape_of_components(db):
    db.rows("UNWIND range(0, 239) AS n CREATE (:Atom {id: n})")
    link(db, "Atom", "BOND", "Atom", [[n, n - n % 6 + (n + 1) % 6] for n in range(240)])
    metrics = train(db, {"task": "graphGeneration", "nodes": "Atom", "relationships": "BOND"}, epochs=4)[
        "metrics"
    ]
    assert card(db)["examples"] == "components"
    assert metrics["degreeMmd"] < metrics["randomDegreeMmd"] / 2
    rows = call(db, "generate", count=20)
    assert np.median(np.bincount([row["graph"] for row in rows])) == 6
    refused("predicts nothing.*noso.gnn.generate", call, db, "stream")


def test_mistakes_in_a_definition_are_named(papers):
    for change, message in [
        ({"task": "classify"}, "'nodeClassification', 'linkPrediction' or 'graphGeneration'"),
        ({"task": None}, "no 'task'.*It reads like"),
        ({"relationship": "CITES"}, "Did you mean 'relationships'"),
        ({"encoder": "gcn"}, "belongs in the config map"),
        ({"nodes": {"Paper": ["words"]}}, "a list of labels, or a map"),
        ({"nodes": "Papers"}, "No node has the label 'Papers'.*Paper"),
        ({"nodes": "Pa\\u0060per"}, "backslash"),
        ({"relationships": "cites"}, "No relationship has the type 'cites'.*CITES"),
        ({"nodes": {"Paper": {"features": ["word"]}}}, "'word' is missing on the Paper node.*words"),
        ({"nodes": {"Paper": {"features": ["topic"]}}}, "both the target and a feature"),
        ({"target": "topics"}, "No selected node has the property 'topics'"),
        ({"split": "fold"}, "has 'train' in its property 'fold'"),
        (
            {"task": "linkPrediction", "target": "CITES", "split": "fold"},
            "'val' or 'test' in its property 'fold'",
        ),
    ]:
        refused(message, train, papers, CLASSES | change)
    refused("'gcn', 'sage', 'gat'", train, papers, CLASSES, encoder="gin")
    refused("cannot do nodeClassification", train, papers, CLASSES, encoder="vgae")
    refused("no '/'", train, papers, CLASSES, name="map/A/B/gnn")
    refused("no model 'm'", call, papers, "stream")
    train(papers, CLASSES, **QUICK)
    refused(r"'m' is in use.*replace: true", train, papers, CLASSES, replace=False)
    refused("'topK' does not apply.*nodes", call, papers, "stream", topK=3)
    refused(r"nodes\[1\] names none", call, papers, "stream", nodes=[1, "nobody"])
    refused("cannot generate", call, papers, "generate")


def test_bad_data_is_named_and_leaves_the_earlier_model(papers):
    train(papers, CLASSES, **QUICK)
    earlier = papers.column(CHECKSUMS)
    for value, message in [
        ("null", "'words' is missing on the Paper node with the element id"),
        ("[1, 2]", "'words' is ragged.*categories"),
        ("'many'", "'words' is a STRING|is a LIST"),
        ("[x IN range(1, 30) | 0.0 / 0.0]", "NaN or infinite"),
    ]:
        papers.rows(f"MATCH (p:Paper {{id: 77}}) SET p.words = {value}")
        refused(message, train, papers, CLASSES)
        refused(message, call, papers, "stream")
    papers.rows("MATCH (p:Paper) SET p.topic = 'heart'")
    refused("a single class, 'heart'", train, papers, CLASSES)
    assert papers.column(CHECKSUMS) == earlier


@pytest.mark.parametrize("limit", ["MAX_NODES", "MAX_RELATIONSHIPS"])
def test_a_graph_past_the_limit_is_refused_by_its_counts_alone(papers, monkeypatch, limit):
    monkeypatch.setattr(selection, limit, 149)
    read = Mock(wraps=papers.rows)
    with pytest.raises(NosographError, match=r"selects \d+ (nodes|relationships), and the limit is 149"):
        selection.select(Mock(read=read), Definition.parse(CLASSES))
    assert all("count(*)" in each.args[0] for each in read.call_args_list)


def test_a_cancelled_training_leaves_the_earlier_model(papers):
    train(papers, CLASSES, **QUICK)
    rows = call(papers, "stream")
    with ThreadPoolExecutor(1) as pool:
        training = pool.submit(train, papers, CLASSES, epochs=100_000, patience=100_000)
        papers.rows(
            "TERMINATE TRANSACTION $id", id=papers.await_progress("Training", training)["transactionId"]
        )
        with pytest.raises(Neo4jError, match="terminated"):
            training.result()
    assert call(papers, "stream") == rows


def test_list_and_drop_cover_every_kind_of_model(mini):
    mini.rows("CALL noso.map.train('ICD10CM', 'HP', {stages: ['gnn'], maxExamples: 8})")
    train(mini, {"task": "linkPrediction", "nodes": ["Concept", "Phenotype"], "target": "IS_A"}, **QUICK)
    own, mapping = mini.rows("CALL noso.model.list()")
    assert [(each["name"], each["kind"]) for each in (own, mapping)] == [
        ("m", "gnn"),
        ("map/ICD10CM/HP/gnn", "map"),
    ]
    assert json.loads(own["card"]).keys() >= {"definition", "seed", "metrics"}
    assert Path(own["file"]).stat().st_size == own["bytes"]
    refused("not trained by noso.gnn.train", call, mini, "stream", mapping["name"])
    with mini.driver.session() as session, session.begin_transaction() as transaction:
        transaction.run("CALL noso.model.drop('m')").consume()
        transaction.rollback()
    assert call(mini, "stream")
    for each in (own, mapping):
        assert mini.rows("CALL noso.model.drop($name)", name=each["name"]) == [each]
    refused("no model 'm'. The models are: none", mini.rows, "CALL noso.model.drop('m')")
