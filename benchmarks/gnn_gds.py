"""noso.gnn.train beside the pipelines of Graph Data Science, on the same splits. Name parts to run only those."""

import sys
import tempfile
from itertools import chain
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks import graph_data as graphs
from benchmarks.gnn import SEEDS, drug_to_protein, means, pair_scores, train
from benchmarks.harness import report, timed
from scratch_stack import scratch_stack

# FastRP and a logistic regression, as its manual sets pipelines up.
WORDS = {"embeddingDimension": 256, "featureProperties": ["words"], "propertyRatio": 1.0}
STRUCTURE = {"embeddingDimension": 256}
HOPS = {"iterationWeights": [1.0, 1.0, 1.0], "nodeSelfInfluence": 0.5}
# At its default learning rate, GDS takes several times as long.
REGRESSION = {"learningRate": 0.05, "penalty": 0.01}
CLASSES = "gds.beta.pipeline.nodeClassification"
LINKS = "gds.beta.pipeline.linkPrediction"
# The time that GDS takes to keep the best pairs grows with the square of their number.
PAIRS_AT_ONCE = 200


def pipeline(db, kind, embedding, seed):
    db.rows("CALL gds.graph.drop('g', false)")
    db.rows("CALL gds.model.drop('m', false)")
    db.rows("CALL gds.pipeline.drop('p', false)")
    db.rows(f"CALL {kind}.create('p')")
    step = embedding | HOPS | {"mutateProperty": "vector", "randomSeed": seed}
    db.rows(f"CALL {kind}.addNodeProperty('p', 'fastRP', $step)", step=step)
    db.rows(f"CALL {kind}.addLogisticRegression('p', $settings)", settings=REGRESSION)


def project_and_train(db, kind, nodes, relationship, config):
    def work():
        links = {relationship: {"orientation": "UNDIRECTED"}}
        db.rows("CALL gds.graph.project('g', $nodes, $links)", nodes=nodes, links=links)
        db.rows(
            f"CALL {kind}.train('g', $config) YIELD trainMillis",
            config={"pipeline": "p", "modelName": "m"} | config,
        )

    return timed(work)[0]


def gds_classes(db, seed):
    pipeline(db, CLASSES, WORDS | {"contextNodeLabels": ["Paper"]}, seed)
    db.rows(f"CALL {CLASSES}.selectFeatures('p', 'vector')")
    # GDS insists on a test part of its own.
    db.rows(f"CALL {CLASSES}.configureSplit('p', {{testFraction: 0.01, validationFolds: 3}})")
    nodes = {"Paper": {"properties": ["words"]}, "Taught": {"properties": ["words", "topic"]}}
    config = {
        "targetNodeLabels": ["Taught"],
        "targetProperty": "topic",
        "metrics": ["ACCURACY"],
        "randomSeed": seed,
    }
    seconds = project_and_train(db, CLASSES, nodes, "CITES", config)
    right = db.column(
        f"CALL {CLASSES}.predict.stream('g', {{modelName: 'm', targetNodeLabels: ['Paper']}}) "
        "YIELD nodeId, predictedClass WITH gds.util.asNode(nodeId) AS n, predictedClass "
        "WHERE n.split = 'test' RETURN n.topic = predictedClass"
    )
    return {"score": np.mean(right), "seconds": seconds}


def gds_links(db, seed, embedding, labels, pairs):
    """Scores for the pairs, and seconds. GDS can only score all pairs of two labels."""
    ends = [(f"Start{at}", f"End{at}") for at in range(0, len(pairs), PAIRS_AT_ONCE)]
    pipeline(db, LINKS, embedding | {"contextNodeLabels": labels}, seed)
    db.rows(
        f"CALL {LINKS}.addNodeProperty('p', 'degree', {{mutateProperty: 'degree', contextNodeLabels: $labels}})",
        labels=labels,
    )
    scaling = {"nodeProperties": ["degree"], "scaler": {"type": "log", "offset": 1}, "mutateProperty": "size"}
    db.rows(
        f"CALL {LINKS}.addNodeProperty('p', 'scaleProperties', $step)",
        step=scaling | {"contextNodeLabels": labels},
    )
    db.rows(f"CALL {LINKS}.addFeature('p', 'hadamard', {{nodeProperties: ['vector', 'size']}})")
    db.rows(f"CALL {LINKS}.addFeature('p', 'cosine', {{nodeProperties: ['vector']}})")
    db.rows(
        f"CALL {LINKS}.configureSplit('p', {{testFraction: 0.01, trainFraction: 0.15, validationFolds: 3}})"
    )
    nodes = {label: {"properties": embedding.get("featureProperties", [])} for label in chain(labels, *ends)}
    config = {"sourceNodeLabel": labels[0], "targetNodeLabel": labels[-1], "targetRelationshipType": "TAUGHT"}
    seconds = project_and_train(db, LINKS, nodes, "TAUGHT", config | {"randomSeed": seed})
    scores = {}
    for start, end in ends:
        found = db.column(
            f"CALL {LINKS}.predict.stream('g', {{modelName: 'm', sourceNodeLabel: $start, targetNodeLabel: $end, "
            "topN: $count, threshold: 0.0}) YIELD node1, node2, probability "
            "WITH gds.util.asNode(node1).id AS a, gds.util.asNode(node2).id AS b, probability "
            "WHERE a + ' ' + b IN $pairs OR b + ' ' + a IN $pairs RETURN [a, b, probability]",
            start=start,
            end=end,
            count=PAIRS_AT_ONCE**2,
            pairs=[f"{a} {b}" for a, b, _ in pairs],
        )
        scores |= {frozenset(each[:2]): each[2] for each in found}
    return np.array([scores[frozenset(each[:2])] for each in pairs]), seconds


