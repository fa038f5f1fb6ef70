"""noso.reason: generate, review, revise and answer (KGARevion, Su et al. 2025)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field, field_validator

from nosograph.arguments import limit_length
from nosograph.context import Context
from nosograph.diagnosis.knowledge import HAS
from nosograph.errors import NosographError
from nosograph.llm.choosing import choose
from nosograph.reasoning.reason import prompts
from nosograph.reasoning.reason.evidence import Evidence
from nosograph.reasoning.reason.reading import read_question
from nosograph.reasoning.verify.triples import Triple
from nosograph.reasoning.verify.verify import Checked, Verifier, VerifyConfig

MAX_QUESTION_LENGTH = 10_000
MAX_CHOICE_LENGTH = 1000
MAX_CHOICES = 26
NO_EVIDENCE = "The graph holds no evidence for an answer."


class ReasonConfig(VerifyConfig):
    """By default the model generates and decides, unless it is the small one that is built in."""

    choices: list[str] = Field(default_factory=list)
    rounds: int = Field(1, ge=0, le=5)
    # False leaves only the triples that the graph offers.
    generate: bool | None = None
    decide: Literal["graph", "model"] | None = None
    # Whether a choice that nothing backs may be the answer.
    guess: bool = False

    @field_validator("choices", mode="before")
    @classmethod
    def _texts(cls, values: Any) -> Any:
        """The usual message would quote them, and they may be about a patient."""
        is_texts = isinstance(values, list) and all(isinstance(each, str) and each.strip() for each in values)
        if not is_texts or len(values) == 1 or len(values) > MAX_CHOICES:
            raise NosographError(
                f"Config key 'choices' should be a list of 2 to {MAX_CHOICES} texts, none empty."
            )
        limit_length("A choice", max(values, key=len, default=""), MAX_CHOICE_LENGTH)
        return values


@dataclass
class Reasoned:
    answer: str
    choice: int | None
    backed: bool
    triples: list[list[str | None]]
    paths: list[Sequence[str]]
    statements: list[str]
    reviewed: list[dict[str, object]]


@dataclass(frozen=True)
class _Step:
    # The choice that the triple is for. An open question has one line of thought.
    line: int
    origin: Literal["graph", "model"]
    round: int
    triple: Checked


def reason(context: Context, question: str, config: ReasonConfig) -> list[Reasoned]:
    limit_length("The question", question, MAX_QUESTION_LENGTH)
    return [_Reasoning(context, question, config).answer()]


class _Reasoning:
    def __init__(self, context: Context, question: str, config: ReasonConfig) -> None:
        self._resources, self._question, self._config = context.resources, question, config
        self._verifier = Verifier(context, config)
        self._facts = self._verifier.facts
        self._reading = read_question(context.resources, self._verifier, question, config.choices)
        self._evidence = Evidence(self._facts, self._reading)
        is_small = context.resources.settings.llm_is_small
        self._graph_decides = config.decide == "graph" if config.decide else is_small
        self._generates = not is_small if config.generate is None else config.generate
        self._steps: list[_Step] = []

    def answer(self) -> Reasoned:
        evidence, choices = self._evidence, self._config.choices
        offered = list(map(evidence.for_choice, self._reading.choices)) or [evidence.for_open_question()]
        self._review(dict(enumerate(offered)), "graph", 0)
        if self._generates:
            self._generate_and_revise(len(offered))
        choice, used = self._choose() if choices else (None, self._select())
        used = list({(each.head_id, each.relation, each.tail_id): each for each in used}.values())
        statements = list(map(self._statement, used))
        return Reasoned(
            " ".join(dict.fromkeys(statements)) or NO_EVIDENCE if choice is None else choices[choice],
            choice,
            bool(used),
            [[each.head_id, each.relation, each.tail_id] for each in used],
            [each.path for each in used],
            statements,
            [self._described(each) for each in self._steps],
        )

    def _generate_and_revise(self, lines: int) -> None:
        choices = self._config.choices
        cases: dict[int, dict[str, object]] = {
            line: {"question": self._question} | ({"choice": choices[line]} if choices else {})
            for line in range(lines)
        }
        for round_ in range(self._config.rounds + 1):
            proposed = prompts.propose(
                self._resources.llm(), self._facts.relations or [HAS], list(cases.values()), round_ > 0
            )
            fresh = self._review(dict(zip(cases, proposed, strict=True)), "model", round_)
            failing = dict.fromkeys(each.line for each in fresh if not each.triple.stands)
            cases = {line: cases[line] | {"rejected": self._rejected(line)} for line in failing}
            if not cases:
                return

    def _review(
        self, proposed: dict[int, list[Triple]], origin: Literal["graph", "model"], round_: int
    ) -> list[_Step]:
        """Checks the triples that their line has not seen, and returns their steps."""
        seen = {(each.line, each.triple.head, each.triple.relation, each.triple.tail) for each in self._steps}
        pairs = dict.fromkeys((line, each) for line, triples in proposed.items() for each in triples)
        new = [(line, triple) for line, triple in pairs if (line, *triple) not in seen]
        checked = self._verifier.check([triple for _, triple in new])
        steps = [_Step(line, origin, round_, each) for (line, _), each in zip(new, checked, strict=True)]
        self._steps += steps
        return steps

    def _rejected(self, line: int) -> list[dict[str, str]]:
        triples = (each.triple for each in self._steps if each.line == line and each.origin == "model")
        return [
            {"head": each.head, "relation": each.relation, "tail": each.tail}
            | {"reason": each.reason if each.verdict == "unknown" else each.verdict}
            for each in triples
            if not each.stands
        ]

    def _standing(self, line: int) -> list[Checked]:
        return [each.triple for each in self._steps if each.line == line and each.triple.stands]

    def _choose(self) -> tuple[int | None, list[Checked]]:
        """The choice, and the triples that back it."""
        lines = range(len(self._config.choices))
        standing = list(map(self._standing, lines))
        weights, links = zip(
            *map(self._evidence.weigh, self._reading.choices, standing, strict=True), strict=True
        )
        if self._reading.is_excluding:
            # What backs the odd one out is that the graph denies it, or bears out all the others.
            backing = [
                links[line] if weights[line] < 0 else _of_all_others(line, weights, links) for line in lines
            ]
            weights = tuple(-each for each in weights)
        else:
            backing = [links[line] if weights[line] > 0 else [] for line in lines]
        backed = [line for line in lines if backing[line]]
        if not backed and not self._config.guess:
            return None, []
        candidates = list(lines)
        if self._graph_decides and backed:
            highest = max(weights[line] for line in backed)
            candidates = [line for line in backed if weights[line] == highest]
        choice = candidates[0]
        if len(candidates) > 1:
            facts = list(
                dict.fromkeys(self._statement(each) for line in candidates for each in standing[line])
            )
            texts = [self._config.choices[line] for line in candidates]
            choice = candidates[prompts.best_choice(self._resources.llm(), self._question, texts, facts)]
        return choice if backing[choice] or self._config.guess else None, backing[choice]

    def _select(self) -> list[Checked]:
        """The triples that answer an open question."""
        if self._graph_decides:
            return [each.triple for each in self._steps if each.origin == "graph" and each.triple.stands]
        standing = self._standing(0)
        facts = list(map(self._statement, standing))
        return [standing[each] for each in choose(self._resources.llm(), self._question, facts, len(facts))]

    def _statement(self, triple: Checked) -> str:
        head, tail = (self._facts.name(each or "") for each in (triple.head_id, triple.tail_id))
        caution = " (plausible, but not in the graph)" if triple.verdict == "plausible" else ""
        return f"{head} {triple.relation.replace('_', ' ').lower()} {tail}{caution}."

    def _described(self, step: _Step) -> dict[str, object]:
        triple = step.triple
        return {
            "choice": step.line if self._config.choices else None,
            "origin": step.origin,
            "round": step.round,
            "triple": [triple.head, triple.relation, triple.tail],
            "verdict": triple.verdict,
            "score": triple.score,
        }


def _of_all_others(line: int, weights: Sequence[float], links: Sequence[list[Checked]]) -> list[Checked]:
    others = [each for each in range(len(weights)) if each != line]
    is_odd = weights[line] == 0 and all(weights[each] > 0 for each in others)
    return [triple for each in others for triple in links[each]] if is_odd else []
