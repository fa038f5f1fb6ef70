"""Answers from a model in this process, which can only pick tokens that the JSON schema allows."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

import llguidance
import llguidance.hf
import torch
from pydantic import ValidationError
from torch.nn.utils.rnn import pad_sequence

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.hub import model_folder
from nosograph.learning.loop import best_device
from nosograph.llm.causal import load_causal_model
from nosograph.llm.prompt import Answer, Prompt
from nosograph.settings import Settings

TOKENS_PER_BATCH = 4096
PROMPTS_PER_BATCH = 16
# Free white space lets a model ramble.
LAYOUT: Any = {
    "whitespace_flexible": False,
    "item_separator": ", ",
    "key_separator": ": ",
}


class EmbeddedBackend:
    def __init__(self, settings: Settings) -> None:
        folder = model_folder(settings.llm_model, settings.home)
        self._model, self._tokenizer = load_causal_model(folder, best_device())
        if not self._tokenizer.chat_template:
            raise NosographError(
                f"'{settings.llm_model}' has no chat template. Set NOSOGRAPH_LLM_MODEL to a chat model."
            )
        self.key = repr(
            [(str(path), path.stat().st_mtime_ns) for path in sorted(folder.glob("*.safetensors"))]
        )
        self._max_tokens = settings.llm_max_tokens
        config = self._model.config.get_text_config()
        self._longest_prompt = config.max_position_embeddings - self._max_tokens
        self._vocabulary = llguidance.hf.from_tokenizer(self._tokenizer, config.vocab_size)
        # Concurrent calls take turns by batch, which bounds memory.
        self._turn = threading.Semaphore()

    def generate[A: Answer](self, prompts: Sequence[Prompt[A]]) -> Iterator[tuple[int, A]]:
        tokens = [self._tokens(prompt) for prompt in prompts]
        waiting = sorted(range(len(prompts)), key=lambda index: -len(tokens[index]))
        while waiting:
            size = min(PROMPTS_PER_BATCH, max(1, TOKENS_PER_BATCH // len(tokens[waiting[0]])))
            batch, waiting = waiting[:size], waiting[size:]
            while not self._turn.acquire(timeout=0.2):
                progress.check()
            try:
                texts = self._decode([tokens[index] for index in batch], [prompts[index] for index in batch])
            finally:
                self._turn.release()
            for index, text in zip(batch, texts, strict=True):
                try:
                    yield index, prompts[index].answer.model_validate_json(text)
                except ValidationError:
                    raise NosographError(
                        f"The language model did not finish its answer in {self._max_tokens} tokens. "
                        "Raise NOSOGRAPH_LLM_MAX_TOKENS."
                    ) from None

    def _tokens[A: Answer](self, prompt: Prompt[A]) -> torch.Tensor:
        progress.check()
        tokens = self._tokenizer.apply_chat_template(
            prompt.messages, add_generation_prompt=True, enable_thinking=False, return_dict=False
        )
        if len(tokens) > self._longest_prompt:
            raise NosographError(
                f"A prompt has {len(tokens):,} tokens, and the language model has room for "
                f"{max(self._longest_prompt, 0):,}. Give less text, or lower NOSOGRAPH_LLM_MAX_TOKENS."
            )
        return torch.tensor(tokens)

    @torch.inference_mode()
    def _decode[A: Answer](self, tokens: list[torch.Tensor], prompts: list[Prompt[A]]) -> list[bytes]:
        """Greedy decoding. Answers leave the batch as they end."""
        grammars = [llguidance.LLMatcher.grammar_from_json_schema(each.schema, LAYOUT) for each in prompts]
        matchers = [llguidance.LLMatcher(self._vocabulary, each, log_level=0) for each in grammars]
        written: list[list[int]] = [[] for _ in prompts]
        device = self._model.device
        ids = pad_sequence(tokens, batch_first=True, padding_side="left").to(device)
        mask = pad_sequence(list(map(torch.ones_like, tokens)), True, padding_side="left").to(device)
        active, cache = list(range(len(prompts))), None
        for _ in range(self._max_tokens):
            positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :]
            output = self._model(
                ids, mask, position_ids=positions, cache=cache, use_cache=True, logits_to_keep=1
            )
            allowed = bytearray().join(matchers[row].compute_logit_bias() for row in active)
            forbidden = torch.frombuffer(allowed, dtype=torch.uint8).view(len(active), -1).to(device) == 0
            ids = output.logits[:, -1].masked_fill(forbidden, -torch.inf).argmax(1, keepdim=True)
            for row, token in zip(active, ids[:, 0].tolist(), strict=True):
                if not matchers[row].consume_token(token):
                    raise ValueError("The answer's schema cannot be enforced.")
                written[row].append(token)
            going = [place for place, row in enumerate(active) if not matchers[row].is_stopped()]
            if not going:
                break
            cache = output.cache
            if len(going) < len(active):
                cache.batch_select_indices(torch.tensor(going, device=device))
                active, ids, mask = [active[place] for place in going], ids[going], mask[going]
            mask = torch.nn.functional.pad(mask, (0, 1), value=1)
        return list(map(self._vocabulary.decode_bytes, written))
