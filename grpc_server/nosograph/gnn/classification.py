"""Node classification."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any

import numpy as np
import torch
from sklearn.metrics import f1_score
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.gnn import splits
from nosograph.gnn.definition import TrainConfig
from nosograph.gnn.features import Inputs, declared_features, from_store, read_inputs, to_store
from nosograph.gnn.messages import Messages
from nosograph.gnn.network import Network, Noise, Shape
from nosograph.gnn.selection import Selected
from nosograph.gnn.splits import TEST, TRAIN, UNUSED, VAL
from nosograph.learning.loop import best_device, fit_until_best, load_weights, seeded, weights_of
from nosograph.learning.neighbourhoods import Sample
from nosograph.learning.store import StoredModel, Trained

MAX_CLASSES = 1000
SHARES = (0.15, 0.15)
BATCH_SIZE = 512
BATCHES_PER_EPOCH = 32
DIMENSIONS = 64
INPUT_DROPOUT = 0.8
DROPOUT = 0.5
LEARNING_RATE = 0.01
# Shared among the training nodes: the more there are, the less the weights are held back.
WEIGHT_DECAY = 0.3
CONSISTENCY = 1.0
# Early beliefs are noise, and holding nodes to them would merge classes.
EPOCHS_TO_TRUST = 20
SHARPNESS = 0.5
EPOCHS = 300
PATIENCE = 50
# Up to this size, the default tries two encoders.
MAX_NODES_TRIED_TWICE = 50_000


class Classifier(nn.Module):
    def __init__(self, shape: Shape, inputs: Inputs, classes: int) -> None:
        super().__init__()
        self.network = Network(shape, inputs)
        self.head = nn.Linear(shape.dimensions, classes)


@dataclass(frozen=True)
class Examples:
    classes: list[Any]
    nodes: np.ndarray
    # Each example's place in `classes`, and its part of the split.
    answers: np.ndarray
    parts: np.ndarray
    # A mask of all nodes: those whose label is that of an example.
    classified: np.ndarray


@dataclass(frozen=True)
class Classified:
    """Of every selected node."""

    known: np.ndarray
    vectors: np.ndarray
    answers: np.ndarray
    probabilities: np.ndarray


def train(context: Context, selected: Selected, config: TrainConfig) -> Trained:
    examples = _examples(selected, np.random.default_rng(config.seed))
    features = declared_features(selected)
    inputs, messages = read_inputs(context, selected, features), _messages(selected)
    # GCN is best where linked nodes are alike. GraphSAGE can also learn that they are not.
    defaults = ["gcn", "sage"] if len(selected) <= MAX_NODES_TRIED_TWICE else ["sage"]
    tried = [
        _fit(each, inputs, messages, examples, config)
        for each in ([config.encoder] if config.encoder else defaults)
    ]
    model, card = max(
        tried, key=lambda each: each[1]["metrics"]["val"]["macroF1" if config.class_weights else "accuracy"]
    )
    weights, about_features = to_store(context, features)
    labels = [list(selected.spans)[each] for each in np.unique(selected.kinds[examples.nodes])]
    card |= {"classes": examples.classes, "classified": labels, "split": splits.sizes(examples.parts)}
    return Trained(weights | weights_of(model), card | about_features)


@torch.no_grad()
def classify(context: Context, stored: StoredModel, selected: Selected) -> Classified:
    weights, card = stored.weights(), stored.card
    inputs = read_inputs(context, selected, from_store(context, weights, card))
    model = seeded(0, lambda: Classifier(Shape(**card["shape"]), inputs, len(card["classes"])))
    load_weights(model, weights)
    vectors = model.to(best_device()).network.encode(inputs, _messages(selected))
    best = [model.head(part).softmax(1).max(1) for part in vectors.split(10_000)]
    probabilities, answers = (torch.cat(each).cpu().numpy() for each in zip(*best, strict=True))
    return Classified(inputs.known, vectors.cpu().numpy(), answers, probabilities)


def _messages(selected: Selected) -> Messages:
    links = (each.ends for each in selected.links.values())
    return Messages(len(selected), links, selected.definition.directed)


def _fit(
    encoder: str, inputs: Inputs, messages: Messages, examples: Examples, config: TrainConfig
) -> tuple[Classifier, dict[str, Any]]:
    device, random = best_device(), np.random.default_rng(config.seed)
    shape = Shape(encoder, config.dimensions or DIMENSIONS, config.layers, messages.relations, residual=False)
    model = seeded(config.seed, lambda: Classifier(shape, inputs, len(examples.classes))).to(device)
    noise = (
        Noise(random, INPUT_DROPOUT, DROPOUT)
        if config.dropout is None
        else Noise(random, config.dropout, config.dropout)
    )
    sampled = config.batch_size or not model.network.fits_whole(messages)
    sample = Sample(config.neighbours, random) if sampled else None
    training, validation = (np.flatnonzero(examples.parts == part) for part in (TRAIN, VAL))

    def answers(rows: np.ndarray) -> Tensor:
        return torch.from_numpy(examples.answers[rows]).to(device)

    counts = answers(training).bincount(minlength=len(examples.classes))
    weights = 1 / counts.clamp(min=1) if config.class_weights else torch.ones(len(counts), device=device)

    untaught = np.setdiff1d(np.arange(messages.nodes), examples.nodes[training])
    untaught = untaught[examples.classified[untaught]]
    beliefs: list[Tensor] = []
    trust = (min(1, epoch / EPOCHS_TO_TRUST) for epoch in count())

    def logits_of(nodes: np.ndarray) -> Tensor:
        logits: Tensor = model.head(
            noise.drop(model.network(inputs, messages, nodes, noise, sample), noise.hidden)
        )
        return logits

    def losses() -> Iterator[Tensor]:
        size = (config.batch_size or BATCH_SIZE) if sample else len(training)
        weight = CONSISTENCY * next(trust) * len(untaught) / (len(untaught) + len(training))
        order = random.permutation(training)[: size * BATCHES_PER_EPOCH]
        for batch in np.array_split(order, -(-len(order) // size)):
            others = random.permutation(untaught)[: size if sample else None]
            own, guessed = logits_of(np.concatenate([examples.nodes[batch], others])).tensor_split(
                [len(batch)]
            )
            loss = cross_entropy(own, answers(batch), weights)
            yield loss + weight * _inconsistency(guessed, beliefs[0][others]) if weight else loss

    def validate() -> float:
        beliefs[:] = [model.head(model.network.encode(inputs, messages))]
        logits = beliefs[0][examples.nodes[validation]]
        truth = answers(validation)
        # Accuracy moves in steps, which the loss fills in.
        accuracy = (weights[truth] * (logits.argmax(1) == truth)).sum() / weights[truth].sum()
        return float(accuracy - 0.1 * cross_entropy(logits, truth, weights))

    optimizer = torch.optim.Adam(
        model.parameters(),
        config.learning_rate or LEARNING_RATE,
        weight_decay=WEIGHT_DECAY / max(100, len(training)),
        fused=True,
    )
    run = fit_until_best(
        "Training, epoch",
        model,
        optimizer,
        losses,
        validate,
        config.epochs or EPOCHS,
        config.patience or PATIENCE,
    )
    with torch.no_grad():
        predicted = model.head(model.network.encode(inputs, messages)[examples.nodes]).argmax(1).cpu().numpy()
    metrics = {
        name: {
            "accuracy": np.mean(predicted[rows] == examples.answers[rows]),
            "macroF1": f1_score(examples.answers[rows], predicted[rows], average="macro"),
        }
        for name, part in (("val", VAL), ("test", TEST))
        if (rows := examples.parts == part).any()
    }
    return model, {
        "encoder": encoder,
        "shape": asdict(shape),
        "sampled": bool(sample),
        "metrics": metrics,
        **run,
    }


def _inconsistency(logits: Tensor, beliefs: Tensor) -> Tensor:
    """Under dropout, a node without a label should keep the class that it has without (Feng et al. 2020)."""
    return (logits.softmax(1) - (beliefs / SHARPNESS).softmax(1)).square().sum(1).mean()


def _examples(selected: Selected, random: np.random.Generator) -> Examples:
    (target,), split = selected.definition.target, selected.definition.split
    values = selected.values(target)
    parts = np.array([UNUSED if value is None else TRAIN for value in values])
    if (parts == UNUSED).all():
        raise NosographError(
            f"No selected node has the property '{target}'. Name the one that holds the class."
        )
    if split:
        named = np.array([splits.part_named(each) for each in selected.values(split)], dtype=float)
        parts = np.where((parts == UNUSED) | np.isnan(named), UNUSED, named).astype(int)
        if not (parts == TRAIN).any():
            raise NosographError(
                f"No node with a '{target}' has 'train' in its property '{split}'. "
                "Mark nodes with 'train', 'val' or 'test', or leave 'split' out."
            )
    nodes = np.flatnonzero(parts != UNUSED)
    parts, found = parts[nodes], [values[node] for node in nodes]
    if any(isinstance(each, list) for each in found):
        raise NosographError(f"The target '{target}' holds lists. A class is one text, number or boolean.")
    classes = sorted(set(found), key=str)
    if len(classes) > MAX_CLASSES:
        raise NosographError(
            f"The target '{target}' has {len(classes):,} classes, and the limit is {MAX_CLASSES:,}. Group them."
        )
    places = {each: place for place, each in enumerate(classes)}
    answers = np.array([places[each] for each in found])
    if len(taught := np.unique(answers[parts == TRAIN])) < 2:
        raise NosographError(
            f"The training nodes have a single class, {classes[taught[0]]!r}, in '{target}'. "
            "Give some nodes another class."
        )
    splits.complete(parts, bool(split), SHARES, random, answers)
    if not (parts == VAL).any():
        raise NosographError(
            f"Too few nodes have a '{target}' to validate a model. Label three of each class."
        )
    return Examples(classes, nodes, answers, parts, np.isin(selected.kinds, selected.kinds[nodes]))
