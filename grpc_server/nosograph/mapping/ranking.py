"""What passes from one stage of the mapping pipeline to the next."""

from collections.abc import Sequence
from dataclasses import dataclass, field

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
    score: float
    subject_name: Name
    object_name: Name


@dataclass
class Ranking:
    """Candidates by subject, best first. Concepts are positions in their ontology."""

    source: Ontology
    target: Ontology
    candidates: dict[int, list[Candidate]]
    stages: list[str] = field(default_factory=list)


def retrieve(
    context: Context,
    encoder: Encoder,
    source: Ontology,
    target: Ontology,
    subjects: Sequence[int],
    count: int,
) -> Ranking:
    """The first stage: the target concepts with a name closest to any name of each subject."""
    cache = context.resources.embeddings
    index = ConceptIndex.of(target, encoder, cache)
    names = Names.of(source, subjects)
    vectors = cache.embed(encoder, names.gists, f"Embedding {source.name}", source.snapshot.uncommitted)
    named, groups = np.unique(names.concepts, return_inverse=True)
    nearest = index.nearest(Queries(names.gists, vectors, groups, names.weights), count, "Finding candidates")
    columns = (nearest.concepts, nearest.scores, nearest.query_rows, nearest.name_rows)
    candidates = {
        subject: [
            Candidate(concept, score, names.rows[query], index.names.rows[name])
            for concept, score, query, name in zip(*row, strict=True)
        ]
        for subject, *row in zip(named.tolist(), *(column.tolist() for column in columns), strict=True)
    }
    return Ranking(source, target, candidates)
