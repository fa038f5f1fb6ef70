"""The paths that support a triple, or contradict it."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from nosograph.diagnosis.knowledge import CAUSES, HAS, LACKS, PHENOTYPES
from nosograph.mapping import predicates
from nosograph.ontology.release import IS_A
from nosograph.reasoning.verify.facts import BACKWARDS, Facts, Path, reversed_path

EXACT, BROAD, NARROW, RELATED = (
    predicates.IN_FORCE[each]
    for each in (predicates.EXACT, predicates.BROAD, predicates.NARROW, predicates.RELATED)
)
# What says the same from the other end.
CONVERSE = {EXACT: EXACT, RELATED: RELATED, BROAD: NARROW, NARROW: BROAD, CAUSES: CAUSES}
OPPOSITE = {HAS: LACKS, LACKS: HAS}


class Proof(NamedTuple):
    # The lower, the more the statement is about this very head and tail. It wins over a higher one.
    remove: tuple[int, bool]
    path: Path
    head: str
    tail: str


def support(facts: Facts, heads: Sequence[str], relation: str, tails: Sequence[str]) -> Proof | None:
    """The best proof for any of the heads and any of the tails."""
    proofs = (
        Proof((borrowed, len(path) > borrowed + 3), path, head, tail)
        for head, tail in product(heads, tails)
        for borrowed, path in _paths(facts, head, relation, tail)
    )
    return min(proofs, key=lambda each: (each.remove, len(each.path)), default=None)


def contradiction(facts: Facts, heads: Sequence[str], relation: str, tails: Sequence[str]) -> Proof | None:
    if relation in OPPOSITE:
        return support(facts, heads, OPPOSITE[relation], tails)
    if relation == IS_A:
        for head, tail in product(heads, tails):
            if head != tail and (path := facts.above(tail).get(head)):
                return Proof((0, len(path) > 3), reversed_path(path), head, tail)
    return None


def _paths(facts: Facts, head: str, relation: str, tail: str) -> Iterator[tuple[int, Path]]:
    """Each path, after the length of its part that leads to a concept which stands in for the head."""
    if relation in (IS_A, HAS, LACKS):
        is_finding = facts.homes[tail].name == PHENOTYPES != facts.homes[head].name
        for start, way in _stand_ins(facts, head):
            if start == tail != head and (relation == IS_A or (relation == HAS and is_finding)):
                yield 0, way
            if relation != IS_A:
                yield from ((len(way) - 1, way + rest) for rest in _onwards(facts, start, relation, tail))
    elif relation == CAUSES:
        yield from ((0, (head, *rest)) for rest in _onwards(facts, head, relation, tail))
    elif tail in facts.tails(head, relation):
        # What a hierarchy means for any other relation is not known.
        yield 0, (head, relation, tail)
    if relation in CONVERSE and head in facts.tails(tail, CONVERSE[relation]):
        yield 0, (head, BACKWARDS + CONVERSE[relation], tail)


def _onwards(facts: Facts, start: str, relation: str, tail: str) -> Iterator[Path]:
    """To have a finding is to have its ancestors, and to lack one is to lack its descendants."""
    for end in facts.tails(start, relation):
        if relation != LACKS and (path := facts.above(end).get(tail)):
            yield relation, *path
        elif relation == LACKS and (path := facts.above(tail).get(end)):
            yield relation, *reversed_path(path)


def _stand_ins(facts: Facts, head: str) -> Iterator[tuple[str, Path]]:
    """What the head is a kind of. Only its own mappings count: a parent code often lumps unlike things."""
    yield from facts.above(head).items()
    mapped = (
        (EXACT, facts.tails(head, EXACT)),
        (BROAD, facts.tails(head, BROAD)),
        (BACKWARDS + EXACT, facts.heads(EXACT, head)),
    )
    for step, others in mapped:
        for other in others:
            yield from ((each, (head, step, *path)) for each, path in facts.above(other).items())
