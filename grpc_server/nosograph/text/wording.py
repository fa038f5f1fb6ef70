"""Which names of an ontology are sought in notes, and in which spellings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nosograph.mapping.decision import lexicon
from nosograph.ontology.release import Concept
from nosograph.retrieval.names import Kind, Name, gist
from nosograph.text.tokens import word_set
from nosograph.text.usage import TOO_BROAD
from nosograph.text.word_forms import stem_set

# What a variant's weight lacks of its name's, so that it ranks below any name as it is written.
SHORTENED, RESPELT = 0.05, 0.12
# "Aplasia/Hypoplasia of the thumb" is also named by either half, with this weight.
HALF_A_NAME = 0.85
OPTIONAL = re.compile(r" ?[(\[][^()\[\]]*[)\]]")
_EITHER = re.compile(r"(\w+)(?:/| or | and/or )(\w+)")
# What notes say in place of ontologies' wording.
_ALSO_SAID = (
    (re.compile(r"^Abnormal(?:ity of)?\b(?=.* morphology$| the )"), "Malformation"),
    (re.compile(r"^Neonatal (.*)"), r"\1 after birth"),
    (re.compile(r"^Congenital (.*)"), r"\1 since birth"),
    (re.compile(r"^Congenital (.*)"), r"\1 at birth"),
    (re.compile(r"amniotic fluid"), "liquor"),
    (re.compile(r"^Inability to"), "cannot"),
    (re.compile(r"^((?:Elevated|Increased|Decreased|Reduced) \w+.*) concentration$"), r"\1"),
    (re.compile(r"(?<=ed|ow|gh) blood (.*) (?:levels?|concentration)$"), r" \1"),
    (re.compile(r"\b[Nn]on(?=[a-z]{4})"), "non "),
    (re.compile(r"\b([A-Z])(\d+)\b"), r"\1-\2"),
    (re.compile(r"\b(ear|eye|finger|toe|hair)(lobe|lid|brow|lash|nail|line)", re.IGNORECASE), r"\1 \2"),
    (re.compile(r"(?<=[Ff]lexion )contracture"), "deformity"),
    (re.compile(r"\b[Ll]egs?\b"), "lower limb"),
    (re.compile(r"\b[Aa]rms?\b"), "upper limb"),
    (re.compile(r"(?<=ed|ow|gh) (?:circulating|serum) (.*?)(?: concentration| activity)?$"), r" \1"),
)
# The others of mapping's list stand in the full names of seizures, and restrict nothing there.
_RESTRICTIVE = word_set(f"{lexicon.RESTRICTIVE} patent") - {"generalized", "bilateral"}
_TOO_BROAD = frozenset(map(stem_set, TOO_BROAD))
_COUNTS = word_set("recurrent multiple")
_REPETITION = re.compile(
    "recur|frequen|repeat|episod|intermit|prone|suscept|predispos|chronic|multiple|increased"
)


class Spelling(NamedTuple):
    text: str
    weight: float
    # Whether it names its concept only in the plural, as "lipomas" does Multiple lipomas.
    needs_plural: bool = False


def is_sought(name: Name, concept: Concept) -> bool:
    # HPO gives each fracture a synonym like "bone nose", by which every nasal bone would be broken.
    if name.text.startswith("bone ") and "Fractured" in (concept.name or ""):
        return False
    if name.kind is not Kind.NAME and _is_too_broad(name.text):
        return False
    return not _left_out(name, concept)


def _is_too_broad(text: str) -> bool:
    return text.count(" ") < 3 and stem_set(text) in _TOO_BROAD


def _left_out(name: Name, concept: Concept) -> str | None:
    """The restriction that a synonym lacks: "Neonatal jaundice" is filed under "Prolonged neonatal jaundice"."""
    first, _, rest = (concept.name or "").lower().partition(" ")
    if first not in _RESTRICTIVE:
        return None
    text = name.text.lower()
    lacks = not _REPETITION.search(text) if first == "recurrent" else stem_set(text) <= stem_set(rest)
    return first if lacks else None


def spellings(name: Name, concept: Concept) -> Iterator[Spelling]:
    text, weight = gist(name.text), name.kind.weight
    if not is_sought(name, concept):
        if _left_out(name, concept) in _COUNTS:
            yield Spelling(text, weight - SHORTENED, needs_plural=True)
        return
    yield Spelling(text, weight)
    short = OPTIONAL.sub("", text)
    if short != text:
        yield Spelling(short, weight - SHORTENED)
    if " mellitus" in short:
        yield Spelling(short.replace(" mellitus", ""), weight - SHORTENED)
    if " " in short and len(_EITHER.findall(short)) == 1:
        yield from (Spelling(_EITHER.sub(side, short), weight * HALF_A_NAME) for side in (r"\1", r"\2"))
    for pattern, other in _ALSO_SAID:
        if pattern.search(short):
            yield Spelling(pattern.sub(other, short), weight - RESPELT)
