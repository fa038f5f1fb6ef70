"""Whether a language model takes part in an answer, and its choice among statements."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field, create_model

from nosograph.config import Config
from nosograph.context import Resources
from nosograph.llm.model import LanguageModel
from nosograph.llm.prompt import Answer, Prompt

MOST_CHOSEN = 6
_INSTRUCTION = """You get a question and numbered statements. Answer in JSON with "numbers": those of up to \
{most} statements that together answer the question, in the order in which to read them. If they do not \
answer it, or are about something else, give an empty list."""


class ModelChoice(Config):
    llm: bool | None = None

    def language_model(self, resources: Resources) -> LanguageModel | None:
        """By default, any but the small embedded one, which chooses worse than code."""
        is_wanted = not resources.settings.llm_is_small if self.llm is None else self.llm
        return resources.llm() if is_wanted else None


def choose(
    llm: LanguageModel, question: str, statements: Sequence[str], most: int = MOST_CHOSEN
) -> list[int]:
    """The positions of the statements that answer the question."""
    if not statements:
        return []
    number: Any = Literal[tuple(range(1, len(statements) + 1))]
    form = create_model("Chosen", __base__=Answer, numbers=(list[number], Field(max_length=most)))
    data = {"statements": {str(at): each for at, each in enumerate(statements, 1)}, "question": question}
    (chosen,) = llm.answer([Prompt(_INSTRUCTION.format(most=most), data, form)], "Choosing evidence")
    return [each - 1 for each in dict.fromkeys(chosen.model_dump()["numbers"])]
