"""A language model, wherever it runs."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

import orjson
import xxhash

from nosograph import progress
from nosograph.disk_cache import DiskCache
from nosograph.llm.prompt import Answer, Prompt
from nosograph.ontology.ontology import Ontology
from nosograph.settings import Settings


class Backend(Protocol):
    # Differs whenever the answers would.
    key: str

    def generate[A: Answer](self, prompts: Sequence[Prompt[A]]) -> Iterator[tuple[int, A]]:
        """Each prompt's position and answer, as they become ready."""


class LanguageModel:
    def __init__(self, backend: Backend, cache: Path) -> None:
        self._backend = backend
        self._cache = DiskCache(cache)

    def answer[A: Answer](
        self, prompts: Sequence[Prompt[A]], task: str, about: Sequence[Ontology] = ()
    ) -> list[A]:
        """Whole answers that fit their forms, in order, or else a NosographError.

        `about` vouches that the prompts hold nothing but these ontologies' text. Only then are the answers
        kept on disk, each as it arrives, so that an interrupted run resumes.
        """
        if not about or any(ontology.snapshot.uncommitted for ontology in about):
            answers = dict(self._generate(prompts, range(len(prompts)), task))
        else:
            answers = self._remembered(prompts, task)
        return [answers[index] for index in range(len(prompts))]

    def _remembered[A: Answer](self, prompts: Sequence[Prompt[A]], task: str) -> dict[int, A]:
        keys = [
            xxhash.xxh3_128_digest(orjson.dumps([self._backend.key, prompt.messages, prompt.schema]))
            for prompt in prompts
        ]
        kept: dict[bytes, bytes] = {}
        for batch in progress.batches(task, keys, 1000):
            kept.update(self._cache.get(batch))
        answers = {
            index: prompts[index].answer.model_validate_json(kept[key])
            for index, key in enumerate(keys)
            if key in kept
        }
        missing = [index for index in range(len(prompts)) if index not in answers]
        for index, answer in self._generate(prompts, missing, task):
            answers[index] = answer
            self._cache.put({keys[index]: answer.model_dump_json(by_alias=True).encode()})
        return answers

    def _generate[A: Answer](
        self, prompts: Sequence[Prompt[A]], wanted: Sequence[int], task: str
    ) -> Iterator[tuple[int, A]]:
        done = len(prompts) - len(wanted)
        progress.report(task, done, len(prompts))
        for index, answer in self._backend.generate([prompts[each] for each in wanted]):
            done += 1
            yield wanted[index], answer
            progress.report(task, done, len(prompts))


def load_language_model(settings: Settings) -> LanguageModel:
    cache = settings.home / "cache" / "answers.sqlite"
    if settings.llm_url:
        from nosograph.llm.remote import RemoteBackend

        return LanguageModel(RemoteBackend(settings), cache)
    from nosograph.llm.embedded import EmbeddedBackend

    return LanguageModel(EmbeddedBackend(settings), cache)
