"""The prompt as a sequence of vectors, and the language model that scores its choices.

    Term: Cervicalgia (Dorsalgia)<token>?
    Neck pain (Pain)<token>?
    Back pain (Pain)<token>?

A choice's score is the log odds of "yes" against "no" after its question mark. The model never writes, so it
cannot invent an id; and it is causal, so one pass gives what a server gives for each prefix on its own.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, get_peft_model
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from torch_geometric.nn import TransformerConv

from nosograph import progress
from nosograph.mapping.stages.gretriever.subgraph import EDGE_TYPES, NODE_FACTS, Subgraph

# Training holds about a megabyte for each token of a batch.
TOKENS_PER_BATCH = 640
# The CPU's kernels are compiled and kept for each shape, so lengths are rounded up to a few.
LENGTH_STEP = 16
WIDTH = 64
# vLLM takes up to 16 unless told otherwise.
RANK = 8


class GraphTokens(nn.Module):
    """A graph transformer, and a projection into the language model's embeddings."""

    def __init__(self, dimensions: int, embeddings: nn.Embedding) -> None:
        super().__init__()
        self.meaning = nn.Sequential(nn.Dropout(0.3), nn.Linear(dimensions, WIDTH))
        self.facts = nn.Linear(NODE_FACTS, WIDTH)
        self.layers = nn.ModuleList(
            TransformerConv(WIDTH, WIDTH // 4, heads=4, edge_dim=EDGE_TYPES) for _ in range(2)
        )
        self.project = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, embeddings.embedding_dim))
        self.register_buffer("scale", embeddings.weight[:4096].float().std())

    def forward(self, vectors: torch.Tensor, facts: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
        """[nodes, dimensions], [nodes, NODE_FACTS] and [edges, 3] give [nodes, hidden size]."""
        nodes = self.meaning(vectors) + self.facts(facts)
        types = nn.functional.one_hot(edges[:, 2], EDGE_TYPES).float()
        for layer in self.layers:
            nodes = nodes + nn.functional.gelu(layer(nodes, edges[:, :2].T, types))
        tokens: torch.Tensor = self.project(nodes) * self.scale
        return tokens


class Layout:
    """Training, the embedded model and vLLM all get their input from here."""

    def __init__(self, model: Any, tokenizer: Any, dimensions: int, graph_tokens: bool) -> None:
        self._embeddings = model.get_input_embeddings()
        self._tokenizer = tokenizer
        self._mark = self._tokens(["?"])[0]
        self._start = [] if tokenizer.bos_token_id is None else [tokenizer.bos_token_id]
        self.yes, self.no = (tokens[-1] for tokens in self._tokens([" yes", " no"]))
        self.graph = (
            GraphTokens(dimensions, self._embeddings).to(model.device).eval() if graph_tokens else None
        )

    def _tokens(self, texts: list[str]) -> list[list[int]]:
        encoded = self._tokenizer(texts, add_special_tokens=False, split_special_tokens=True)
        return list(encoded.input_ids)

    def _ids(self, subgraph: Subgraph) -> tuple[list[int], list[int], list[int]]:
        ids, slots, ends = list(self._start), [], []
        for line in self._tokens(subgraph.lines):
            slots.append(len(ids) + len(line))
            ids += line + ([0] if self.graph else []) + self._mark
            ends.append(len(ids))
        return ids, slots, ends

    def batches(self, subgraphs: Sequence[Subgraph]) -> list[list[int]]:
        """Positions, grouped by the length of their prompts."""
        by_length: dict[int, list[int]] = {}
        for index, subgraph in enumerate(subgraphs):
            progress.check()
            length = len(self._ids(subgraph)[0])
            by_length.setdefault(length + -length % LENGTH_STEP, []).append(index)
        batches = []
        for length, alike in by_length.items():
            size = max(1, TOKENS_PER_BATCH // length)
            batches += [alike[start : start + size] for start in range(0, len(alike), size)]
        return batches

    def __call__(self, subgraph: Subgraph) -> tuple[torch.Tensor, list[int]]:
        """The prompt as [tokens, hidden size], and its length up to the end of each choice."""
        device = self._embeddings.weight.device
        ids, slots, ends = self._ids(subgraph)
        prompt = self._embeddings(torch.tensor(ids, device=device))
        if self.graph:
            parts = (subgraph.vectors, subgraph.facts, subgraph.edges)
            tokens = self.graph(*(torch.as_tensor(each, device=device) for each in parts))
            prompt[slots] = tokens[: len(slots)].to(prompt.dtype)
        return prompt, ends[1:]


class Judge:
    """The language model in this process, with a LoRA adapter."""

    def __init__(self, model: Any, layout: Layout) -> None:
        self.layout = layout
        # On prompts this short, plain attention is faster than the CPU's fused kernel.
        model.set_attn_implementation("eager")
        self.adapted = get_peft_model(model, LoraConfig(task_type="CAUSAL_LM", r=RANK, lora_alpha=2 * RANK))
        self._decoder = model.base_model
        words = model.get_output_embeddings().weight
        self._yes_not_no = words[layout.yes].float() - words[layout.no].float()

    def log_odds(self, subgraphs: Sequence[Subgraph]) -> list[torch.Tensor]:
        prompts, ends = zip(*map(self.layout, subgraphs), strict=True)
        # Padding comes last, where a causal model needs no mask for it.
        padded = pad_sequence(list(prompts), batch_first=True)
        padded = nn.functional.pad(padded, (0, 0, 0, -padded.shape[1] % LENGTH_STEP))
        output = self._decoder(inputs_embeds=padded, use_cache=False)
        odds = output.last_hidden_state.float() @ self._yes_not_no
        return [row[[end - 1 for end in each]] for row, each in zip(odds, ends, strict=True)]

    @torch.no_grad()
    def score(self, subgraphs: Sequence[Subgraph]) -> list[np.ndarray]:
        odds: dict[int, torch.Tensor] = {}
        for batch in self.layout.batches(subgraphs):
            odds.update(zip(batch, self.log_odds([subgraphs[index] for index in batch]), strict=True))
        return [odds[index].cpu().numpy() for index in range(len(subgraphs))]
