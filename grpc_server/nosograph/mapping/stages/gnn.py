"""Reranks candidates by vectors that a residual GNN has refined with each concept's surroundings."""

from operator import attrgetter

import numpy as np
import torch
from torch.nn.functional import normalize

from nosograph import progress
from nosograph.context import Context
from nosograph.embedding.encoders import Encoder, unit_length
from nosograph.learning.gnn import RelationalLayer, ResidualGnn, encode
from nosograph.learning.loop import best_device, fit, load_weights, loss_summary, seeded, weights_of
from nosograph.learning.store import StoredModel, Trained, loaded
from nosograph.mapping.pipeline import Pipeline, other_embedding_model
from nosograph.mapping.ranking import Ranking
from nosograph.mapping.stages.link_examples import LinkExample, link_examples
from nosograph.mapping.stages.pair_graph import RELATIONS, PairGraph, annotation_snapshots
from nosograph.mapping.train import TrainingJob
from nosograph.once import Once
from nosograph.ontology.ontology import Ontology

LAYERS = 2
HIDDEN = 32
# The part of a candidate's score that comes from the graph.
GRAPH_SHARE = 0.25
EXAMPLES_PER_BATCH = 64
MAX_STEPS = 80
MAX_EPOCHS = 20
TEMPERATURE = 0.05
SHARE_RATE = 3e-2
MLP_RATE = 3e-4
BLUR = 0.8
GRAPHS_KEPT = 2


def train(job: TrainingJob) -> Trained:
    """Link prediction: among a subject's candidates and their relatives, its true objects must come first."""
    pipeline, random, device = job.pipeline, np.random.default_rng(job.seed), best_device()
    encoder, first_target = pipeline.encoder(), len(pipeline.source.concepts)
    examples = link_examples(job, random, job.max_examples or MAX_STEPS * EXAMPLES_PER_BATCH)
    graph = PairGraph.of(pipeline.context, encoder, pipeline.source, pipeline.target, titles_only=False)
    gnn = seeded(job.seed, lambda: _new_gnn(encoder.dimensions)).to(device)

    def loss_of(batch: list[LinkExample]) -> torch.Tensor:
        subjects = np.array([each.subject for each in batch])
        objects = np.array([each.objects for each in batch]) + first_target
        nodes, rows = np.unique(np.column_stack([subjects, objects]), return_inverse=True)
        inputs, blocks = graph.neighbourhoods.around(nodes, LAYERS)
        x = graph.features[inputs]
        # Equal names would leave nothing to learn, so each subject is blurred towards one of its candidates.
        rivals = graph.features[random.permuted(objects, axis=1)[:, 0]]
        blur = random.uniform(0, BLUR, (len(batch), 1))
        x[rows[:, 0]] = unit_length((1 - blur) * x[rows[:, 0]] + blur * rivals)
        vectors = normalize(gnn(torch.from_numpy(x).to(device), blocks))[torch.from_numpy(rows)]
        logits = (vectors[:, :1] * vectors[:, 1:]).sum(2) / TEMPERATURE
        wrong = ~torch.tensor([each.true for each in batch], device=device)
        return (logits.logsumexp(1) - logits.masked_fill(wrong, -1e4).logsumexp(1)).mean()

    batches = [
        [examples[index] for index in order[start : start + EXAMPLES_PER_BATCH]]
        for order in (random.permutation(len(examples)) for _ in range(MAX_EPOCHS))
        for start in range(0, len(examples), EXAMPLES_PER_BATCH)
    ][:MAX_STEPS]
    rates = [
        {"params": [each for name, each in gnn.named_parameters() if ("mlp" in name) == mlp], "lr": rate}
        for mlp, rate in ((True, MLP_RATE), (False, SHARE_RATE))
    ]
    losses = fit("Training the GNN", rates, batches, loss_of)
    labelled = sum(each.labelled for each in examples)
    card = {
        "embeddingModel": pipeline.context.resources.settings.embedding_model,
        "seed": job.seed,
        "labelledSubjects": labelled,
        "lexicalSubjects": len(examples) - labelled,
        "nodes": len(graph.features),
        **loss_summary(losses),
    }
    return Trained(weights_of(gnn), card)


def rerank(context: Context, model: StoredModel, ranking: Ranking) -> None:
    source, target = ranking.source, ranking.target
    ours, theirs = _vectors(context, model, ranking.encoder, source, target, ranking.titles_only)
    for batch in progress.batches("Reranking by the graph", list(ranking.candidates.items()), 2048):
        objects = np.array([[each.object for each in candidates] for _, candidates in batch], dtype=np.intp)
        cosines = np.einsum("sd,scd->sc", ours[[subject for subject, _ in batch]], theirs[objects])
        for (_, candidates), row in zip(batch, cosines.clip(0, 1).tolist(), strict=True):
            for candidate, cosine in zip(candidates, row, strict=True):
                candidate.score += GRAPH_SHARE * (cosine - candidate.score)
            before = candidates[:1]
            candidates.sort(key=attrgetter("score"), reverse=True)
            if before and before[0] is not candidates[0]:
                passed = target.concepts[before[0].object]
                candidates[0].evidence += (
                    f"By both concepts' neighbours, it fits better than '{passed.name or passed.id}'.",
                )


def vectors_of(pipeline: Pipeline, ontology: Ontology) -> np.ndarray:
    """[concepts, dimensions] for one ontology of the pair."""
    context, source, target = pipeline.context, pipeline.source, pipeline.target
    ours, theirs = _vectors(context, pipeline.models["gnn"], pipeline.encoder(), source, target, False)
    return ours[list(map(source.stem, range(len(ours))))] if ontology.name == source.name else theirs


def _vectors(
    context: Context,
    model: StoredModel,
    encoder: Encoder,
    source: Ontology,
    target: Ontology,
    titles_only: bool,
) -> list[np.ndarray]:
    """Of the source and the target, as the graph holds them now."""
    if model.card["embeddingModel"] != context.resources.settings.embedding_model:
        raise other_embedding_model(context, model)

    def compute() -> list[np.ndarray]:
        gnn = _new_gnn(encoder.dimensions)
        load_weights(gnn, model.weights())
        graph = PairGraph.of(context, encoder, source, target, titles_only)
        first_target = len(source.concepts)
        nodes = np.array(
            [*sorted(set(map(source.stem, source.live))), *np.add(target.live, first_target)], int
        )
        vectors = np.zeros((first_target + len(target.concepts), encoder.dimensions), dtype=np.float32)
        vectors[nodes] = unit_length(
            encode(gnn.to(best_device()), graph.features, graph.neighbourhoods, nodes)
        )
        return np.split(vectors, [first_target])

    snapshots = [source.snapshot, target.snapshot, *annotation_snapshots(context)]
    inputs = (encoder.key, titles_only, *(each.fingerprint for each in snapshots))
    return loaded(context, model, lambda: Once(GRAPHS_KEPT)).get(inputs, compute)


def _new_gnn(dimensions: int) -> ResidualGnn:
    return ResidualGnn(RelationalLayer(dimensions, len(RELATIONS), HIDDEN) for _ in range(LAYERS))
