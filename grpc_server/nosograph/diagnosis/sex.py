"""A patient's sex, as people and systems write it."""

from nosograph.diagnosis.knowledge import Sex

# The numbers are OMOP's concepts.
_SEXES: dict[str, Sex] = {
    **dict.fromkeys(("m", "male", "man", "8507"), "MALE"),
    **dict.fromkeys(("f", "female", "w", "woman", "8532"), "FEMALE"),
}
UNKNOWN_SEXES = ("", "u", "unknown", "unknown_sex", "other", "other_sex")


def sex_of(text: str | None) -> Sex | None:
    return _SEXES.get((text or "").strip().casefold())
