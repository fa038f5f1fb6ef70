"""noso.verify"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from nosograph import progress
from nosograph.config import Config
from nosograph.context import Context
from nosograph.diagnosis.knowledge import HAS, LACKS
from nosograph.errors import NosographError
from nosograph.learning.store import find_models
from nosograph.reasoning.verify.facts import open_facts
from nosograph.reasoning.verify.linking import Linker
from nosograph.reasoning.verify.proof import CONVERSE, Proof, contradiction, support
from nosograph.reasoning.verify.triples import Triple, relation_key

if TYPE_CHECKING:
    from nosograph.reasoning.verify.reviewer import Reviewer

MODEL = "verify/reviewer"
TRIPLES_PER_STEP = 4096

Verdict = Literal["supported", "contradicted", "plausible", "implausible", "unknown"]
ReviewerKind = Literal["embeddings", "languageModel"]


class VerifyConfig(Config):
    # By default, the one that did better in training.
    reviewer: ReviewerKind | Literal["none"] | None = None
    threshold: float = Field(0.5, ge=0, le=1)


@dataclass(slots=True)
class Checked:
    index: int
    head: str
    relation: str
    tail: str
    verdict: Verdict = "unknown"
    score: float | None = None
    path: Sequence[str] = ()
    head_id: str | None = None
    tail_id: str | None = None
    reason: str = ""

    @property
    def stands(self) -> bool:
        return self.verdict in ("supported", "plausible")


class Verifier:
    """Lives for one call."""

    def __init__(self, context: Context, config: VerifyConfig) -> None:
        self.facts = open_facts(context.graph)
        self._context = context
        self._config = config
        self._model = None if config.reviewer == "none" else find_models(context, MODEL).get("")
        if config.reviewer not in (None, "none", *(self._model.card["reviewers"] if self._model else ())):
            raise NosographError(
                f"No '{config.reviewer}' reviewer is trained. "
                f"Run noso.verify.train({{reviewer: '{config.reviewer}'}})."
            )
        self.linker = Linker(self.facts)
        known = (HAS, LACKS, *CONVERSE, *self.facts.relations)
        self._relations = {relation_key(each): each for each in known}

    def check(self, triples: Sequence[Triple]) -> Iterator[Checked]:
        for start in range(0, len(triples), TRIPLES_PER_STEP):
            rows, unsettled = [], []
            for index, triple in enumerate(triples[start : start + TRIPLES_PER_STEP], start):
                progress.report("Verifying", index, len(triples))
                rows.append(row := Checked(index, *triple))
                if not self._settle(row):
                    unsettled.append(row)
            if unsettled and self._reviewer:
                self._review(self._reviewer, unsettled)
            yield from rows

    def _settle(self, row: Checked) -> bool:
        """Fills in what the graph says. False if that leaves the triple to the reviewer."""
        heads, tails = self.linker.link(row.head), self.linker.link(row.tail)
        row.head_id, row.tail_id = next(iter(heads), None), next(iter(tails), None)
        is_exact = row.relation in self.facts.relations
        relation = row.relation if is_exact else self._relations.get(relation_key(row.relation))
        row.relation = relation or row.relation
        if not heads or not tails:
            row.reason = f"The {'tail' if heads else 'head'} names no concept, or is ambiguous."
        elif relation is None:
            row.reason = "The graph has no facts of this relationship type."
        else:
            pro = support(self.facts, heads, relation, tails)
            contra = contradiction(self.facts, heads, relation, tails)
            if pro and contra and pro.remove == contra.remove:
                row.reason = f"The graph says both {' '.join(pro.path)} and {' '.join(contra.path)}."
            elif pro and not (contra and contra.remove < pro.remove):
                _conclude(row, "supported", 1.0, pro, "The graph says so.")
            elif contra:
                _conclude(row, "contradicted", 0.0, contra, "The graph says the opposite.")
            else:
                row.reason = "The graph is silent, and no reviewer is in use: see noso.verify.train."
                return False
        return True

    @cached_property
    def _reviewer(self) -> Reviewer | None:
        if self._model is None:
            return None
        from nosograph.reasoning.verify.reviewer import Reviewer

        return Reviewer(self._context, self.facts, self._model, self._config.reviewer)

    def _review(self, reviewer: Reviewer, rows: Sequence[Checked]) -> None:
        """Where a name stands for several concepts, the likeliest pair counts."""
        cases = [
            (row, Triple(head, row.relation, tail))
            for row in rows
            for head, tail in product(self.linker.link(row.head), self.linker.link(row.tail))
        ]
        for row in rows:
            row.reason = "The graph is silent, and the reviewer has learnt nothing of such a triple."
        for (row, triple), score in zip(cases, reviewer.scores([each for _, each in cases]), strict=True):
            if score is not None and (row.score is None or score > row.score):
                row.verdict = "plausible" if score >= self._config.threshold else "implausible"
                row.score, row.head_id, row.tail_id = score, triple.head, triple.tail
                row.reason = f"The graph is silent. This is the estimate of the '{reviewer.kind}' reviewer."


def _conclude(row: Checked, verdict: Verdict, score: float, proof: Proof, reason: str) -> None:
    row.verdict, row.score, row.reason = verdict, score, reason
    row.path, row.head_id, row.tail_id = proof.path, proof.head, proof.tail


def verify(context: Context, triples: Sequence[Triple], config: VerifyConfig) -> Iterator[Checked]:
    return Verifier(context, config).check(triples)
