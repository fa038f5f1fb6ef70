"""The language model behind vLLM, which takes the prompt as vectors."""

import base64
import io
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from nosograph.endpoint import Endpoint, Request
from nosograph.mapping.stages.gretriever.network import Layout
from nosograph.mapping.stages.gretriever.subgraph import Subgraph


class ServedJudge:
    def __init__(self, endpoint: Endpoint, adapter: str, layout: Layout) -> None:
        self._endpoint = endpoint
        self._adapter = adapter
        self._layout = layout

    @torch.no_grad()
    def score(self, subgraphs: Sequence[Subgraph]) -> list[np.ndarray]:
        odds = dict(self._endpoint.post("completions", self._requests(subgraphs)))
        return [odds[index] for index in range(len(subgraphs))]

    def _requests(self, subgraphs: Sequence[Subgraph]) -> Iterator[Request[np.ndarray]]:
        """vLLM gives no probabilities within such a prompt, so each choice ends a prompt of its own."""
        for prompt, ends in map(self._layout, subgraphs):
            body = {
                "model": self._adapter,
                "prompt_embeds": [_encoded(prompt[:end]) for end in ends],
                "max_tokens": 1,
                "temperature": 0,
                "logprobs": 2,
                "logprob_token_ids": [self._layout.yes, self._layout.no],
                "return_tokens_as_token_ids": True,
            }
            yield body, partial(self._log_odds, len(ends))

    def _log_odds(self, count: int, reply: Any) -> np.ndarray:
        found = {choice["index"]: choice["logprobs"]["top_logprobs"][0] for choice in reply["choices"]}
        yes, no = f"token_id:{self._layout.yes}", f"token_id:{self._layout.no}"
        return np.array([found[index][yes] - found[index][no] for index in range(count)])


def _encoded(vectors: torch.Tensor) -> str:
    saved = io.BytesIO()
    # A slice would be saved with all of its storage.
    torch.save(vectors.clone(), saved)
    return base64.b64encode(saved.getvalue()).decode()
