"""What `noso.reason` asks the language model."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from nosograph.llm.model import LanguageModel
from nosograph.llm.prompt import Answer, Prompt
from nosograph.reasoning.verify.triples import Triple

TRIPLES_PER_PROMPT = 3
Name = Annotated[str, Field(max_length=80)]

_FORM = (
    f'Answer in JSON with "triples", at most {TRIPLES_PER_PROMPT}. Each has "head" and "tail", the standard '
    'names of a disease, a finding or a gene, and "relation", one of "relations". A disease HAS_PHENOTYPE a '
    "finding, and a gene is ASSOCIATED_WITH a disease."
)
_GENERATE = (
    "State medical facts that help to answer the question. If a choice is given, state facts that link that "
    f"choice to the question. {_FORM}"
)
_REVISE = (
    "A knowledge graph did not confirm the rejected triples, each for the reason given. Correct them, or state "
    f"other facts that help to answer the question. Do not repeat one. {_FORM}"
)
_CHOOSE = (
    'Answer the medical question in JSON with "choice", the letter of the best choice. Use the facts, if any.'
)


def propose(
    llm: LanguageModel, relations: Sequence[str], cases: Sequence[Mapping[str, object]], is_revision: bool
) -> list[list[Triple]]:
    triple: Any = create_model("Triple", __base__=Answer, head=Name, relation=_one_of(relations), tail=Name)
    form = create_model(
        "Triples", __base__=Answer, triples=(list[triple], Field(max_length=TRIPLES_PER_PROMPT))
    )
    instruction, task = (_REVISE, "Revising triples") if is_revision else (_GENERATE, "Generating triples")
    answers: list[Any] = llm.answer(
        [Prompt(instruction, {"relations": relations, **case}, form) for case in cases], task
    )
    return [[Triple(each.head, each.relation, each.tail) for each in answer.triples] for answer in answers]


def best_choice(llm: LanguageModel, question: str, choices: Sequence[str], facts: Sequence[str]) -> int:
    lettered = dict(zip(ascii_uppercase, choices, strict=False))
    form = create_model("Choice", __base__=Answer, choice=_one_of(list(lettered)))
    data = {"facts": facts, "question": question, "choices": lettered}
    answers: list[Any] = llm.answer([Prompt(_CHOOSE, data, form)], "Answering")
    return ascii_uppercase.index(answers[0].choice)


def _one_of(values: Sequence[str]) -> Any:
    return Literal[tuple(values)]
