"""Which concepts of an ontology are findings, and how a mention shows each."""

import re
from typing import NamedTuple

from nosograph.diagnosis.knowledge import PHENOTYPIC_ABNORMALITY
from nosograph.ontology.merge import label_of
from nosograph.ontology.ontology import Ontology
from nosograph.text.icd_wording import says_no_more

# Chapters and blocks are no codes.
_ICD_CODE = re.compile(r"[^:]+:[A-Z]\d\w(?:\.|$)")


class Shown(NamedTuple):
    id: str
    name: str | None
    category: str | None


class Findings:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self.is_icd = label_of(ontology.name) == "IcdCode"
        self._root = self._only_root()
        self.concepts = self._concepts()
        self._shown: dict[tuple[int, bool], Shown] = {}

    def _only_root(self) -> int | None:
        ontology = self.ontology
        roots = [each for each in ontology.live if not ontology.parents[each]]
        is_top = len(roots) == 1 and ontology.children[roots[0]] and not self.is_icd
        return ontology.position.get(PHENOTYPIC_ABNORMALITY, roots[0] if is_top else None)

    def _concepts(self) -> set[int]:
        ontology = self.ontology
        if PHENOTYPIC_ABNORMALITY in ontology.position:
            return ontology.descendants(ontology.position[PHENOTYPIC_ABNORMALITY]) & set(ontology.live)
        if self.is_icd:
            return {each for each in ontology.live if _ICD_CODE.match(ontology.concepts[each].id)}
        return set(ontology.live) - {self._root}

    def shown(self, concept: int, nested: bool = False) -> Shown:
        """An ICD category shows as its assumed code, unless a longer mention around it says more."""
        assumes = self.is_icd and not nested
        if (concept, assumes) not in self._shown:
            shown = self.ontology.concepts[self._assumed_code(concept) if assumes else concept]
            self._shown[concept, assumes] = Shown(shown.id, shown.name, self._category(concept))
        return self._shown[concept, assumes]

    def _assumed_code(self, code: int) -> int:
        """The code below this one that says no more than it, as J18.9 does below J18, or else itself."""
        concepts = self.ontology.concepts
        below = self.ontology.descendants(code) & self.concepts
        title = concepts[code].name or ""
        return max((each for each in below if says_no_more(concepts[each].name or "", title)), default=code)

    def _category(self, concept: int) -> str | None:
        """The ICD chapter, the HPO organ system, or the like. Of several, the first by id."""
        parents = self.ontology.parents
        line = (concept, *self.ontology.ancestors(concept))
        tops = [each for each in line if self._root in parents[each]]
        tops = tops or [each for each in line if not parents[each]]
        return self.ontology.concepts[min(tops)].name if tops else None
