"""Tools that follow the graph's links."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from nosograph.diagnosis.knowledge import CAUSES, HAS, LACKS
from nosograph.mapping.predicates import BROAD, EXACT, IN_FORCE
from nosograph.ontology.release import IS_A, prefix_of
from nosograph.reasoning.ask.facts import MATCHES, Facts, Link, Path
from nosograph.reasoning.ask.inquiry import Inquiry
from nosograph.reasoning.ask.language.vocabulary import Cue
from nosograph.reasoning.ask.result import MOST_LISTED, Declined, Result, counted, drawn, percent, stated

INHERITANCE, ONSET = "HP:0000005", "HP:0003674"
IMPLYING = (IN_FORCE[EXACT], IN_FORCE[BROAD])
Reached = Iterable[tuple[str, Path]]


def _followed(given: Result, noun: str, joint: str, reach: Callable[[str], Reached]) -> Result:
    """Of several paths to one concept, the shortest stays, and then the most frequent."""

    def rank(path: Path) -> tuple[int, float]:
        return len(path), -(path[0].frequency or 0)

    paths: dict[str, Path] = {}
    for start, before in given.paths.items():
        for id_, steps in reach(start):
            path = steps + before
            if id_ not in paths or rank(path) < rank(paths[id_]):
                paths[id_] = path
    ranked = dict(sorted(paths.items(), key=lambda each: rank(each[1])))
    return Result(ranked, f"{joint} {given.phrase}", noun, given.subjects, records=given.records)


def _across(id_: str, links: Iterable[Link]) -> Reached:
    return ((link.other(id_), (link,)) for link in links)


def _require(facts: Facts, given: Result, *kinds: Cue) -> None:
    if given.paths and not any(facts.kind(each) in kinds for each in given.paths):
        raise Declined(
            f"This is known only of a {' or a '.join(kinds)}, and the graph has none by that name."
        )


def phenotypes(inquiry: Inquiry, given: Result) -> Result:
    """The signs and symptoms of diseases, with their frequencies."""
    facts = inquiry.facts
    _require(facts, given, Cue.DISEASE)
    annotated = {id_: facts.leaving(id_, HAS) for id_ in given.paths}
    findings = {
        id_: [each for each in links if facts.is_finding(each.end)] for id_, links in annotated.items()
    }
    result = _followed(given, "phenotype", "of", lambda id_: _across(id_, findings[id_]))
    if given.noun or len(given.paths) > 3:
        return result
    shares = []
    for id_, links in annotated.items():
        traits = len(links) - len(findings[id_])
        if traits or (links and len(annotated) > 1):
            more = f", or {len(links)} with its inheritance and course" if traits else ""
            shares.append(f"{id_} has {len(findings[id_])}{more}.")
    return replace(result, remark=" ".join(shares))


def absent_phenotypes(inquiry: Inquiry, given: Result) -> Result:
    """The findings that diseases are known not to have."""
    _require(inquiry.facts, given, Cue.DISEASE)
    return _followed(
        given,
        "phenotype",
        "known to be absent in",
        lambda id_: _across(id_, inquiry.facts.leaving(id_, LACKS)),
    )


def _traits(facts: Facts, given: Result, root: str, noun: str) -> Result:
    _require(facts, given, Cue.DISEASE)
    terms = facts.below(root)
    result = _followed(
        given,
        noun,
        "for",
        lambda id_: _across(id_, (each for each in facts.leaving(id_, HAS) if each.end in terms)),
    )
    if not result.paths:
        raise Declined(f"No {noun} is recorded for that disease.")
    if len({facts.concept(each).name for each in given.paths}) == 1:
        return result
    # Several diseases need not agree.
    links = [link for id_ in given.paths for link in facts.leaving(id_, HAS) if link.end in terms][
        :MOST_LISTED
    ]
    records = [*result.records, *(drawn(facts, each.start, [each]) for each in links)]
    return replace(result, remark=" ".join(stated(facts, each) for each in links), records=records)


def inheritance(inquiry: Inquiry, given: Result) -> Result:
    """How diseases are inherited."""
    return _traits(inquiry.facts, given, INHERITANCE, "inheritance pattern")


def onset(inquiry: Inquiry, given: Result) -> Result:
    """At what age diseases begin."""
    return _traits(inquiry.facts, given, ONSET, "onset")


def diseases(inquiry: Inquiry, given: Result) -> Result:
    """The diseases of genes, or those that have a phenotype or any more specific one."""
    facts = inquiry.facts
    _require(facts, given, Cue.PHENOTYPE, Cue.GENE, Cue.TERM)

    def reach(id_: str) -> Iterator[tuple[str, Path]]:
        yield from _across(id_, facts.leaving(id_, CAUSES))
        for term, path in facts.below(id_).items():
            yield from ((link.start, (link, *path)) for link in facts.arriving(term, HAS))

    is_gene = any(facts.kind(each) is Cue.GENE for each in given.paths)
    result = _followed(given, "disease", "associated with" if is_gene else "with", reach)
    direct = sum(len(path) == 1 for path in result.paths.values())
    if given.noun or direct == len(result.paths):
        return result
    return replace(
        result, remark=f"Of these, {direct:,} have the term itself, and the others a more specific one."
    )


def diseases_lacking(inquiry: Inquiry, given: Result) -> Result:
    """The diseases that are known not to have a phenotype."""
    return _followed(
        given, "disease", "known to lack", lambda id_: _across(id_, inquiry.facts.arriving(id_, LACKS))
    )


def genes(inquiry: Inquiry, given: Result) -> Result:
    """The genes of diseases."""
    _require(inquiry.facts, given, Cue.DISEASE)
    return _followed(
        given, "gene", "associated with", lambda id_: _across(id_, inquiry.facts.arriving(id_, CAUSES))
    )


def mappings(inquiry: Inquiry, given: Result) -> Result:
    """The HPO terms that codes are mapped to, or the codes that are mapped to a term."""
    facts = inquiry.facts
    result = _followed(
        given,
        "mapping",
        "in force for",
        lambda id_: _across(id_, facts.leaving(id_, *MATCHES) + facts.arriving(id_, *MATCHES)),
    )
    if not result.paths:
        return replace(result, remark="noso.map.stream gives candidates.")
    return replace(
        result, paths=dict(sorted(result.paths.items(), key=lambda each: MATCHES.index(each[1][0].type)))
    )


def implied_phenotypes(inquiry: Inquiry, given: Result) -> Result:
    """The phenotypes that a patient with these codes has."""
    return _followed(
        given, "phenotype", "implied by", lambda id_: _across(id_, inquiry.facts.leaving(id_, *IMPLYING))
    )


def parents(inquiry: Inquiry, given: Result) -> Result:
    """The concepts directly above."""
    return _followed(given, "parent", "of", lambda id_: _across(id_, inquiry.facts.leaving(id_, IS_A)))


def children(inquiry: Inquiry, given: Result) -> Result:
    """The concepts directly below."""
    return _followed(
        given, "direct subtype", "of", lambda id_: _across(id_, inquiry.facts.arriving(id_, IS_A))
    )


def ancestors(inquiry: Inquiry, given: Result) -> Result:
    """All concepts above."""
    return _followed(given, "ancestor", "of", lambda id_: list(inquiry.facts.above(id_).items())[1:])


def descendants(inquiry: Inquiry, given: Result) -> Result:
    """All concepts below."""
    return _followed(given, "descendant", "of", lambda id_: list(inquiry.facts.below(id_).items())[1:])


def under(inquiry: Inquiry, given: Result, broader: Result) -> Result:
    """Those of the first input that are, or lie under, the second, such as an organ system."""
    below = {id_: path for each in broader.paths for id_, path in inquiry.facts.below(each).items()}
    paths = {id_: path + below[id_] for id_, path in given.paths.items() if id_ in below}
    return _narrowed(given, paths, f"under {broader.phrase}", broader)


def outside(inquiry: Inquiry, given: Result, broader: Result) -> Result:
    """Those of the first input that neither are, nor lie under, the second."""
    inside = under(inquiry, given, broader).paths
    paths = {id_: path for id_, path in given.paths.items() if id_ not in inside}
    return _narrowed(given, paths, f"other than {broader.phrase}", broader)


def both(_: Inquiry, first: Result, second: Result) -> Result:
    """What is in both inputs."""
    paths = {id_: path + second.paths[id_] for id_, path in first.paths.items() if id_ in second.paths}
    return _narrowed(first, paths, f"and also {second.about}", second)


def either(_: Inquiry, first: Result, second: Result) -> Result:
    """What is in either input."""
    return _narrowed(first, first.paths | second.paths | first.paths, f"or {second.about}", second)


def without(_: Inquiry, first: Result, second: Result) -> Result:
    """What is in the first input and not in the second."""
    paths = {id_: path for id_, path in first.paths.items() if id_ not in second.paths}
    return _narrowed(first, paths, f"but not {second.about}", second)


def from_ontology(_: Inquiry, given: Result, ontology: str) -> Result:
    paths = {id_: path for id_, path in given.paths.items() if prefix_of(id_) == ontology}
    return _narrowed(given, paths, f"in {ontology}", given)


def by_frequency(_: Inquiry, given: Result, least: float, most: float) -> Result:
    paths = {
        id_: path
        for id_, path in given.paths.items()
        if path[0].frequency and least <= path[0].frequency <= most
    }
    unstated = sum(not path[0].frequency for path in given.paths.values())
    result = _narrowed(given, paths, f"in {percent(least)} to {percent(most)} of cases", given)
    return replace(
        result, remark=f"No frequency is stated for {counted(unstated, 'other')}." if unstated else ""
    )


def _narrowed(given: Result, paths: dict[str, Path], condition: str, other: Result) -> Result:
    subjects = (*given.subjects, *other.subjects)
    return Result(
        paths,
        f"{given.about} {condition}",
        given.noun or "concept",
        subjects,
        records=[*given.records, *other.records],
    )
