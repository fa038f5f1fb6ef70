"""noso.verify on disease-phenotype links that were deleted from the graph before training.

./run benchmark verify [EXAMPLES]     with EXAMPLES, the language model's reviewer is tuned on so many too
"""

import json
import random
import sys
from collections import Counter

from sklearn.metrics import roc_auc_score

from benchmarks.harness import full_stack, report, timed
from scratch_stack import Database

HAS = "HAS_PHENOTYPE"
WITHHELD = 0.1
SCORED = 5000
SCORED_BY_LANGUAGE_MODEL = 500
SEED = 7


def withhold(db: Database) -> list[list[str]]:
    """Deleted links, each followed by a false one: its disease, and the phenotype of a random link."""
    chance = random.Random(SEED)
    links = db.column(f"MATCH (d)-[:{HAS}]->(p) RETURN [d.id, '{HAS}', p.id] AS link ORDER BY link")
    stated = {(disease, phenotype) for disease, _, phenotype in links}
    withheld = chance.sample(links, int(WITHHELD * len(links)))
    db.rows(
        f"UNWIND $links AS link MATCH (:Concept {{id: link[0]}})-[r:{HAS}]->(p) WHERE p.id = link[2] DELETE r",
        links=withheld,
    )
    triples = []
    for disease, _, true in withheld[:SCORED]:
        while (disease, false := chance.choice(links)[2]) in stated:
            pass
        triples += [[disease, HAS, true], [disease, HAS, false]]
    return triples


def score(db: Database, what: str, triples: list[list[str]], reviewer: str) -> None:
    call = "CALL noso.verify($triples, {reviewer: $reviewer})"
    cold, _ = timed(lambda: db.rows(call, triples=triples[:2], reviewer=reviewer))
    seconds, rows = timed(lambda: db.rows(call, triples=triples, reviewer=reviewer))
    truths = [index % 2 == 0 for index in range(len(rows))]
    # An unknown triple counts as a toss-up.
    auroc = roc_auc_score(truths, [0.5 if row["score"] is None else row["score"] for row in rows])
    report(
        f"{what}, {reviewer}", triples=len(rows), auroc=auroc, per_second=len(rows) / seconds, first_call=cold
    )
    for kind, part in (("true", rows[::2]), ("false", rows[1::2])):
        report(f"  {kind}", **Counter(row["verdict"] for row in part))


def main() -> None:
    examples = int(sys.argv[1]) if sys.argv[1:] else None
    with full_stack("HP", "ORPHA", "NCBIGene") as db:
        triples = withhold(db)
        config = {"reviewer": "languageModel", "maxExamples": examples} if examples else {}
        seconds, rows = timed(lambda: db.rows("CALL noso.verify.train($config)", config=config))
        card = json.loads(rows[0]["card"])
        report(
            "training", seconds=seconds, **{key: card[key] for key in ("epochs", "reviewers", "relations")}
        )
        score(db, "ids", triples, "none")
        score(db, "ids", triples, "embeddings")
        names = dict(db.column("MATCH (c:Concept) RETURN [c.id, c.name]"))
        score(db, "names", [[names[head], HAS, names[tail]] for head, _, tail in triples], "embeddings")
        if examples:
            for reviewer in ("embeddings", "languageModel"):
                score(db, "sample", triples[: 2 * SCORED_BY_LANGUAGE_MODEL], reviewer)


if __name__ == "__main__":
    main()
