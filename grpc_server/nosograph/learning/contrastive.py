"""Tunes a BERT so that texts of one meaning come close, and all others in their batch move away."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
import transformers
from torch.nn.functional import normalize, softplus

from nosograph import progress
from nosograph.embedding.encoders import BertModel
from nosograph.learning.loop import best_device, fit, has_fast_bfloat16, weights_of

TEXTS_PER_BATCH = 192
TOKENS_PER_CHUNK = 512
MAX_TOKENS = 32
TEMPERATURE = 0.06
KINSHIP_WEIGHT = 0.4
LAYER_RATE = 1.5e-4
# A word piece is seen in few steps, and must move in those.
WORD_RATE = 1.5e-3
# Tokens times weights: about four minutes of two cores in bfloat16, and five in float32.
WORK = {True: 1.5e13, False: 0.8e13}


@dataclass(frozen=True)
class Group:
    """Texts of one meaning. Groups that share a family are akin: nearer to each other than to the rest."""

    texts: Sequence[str]
    families: Sequence[Hashable] = ()


@dataclass(frozen=True)
class Batch:
    # Shortest first.
    tokens: list[list[int]]
    # [texts, texts]
    same_meaning: np.ndarray
    akin: np.ndarray


@dataclass(frozen=True)
class Tuned:
    weights: dict[str, np.ndarray]
    texts: int
    losses: list[float]


def tune(model: BertModel, groups: Iterable[Group], max_texts: int | None) -> Tuned:
    """Takes groups until the work is used up. Those that follow each other are each other's negatives."""
    device = best_device()
    halved = has_fast_bfloat16(device)
    config = transformers.BertConfig(**model.config, attn_implementation="eager")
    # Without dropout, which costs a CPU much and adds nothing in so short a run.
    bert = transformers.BertModel(config, add_pooling_layer=False).eval()
    initial = model.weights()
    bert.load_state_dict({name: torch.from_numpy(initial[name]) for name in bert.state_dict()})
    bert.to(device).embeddings.requires_grad_(False)
    words = bert.embeddings.word_embeddings.requires_grad_(True)
    words.sparse = True
    words.weight.register_post_accumulate_grad_hook(_densify)

    def embed(tokens: list[list[int]]) -> torch.Tensor:
        progress.check()
        ids = torch.tensor([each + [-1] * (len(tokens[-1]) - len(each)) for each in tokens], device=device)
        mask = ids >= 0
        states: torch.Tensor = bert(ids.clamp(min=0), mask).last_hidden_state.float()
        if states.requires_grad:
            states.register_hook(lambda _: progress.check())
        return states[:, 0] if model.pool_first else (states * mask[..., None]).sum(1)

    def loss_of(batch: Batch) -> torch.Tensor:
        with torch.autocast(device.type, torch.bfloat16, enabled=halved):
            vectors = torch.cat([embed(chunk) for chunk in _chunks(batch.tokens)])
        logits = normalize(vectors) @ normalize(vectors).T / TEMPERATURE
        same, akin = (torch.from_numpy(each).to(device) for each in (batch.same_meaning, batch.akin))
        pairs = same.clone().fill_diagonal_(False)
        return _info_nce(logits, pairs, ~same) + KINSHIP_WEIGHT * _info_nce(
            logits, akin & ~same, ~akin & ~same
        )

    max_tokens = WORK[halved] / sum(each.numel() for each in bert.encoder.parameters())
    batches = list(_batches(model, groups, max_tokens, max_texts))
    rates = [
        {"params": bert.encoder.parameters(), "lr": LAYER_RATE},
        {"params": words.parameters(), "lr": WORD_RATE},
    ]
    losses = fit("Tuning the encoder", rates, batches, loss_of)
    return Tuned(weights_of(bert), sum(len(batch.tokens) for batch in batches), losses)


def _densify(weight: torch.Tensor) -> None:
    """The chunks' sparse gradients add up cheaply, but AdamW takes only a dense one."""
    assert weight.grad is not None
    weight.grad = weight.grad.to_dense()


def _info_nce(logits: torch.Tensor, pairs: torch.Tensor, negatives: torch.Tensor) -> torch.Tensor:
    """Each pair competes with its text's negatives only, and not with its other pairs."""
    others = logits.masked_fill(~negatives, -1e4).logsumexp(1, keepdim=True)
    by_text = (softplus(others - logits) * pairs).sum(1) / pairs.sum(1).clamp(min=1)
    return by_text.sum() / pairs.any(1).sum().clamp(min=1)


def _chunks(tokens: list[list[int]]) -> Iterator[list[list[int]]]:
    """Runs of like length, so that little is padding."""
    start = 0
    for end, each in enumerate(tokens):
        if (end - start) * len(each) > TOKENS_PER_CHUNK:
            yield tokens[start:end]
            start = end
    yield tokens[start:]


def _batches(
    model: BertModel, groups: Iterable[Group], max_tokens: float, max_texts: int | None
) -> Iterator[Batch]:
    tokenizer = model.tokenizer()
    tokenizer.enable_truncation(min(MAX_TOKENS, model.max_tokens))
    tokens = texts = 0
    for gathered in _gather(groups, min(TEXTS_PER_BATCH, max_texts or TEXTS_PER_BATCH)):
        progress.report("Preparing examples")
        # A text that two groups share is a positive of both.
        owners: dict[tuple[int, ...], list[int]] = {}
        for number, group in enumerate(gathered):
            for text in group.texts:
                owners.setdefault(tuple(tokenizer.encode(text).ids), []).append(number)
        ordered = sorted(owners, key=len)
        families = [[each for owner in owners[ids] for each in gathered[owner].families] for ids in ordered]
        yield Batch(list(map(list, ordered)), _overlap([owners[ids] for ids in ordered]), _overlap(families))
        tokens += sum(map(len, ordered))
        texts += len(ordered)
        if tokens >= max_tokens or (max_texts and texts >= max_texts):
            return


def _overlap(keys: Sequence[Sequence[Hashable]]) -> np.ndarray:
    """[rows, rows], true where two rows have a key in common."""
    rows_of: dict[Hashable, list[int]] = {}
    for row, own in enumerate(keys):
        for key in own:
            rows_of.setdefault(key, []).append(row)
    shared = np.zeros((len(keys), len(keys)), dtype=bool)
    for rows in rows_of.values():
        shared[np.ix_(rows, rows)] = True
    return shared


def _gather(groups: Iterable[Group], texts: int) -> Iterator[list[Group]]:
    gathered: list[Group] = []
    for group in groups:
        gathered.append(group)
        if sum(len(each.texts) for each in gathered) >= texts:
            yield gathered
            gathered = []
    if gathered:
        yield gathered
