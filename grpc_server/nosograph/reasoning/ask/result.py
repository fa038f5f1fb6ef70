"""What a tool gives, and how it is worded. No model writes an answer, so none can name what was not found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from nosograph.diagnosis.knowledge import CAUSES, HAS, LACKS
from nosograph.ontology.release import IS_A
from nosograph.reasoning.ask.facts import MATCHES, Facts, Link, Path

MOST_LISTED = 50
MOST_EVIDENCE = 1000
YES, NO = "Yes.", "No."
_VERBS = {
    IS_A: "is a kind of",
    HAS: "has the phenotype",
    LACKS: "lacks the phenotype",
    CAUSES: "is associated with",
}


class Declined(Exception):
    """There is no evidence for an answer. The message is a sentence for the caller, and for no log."""


class Forbidden(Declined):
    """Nor may another tool or a language model try."""


@dataclass(frozen=True)
class Result:
    # By id, the best first.
    paths: dict[str, Path]
    # With `noun`, a phrase such as "3 diseases" + "with Fever (HP:0001945)". Alone, the concepts' names.
    about: str = ""
    noun: str = ""
    # The concepts that `about` or `text` names.
    subjects: tuple[str, ...] = ()
    # The whole answer, where it is no list.
    text: str = ""
    # "Yes." or "No.", which goes before the rest.
    verdict: str = ""
    remark: str = ""
    # Evidence that is no path, such as a patient's row or a passage.
    records: Sequence[str] = field(default_factory=list)

    @property
    def phrase(self) -> str:
        return f"the {self.noun}s {self.about}" if self.noun else self.about


def concepts(facts: Facts, ids: Iterable[str], joint: str = " or ") -> Result:
    paths: dict[str, Path] = dict.fromkeys(ids, ())
    by_name: dict[str, list[str]] = {}
    for id_ in paths:
        by_name.setdefault((facts.concept(id_).name or id_).casefold(), []).append(id_)
    names = [f"{facts.concept(same[0]).name or same[0]} ({', '.join(same)})" for same in by_name.values()]
    return Result(paths, joint.join(names), subjects=tuple(paths))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int, total: int | None = None) -> str:
    rest = (len(items) if total is None else total) - min(most, len(items))
    return "; ".join(items[:most]) + (f"; and {rest:,} more" if rest else "")


def worded(facts: Facts, result: Result, most: int | None) -> str:
    most = most or MOST_LISTED
    if result.text:
        text = result.text
    elif not result.paths:
        text = f"The graph has no {result.noun} {result.about}."
    else:
        items = [facts.named(id_) + _detail(id_, path) for id_, path in islice(result.paths.items(), most)]
        total = len(result.paths)
        text = f"The graph has {counted(total, result.noun)} {result.about}: {listed(items, most, total)}."
    return f"{result.verdict} {text} {result.remark}".strip()


def joined(facts: Facts, results: Sequence[Result], most: int | None) -> Result:
    """Several answers as one."""
    return Result(
        {id_: path for each in results for id_, path in each.paths.items()},
        text=" ".join(worded(facts, each, most) for each in results),
        records=[line for each in results for line in evidence(facts, each)],
    )


def _detail(id_: str, path: Path) -> str:
    if path and path[0].type in MATCHES:
        return f", {path[0].type.lower().replace('_', ' ')}"
    return f", {percent(path[0].frequency)}" if path and path[0].end == id_ and path[0].frequency else ""


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def evidence(facts: Facts, result: Result) -> list[str]:
    lines = [drawn(facts, id_, path) for id_, path in islice(result.paths.items(), MOST_EVIDENCE) if path]
    lines += result.records
    shown = "\n".join(lines)
    bare = (*result.subjects, *(id_ for id_, path in result.paths.items() if not path and not result.records))
    lines += [node for id_ in bare if (node := _node(facts, id_)) not in shown]
    return list(dict.fromkeys(lines))


def drawn(facts: Facts, start: str, path: Iterable[Link]) -> str:
    """Such as "OMIM:154700 (Marfan syndrome) -HAS_PHENOTYPE-> HP:0001166 (Arachnodactyly)"."""
    text, at = _node(facts, start), start
    for link in path:
        if at not in (link.start, link.end):
            at = start if start in (link.start, link.end) else link.start
            text += f"; {_node(facts, at)}"
        label = f"{link.type} {percent(link.frequency)}" if link.frequency else link.type
        text += f" -{label}-> " if at == link.start else f" <-{label}- "
        at = link.other(at)
        text += _node(facts, at)
    return text


def stated(facts: Facts, link: Link) -> str:
    verb = link.type.lower().replace("_", " ")
    verb = _VERBS.get(link.type) or (f"has the {verb}" if link.type in MATCHES else verb)
    share = f" in {percent(link.frequency)} of cases" if link.frequency else ""
    return f"{facts.named(link.start)} {verb} {facts.named(link.end)}{share}."


def _node(facts: Facts, id_: str) -> str:
    name = facts.concept(id_).name
    return f"{id_} ({name})" if name else id_
