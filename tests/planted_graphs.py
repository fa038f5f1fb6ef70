"""Small graphs with a structure that a model should find."""

import numpy as np

TOPICS = ["heart", "lung", "skin"]
CLASSES = {
    "task": "nodeClassification",
    "nodes": {"Paper": {"features": ["words"]}},
    "relationships": ["CITES"],
    "target": "topic",
}
LINKS = {"task": "linkPrediction", "nodes": ["Drug", "Protein"], "target": "BINDS"}


def add_papers(db, count=150):
    """Paper n has topic n % 3. Its words hint at that, and nine in ten of its citations stay within it."""
    random = np.random.default_rng(0)
    words = random.random((count, 30)) < np.where(
        np.arange(30) % 3 == np.arange(count)[:, None] % 3, 0.3, 0.08
    )
    papers = [
        {"id": n, "topic": TOPICS[n % 3], "words": row, "split": ["train", "val", "test"][n // 3 % 3]}
        for n, row in enumerate(words.astype(int).tolist())
    ]
    db.rows("UNWIND $papers AS paper CREATE (p:Paper) SET p = paper", papers=papers)
    link(db, "Paper", "CITES", "Paper", np.argwhere(np.triu(within_groups(count, count, 3, 0.12, random), 1)))


def add_drugs(db):
    """Drug n binds proteins of the family n % 6."""
    db.rows("UNWIND range(0, 59) AS n CREATE (:Drug {id: n}), (:Protein {id: n})")
    link(db, "Drug", "BINDS", "Protein", np.argwhere(within_groups(60, 60, 6, 0.6, np.random.default_rng(0))))


def within_groups(rows, columns, groups, chance, random):
    same = np.arange(rows)[:, None] % groups == np.arange(columns) % groups
    return random.random((rows, columns)) < np.where(same, chance, 0.004)


def link(db, start, kind, end, pairs):
    db.rows(
        f"UNWIND $pairs AS pair MATCH (a:{start} {{id: pair[0]}}), (b:{end} {{id: pair[1]}}) "
        f"CREATE (a)-[:{kind}]->(b)",
        pairs=np.asarray(pairs).tolist(),
    )
