"""noso.embed beside sentence-transformers' default, on the same model and texts."""

import random

import numpy as np
from sentence_transformers import SentenceTransformer

from benchmarks.harness import full_stack, report, timed
from nosograph.hub import model_folder

TEXTS = 6000
# The vectors stay in Neo4j, as when a query stores or compares them.
IN_CYPHER = "CALL noso.embed($texts) YIELD embedding RETURN sum(embedding[0])"
TO_CLIENT = "CALL noso.embed($texts) YIELD embedding RETURN embedding"


def main() -> None:
    with full_stack("HP", "ICD10CM") as db:
        names = db.column("MATCH (c:Concept) WHERE c.qualifier IS NULL RETURN c.name ORDER BY c.id")
        texts = random.Random(0).sample(names, TEXTS)
        folder = model_folder(db.stack.settings.embedding_model, db.home.root)
        peer = SentenceTransformer(str(folder), device="cpu")
        peer.encode(names[:200])
        db.rows(IN_CYPHER, texts=names[:1000])

        peer_seconds, expected = timed(lambda: peer.encode(texts))
        report("sentence-transformers", texts_per_second=TEXTS / peer_seconds)
        seconds, _ = timed(lambda: db.rows(IN_CYPHER, texts=texts))
        report("noso.embed", texts_per_second=TEXTS / seconds, ratio=peer_seconds / seconds)
        with db.driver.session() as session:
            seconds, vectors = timed(lambda: session.run(TO_CLIENT, texts=texts).value())
        report(
            "noso.embed, vectors sent to Python",
            texts_per_second=TEXTS / seconds,
            ratio=peer_seconds / seconds,
        )
        cosines = (np.array(vectors) * expected).sum(axis=1)
        report("cosine to the peer", mean=float(cosines.mean()), least=float(cosines.min()))


if __name__ == "__main__":
    main()
