"""Link prediction by knowledge graph embeddings, for many relationship types at once."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from nosograph import progress
from nosograph.context import Context
from nosograph.gnn import splits
from nosograph.gnn.definition import TrainConfig
from nosograph.gnn.features import declared_features, from_store, read_inputs, to_store
from nosograph.gnn.pairs import link_shares, pair_keys, require_enough
from nosograph.gnn.selection import Selected
from nosograph.gnn.splits import TEST, TRAIN, VAL
from nosograph.learning import kge
from nosograph.learning.store import StoredModel, Trained

KINDS: dict[str, kge.Kind] = {"transe": "transE", "complex": "complEx"}
# Each scored triple is ranked against every node.
MAX_SCORED = 5000


@dataclass(frozen=True)
class Scorer:
    embeddings: kge.Embeddings
    known: np.ndarray
    vectors: np.ndarray
    # Each node's row in the embeddings.
    entities: np.ndarray

    def rows(self, kind: int, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The log odds of each target against one drawn at random."""
        logits = kge.score_tails(self.embeddings, self.entities[sources], np.full(len(sources), kind))
        even = logsumexp(logits, axis=1, keepdims=True) - np.float32(np.log(logits.shape[1]))
        odds: np.ndarray = logits[:, self.entities[targets]] - even
        return odds

    def pairs(self, kind: int, ends: np.ndarray) -> np.ndarray:
        size = int(np.clip(kge.SCORES_PER_STEP // len(self.known), 1, 512))
        logits = np.empty(ends.shape[1], dtype="f")
        for start in range(0, len(logits), size):
            progress.report("Scoring pairs", start, len(logits))
            logits[start : start + size] = self.rows(kind, *ends[:, start : start + size]).diagonal()
        return logits


def train(context: Context, selected: Selected, config: TrainConfig) -> Trained:
    random = np.random.default_rng(config.seed)
    triples, parts = _split_triples(selected, random)
    features = declared_features(selected)
    entities = read_inputs(context, selected, features).bags.indices
    triples[:, [0, 2]] = entities[triples[:, [0, 2]]]
    chosen = config.model_dump(
        include={"dimensions", "epochs", "patience", "learning_rate"}, exclude_none=True
    )
    training = kge.Training(KINDS[str(config.encoder)], seed=config.seed, **chosen)
    fitted = kge.train(
        triples[parts == TRAIN], len(selected), len(selected.links), training, triples[parts == VAL]
    )
    metrics = {
        name: kge.ranking_metrics(
            fitted.embeddings, random.permutation(triples[parts == part])[:MAX_SCORED], triples
        )
        for name, part in (("val", VAL), ("test", TEST))
        if part in parts
    }
    weights, about_features = to_store(context, features)
    card = {
        "encoder": config.encoder,
        "metrics": metrics,
        "bestEpoch": fitted.epochs,
        "split": splits.sizes(parts),
    }
    return Trained(weights | fitted.embeddings.weights(), card | about_features)


def scorer(
    context: Context, stored: StoredModel, selected: Selected, random: np.random.Generator | None = None
) -> Scorer:
    weights = stored.weights()
    inputs = read_inputs(context, selected, from_store(context, weights, stored.card))
    entities = np.zeros(len(selected), dtype=np.int64)
    entities[inputs.known] = inputs.bags.indices
    embeddings = kge.Embeddings.from_weights(KINDS[stored.card["encoder"]], weights)
    return Scorer(embeddings, inputs.known, weights["entities"][entities], entities)


def _split_triples(selected: Selected, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Distinct [head, type, tail] rows. A link that is drawn for scoring takes its reverse along."""
    nodes, definition = len(selected), selected.definition
    starts, ends, marks = np.hstack([np.vstack([each.ends, each.parts]) for each in selected.links.values()])
    kinds = np.repeat(np.arange(len(selected.links)), [len(each.parts) for each in selected.links.values()])
    keys, rows = np.unique((kinds * nodes + starts) * nodes + ends, return_inverse=True)
    parts = np.zeros(len(keys), dtype=int)
    np.maximum.at(parts, rows, marks)
    triples = np.column_stack([keys // nodes % nodes, keys // nodes**2, keys % nodes])
    targets = triples[:, 1] < len(definition.link_targets)
    require_enough(parts[targets], definition.split)
    free = targets & (parts == TRAIN)
    if VAL not in parts:
        both_ways = triples[free, 1] * nodes**2 + pair_keys(triples[free][:, [0, 2]].T, nodes)
        pairs, pair_of = np.unique(both_ways, return_inverse=True)
        drawn = np.full(len(pairs), TRAIN)
        splits.complete(drawn, bool(definition.split), link_shares(len(pairs)), random)
        parts[free] = drawn[pair_of]
    return triples, parts
