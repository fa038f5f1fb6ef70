"""noso.diagnose"""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator

from nosograph.config import Config
from nosograph.context import Context
from nosograph.diagnosis.knowledge import PHENOTYPIC_ABNORMALITY, Knowledge, Sex
from nosograph.diagnosis.profile import Profile, make_profile
from nosograph.diagnosis.ranking import Diagnosis, RankingConfig, open_ranker
from nosograph.diagnosis.sex import UNKNOWN_SEXES, sex_of
from nosograph.errors import NosographError

MAX_FINDINGS = 1000
_LOOKS_LIKE_ID = re.compile(r"\s*(HPO?[:_]\s*)\d{1,7}\s*", re.IGNORECASE)


def _stated_sex(value: Any) -> Sex | None:
    if isinstance(value, str) and (sex_of(value) or value.strip().casefold() in UNKNOWN_SEXES):
        return sex_of(value)
    raise NosographError("Config key 'sex' should be 'female', 'male' or 'unknown'.")


def _ids(value: Any) -> list[str]:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return value
    raise NosographError("Config key 'excluded' should be a list of HPO ids, such as ['HP:0001250'].")


class FindingsConfig(Config):
    """Its messages quote no value, which would be a patient's."""

    excluded: Annotated[Sequence[str], BeforeValidator(_ids)] = ()
    sex: Annotated[Sex | None, BeforeValidator(_stated_sex)] = None


class DiagnoseConfig(FindingsConfig, RankingConfig):
    pass


def diagnose(context: Context, observed: list[str], config: DiagnoseConfig) -> list[Diagnosis]:
    ranker = open_ranker(context.graph)
    span = ranker.span(context.graph, config.ontology)
    return ranker.rank(typed_profile(ranker.knowledge, observed, config), span, config)


def typed_profile(knowledge: Knowledge, observed: Sequence[str], config: FindingsConfig) -> Profile:
    present = typed_terms(knowledge, "observed", observed)
    profile = make_profile(
        knowledge, present, typed_terms(knowledge, "excluded", config.excluded), config.sex
    )
    if not profile.observed:
        raise NosographError(
            f"'observed' has no finding. Give at least one term under {PHENOTYPIC_ABNORMALITY}, such as "
            "['HP:0001250']. Onset and inheritance terms are not findings."
        )
    return profile


def typed_terms(knowledge: Knowledge, argument: str, ids: Sequence[str]) -> list[int]:
    if len(ids) > MAX_FINDINGS:
        raise NosographError(f"'{argument}' has {len(ids):,} terms, and the limit is {MAX_FINDINGS:,}.")
    for index, text in enumerate(ids):
        # Only what is plainly an id may be quoted.
        if not _LOOKS_LIKE_ID.fullmatch(text) and not knowledge.hpo.ids.find(text):
            raise NosographError(
                f"{argument}[{index}] is no HPO id. Write it like 'HP:0001250', or find the id of a "
                "finding with noso.search(text, {ontology: 'HP'})."
            )
    return [knowledge.hpo.require(text) for text in ids]
