"""What passes from one stage of the mapping pipeline to the next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nosograph.context import Context
from nosograph.embedding.encoders import Encoder
from nosograph.ontology.ontology import Ontology
from nosograph.retrieval.index import ConceptIndex, Queries
from nosograph.retrieval.names import Name, Names


@dataclass(slots=True)
class Candidate:
    """A target concept, with the pair of names that brought it up."""

    object: int
    # From 0 to 1. Stages change it, and keep each list in its order.
    score: float
    # The names' own likeness, which no stage changes.
    similarity: float
    subject_name: Name
    object_name: Name
    # What later stages found, as sentences for the rationale.
    evidence: tuple[str, ...] = ()
    # A language model's predicate for the pair, or NO_MATCH if it was shown the pair and chose none.
    verdict: str | None = None


@dataclass
class Ranking:
    """Candidates by subject, best first. Concepts are positions in their ontology."""

    source: Ontology
    target: Ontology
    candidates: dict[int, list[Candidate]]
    encoder: Encoder
    titles_only: bool


def retrieve(
    context: Context,
    encoder: Encoder,
    source: Ontology,
    target: Ontology,
    subjects: Sequence[int],
    count: int,
    titles_only: bool,
) -> Ranking:
    """The first stage: the target concepts with a name closest to any name of each subject."""
    cache = context.resources.embeddings
    index = ConceptIndex.of(target, encoder, cache)
    names = Names.of_subjects(source, subjects, titles_only)
    vectors = cache.embed(encoder, names.gists, f"Embedding {source.name}", source.snapshot.uncommitted)
    named, groups = np.unique(names.concepts, return_inverse=True)
    nearest = index.nearest(Queries(names.gists, vectors, groups, names.weights), count, "Finding candidates")
    columns = (nearest.concepts, nearest.scores, nearest.query_rows, nearest.name_rows)
    candidates = {
        subject: [
            Candidate(concept, score, score, names.rows[query], index.names.rows[name])
            for concept, score, query, name in zip(*row, strict=True)
        ]
        for subject, *row in zip(named.tolist(), *(column.tolist() for column in columns), strict=True)
    }
    return Ranking(source, target, candidates, encoder, titles_only)
