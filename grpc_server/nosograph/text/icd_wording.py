"""As wording.py, for ICD, whose terms are written for a reader who sees their place in the book."""

import re
from collections.abc import Iterator

from nosograph.ontology.release import Concept
from nosograph.retrieval.names import Kind, Name, gist
from nosograph.retrieval.trigrams import plain
from nosograph.text.usage import TOO_BROAD_IN_ICD
from nosograph.text.word_forms import stems_of
from nosograph.text.wording import OPTIONAL, SHORTENED, Spelling

LONGEST_FRAGMENT = 2
_UNSPECIFIED_PART = re.compile(
    r",? (?:of |in )?unspecified (?:site|part|organism|type|side|cause)s?\b"
    r"|, unspecified (?:eye|ear)\b|, site not specified"
)
# What a coder assumes where a note says nothing of it.
_ASSUMED = re.compile(r"^Nontraumatic |,? without (?!.* (?:in|with) ).*$|, uncomplicated$")
# Under tumours, malformations and injuries the book lists bare sites, and under addictions bare substances.
_LISTS_BARE_WORDS = ("C", "Q", "S", "T", "F1")
_FRACTURE = re.compile("fractur|broken", re.IGNORECASE)


def _bare(text: str) -> str:
    return gist(_UNSPECIFIED_PART.sub("", text))


def _shortest(text: str) -> str:
    return OPTIONAL.sub("", _bare(text))


def says_no_more(title: str, broader: str) -> bool:
    short = _shortest(title)
    return plain(_shortest(broader)) in (plain(short), plain(_ASSUMED.sub("", short)))


def is_sought(name: Name, concept: Concept) -> bool:
    """Not what leans on its place in the book, as "Axis" does under fractures of the neck."""
    words = [word for word in plain(_shortest(name.text)).split() if word != "and"]
    code, title = concept.id.partition(":")[2], concept.name or ""
    if " ".join(words) in TOO_BROAD_IN_ICD:
        return False
    if name.kind is not Kind.NAME and code < "C" and _is_organism(words, title):
        return False
    if len(words) > LONGEST_FRAGMENT:
        return True
    is_external_cause = code >= "V"
    is_lone = sum(len(stems_of(word)) for word in words) <= 1 and not name.text.endswith("NOS")
    if name.kind is Kind.NAME:
        return not (is_lone and is_external_cause)
    if name.kind is Kind.CROSS_NOTE or is_external_cause or "classified elsewhere" in title:
        return False
    if title.startswith("Fracture of") and not _FRACTURE.search(name.text):
        return False
    return not (is_lone and code.startswith(_LISTS_BARE_WORDS))


def _is_organism(words: list[str], title: str) -> bool:
    """To carry one is not to have its disease, as "Pseudomonas aeruginosa" is not "Sepsis due to Pseudomonas"."""
    disease, _, cause = map(str.split, plain(title).partition(" due to "))
    is_species = 0 < len(words) <= LONGEST_FRAGMENT and words[0] in cause and words[-1] not in disease
    return is_species or words[-1:] == ["virus"]


def spellings(name: Name, concept: Concept) -> Iterator[Spelling]:
    if not is_sought(name, concept):
        return
    short, weight = _shortest(name.text), name.kind.weight
    if " mellitus" in short:
        yield Spelling(short.replace(" mellitus", ""), weight - SHORTENED)
    # "Nephropathy NOS" is where the bare word belongs.
    if name.text.endswith("NOS"):
        weight = max(weight, Kind.RELATED.weight)
    yield from (Spelling(each, weight) for each in dict.fromkeys((_bare(name.text), short)))
    if short.startswith("Nontraumatic "):
        yield Spelling(_ASSUMED.sub("", short), weight - SHORTENED)
