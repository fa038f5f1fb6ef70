"""Tools that answer in sentences: what a concept is, and whether two are linked."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from nosograph.diagnosis.knowledge import CAUSES, HAS, LACKS
from nosograph.ontology.release import IS_A
from nosograph.ontology.search import SearchConfig, search
from nosograph.reasoning.ask.facts import MATCHES, Facts, Link, Path
from nosograph.reasoning.ask.inquiry import Inquiry
from nosograph.reasoning.ask.result import (
    MOST_LISTED,
    NO,
    YES,
    Declined,
    Result,
    counted,
    drawn,
    listed,
    stated,
)

MOST_DESCRIBED = 4
MOST_PATHS = 5
LEADING = 8
LEAST_SEARCH_SCORE = 0.5


def describe(inquiry: Inquiry, given: Result) -> Result:
    """What concepts are: their ids, definitions and main facts."""
    facts = inquiry.facts
    sentences, records = [], []
    ids = list(islice(given.paths, MOST_DESCRIBED))
    for id_ in ids:
        concept, ontology, kind = facts.concept(id_), facts.ontology_of(id_), facts.kind(id_)
        retired = "retired " if concept.obsolete else ""
        sentences.append(
            f"{facts.named(id_)} is a {retired}{kind} of {ontology.name if ontology else 'the graph'}."
        )
        if concept.definition:
            sentences.append(concept.definition)
            records.append(f"{drawn(facts, id_, ())} definition: {concept.definition}")
        annotations = sorted(facts.leaving(id_, HAS), key=lambda link: -(link.frequency or 0))
        findings = [each for each in annotations if facts.is_finding(each.end)]
        for heading, links in (
            ("It lies under", facts.leaving(id_, IS_A)),
            ("It maps to", facts.leaving(id_, *MATCHES[:2])),
            ("Its diseases are", facts.leaving(id_, CAUSES)),
            ("Its genes are", facts.arriving(id_, CAUSES)),
            ("Its inheritance and course are", [each for each in annotations if each not in findings]),
            (f"It has {counted(len(findings), 'phenotype')}:", findings),
        ):
            if links:
                sentences.append(
                    f"{heading} {listed([facts.named(each.other(id_)) for each in links], LEADING)}."
                )
                records += [drawn(facts, id_, [each]) for each in links[:LEADING]]
    if not ids:
        raise Declined("There is no such concept.")
    return Result(
        {id_: given.paths[id_] for id_ in ids},
        given.about,
        given.noun,
        tuple(ids),
        " ".join(sentences),
        records=records,
    )


def synonyms(inquiry: Inquiry, given: Result) -> Result:
    """The other names of concepts."""
    return _values(inquiry.facts, given, "synonyms", "related_synonyms", "inclusions")


def cross_references(inquiry: Inquiry, given: Result) -> Result:
    """The ids that concepts have in other vocabularies, such as SNOMED CT and UMLS."""
    return _values(inquiry.facts, given, "xrefs")


def _values(facts: Facts, given: Result, *fields: str) -> Result:
    sentences, records = [], []
    for id_ in islice(given.paths, MOST_DESCRIBED):
        for name in fields:
            if values := "; ".join(getattr(facts.concept(id_), name)):
                sentences.append(f"{facts.named(id_)} has the {name.replace('_', ' ')}: {values}.")
                records.append(f"{drawn(facts, id_, ())} {name}: {values}")
    if not records:
        raise Declined(f"That concept has no {fields[0]}.")
    return replace(given, text=" ".join(sentences), records=records)


def is_a(inquiry: Inquiry, narrower: Result, broader: Result) -> Result:
    """Whether the first input is a kind of the second."""
    facts = inquiry.facts
    for verdict, lower, upper in (
        (YES, narrower, broader),
        ("No, it is the other way round.", broader, narrower),
    ):
        for start in lower.paths:
            for end, path in facts.above(start).items():
                if end in upper.paths:
                    text = (
                        " ".join(stated(facts, link) for link in reversed(path))
                        or f"Both name {facts.named(end)}."
                    )
                    return _of_pair(text, {end: path}, narrower, broader, verdict)
    text = f"The graph does not have {narrower.phrase} under {broader.phrase}."
    return _of_pair(text, {}, narrower, broader, NO)


def check(inquiry: Inquiry, first: Result, second: Result) -> Result:
    """Whether, and how often, a disease has a phenotype; or whether a gene or code is linked to a concept."""
    facts = inquiry.facts
    found = [each for one, other in ((first, second), (second, first)) for each in _joins(facts, one, other)]
    holding = sorted((each for each in found if each[0].type != LACKS), key=len)
    denying = [each for each in found if each[0].type == LACKS]
    if not found:
        return _unlinked(facts, first, second)
    shown = holding[:MOST_PATHS] + denying[:MOST_PATHS]
    text = " ".join(
        dict.fromkeys(stated(facts, link) for path in shown for link in path if link.type != IS_A)
    )
    if any(link.type == IS_A for path in shown for link in path):
        text += " The hierarchy, shown in the evidence, joins these to what was asked."
    records = [drawn(facts, path[0].start, path) for path in holding + denying]
    if holding and denying and len(holding[0]) == 1:
        result = _of_pair(f"The sources disagree. {text}", {}, first, second)
    else:
        result = _of_pair(text, {}, first, second, YES if holding else NO)
    return replace(result, records=records)


def _unlinked(facts: Facts, first: Result, second: Result) -> Result:
    broader = [
        link
        for one, other in ((first, second), (second, first))
        for disease in one.paths
        for link in facts.leaving(disease, HAS)
        if any(link.end in facts.above(term) for term in other.paths)
    ][:MOST_PATHS]
    if broader:
        text = f"The graph has only a broader term: {' '.join(stated(facts, each) for each in broader)}"
        return _of_pair(text, {each.end: (each,) for each in broader}, first, second, "Not as such.")
    text = (
        f"The graph records no link between {first.phrase} and {second.phrase}, which does not rule one out."
    )
    return _of_pair(text, {}, first, second, NO)


def _joins(facts: Facts, starts: Result, ends: Result) -> Iterator[Path]:
    # Who has a finding has all above it, and who lacks one lacks all below it.
    below = {id_: path for each in ends.paths for id_, path in facts.below(each).items()}
    above = {id_: path for each in ends.paths for id_, path in facts.above(each).items()}

    def annotations(disease: str, *before: Link) -> Iterator[Path]:
        yield from (
            (*before, link, *below[link.end]) for link in facts.leaving(disease, HAS) if link.end in below
        )

    for start in starts.paths:
        yield from annotations(start)
        yield from ((link, *above[link.end]) for link in facts.leaving(start, LACKS) if link.end in above)
        for link in facts.leaving(start, CAUSES, *MATCHES):
            if link.end in ends.paths:
                yield (link,)
            elif link.type == CAUSES:
                yield from annotations(link.end, link)


def related(inquiry: Inquiry, kind: str, given: Result, other: Result | None = None) -> Result:
    """Each link is stated with its direction, which a question's wording would not reliably tell."""
    facts = inquiry.facts
    paths: dict[str, Path] = {
        link.other(id_): (link,)
        for id_ in given.paths
        for link in facts.leaving(id_, kind) + facts.arriving(id_, kind)
        if not other or link.other(id_) in other.paths
    }
    sentences = [stated(facts, link).removesuffix(".") for (link,) in paths.values()]
    text = listed(sentences, inquiry.top_k or MOST_LISTED) or f"The graph has no {kind} link between them"
    return _of_pair(f"{text}.", paths, given, other or given)


def _of_pair(text: str, paths: dict[str, Path], first: Result, second: Result, verdict: str = "") -> Result:
    return Result(paths, subjects=(*first.subjects, *second.subjects), text=text, verdict=verdict)


def vector_search(inquiry: Inquiry, text: str, *ontologies: str) -> Result:
    """The concepts whose names are closest in meaning to a text."""
    config = SearchConfig(ontology=list(ontologies), top_k=inquiry.top_k or 10)
    hits = [each for each in search(inquiry.context, text, config) if each.score >= LEAST_SEARCH_SCORE]
    if not hits:
        raise Declined("No concept's name is close to those words.")
    records = [f"{drawn(inquiry.facts, each.id, ())} scores {each.score:.2f}" for each in hits]
    return Result({each.id: () for each in hits}, f"close in meaning to '{text}'", "concept", records=records)


def ontologies(inquiry: Inquiry, *names: str) -> Result:
    rows = [
        f"{name}, with {len(each.concepts):,} concepts of which {len(each.live):,} are not obsolete"
        for name, each in inquiry.facts.ontologies.items()
        if name in names or not names
    ]
    if not rows:
        raise Declined("No ontology is loaded.")
    return Result({}, text=f"The graph has {listed(rows, len(rows))}.", records=rows)
