"""A language model chooses among a doubtful subject's best candidates, and says how they relate and why."""

import re
from collections import Counter
from textwrap import shorten
from typing import Any, Literal

from pydantic import Field, create_model

from nosograph import progress
from nosograph.context import Context
from nosograph.learning.store import StoredModel
from nosograph.llm.prompt import Answer, Prompt
from nosograph.mapping.predicates import BROAD, EXACT, NARROW, NO_MATCH, RELATED
from nosograph.mapping.ranking import Candidate, Ranking
from nosograph.mapping.stages.doubt import in_doubt, settle
from nosograph.ontology.ontology import Ontology
from nosograph.retrieval.names import Name

SHOWN = 5
SUBJECTS_PER_STEP = 1024
TEXT_LENGTH = 200
# What a choice adds to its candidate's score. The default model may only break near ties.
WEIGHT = 0.15
SMALL_MODEL_WEIGHT = 0.01
PREDICATES = {"same": EXACT, "broader": BROAD, "narrower": NARROW, "related": RELATED}
INSTRUCTION = (
    "You map a concept to another terminology. Choose the candidate that means the same as the concept, "
    f'or else the closest one that is always true of it, or else "{NO_MATCH}". Answer in JSON with "choice" '
    '(the name), "relation" (the candidate is "same", "broader", "narrower" or only "related") and "reason" '
    "(one short sentence)."
)


class Choice(Answer):
    choice: str
    relation: Literal["same", "broader", "narrower", "related"]
    reason: str = Field(max_length=TEXT_LENGTH)


def rerank(context: Context, model: StoredModel | None, ranking: Ranking) -> None:
    settings = context.resources.settings
    usual = SMALL_MODEL_WEIGHT if settings.llm_is_small else WEIGHT
    weight = usual if settings.llm_weight is None else settings.llm_weight
    doubtful = list(in_doubt(ranking).items())
    task = "Asking the language model"
    for number, batch in enumerate(progress.batches(task, doubtful, SUBJECTS_PER_STEP)):
        options = [_options(ranking.target, candidates[:SHOWN]) for _, candidates in batch]
        prompts = [_prompt(ranking, subject, each) for (subject, _), each in zip(batch, options, strict=True)]
        part = f"{task}, part {number + 1} of {-(-len(doubtful) // SUBJECTS_PER_STEP)}"
        answers = context.resources.llm().answer(prompts, part, about=[ranking.source, ranking.target])
        for (_, candidates), shown, answer in zip(batch, options, answers, strict=True):
            _note(answer, shown)
            # A model too weak to move the ranking has no say in what comes into force.
            for candidate in shown.values() if weight <= SMALL_MODEL_WEIGHT else ():
                candidate.verdict = None
            if chosen := shown.get(answer.choice):
                chosen.score += weight
                settle(candidates)


def _options(target: Ontology, candidates: list[Candidate]) -> dict[str, Candidate]:
    """By name, which small models choose far better than numbers; with the id where a name is not enough."""
    names = [_clipped(target.concepts[each.object].name or each.object_name.text) for each in candidates]
    uses = Counter([*names, NO_MATCH])
    return {
        name if uses[name] == 1 else f"{name} ({target.concepts[candidate.object].id})": candidate
        for name, candidate in zip(names, candidates, strict=True)
    }


def _prompt(ranking: Ranking, subject: int, options: dict[str, Candidate]) -> Prompt[Choice]:
    progress.check()
    ours = [each.subject_name for each in options.values()]
    name = _clipped(ranking.source.concepts[subject].name or ours[0].text)
    data = {
        "candidates": [
            _described(ranking.target, each.object, label, [each.object_name], ranking.titles_only)
            for label, each in options.items()
        ],
        "concept": _described(ranking.source, subject, name, ours, ranking.titles_only),
    }
    choices: Any = Literal[(*options, NO_MATCH)]
    return Prompt(INSTRUCTION, data, create_model("Choice", __base__=Choice, choice=(choices, ...)))


def _described(
    ontology: Ontology, position: int, label: str, matched: list[Name], titles_only: bool
) -> dict[str, object]:
    concept = ontology.concepts[position]
    parents = [ontology.concepts[parent].name for parent in sorted(ontology.parents[position])[:3]]
    facts = {
        "name": label,
        **{name.kind.word: _clipped(name.text) for name in reversed(matched) if name.text != concept.name},
        "definition": None if titles_only else _clipped(concept.definition or ""),
        "is a": [_clipped(name) for name in parents if name],
    }
    return {key: value for key, value in facts.items() if value}


def _clipped(text: str) -> str:
    return shorten(text, TEXT_LENGTH, placeholder="...") if len(text) > TEXT_LENGTH else text


def _note(answer: Choice, shown: dict[str, Candidate]) -> None:
    reason = " ".join(answer.reason.split())
    if len(answer.reason) == TEXT_LENGTH:
        # The schema ended it, perhaps in mid-sentence, so only whole sentences are kept.
        reason = re.sub(r"[^.]*$", "", reason)
    saying = f', saying: "{reason}"' if reason else "."
    if chosen := shown.get(answer.choice):
        chosen.verdict = PREDICATES[answer.relation]
        chosen.evidence += (f"The language model chose it as {chosen.verdict}{saying}",)
    else:
        for candidate in shown.values():
            candidate.verdict = NO_MATCH
            candidate.evidence += (f"The language model chose none of the candidates{saying}",)
