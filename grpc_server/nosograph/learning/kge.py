"""Knowledge graph embeddings: TransE (Bordes et al. 2013), and ComplEx with N3 (Lacroix et al. 2018).

Triples are integer arrays [n, 3] of head, relation and tail. Each relation is also learnt in reverse, as
relation + the number of relations, so that asking for a head is asking for a tail.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.learning.loop import best_device

Kind = Literal["transE", "complEx"]

SCORES_PER_STEP = 1 << 22
TRIPLES_PER_STEP = 1 << 15
VALIDATION_TRIPLES = 1000
BATCH_SIZES = (32, 2048)
STEPS_PER_EPOCH = 32


@dataclass(frozen=True)
class Training:
    kind: Kind = "complEx"
    dimensions: int = 128
    epochs: int = 100
    # Epochs without a better validation score before training stops.
    patience: int = 8
    # The wrong tails that a batch shares. In a graph with no more entities than this, they are all of them.
    negatives: int = 256
    learning_rate: float = 0.1
    # The weight of N3, or for TransE of the squared lengths.
    penalty: float = 0.01
    seed: int = 0


@dataclass(frozen=True)
class Embeddings:
    kind: Kind
    entities: Tensor  # [entities, dimensions]
    relations: Tensor  # [2 * relations, dimensions]
    # The logarithm of each entity's share of the edges. Vectors learn only what this does not explain.
    prior: Tensor

    @classmethod
    def from_weights(cls, kind: Kind, weights: Mapping[str, np.ndarray]) -> Embeddings:
        return cls(kind, *(torch.tensor(weights[name]) for name in ("entities", "relations", "prior")))

    def weights(self) -> dict[str, np.ndarray]:
        tensors = {"entities": self.entities, "relations": self.relations, "prior": self.prior}
        return {name: each.detach().cpu().numpy().copy() for name, each in tensors.items()}


@dataclass(frozen=True)
class Fitted:
    embeddings: Embeddings
    # The epoch that the embeddings are from, and its validation score.
    epochs: int
    validation: float | None


def train(
    triples: np.ndarray,
    entities: int,
    relations: int,
    training: Training,
    validation: np.ndarray | Callable[[Embeddings], float] | None = None,
) -> Fitted:
    """The best epoch by the filtered MRR of validation triples, or by a function. With neither, the last."""
    if not len(triples):
        raise NosographError("There are no relationships to learn from.")
    if training.kind == "complEx" and training.dimensions % 2:
        raise NosographError(f"ComplEx needs an even number of dimensions, not {training.dimensions}.")
    random = np.random.default_rng(training.seed)
    if isinstance(validation, np.ndarray):
        sample = random.permutation(validation)[:VALIDATION_TRIPLES]
        answers = _Answers(np.concatenate([triples, validation]), entities, relations)
        validation = partial(_mean_reciprocal_rank, sample, answers) if len(sample) else None
    model = _untrained(triples, entities, relations, training, random)
    optimizer = torch.optim.Adagrad([model.entities, model.relations], training.learning_rate)
    questions = torch.from_numpy(both_ways(triples, relations)).to(model.entities.device)
    best: Fitted | None = None
    for epoch in range(1, training.epochs + 1):
        _epoch(model, optimizer, questions, training, random, epoch)
        if validation is not None:
            score = validation(model)
            if best is None or best.validation is None or score > best.validation:
                best = Fitted(Embeddings.from_weights(model.kind, model.weights()), epoch, score)
            elif epoch - best.epochs >= training.patience:
                break
    return best or Fitted(Embeddings.from_weights(model.kind, model.weights()), training.epochs, None)


def both_ways(triples: np.ndarray, relations: int) -> np.ndarray:
    """The triples, and then their reverses."""
    return np.concatenate([triples, triples[:, ::-1] + [0, relations, 0]]).astype(np.int64)


@torch.no_grad()
def score_triples(model: Embeddings, triples: np.ndarray) -> np.ndarray:
    """The mean of both directions' logits. Higher is likelier."""
    scores = np.empty(len(triples), dtype=np.float32)
    for start in range(0, len(triples), TRIPLES_PER_STEP):
        progress.check()
        step = slice(start, start + TRIPLES_PER_STEP)
        questions = both_ways(triples[step], len(model.relations) // 2)
        heads, relations, tails = torch.from_numpy(questions).to(model.entities.device).T
        queries = _queries(model.kind, model.entities[heads], model.relations[relations])
        logits = _paired(model.kind, queries, model.entities[tails]) + model.prior[tails]
        scores[step] = logits.view(2, -1).mean(0).cpu().numpy()
    return scores


@torch.no_grad()
def score_tails(model: Embeddings, heads: np.ndarray, relations: np.ndarray) -> np.ndarray:
    """Logits [questions, entities], whose softmax is each tail's chance. The caller bounds their number."""
    head_rows, relation_rows = (torch.tensor(each, device=model.prior.device) for each in (heads, relations))
    queries = _queries(model.kind, model.entities[head_rows], model.relations[relation_rows])
    return _crossed(model.kind, queries, model.entities).add_(model.prior).cpu().numpy()


def ranking_metrics(model: Embeddings, triples: np.ndarray, known: np.ndarray) -> dict[str, float]:
    """Filtered MRR and hits, of heads and tails: no other answer in `known` or `triples` counts against one."""
    answers = _Answers(np.concatenate([known, triples]), len(model.entities), len(model.relations) // 2)
    ranks = _filtered_ranks(model, triples, answers)
    return {"mrr": float(np.mean(1 / ranks))} | {f"hitsAt{k}": float(np.mean(ranks <= k)) for k in (1, 3, 10)}


class _Answers:
    """The true tails of each head and relation."""

    def __init__(self, triples: np.ndarray, entities: int, relations: int) -> None:
        heads, kinds, tails = both_ways(triples, relations).T
        self._entities = entities
        self._keys, rows = np.unique(kinds * entities + heads, return_inverse=True)
        self._tails = sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, tails)))

    def cells(self, heads: np.ndarray, relations: np.ndarray) -> tuple[np.ndarray, ...]:
        return tuple(self._tails[np.searchsorted(self._keys, relations * self._entities + heads)].nonzero())


