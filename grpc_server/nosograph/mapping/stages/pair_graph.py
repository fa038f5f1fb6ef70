"""The graph that the GNN reads: both hierarchies and the disease annotations, and never a mapping."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from nosograph import progress
from nosograph.context import Context
from nosograph.embedding.encoders import Encoder, unit_length
from nosograph.graph.snapshots import Selection, Snapshot
from nosograph.learning.neighbourhoods import Neighbourhoods
from nosograph.ontology.ontology import Ontology, census
from nosograph.retrieval.names import Kind, Names

# Who sends the message.
RELATIONS = ("source parent", "source child", "target parent", "target child", "disease", "phenotype")
MAX_NEIGHBOURS = 8


@dataclass(frozen=True)
class PairGraph:
    """Nodes are the source's concepts, then the target's, then the diseases annotated with either."""

    features: np.ndarray
    neighbourhoods: Neighbourhoods

    @classmethod
    def of(
        cls, context: Context, encoder: Encoder, source: Ontology, target: Ontology, titles_only: bool
    ) -> PairGraph:
        features = [
            _features(context, encoder, source, titles_only),
            _features(context, encoder, target, False),
        ]
        nodes = {concept.id: node for node, concept in enumerate([*source.concepts, *target.concepts])}
        annotations = []
        for snapshot in annotation_snapshots(context):
            progress.report("Reading annotations")
            content = snapshot.content()
            links = [(start, end) for start, _, end in content["links"] if end in nodes]
            diseases = {start for start, _ in links} - nodes.keys()
            names = {disease: str(name or "") for disease, name in content["concepts"] if disease in diseases}
            nodes.update({disease: node for node, disease in enumerate(names, len(nodes))})
            annotations += [(nodes[start], nodes[end]) for start, end in links]
            texts = list(names.values())
            features.append(
                context.resources.embeddings.embed(encoder, texts, "Embedding diseases", snapshot.uncommitted)
            )
        links_down = [_hierarchy(source), _hierarchy(target) + len(source.concepts), _edges(annotations)]
        relations = [each for edges in links_down for each in (edges, edges[::-1])]
        return cls(np.concatenate(features), Neighbourhoods(len(nodes), relations, MAX_NEIGHBOURS))


def annotation_snapshots(context: Context) -> list[Snapshot]:
    graph = context.graph
    snapshots = [graph.snapshot(Selection(name, ("name",), ("HAS_PHENOTYPE",))) for name in census(graph)]
    return list(filter(_has_links, snapshots))


def _has_links(snapshot: Snapshot) -> bool:
    return snapshot.derive(_has_links, lambda: bool(snapshot.content()["links"]))


def _features(context: Context, encoder: Encoder, ontology: Ontology, titles_only: bool) -> np.ndarray:
    """The title's vector and the mean of all names' vectors, in equal parts. Zero where there is no name."""
    names = Names.of(ontology, ontology.live, titles_only)
    task = f"Embedding {ontology.name}"
    vectors = context.resources.embeddings.embed(encoder, names.gists, task, ontology.snapshot.uncommitted)
    weights = 1 / np.bincount(names.concepts)[names.concepts] + [row.kind is Kind.NAME for row in names.rows]
    shape = (len(ontology.concepts), len(vectors))
    mix = sparse.csr_array((weights, (names.concepts, np.arange(len(vectors)))), shape, np.float32)
    return unit_length(mix @ vectors)


def _hierarchy(ontology: Ontology) -> np.ndarray:
    own = [each for each in ontology.live if ontology.stem(each) == each]
    return _edges([(parent, child) for child in own for parent in ontology.parents[child]])


def _edges(pairs: list[tuple[int, int]]) -> np.ndarray:
    return np.array(pairs, dtype=np.int64).reshape(-1, 2).T