def prepare_links(db, kind, pairs):
    db.rows(f"MATCH (a)-[:{kind} {{split: 'train'}}]->(b) CREATE (a)-[:TAUGHT]->(b)")
    for at in range(0, len(pairs), PAIRS_AT_ONCE):
        for side, label in enumerate((f"Start{at}", f"End{at}")):
            ids = [each[side] for each in pairs[at : at + PAIRS_AT_ONCE]]
            db.rows("MATCH (n) WHERE n.id IN $ids SET n:$($label)", ids=ids, label=label)


def race(what, gds, ours):
    """`ours` takes a seed and a config. The epochs double until its mean score is that of GDS."""
    gds(0), ours(0, encoder="gcn", epochs=1)
    peer = means(map(gds, SEEDS))
    report(f"{what}, GDS", **peer)
    for epochs in 2 ** np.arange(8):
        short = means(ours(seed, encoder="gcn", epochs=int(epochs)) for seed in SEEDS)
        if short["score"] >= peer["score"]:
            break
    report(f"{what}, gcn", epochs=epochs, **short, share_of_gds_time=short["seconds"] / peer["seconds"])


def race_links(what, db, definition, embedding, pairs, metric, possible):
    """Both score 0 for a pair that its labels rule out."""
    truth, labels = [each[2] for each in pairs], list(definition["nodes"])
    asked = [each for each, flag in zip(pairs, possible, strict=True) if flag]
    prepare_links(db, definition["target"], asked)

    def gds(seed):
        scores = np.zeros(len(pairs))
        scores[possible], seconds = gds_links(db, seed, embedding, labels, asked)
        return {"score": metric(truth, scores), "seconds": seconds}

    def ours(seed, **config):
        seconds = train(db, definition, seed=seed, **config)["seconds"]
        return {"score": metric(truth, pair_scores(db, pairs)), "seconds": seconds}

    race(what, gds, ours)


def cora(db):
    graphs.load_cora(db)
    db.rows("MATCH (p:Paper {split: 'train'}) SET p:Taught")

    def ours(seed, **config):
        run = train(db, graphs.CORA, seed=seed, **config)
        return {"score": run["accuracy"], "seconds": run["seconds"]}

    race("Cora accuracy", lambda seed: gds_classes(db, seed), ours)


def cora_links(db):
    graphs.load_cora(db)
    random = np.random.default_rng(0)
    links = db.column("MATCH (a)-[:CITES]->(b) RETURN [a.id, b.id] ORDER BY a.id, b.id")
    parts = random.choice(["train", "val", "test"], len(links), p=[0.85, 0.05, 0.1]).tolist()
    db.rows("MATCH ()-[r:CITES]->() DELETE r")
    marked = [[*link, part] for link, part in zip(links, parts, strict=True)]
    graphs.add_links(db, "Paper", "CITES", "Paper", [each for each in marked if each[2] != "test"])
    linked = [(a, b, True) for a, b, part in marked if part == "test"]
    drawn = np.sort(random.integers(2708, size=(2 * len(linked), 2))).tolist()
    pairs = linked + [(a, b, False) for a, b in drawn if a != b and [a, b] not in links][: len(linked)]
    definition = graphs.CORA_LINKS | {"split": "split"}
    race_links("Cora links AUROC", db, definition, WORDS, pairs, roc_auc_score, np.ones(len(pairs), bool))


def biosnap(db):
    graphs.load_biosnap(db)
    pairs = [
        (a, b, linked) if a.startswith("DB") else (b, a, linked)
        for a, b, linked in graphs.biosnap_fold("test")
    ]
    race_links(
        "BioSNAP PR-AUC",
        db,
        graphs.BIOSNAP,
        STRUCTURE,
        pairs,
        average_precision_score,
        drug_to_protein(pairs),
    )


PARTS = {each.__name__: each for each in (cora, cora_links, biosnap)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, scratch_stack(Path(folder), gds=True) as db:
        for part in sys.argv[1:] or PARTS:
            db.clear()
            PARTS[part](db)
