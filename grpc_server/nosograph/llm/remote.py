"""Answers from an OpenAI-compatible server, which batches the requests that it has in hand."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from pydantic import ValidationError

from nosograph.endpoint import Endpoint, UnusableReply
from nosograph.llm.prompt import Answer, Prompt
from nosograph.settings import Settings


class RemoteBackend:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._endpoint = Endpoint(settings, "llm")
        self.key = f"{self._endpoint.url} {settings.llm_model}"

    def generate[A: Answer](self, prompts: Sequence[Prompt[A]]) -> Iterator[tuple[int, A]]:
        requests = ((self._body(prompt), partial(_answer, prompt.answer)) for prompt in prompts)
        return self._endpoint.post("chat/completions", requests)

    def _body[A: Answer](self, prompt: Prompt[A]) -> dict[str, Any]:
        return {
            "model": self._settings.llm_model,
            "messages": prompt.messages,
            "temperature": 0,
            "max_completion_tokens": self._settings.llm_max_tokens,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": prompt.schema, "strict": True},
            },
        }


def _answer[A: Answer](form: type[A], reply: Any) -> A:
    (choice,) = reply["choices"]
    if choice["finish_reason"] != "stop":
        raise UnusableReply("cut its answer off. Raise NOSOGRAPH_LLM_MAX_TOKENS, or its context length.")
    try:
        return form.model_validate_json(choice["message"]["content"])
    except ValidationError:
        raise UnusableReply(
            "gave an answer that does not fit the JSON schema. Use a server that obeys response_format, "
            "such as vLLM or llama.cpp."
        ) from None
