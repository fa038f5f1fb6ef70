"""Link prediction by a GNN, and the graph autoencoders GAE and VGAE (Kipf and Welling 2016)."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

import numpy as np
import torch
from sklearn.metrics import average_precision_score, roc_auc_score
from torch import Tensor, nn
from torch.nn.functional import softplus

from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.gnn import splits
from nosograph.gnn.definition import AUTOENCODERS, TrainConfig
from nosograph.gnn.features import Inputs, declared_features, from_store, read_inputs, to_store
from nosograph.gnn.messages import Messages
from nosograph.gnn.network import Network, Noise, Shape
from nosograph.gnn.pairs import Pairs
from nosograph.gnn.selection import Selected
from nosograph.gnn.splits import TEST, TRAIN, VAL
from nosograph.learning.loop import best_device, fit_until_best, load_weights, seeded, weights_of
from nosograph.learning.neighbourhoods import Sample
from nosograph.learning.store import StoredModel, Trained

LINKS_PER_STEP = 32_768
BATCH_SIZE = 1024
BATCHES_PER_EPOCH = 32
MAX_SCORED = 100_000
DIMENSIONS = 64
DROPOUT = 0.8
LEARNING_RATE = 0.01
EPOCHS = 100
PATIENCE = 10
# The fewest and the most. A small graph has cheap steps, and needs as many as any.
STEPS_PER_EPOCH = (4, 16)
HIDDEN_SHARE = 0.25


class LinkModel(nn.Module):
    """A link's logit is the product of its start's left vector and its end's right one."""

    def __init__(self, encoder: str, shape: Shape, inputs: Inputs, directed: bool) -> None:
        super().__init__()
        size = shape.dimensions
        self.network = Network(shape, inputs)
        self.mean = nn.Linear(size, size)
        self.log_spread = nn.Linear(size, size) if encoder == "vgae" else None
        self.turn = nn.Linear(size, size) if directed else None
        self.popularity = None if encoder in AUTOENCODERS else nn.Linear(size, 1)
        self.signs = None if encoder in AUTOENCODERS else nn.Parameter(torch.ones(size))
        self.offset = nn.Parameter(torch.zeros(1))
        if self.log_spread:
            nn.init.constant_(self.log_spread.bias, -2)

    def latent(self, x: Tensor, random: np.random.Generator | None = None) -> tuple[Tensor, Tensor | float]:
        """With a generator, a VGAE draws from its posterior, and gives its divergence from the prior too."""
        mean = self.mean(x)
        if not (self.log_spread and random):
            return mean, 0.0
        log_spread = self.log_spread(x).clamp(max=2)
        spread = log_spread.exp()
        draws = torch.from_numpy(random.standard_normal(mean.shape, dtype="f")).to(x.device)
        divergence = ((mean.square() + spread.square() - 1) / 2 - log_spread).sum(1).mean()
        return mean + draws * spread, divergence

    def sides(self, z: Tensor) -> tuple[Tensor, Tensor]:
        right = self.turn(z) if self.turn else z if self.signs is None else z * self.signs
        bias = self.offset.expand(len(z), 1) + (self.popularity(z) if self.popularity else 0)
        ones = torch.ones_like(bias)
        return torch.cat([z, bias, ones], 1), torch.cat([right, ones, bias], 1)


