"""The triples that the graph itself offers for a question, and how much triples speak for an answer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from math import log

from nosograph import progress
from nosograph.diagnosis.knowledge import CAUSES, HAS, LACKS
from nosograph.ontology.release import IS_A
from nosograph.reasoning.reason.reading import Named, Reading
from nosograph.reasoning.verify.facts import Facts
from nosograph.reasoning.verify.proof import CONVERSE, support
from nosograph.reasoning.verify.triples import Triple
from nosograph.reasoning.verify.verify import Checked

MOST_DISEASES = 10
MOST_TRIPLES = 200
# An estimate counts for less than a statement, however sure the reviewer is.
PLAUSIBLE_SHARE = 0.25


class Evidence:
    """Lives for one question."""

    def __init__(self, facts: Facts, reading: Reading) -> None:
        self._facts = facts
        self._reading = reading
        self._holders = cache(facts.holders)
        # That two names are one thing says nothing for either.
        idle = CONVERSE.keys() - {CAUSES} | (set() if reading.is_about_hierarchy else {IS_A})
        self._relations = [each for each in facts.relations if each not in idle]

    def for_choice(self, ids: Sequence[str]) -> list[Triple]:
        """Links to what the question names. A gene has them through its diseases too."""
        triples = [each for named in self._reading.named for each in self._between(ids, named.ids)]
        for gene in ids:
            for disease in self._facts.tails(gene, CAUSES):
                onwards = [
                    each for named in self._reading.named for each in self._stated([disease], HAS, named.ids)
                ]
                triples += [Triple(gene, CAUSES, disease), *onwards] if onwards else []
        return triples

    def for_open_question(self) -> list[Triple]:
        facts, reading = self._facts, self._reading
        present = [each for each in reading.named if not each.is_absent]
        ids = [curie for each in present for curie in each.ids]
        triples = []
        if reading.is_yes_or_no and not reading.wanted:
            triples = [each for a, b in combinations(present, 2) for each in self._between(a.ids, b.ids)]
        elif reading.wanted == "phenotype":
            relation = LACKS if reading.is_excluding else HAS
            triples = [Triple(each, relation, tail) for each in ids for tail in facts.tails(each, relation)]
        elif reading.wanted == "gene" and not reading.is_excluding:
            triples = [Triple(gene, CAUSES, each) for each in ids for gene in facts.heads(CAUSES, each)]
        elif reading.wanted == "disease" and not reading.is_excluding:
            triples = [each for disease in self._diseases(present) for each in self.for_choice([disease])]
        return triples[:MOST_TRIPLES]

    def weigh(self, ids: Sequence[str], standing: Sequence[Checked]) -> tuple[float, list[Checked]]:
        """The information in a choice's links to the question, and those links. Each named thing counts once."""
        bridges = {each.tail_id: each for each in standing if each.relation == CAUSES and each.head_id in ids}
        own = {*ids, *bridges}
        total, used = 0.0, []
        for named in self._reading.named:
            weighed = [(self._weight(each, named), each) for each in standing if _joins(each, own, named)]
            weight, best = max(weighed, key=lambda each: each[0], default=(0, None))
            if best and weight:
                total += weight
                used += [bridges[best.head_id], best] if best.head_id in bridges else [best]
        return total, used

    def _weight(self, triple: Checked, named: Named) -> float:
        if triple.relation not in self._relations or (named.is_absent and triple.relation != LACKS):
            return 0
        weight = self._information(HAS if triple.relation == LACKS else triple.relation, triple.tail_id or "")
        if triple.verdict == "plausible":
            weight *= PLAUSIBLE_SHARE * (triple.score or 0)
        return -weight if triple.relation == LACKS and not named.is_absent else weight

    def _information(self, relation: str, tail: str) -> float:
        return log((2 + len(self._facts.links(relation))) / (1 + len(self._holders(relation, tail))))

    def _diseases(self, present: Sequence[Named]) -> list[str]:
        """Those that are linked to most of what is named, and among them to the most telling."""
        counts: Counter[str] = Counter()
        for named in present:
            progress.check()
            holders = (
                self._holders(HAS, each) | self._facts.tails(each, CAUSES).keys() for each in named.ids
            )
            counts.update(set().union(*holders))
        most = max(counts.values(), default=0)
        best = [disease for disease, count in counts.items() if count == most]
        # The fewer other findings a disease has, the better these fit it.
        return sorted(best, key=lambda each: (len(self._facts.tails(each, HAS)), each))[:MOST_DISEASES]

    def _between(self, ours: Sequence[str], theirs: Sequence[str]) -> Iterator[Triple]:
        progress.check()
        if set(ours).isdisjoint(theirs):
            for relation in self._relations:
                yield from self._stated(ours, relation, theirs)
                yield from self._stated(theirs, relation, ours)

    def _stated(self, heads: Sequence[str], relation: str, tails: Sequence[str]) -> list[Triple]:
        """Read forwards only, so that no link comes twice."""
        proof = support(self._facts, heads, relation, tails)
        is_forwards = proof and (relation not in CONVERSE or proof.path[1] == relation)
        return [Triple(proof.head, relation, proof.tail)] if proof and is_forwards else []


def _joins(triple: Checked, own: set[str | None], named: Named) -> bool:
    head, tail = triple.head_id, triple.tail_id
    return (head in own and tail in named.ids) or (tail in own and head in named.ids)
