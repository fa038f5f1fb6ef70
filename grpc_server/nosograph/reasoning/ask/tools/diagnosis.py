"""Tools that rank diseases for some findings."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from nosograph.diagnosis.knowledge import HAS, Sex
from nosograph.diagnosis.profile import make_profile
from nosograph.diagnosis.ranking import Diagnosis, RankingConfig, open_ranker
from nosograph.reasoning.ask.facts import Facts, Path
from nosograph.reasoning.ask.inquiry import Inquiry
from nosograph.reasoning.ask.result import Declined, Result, listed
from nosograph.reasoning.ask.tools.links import phenotypes

RANKED = 5
MATCHES_NAMED = 8


def diagnose(inquiry: Inquiry, observed: Result, excluded: Result | None = None) -> Result:
    """Ranks the diseases that could explain findings, with their coverage. A second input is absent findings."""
    return differential(inquiry, observed, excluded or Result({}))


def similar_diseases(inquiry: Inquiry, given: Result) -> Result:
    """The diseases whose phenotypes are most like those of a disease."""
    observed = phenotypes(inquiry, given)
    ranked = _ranked(inquiry, observed, Result({}), None, None, (inquiry.top_k or RANKED) + len(given.paths))
    others = [each for each in ranked if each.disease_id not in given.paths][: inquiry.top_k or RANKED]
    return _explained(
        inquiry.facts, observed, others, f"The other diseases that best explain {observed.phrase}"
    )


def differential(
    inquiry: Inquiry, observed: Result, excluded: Result, sex: Sex | None = None, among: Result | None = None
) -> Result:
    ranked = _ranked(inquiry, observed, excluded, sex, among, inquiry.top_k or RANKED)
    heading = f"{'The fit with' if among else 'The diseases that best explain'} {observed.phrase}"
    heading += f", without {excluded.phrase}" if excluded.paths else ""
    result = _explained(inquiry.facts, observed, ranked, heading)
    return replace(result, subjects=(*result.subjects, *excluded.subjects))


def _ranked(
    inquiry: Inquiry, observed: Result, excluded: Result, sex: Sex | None, among: Result | None, count: int
) -> list[Diagnosis]:
    graph, hpo = inquiry.context.graph, inquiry.facts.hpo
    if not hpo or HAS not in inquiry.facts.types:
        raise Declined("No disease has phenotypes in the graph.")
    ranker, config = open_ranker(graph), RankingConfig(top_k=count)

    def terms(ids: Iterable[str]) -> list[int]:
        return [hpo.position[each] for each in ids if each in hpo.position]

    profile = make_profile(ranker.knowledge, terms(observed.paths), terms(excluded.paths), sex)
    if not profile.observed:
        raise Declined("There is no finding to go by.")
    spans = [ranker.span(graph, None)]
    if among:
        spans = [
            slice(at, at + 1) for at, each in enumerate(ranker.knowledge.diseases) if each.id in among.paths
        ]
    return sorted(
        (each for span in spans for each in ranker.rank(profile, span, config)), key=lambda each: -each.score
    )[:count]


def _explained(facts: Facts, observed: Result, ranked: Sequence[Diagnosis], heading: str) -> Result:
    if not ranked:
        raise Declined("That disease has no phenotypes to compare.")
    paths: dict[str, Path] = {}
    lines = []
    for rank, each in enumerate(ranked, 1):
        links = {facts.concept(link.end).name: link for link in facts.leaving(each.disease_id, HAS)}
        matched = [name for name in each.matched if name in links]
        paths[each.disease_id] = tuple(links[name] for name in matched)
        names = f": {listed(matched, MATCHES_NAMED)}" if matched else ""
        lines.append(
            f"{rank}. {facts.named(each.disease_id)}, coverage {each.coverage:g}% "
            f"({each.covered} of its {each.total} phenotypes{names})."
        )
    return Result(
        paths,
        f"that best explain {observed.phrase}",
        "disease",
        (*observed.subjects, *paths),
        f"{heading}: {' '.join(lines)}",
        remark="The findings are too few or too common to single out one disease." if ranked[0].vague else "",
        records=observed.records,
    )
