"""KGARevion's reviewer: a triple's embeddings become tokens, and a language model judges it.

    <head><relation><tail>Marfan syndrome | has phenotype | Arachnodactyly
    True?

The score is the log odds of "yes" against "no" at the end.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from nosograph import progress
from nosograph.learning import kge
from nosograph.learning.loop import best_device, fit, loss_summary, seeded, weights_of
from nosograph.llm.causal import load_causal_model
from nosograph.reasoning.verify.facts import Facts
from nosograph.reasoning.verify.signals import Vocabulary

TRIPLES_PER_BATCH = 16
TOKENS_PER_NAME = 48
# The CPU's kernels are compiled and kept for each shape, so lengths are rounded up to a few.
LENGTH_STEP = 8
RANK = 8
LORA_RATE = 1e-3
ALIGNMENT_RATE = 2e-3


class Case(NamedTuple):
    names: tuple[str, str, str]
    vectors: np.ndarray  # [3, dimensions]


def cases_of(
    facts: Facts, vocabulary: Vocabulary, embeddings: kge.Embeddings, triples: np.ndarray
) -> list[Case]:
    """The relation's vector also gets how far the translation falls from the tail, which few steps cannot learn."""
    heads, tails = (embeddings.entities[triples[:, end]] for end in (0, 2))
    shifts = embeddings.relations[triples[:, 1]]
    vectors = torch.stack([heads, shifts + (heads + shifts - tails).square(), tails], dim=1).numpy()
    concepts, relations = list(vocabulary.concepts), list(vocabulary.relations)
    return [
        Case((facts.name(concepts[head]), relations[relation], facts.name(concepts[tail])), own)
        for (head, relation, tail), own in zip(triples.tolist(), vectors, strict=True)
    ]


class Alignment(nn.Module):
    """Projects the embeddings among the token embeddings, and lets each attend to the triple's words."""

    def __init__(self, dimensions: int, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(dimensions, width)
        self.attention = nn.MultiheadAttention(width, num_heads=1, batch_first=True)
        self.refine = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width // 4), nn.GELU())
        self.widen = nn.Linear(width // 4, width)

    def forward(self, vectors: Tensor, words: Tensor, is_padding: Tensor) -> Tensor:
        """[triples, 3, dimensions] and [triples, tokens, width] give [triples, 3, width]."""
        tokens = self.project(vectors)
        tokens = tokens + self.attention(tokens, words, words, is_padding, need_weights=False)[0]
        aligned: Tensor = tokens + self.widen(self.refine(tokens))
        return aligned


class AlignedReviewer:
    def __init__(self, folder: Path, dimensions: int, seed: int = 0) -> None:
        model, self._tokenizer = load_causal_model(folder, best_device())
        model.set_attn_implementation("eager")
        self._words = model.get_input_embeddings()
        self._scale = self._words.weight[:4096].float().std()
        self._alignment = seeded(seed, lambda: Alignment(dimensions, self._words.embedding_dim)).to(
            model.device
        )
        lora = LoraConfig(task_type="CAUSAL_LM", r=RANK, lora_alpha=2 * RANK)
        self._adapted = seeded(seed, lambda: get_peft_model(model, lora))
        self._decoder = model.base_model
        yes, no = (model.get_output_embeddings().weight[self._tokens(word)[-1]] for word in (" yes", " no"))
        self._yes_not_no = yes.float() - no.float()

    def learn(self, cases: Sequence[Case], truths: np.ndarray, seed: int) -> dict[str, float]:
        def loss_of(batch: list[int]) -> Tensor:
            odds = self._log_odds([cases[index] for index in batch])
            return nn.functional.binary_cross_entropy_with_logits(odds, odds.new_tensor(truths[batch]))

        batches = list(self._batches(cases))
        np.random.default_rng(seed).shuffle(batches)
        groups = [
            {"params": [each for each in self._adapted.parameters() if each.requires_grad], "lr": LORA_RATE},
            {"params": self._alignment.parameters(), "lr": ALIGNMENT_RATE},
        ]
        return loss_summary(fit("Tuning the language model", groups, batches, loss_of))

    @torch.no_grad()
    def log_odds(self, cases: Sequence[Case]) -> np.ndarray:
        odds = np.empty(len(cases))
        for step, batch in enumerate(self._batches(cases)):
            progress.report("Reviewing", step * TRIPLES_PER_BATCH, len(cases))
            odds[batch] = self._log_odds([cases[index] for index in batch]).cpu().numpy()
        return odds

    def weights(self) -> dict[str, np.ndarray]:
        lora = get_peft_model_state_dict(self._adapted)
        own = {f"alignment.{name}": each for name, each in weights_of(self._alignment).items()}
        return own | {f"lora.{name}": each.cpu().numpy() for name, each in lora.items()}

    def restore(self, weights: Mapping[str, np.ndarray]) -> AlignedReviewer:
        def part(prefix: str) -> dict[str, Tensor]:
            names = [name for name in weights if name.startswith(prefix)]
            return {name.removeprefix(prefix): torch.tensor(weights[name]) for name in names}

        self._alignment.load_state_dict(part("alignment."))
        set_peft_model_state_dict(self._adapted, part("lora."))
        return self

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer(text, add_special_tokens=False, split_special_tokens=True).input_ids)

    def _prompt(self, case: Case) -> list[int]:
        head, relation, tail = case.names
        parts = (head, f" | {relation.replace('_', ' ').lower()}", f" | {tail}", "\nTrue?")
        return [token for part in parts for token in self._tokens(part)[:TOKENS_PER_NAME]]

    def _batches(self, cases: Sequence[Case]) -> Iterator[list[int]]:
        """Positions, grouped by the length of their prompts."""
        order = sorted(range(len(cases)), key=lambda index: len("".join(cases[index].names)))
        for start in range(0, len(order), TRIPLES_PER_BATCH):
            yield order[start : start + TRIPLES_PER_BATCH]

    def _log_odds(self, cases: Sequence[Case]) -> Tensor:
        device = self._scale.device
        prompts = [torch.tensor(self._prompt(each), device=device) for each in cases]
        lengths = torch.tensor(list(map(len, prompts)), device=device)
        # Padding comes last, where a causal model needs no mask for it.
        ids = pad_sequence(prompts, batch_first=True)
        words = self._words(nn.functional.pad(ids, (0, -ids.shape[1] % LENGTH_STEP)))
        is_padding = torch.arange(words.shape[1], device=device) >= lengths[:, None]
        vectors = torch.tensor(np.stack([each.vectors for each in cases]), device=device)
        tokens = self._alignment(vectors, words.float() / self._scale, is_padding) * self._scale
        prompt = torch.cat([tokens.to(words.dtype), words], dim=1)
        states = self._decoder(inputs_embeds=prompt, use_cache=False).last_hidden_state
        odds: Tensor = (
            states[torch.arange(len(cases)), tokens.shape[1] + lengths - 1].float() @ self._yes_not_no
        )
        return odds
