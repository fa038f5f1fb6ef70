"""One question's calls of tools, within its limits."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from nosograph import progress
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.llm.choosing import ModelChoice
from nosograph.patients.chart import Chart, patient_id
from nosograph.reasoning.ask.facts import Facts
from nosograph.reasoning.ask.result import Declined, Forbidden, Result, listed

Tool = Callable[..., Result]


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    raise NosographError("Config keys 'source' and 'collection' take a name.")


class AskConfig(ModelChoice):
    source: Annotated[str | None, BeforeValidator(_text)] = None
    patient_id: Annotated[str | None, BeforeValidator(lambda value: patient_id("patientId", value))] = None
    collection: Annotated[str | None, BeforeValidator(_text)] = None
    top_k: int | None = Field(None, ge=1, le=1000)
    max_steps: int = Field(12, ge=1, le=50)
    timeout_seconds: float = Field(60, gt=0, le=3600)


@dataclass
class _Deadline:
    """A progress.Watcher that also ends work that takes too long."""

    outer: progress.Watcher | None
    at: float

    def check(self) -> None:
        if self.outer:
            self.outer.check()
        if time.monotonic() > self.at:
            raise NosographError(
                "The question was not answered in time. Raise the config key 'timeoutSeconds'."
            )

    def show(self, line: str) -> None:
        if self.outer:
            self.outer.show(line)


class Inquiry:
    def __init__(self, context: Context, facts: Facts, question: str, config: AskConfig) -> None:
        self.context, self.facts, self.question, self.config = context, facts, question, config
        self.llm = config.language_model(context.resources)
        self.top_k = config.top_k
        # The one patient who can be read. It is set before any tool runs, and no tool takes a patient's id.
        self.chart: Chart | None = None
        self.steps: list[str] = []
        # The question's words that the answer takes no account of, which it says first.
        self.passed_over: list[str] = []
        # Said after the answer.
        self.remarks: list[str] = []
        self._calls = 0
        self._deadline = _Deadline(progress.watcher.get(), float("inf"))

    @contextmanager
    def timed(self) -> Iterator[None]:
        self._deadline.at = time.monotonic() + self.config.timeout_seconds
        watching = progress.watcher.set(self._deadline)
        try:
            yield
        finally:
            progress.watcher.reset(watching)

    @property
    def seconds_left(self) -> float:
        return self._deadline.at - time.monotonic()

    def call(self, tool: Tool, *inputs: object) -> Result:
        progress.check()
        if self._calls == self.config.max_steps:
            raise Forbidden(f"It takes more than {self._calls} steps. Raise the config key 'maxSteps'.")
        self._calls += 1
        shown = f"{tool.__name__}({', '.join(map(_shown, inputs))})"
        try:
            result = tool(self, *inputs)
        except Declined as refusal:
            self.steps.append(f"{shown}: {refusal}")
            raise
        self.steps.append(f"{shown}: {len(result.paths) or len(result.records):,} found")
        return result


def _shown(value: object) -> str:
    return f"[{listed(list(value.paths), 3)}]" if isinstance(value, Result) else str(value)
