"""noso.docs.* on MedQuAD, beside dense retrieval alone. Weights were chosen on the other half of the topics."""

import gzip
import json
import random
import statistics
import zlib

import numpy as np

from benchmarks.harness import data, full_stack, report, timed

SEARCH = (
    "UNWIND $queries AS query CALL noso.docs.search('medquad', query, $config) YIELD document RETURN document"
)
ASK = "CALL noso.docs.ask('medquad', $question)"
ASKED = 150


def is_scored(row):
    return zlib.crc32(row["focus"].encode()) % 2 == 1


def load(db, rows):
    """The answers alone: a title or a question would give the match away."""
    lines = "".join(json.dumps({"id": row["id"], "text": row["answer"]}) + "\n" for row in rows)
    return db.one("CALL noso.docs.load('medquad', $file)", file=db.put("medquad.jsonl", lines))


def embedded(db, texts):
    return np.array(
        db.column("CALL noso.embed($texts) YIELD embedding RETURN embedding", texts=texts), np.float32
    )


def measure(db):
    with gzip.open(data("qa", "medquad_sample.jsonl.gz")) as file:
        rows = list(map(json.loads, file))
    answer_of = {row["id"]: row["answer"] for row in rows}
    # Some questions come twice, and some answers.
    right = {}
    for row in rows:
        right.setdefault(row["question"], set()).add(row["answer"])

    def misses(asked, documents):
        return statistics.mean(
            answer_of[each] not in right[row["question"]] for row, each in zip(asked, documents, strict=True)
        )

    seconds, loaded = timed(lambda: load(db, rows))
    report("load", seconds=seconds, **{key: loaded[key] for key in ("documents", "chunks", "mentions")})
    chunks = db.rows("MATCH (c:Chunk {collection: 'medquad'}) RETURN c.document AS document, c.text AS text")
    vectors = embedded(db, [each["text"] for each in chunks])
    plain = list(filter(is_scored, rows))
    renamed = [row for row in plain if row["synonyms"] and row["focus"] in row["question"]]
    for name, asked, queries in (
        ("plain", plain, [row["question"] for row in plain]),
        (
            "synonyms",
            renamed,
            [
                row["question"].replace(row["focus"], random.Random(row["id"]).choice(row["synonyms"]))
                for row in renamed
            ],
        ),
    ):
        dense = misses(
            asked, [chunks[at]["document"] for at in (embedded(db, queries) @ vectors.T).argmax(axis=1)]
        )
        seconds, found = timed(lambda: db.column(SEARCH, queries=queries, config={"topK": 1}))  # noqa: B023
        ours = misses(asked, found)
        report(
            name,
            queries=len(asked),
            dense_misses=dense,
            misses=ours,
            fewer=1 - ours / dense,
            ms=1000 * seconds / len(asked),
        )

    asked = random.Random(0).sample(plain, ASKED)
    replies = [db.one(ASK, question=row["question"]) for row in asked]
    answered = [
        (row, each["citations"][0].rpartition("#")[0])
        for row, each in zip(asked, replies, strict=True)
        if each["answered"]
    ]
    report("ask", answered=len(answered) / ASKED, other_document_cited=misses(*zip(*answered, strict=True)))
    db.rows("MATCH (c:Chunk) WHERE c.document IN $ids DETACH DELETE c", ids=[row["id"] for row in plain])
    report(
        "ask without the topic",
        declined=statistics.mean(not db.one(ASK, question=row["question"])["answered"] for row in asked),
    )


if __name__ == "__main__":
    with full_stack("HP", "ORPHA", "NCBIGene", "ICD10CM") as stack:
        measure(stack)