def _filtered_ranks(model: Embeddings, triples: np.ndarray, answers: _Answers) -> np.ndarray:
    """Ties take their mean rank."""
    questions = both_ways(triples, len(model.relations) // 2)
    ranks = []
    for step in np.array_split(questions, 1 + len(questions) * len(model.entities) // SCORES_PER_STEP):
        progress.check()
        heads, relations, tails = step.T
        scores = score_tails(model, heads, relations)
        own = scores[np.arange(len(step)), tails][:, None]
        scores[answers.cells(heads, relations)] = -np.inf
        ranks.append(1 + (scores > own).sum(1) + (scores == own).sum(1) / 2)
    return np.concatenate(ranks)


def _mean_reciprocal_rank(triples: np.ndarray, answers: _Answers, model: Embeddings) -> float:
    return float(np.mean(1 / _filtered_ranks(model, triples, answers)))


def _untrained(
    triples: np.ndarray, entities: int, relations: int, training: Training, random: np.random.Generator
) -> Embeddings:
    def vectors(count: int) -> Tensor:
        values = 0.01 * random.standard_normal((count, training.dimensions), dtype=np.float32)
        return torch.tensor(values, device=best_device(), requires_grad=True)

    degrees = np.bincount(triples[:, [0, 2]].ravel(), minlength=entities) + 1
    prior = torch.tensor(np.log(degrees / degrees.sum()), dtype=torch.float32, device=best_device())
    return Embeddings(training.kind, vectors(entities), vectors(2 * relations), prior)


def _epoch(
    model: Embeddings,
    optimizer: torch.optim.Optimizer,
    questions: Tensor,
    training: Training,
    random: np.random.Generator,
    epoch: int,
) -> None:
    size = int(np.clip(len(questions) // STEPS_PER_EPOCH, *BATCH_SIZES))
    batches = questions[torch.from_numpy(random.permutation(len(questions)))].split(size)
    drawn = None
    if len(model.entities) > training.negatives:
        shares = model.prior.cpu().double().softmax(0).numpy()
        draws = random.choice(len(shares), (len(batches), training.negatives), p=shares)
        drawn = torch.from_numpy(draws).to(questions.device)
    for step, batch in enumerate(batches):
        progress.report("Training the embeddings, epoch", epoch, training.epochs)
        loss = _loss(model, batch, None if drawn is None else drawn[step], training.penalty)
        if not loss.isfinite():
            raise NosographError(f"The embeddings diverged in epoch {epoch}. Lower the learning rate.")
        loss.backward()
        with torch.sparse.check_sparse_tensor_invariants(False):
            optimizer.step()
        optimizer.zero_grad()


def _loss(model: Embeddings, batch: Tensor, drawn: Tensor | None, penalty: float) -> Tensor:
    """The cross-entropy of the true tail among all entities, or among those drawn by their prior."""
    heads, relations, tails = batch.T
    wanted = [heads, tails, torch.arange(len(model.prior), device=batch.device) if drawn is None else drawn]
    looked_up = functional.embedding(torch.cat(wanted), model.entities, sparse=drawn is not None)
    head, tail, others = looked_up.split(list(map(len, wanted)))
    relation = functional.embedding(relations, model.relations)
    queries = _queries(model.kind, head, relation)
    logits = _crossed(model.kind, queries, others)
    if drawn is None:
        loss = functional.cross_entropy(logits + model.prior, tails)
    else:
        own = _paired(model.kind, queries, tail)
        loss = -torch.cat([own[:, None], logits], 1).log_softmax(1)[:, 0].mean()
    return loss + penalty * sum(_size(model.kind, each) for each in (head, relation, tail)) / len(batch)


def _queries(kind: Kind, heads: Tensor, relations: Tensor) -> Tensor:
    if kind == "transE":
        return heads + relations
    return torch.view_as_real(_complex(heads) * _complex(relations)).flatten(1)


def _complex(vectors: Tensor) -> Tensor:
    return torch.view_as_complex(vectors.unflatten(1, (-1, 2)))


def _paired(kind: Kind, queries: Tensor, tails: Tensor) -> Tensor:
    """Row by row. TransE's distance is squared, so that `_crossed` is one matrix product."""
    return -(queries - tails).square().sum(1) / 2 if kind == "transE" else (queries * tails).sum(1)


def _crossed(kind: Kind, queries: Tensor, tails: Tensor) -> Tensor:
    if kind == "complEx":
        return queries @ tails.T
    products = torch.addmm(-tails.square().sum(1) / 2, queries, tails.T)
    return products.sub_(queries.square().sum(1, keepdim=True) / 2)


def _size(kind: Kind, vectors: Tensor) -> Tensor:
    if kind == "transE":
        return vectors.square().sum()
    squares = vectors.square()
    return (squares[:, 0::2] + squares[:, 1::2]).pow(1.5).sum()
