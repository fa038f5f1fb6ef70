"""Tools that rank diseases, for stated findings or for the patient's."""

from collections.abc import Iterable

from nosograph.diagnosis.knowledge import HAS
from nosograph.diagnosis.profile import make_profile
from nosograph.diagnosis.ranking import Diagnosis, RankingConfig, open_ranker
from nosograph.reasoning.ask.facts import Path
from nosograph.reasoning.ask.inquiry import Inquiry
from nosograph.reasoning.ask.result import Declined, Result, listed

RANKED = 5
MATCHES_NAMED = 8


def diagnose(
    inquiry: Inquiry, observed: Result, excluded: Result | None = None, among: Result | None = None
) -> Result:
    """Ranks the diseases that could explain findings, with their coverage. A second input is absent findings."""
    facts = inquiry.facts
    if not facts.hpo or HAS not in facts.types:
        raise Declined("No disease has phenotypes in the graph.")
    ranker, position = open_ranker(inquiry.context.graph), facts.hpo.position

    def terms(ids: Iterable[str]) -> list[int]:
        return [position[each] for each in ids if each in position]

    sex = inquiry.chart.sex if inquiry.chart and observed.records else None
    profile = make_profile(ranker.knowledge, terms(observed.paths), terms(excluded.paths if excluded else ()), sex)
    if not profile.observed:
        raise Declined("There is no finding to go by.")
    config = RankingConfig(top_k=inquiry.top_k or RANKED)
    ranked = ranker.rank(profile, ranker.span(inquiry.context.graph, None), config)
    heading = "The diseases that best explain"
    if among:
        places = [at for at, each in enumerate(ranker.knowledge.diseases) if each.id in among.paths]
        ranked = [each for at in places for each in ranker.rank(profile, slice(at, at + 1), config)]
        ranked, heading = sorted(ranked, key=lambda each: -each.score)[: config.top_k], "How well it explains"
    if not ranked:
        raise Declined("That disease has no phenotypes to compare.")
    absent = f", without {excluded.phrase}" if excluded and excluded.paths else ""
    paths = {each.disease_id: _matches(inquiry, each) for each in ranked}
    lines = [_line(inquiry, at, each, paths[each.disease_id]) for at, each in enumerate(ranked, 1)]
    return Result(
        paths,
        f"that best explain {observed.phrase}",
        "disease",
        (*observed.subjects, *(excluded.subjects if excluded else ()), *paths),
        f"{heading} {observed.phrase}{absent}: {' '.join(lines)}",
        "The findings are too few or too common to single out one disease." if profile.vague else "",
        observed.records,
    )


def _matches(inquiry: Inquiry, diagnosis: Diagnosis) -> Path:
    links = {inquiry.facts.concept(each.end).name: each for each in inquiry.facts.leaving(diagnosis.disease_id, HAS)}
    return tuple(links[name] for name in diagnosis.matched if name in links)


def _line(inquiry: Inquiry, rank: int, diagnosis: Diagnosis, matches: Path) -> str:
    names = listed([inquiry.facts.concept(each.end).name or each.end for each in matches], MATCHES_NAMED)
    return (
        f"{rank}. {inquiry.facts.named(diagnosis.disease_id)}, coverage {diagnosis.coverage:g}% "
        f"({diagnosis.covered} of its {diagnosis.total} phenotypes{': ' + names if names else ''})."
    )
