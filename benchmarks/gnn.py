"""The scores of noso.gnn.train through Bolt, as means of five seeds. Name parts to run only those."""

import sys
from collections import Counter

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks import graph_data as graphs
from benchmarks.harness import full_stack, report, timed

SEEDS = range(5)


def train(db, definition, **config):
    """The model 'm', its metrics and the seconds that the caller waited."""
    call = "CALL noso.gnn.train('m', $definition, $config) YIELD metrics"
    seconds, row = timed(lambda: db.one(call, definition=definition, config={"replace": True} | config))
    return {name: value for name, value in sorted(row["metrics"].items()) if not name.startswith("val")} | {
        "seconds": seconds
    }


def means(runs):
    runs = list(runs)
    return {name: float(np.mean([each[name] for each in runs])) for name in runs[0]}


def over_seeds(what, db, definition, *encoders):
    for encoder in encoders or [None]:
        runs = (train(db, definition, encoder=encoder, seed=seed) for seed in SEEDS)
        report(f"{what}, {encoder or 'default'}", **means(runs))


def pair_scores(db, pairs):
    call = "CALL noso.gnn.stream('m', {pairs: $pairs}) YIELD score"
    return np.array(db.column(call, pairs=[each[:2] for each in pairs]))


def fold_scores(pairs, scores):
    truth = [each[2] for each in pairs]
    return {"prAuc": average_precision_score(truth, scores), "auroc": roc_auc_score(truth, scores)}


def drug_to_protein(pairs):
    """The fold's unlinked pairs are of any two nodes, so their labels give over half of them away."""
    return np.array([first.startswith("DB") != second.startswith("DB") for first, second, _ in pairs])


def cora(db):
    graphs.load_cora(db)
    train(db, graphs.CORA, epochs=1)
    over_seeds("Cora", db, graphs.CORA, None, "gcn", "sage", "gat")
    over_seeds("Cora links", db, graphs.CORA_LINKS, None, "gae", "vgae")


def biosnap(db):
    graphs.load_biosnap(db)
    test = graphs.biosnap_fold("test")
    runs = ({"seconds": train(db, graphs.BIOSNAP, seed=seed)["seconds"]} for seed in SEEDS)
    report("BioSNAP fold 1", **means(run | fold_scores(test, pair_scores(db, test)) for run in runs))
    degrees = Counter(node for *pair, linked in graphs.biosnap_fold("train") if linked for node in pair)
    products = np.array([(degrees[first] + 1) * (degrees[second] + 1) for first, second, _ in test])
    report("BioSNAP fold 1, degrees", **fold_scores(test, products))
    report("BioSNAP fold 1, degrees and labels", **fold_scores(test, products * drug_to_protein(test)))


def movielens(db):
    graphs.load_movielens(db)
    over_seeds("MovieLens", db, graphs.MOVIES)


def umls(db):
    over_seeds("UMLS", db, graphs.load_umls(db), None, "transe")


def grids(db):
    graphs.load_grids(db)
    over_seeds("Grids", db, {"task": "graphGeneration", "nodes": "Cell", "relationships": "BESIDE"})


def neighbourhoods(db):
    graphs.load_biosnap(db)
    over_seeds("BioSNAP neighbourhoods", db, graphs.BIOSNAP | {"task": "graphGeneration", "split": None})


PARTS = {each.__name__: each for each in (cora, biosnap, movielens, umls, grids, neighbourhoods)}

if __name__ == "__main__":
    with full_stack() as db:
        for part in sys.argv[1:] or PARTS:
            db.clear()
            PARTS[part](db)
