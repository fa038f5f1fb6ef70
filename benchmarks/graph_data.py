"""The graphs that benchmarks/gnn.py loads."""

import csv
import gzip
import json

import numpy as np

from benchmarks.harness import data

CORA_WORDS = 1433
PAPERS = {"Paper": {"features": ["words"]}}
CORA = {
    "task": "nodeClassification",
    "nodes": PAPERS,
    "relationships": ["CITES"],
    "target": "topic",
    "split": "split",
}
CORA_LINKS = {"task": "linkPrediction", "nodes": PAPERS, "target": "CITES"}
BIOSNAP = {"task": "linkPrediction", "nodes": ["Drug", "Protein"], "target": "BINDS", "split": "split"}
MOVIES = {
    "task": "linkPrediction",
    "nodes": {"User": {}, "Movie": {"features": ["genres"]}},
    "target": "RATED",
}


def rows_of(file, delimiter=","):
    with gzip.open(data("graph", file), "rt", encoding="utf-8", newline="") as text:
        return list(csv.reader(text, delimiter=delimiter))


def add_nodes(db, label, nodes):
    db.rows(f"CREATE INDEX IF NOT EXISTS FOR (n:{label}) ON n.id")
    for start in range(0, len(nodes), 10_000):
        db.rows(f"UNWIND $nodes AS node CREATE (n:{label}) SET n = node", nodes=nodes[start : start + 10_000])
    db.rows("CALL db.awaitIndexes()")


def add_links(db, start_label, kind, end_label, links):
    """Each link is its ends' ids, and perhaps its part of the split."""
    for start in range(0, len(links), 50_000):
        db.rows(
            f"UNWIND $links AS link MATCH (a:{start_label} {{id: link[0]}}), (b:{end_label} {{id: link[1]}}) "
            f"CREATE (a)-[:`{kind}` {{split: link[2]}}]->(b)",
            links=links[start : start + 50_000],
        )


def load_cora(db):
    with gzip.open(data("graph", "cora_nodes.jsonl.gz")) as lines:
        papers = [json.loads(line) for line in lines]
    for paper in papers:
        paper |= {
            "topic": paper.pop("label"),
            "words": np.bincount(paper["words"], minlength=CORA_WORDS).tolist(),
        }
    add_nodes(db, "Paper", papers)
    add_links(
        db, "Paper", "CITES", "Paper", [list(map(int, row)) for row in rows_of("cora_edges.tsv.gz", "\t")[1:]]
    )


def biosnap_fold(part):
    """Pairs, and whether each is linked. The file's header slipped into the fold as a pair."""
    rows = rows_of(f"biosnap_skipgnn_fold1/{part}.csv.gz")[1:]
    return [
        (first, second, label == "1")
        for _, first, second, label in rows
        if {first, second}.isdisjoint(("#Drug", "Gene"))
    ]


def load_biosnap(db):
    """All nodes, and the fold's training and validation links. Its test links stay out of the database."""
    edges = [row for row in rows_of("biosnap_chg_miner.tsv.gz", "\t") if not row[0].startswith("#")]
    for label, ids in zip(("Drug", "Protein"), zip(*edges, strict=True), strict=True):
        add_nodes(db, label, [{"id": each} for each in sorted(set(ids))])
    links = [[*pair, part] for part in ("train", "val") for *pair, linked in biosnap_fold(part) if linked]
    add_links(db, "Drug", "BINDS", "Protein", links)


def load_movielens(db):
    movies = rows_of("movielens_small/movies.csv.gz")[1:]
    ratings = [[int(row[0]), int(row[1])] for row in rows_of("movielens_small/ratings.csv.gz")[1:]]
    add_nodes(db, "Movie", [{"id": int(id_), "genres": genres.split("|")} for id_, _, genres in movies])
    add_nodes(db, "User", [{"id": each} for each in sorted({user for user, _ in ratings})])
    add_links(db, "User", "RATED", "Movie", ratings)


def load_umls(db):
    """Gives the definition."""
    triples = [
        [*row, part] for part in ("train", "valid", "test") for row in rows_of(f"umls/{part}.tsv.gz", "\t")
    ]
    add_nodes(
        db, "Entity", [{"id": each} for each in sorted({each for row in triples for each in row[0:3:2]})]
    )
    kinds = sorted({row[1] for row in triples})
    for kind in kinds:
        add_links(
            db,
            "Entity",
            kind,
            "Entity",
            [[head, tail, part] for head, each, tail, part in triples if each == kind],
        )
    return {"task": "linkPrediction", "nodes": "Entity", "relationships": kinds, "split": "split"}


def load_grids(db):
    """One grid of each size from 5 by 5 to 14 by 14."""
    links, nodes = [], 0
    for rows, columns in np.ndindex(10, 10):
        cells = nodes + np.arange((rows + 5) * (columns + 5)).reshape(rows + 5, columns + 5)
        nodes += cells.size
        for grid in (cells, cells.T):
            links += np.column_stack([grid[:-1].ravel(), grid[1:].ravel()]).tolist()
    add_nodes(db, "Cell", [{"id": each} for each in range(nodes)])
    add_links(db, "Cell", "BESIDE", "Cell", links)
