"""noso.patient.diagnose"""

from collections.abc import Iterator, Sequence

from nosograph.context import Context
from nosograph.diagnosis.profile import make_profile
from nosograph.diagnosis.ranking import Diagnosis, Ranker, RankingConfig, open_ranker
from nosograph.patients.chart import Chart, FindingsConfig, read_charts
from nosograph.patients.phenotypes import findings_of
from nosograph.patients.sources.entry import NEGATED, PRESENT


class PatientDiagnoseConfig(FindingsConfig, RankingConfig):
    pass


def diagnose_patients(
    context: Context, source: str, patient_ids: Sequence[str], config: PatientDiagnoseConfig
) -> Iterator[Diagnosis]:
    ranker = open_ranker(context.graph)
    span = ranker.span(context.graph, config.ontology)
    for chart in read_charts(context, "noso.patient.diagnose", source, patient_ids, config):
        yield from diagnoses_of(chart, ranker, span, config)


def diagnoses_of(chart: Chart, ranker: Ranker, span: slice, config: RankingConfig) -> list[Diagnosis]:
    """None for a patient without a finding."""
    findings = findings_of(chart, ranker.knowledge.hpo)
    observed, excluded = ([f.term for f in findings if f.assertion == kind] for kind in (PRESENT, NEGATED))
    profile = make_profile(ranker.knowledge, observed, excluded, chart.sex)
    diagnoses = ranker.rank(profile, span, config) if profile.observed else []
    for each in diagnoses:
        each.patient_id = chart.patient
    return diagnoses
