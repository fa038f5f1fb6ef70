"""noso.search"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from nosograph.arguments import limit_length
from nosograph.config import Config
from nosograph.context import Context
from nosograph.ontology.ontology import Ontology, census, open_ontology
from nosograph.retrieval.index import ConceptIndex, Queries
from nosograph.retrieval.names import Name, gist
from nosograph.retrieval.trigrams import plain

MAX_QUERY_LENGTH = 10_000
# Only an id or the very words of a name score 1, so that rounding never ranks a near miss above them.
NEAR_MISS = 0.98
FEWEST_CONSIDERED = 10


class SearchConfig(Config):
    ontology: str | list[str] = Field(default_factory=list)
    top_k: int = Field(10, ge=1, le=1000)


@dataclass(slots=True)
class Hit:
    id: str
    name: str | None
    ontology: str
    score: float
    matched: str
    # The plugin puts the node in place of this id.
    concept: str


def search(context: Context, text: str, config: SearchConfig) -> list[Hit]:
    limit_length("The text", text, MAX_QUERY_LENGTH)
    names = [config.ontology] if isinstance(config.ontology, str) else config.ontology
    ontologies = [open_ontology(context.graph, name) for name in names or census(context.graph)]
    if not text.strip():
        return []
    encoder = context.resources.encoder()
    query = Queries([gist(text)], encoder.embed([gist(text)]), np.zeros(1, dtype=np.intp), np.ones(1))
    hits: list[Hit] = []
    close: list[tuple[float, Ontology, Name]] = []
    considered = max(config.top_k, FEWEST_CONSIDERED)
    for ontology in ontologies:
        if concept := ontology.ids.find(text):
            hits.append(_hit(ontology, ontology.position[concept.id], 1.0, text.strip()))
        index = ConceptIndex.of(ontology, encoder, context.resources.embeddings)
        nearest = index.nearest(query, considered, "Searching")
        for row, score in zip(nearest.name_rows[0].tolist(), nearest.scores[0].tolist(), strict=True):
            close.append((score, ontology, index.names.rows[row]))
    words = plain(text)
    for score, ontology, name in sorted(close, key=lambda each: -each[0])[:considered]:
        hits += _hits_of_name(ontology, name, score, words)
    best: dict[str, Hit] = {}
    for hit in sorted(hits, key=lambda hit: -hit.score):
        best.setdefault(hit.id, hit)
    return list(best.values())[: config.top_k]


def _hits_of_name(ontology: Ontology, name: Name, score: float, words: str) -> Iterator[Hit]:
    same = plain(name.text) == words
    yield _hit(ontology, name.concept, name.kind.weight if same else NEAR_MISS * score, name.text)
    for child in ontology.children[name.concept]:
        concept = ontology.concepts[child]
        # A seventh-character code is not indexed: it beats its stem when the text has its words.
        if concept.qualifier and set(plain(concept.qualifier).split()) <= set(words.split()):
            title = concept.name or name.text
            yield _hit(
                ontology, child, 1.0 if plain(title) == words else NEAR_MISS * (1 + 3 * score) / 4, title
            )


def _hit(ontology: Ontology, position: int, score: float, matched: str) -> Hit:
    concept = ontology.concepts[position]
    return Hit(concept.id, concept.name, ontology.name, round(score, 4), matched, concept.id)