@dataclass(frozen=True)
class Scorer:
    known: np.ndarray
    vectors: np.ndarray
    left: np.ndarray
    right: np.ndarray

    def rows(self, kind: int, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        logits: np.ndarray = self.left[sources] @ self.right[targets].T
        return logits

    def pairs(self, kind: int, ends: np.ndarray) -> np.ndarray:
        logits: np.ndarray = np.einsum("pd,pd->p", self.left[ends[0]], self.right[ends[1]])
        return logits


def train(context: Context, selected: Selected, config: TrainConfig) -> Trained:
    """Each step hides some training links from the network, which must find them as it will find new ones."""
    device, random, directed = best_device(), np.random.default_rng(config.seed), selected.definition.directed
    encoder = config.encoder or "gcn"
    pairs = Pairs(selected)
    pairs.split(random)
    held_out, link_parts = pairs.parts != TRAIN, pairs.parts[pairs.pair_of]
    scored = {
        name: _beside_unlinked(pairs, pairs.ends[:, link_parts == part], random)
        for name, part in (("val", VAL), ("test", TEST))
        if part in link_parts
    }
    features = declared_features(selected)
    inputs = read_inputs(context, selected, features)
    messages = Messages(len(selected), pairs.links_without(held_out), directed)
    convolution = "gcn" if encoder in AUTOENCODERS else encoder
    shape = Shape(
        convolution, config.dimensions or DIMENSIONS, config.layers, messages.relations, residual=True
    )
    model = seeded(config.seed, lambda: LinkModel(encoder, shape, inputs, directed)).to(device)
    noise = Noise(random, DROPOUT if config.dropout is None else config.dropout, hidden=0)
    sampled = config.batch_size or not model.network.fits_whole(messages)
    sample = Sample(config.neighbours, random) if sampled else None
    training = np.flatnonzero(~held_out)

    def loss_of(links: np.ndarray, heard: Messages) -> Tensor:
        ends = np.hstack([links, pairs.unlinked(links, random, held_out_too=False)])
        nodes, places = np.unique(ends, return_inverse=True)
        z, divergence = model.latent(model.network(inputs, heard, nodes, noise, sample), random)
        left, right = (
            side.index_select(0, rows)
            for side, rows in zip(model.sides(z), torch.from_numpy(places).to(device), strict=True)
        )
        linked, unlinked = (left * right).sum(1).tensor_split([links.shape[1]])
        return (
            softplus(-linked).mean()
            + softplus(unlinked).sum() / max(1, len(unlinked))
            + divergence / len(selected)
        )

    def losses() -> Iterator[Tensor]:
        size = (config.batch_size or BATCH_SIZE) if sample else LINKS_PER_STEP
        count = min(int(HIDDEN_SHARE * len(training)) + 1, size * BATCHES_PER_EPOCH if sample else size)
        for _ in range(1 if count > size else np.clip(10_000 // len(training), *STEPS_PER_EPOCH)):
            hidden = np.zeros_like(held_out)
            hidden[random.choice(training, count, replace=False)] = True
            heard = Messages(len(selected), pairs.links_without(hidden | held_out), directed)
            links = pairs.ends[:, random.permutation(np.flatnonzero(hidden[pairs.pair_of]))]
            for batch in np.array_split(links, -(-count // size), axis=1):
                yield loss_of(batch, heard)

    def validate() -> float:
        ends, truth = scored["val"]
        return float(roc_auc_score(truth, _scorer(model, inputs, messages).pairs(0, ends)))

    optimizer = torch.optim.Adam(model.parameters(), config.learning_rate or LEARNING_RATE, fused=True)
    run = fit_until_best(
        "Training, epoch",
        model,
        optimizer,
        losses,
        validate,
        config.epochs or EPOCHS,
        config.patience or PATIENCE,
    )
    best, degrees = _scorer(model, inputs, messages), messages.degrees[: 1 + directed].sum(0) + 1
    metrics = {
        name: _scores(truth, best.pairs(0, ends), degrees[ends].prod(0))
        for name, (ends, truth) in scored.items()
    }
    weights, about_features = to_store(context, features)
    card = {"encoder": encoder, "shape": asdict(shape), "sampled": bool(sample), "metrics": metrics, **run}
    return Trained(weights | weights_of(model), card | {"split": splits.sizes(pairs.parts)} | about_features)


def scorer(
    context: Context, stored: StoredModel, selected: Selected, random: np.random.Generator | None = None
) -> Scorer:
    """Links marked 'val' or 'test' stay unheard, so that their scores are fair."""
    weights, card, directed = stored.weights(), stored.card, selected.definition.directed
    inputs = read_inputs(context, selected, from_store(context, weights, card))
    model = seeded(0, lambda: LinkModel(card["encoder"], Shape(**card["shape"]), inputs, directed))
    load_weights(model, weights)
    pairs = Pairs(selected)
    messages = Messages(len(selected), pairs.links_without(pairs.parts != TRAIN), directed)
    return _scorer(model.to(best_device()), inputs, messages, random)


@torch.no_grad()
def _scorer(
    model: LinkModel, inputs: Inputs, messages: Messages, random: np.random.Generator | None = None
) -> Scorer:
    z, _ = model.latent(model.network.encode(inputs, messages), random)
    return Scorer(inputs.known, *(each.cpu().numpy() for each in (z, *model.sides(z))))


def _beside_unlinked(
    pairs: Pairs, links: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    links = random.permutation(links, axis=1)[:, :MAX_SCORED]
    unlinked = pairs.unlinked(links, random)
    if not unlinked.size:
        raise NosographError("Nearly every pair of nodes is linked already, so there is no link to predict.")
    return np.hstack([links, unlinked]), np.repeat([True, False], [links.shape[1], unlinked.shape[1]])


def _scores(truth: np.ndarray, logits: np.ndarray, degrees: np.ndarray) -> dict[str, float]:
    return {
        "auroc": roc_auc_score(truth, logits),
        "prAuc": average_precision_score(truth, logits),
        "degreeAuroc": roc_auc_score(truth, degrees),
        "degreePrAuc": average_precision_score(truth, degrees),
    }
