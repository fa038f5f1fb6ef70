"""Links a description to the concept that it names. A wrong link gives a patient a finding, so it is strict."""

import re
from collections.abc import Iterable

from nosograph import progress
from nosograph.diagnosis.knowledge import PHENOTYPIC_ABNORMALITY
from nosograph.ontology.ontology import Ontology

_TAG = re.compile(r"\s*\((disorder|finding|situation|morphologic abnormality)\)\s*$")
# Signs stay: "?seizure" is not "seizure", nor "CD4+" "CD4".
_WORD = re.compile(r"[^\W_]+|[^\w\s,.'\u2019()-]")
# With these, the order of the words is part of the meaning.
_RELATING = re.compile(
    r"after|and|before|but|by|due|during|following|from|in|induced|no[nt]?|on|or|than|to|with(out)?"
)
LONGEST_ABBREVIATION = 5

type Words = tuple[str, ...]


class Descriptions:
    def __init__(self, ontology: Ontology) -> None:
        root = ontology.position.get(PHENOTYPIC_ABNORMALITY)
        live = set(ontology.live)
        # None where the words name several concepts.
        self._concepts: dict[Words, int | None] = {}
        named = sorted(live if root is None else live & ontology.descendants(root))
        for batch in progress.batches(f"Indexing {ontology.name}", named, 20_000):
            for index in batch:
                concept = ontology.concepts[index]
                spelled_out = (
                    s for s in concept.synonyms if not s.isupper() or len(s) > LONGEST_ABBREVIATION
                )
                self._add(index, [concept.name or "", *spelled_out], ontology)

    def find(self, description: str) -> int | None:
        return self._concepts.get(_words(description))

    def _add(self, index: int, names: Iterable[str], ontology: Ontology) -> None:
        for words in filter(None, map(_words, names)):
            other = self._concepts.setdefault(words, index)
            # An ICD category and its only code may share a title. The broader one claims less.
            if other is not None and other != index and other not in ontology.ancestors(index):
                self._concepts[words] = index if index in ontology.ancestors(other) else None


def _words(text: str) -> Words:
    words = _WORD.findall(_TAG.sub("", text.casefold()))
    ordered = any(map(_RELATING.fullmatch, words)) or sum(not word.isalpha() for word in words) > 1
    return tuple(words if ordered else sorted(words))


def descriptions_of(ontology: Ontology) -> Descriptions:
    return ontology.snapshot.derive(Descriptions, lambda: Descriptions(ontology))
