"""Finds concepts by their ids as people type them."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from nosograph.errors import NosographError
from nosograph.ontology.release import Concept, prefix_of
from nosograph.reading.curies import curie_of, local_name, usual_prefix


def prefix_key(prefix: str) -> str:
    """Equal for the spellings of one ontology's name, such as ICD-10-CM and icd10cm."""
    return usual_prefix(re.sub(r"[\W_]", "", prefix)).casefold()


def readings(text: str) -> list[tuple[str | None, str]]:
    """The ways to read a text as a prefix, or none, and a local id."""
    text = text.strip().strip("<>")
    found: list[tuple[str | None, str]] = []
    if "://" in text:
        iri = unquote(text).rstrip("/")
        text = curie_of(iri) or local_name(iri)
        # Under an unknown base, the folder may name the ontology.
        found.append((local_name(iri.removesuffix(text).rstrip("/#")).partition(".")[0], text))
    else:
        found.append((None, text))
    splits = (text.partition(":"), text.partition("_"), text.rpartition("_"))
    return [(prefix, local.strip()) for prefix, separator, local in splits if separator] + found


class IdIndex:
    """The ids of one ontology."""

    def __init__(self, ontology: str, concepts: Iterable[Concept]) -> None:
        self._prefix = prefix_key(ontology)
        self._concepts: Mapping[str, Concept] = {concept.id: concept for concept in concepts}
        self._alternatives = {
            alternative: concept
            for concept in self._concepts.values()
            if not concept.obsolete
            for alternative in concept.alt_ids
        }
        self._loose: dict[str, list[str]] | None = None

    def find(self, text: str) -> Concept | None:
        """The live concept that the text stands for, or else the retired one that has no successor."""
        known = self._spelled(text)
        if known is None:
            return None
        seen = set()
        concept = self._concepts.get(known) or self._alternatives[known]
        while concept.obsolete and concept.id not in seen:
            seen.add(concept.id)
            successor = self._concepts.get(concept.replaced_by or "")
            concept = successor or self._alternatives.get(concept.id, concept)
        return concept

    def _spelled(self, text: str) -> str | None:
        if text in self._concepts or text in self._alternatives:
            return text
        for prefix, local in readings(text):
            if prefix is not None and prefix_key(prefix) != self._prefix:
                continue
            ids = self._loose_ids().get(self._local_key(local), [])
            if len(ids) > 1:
                exact = [each for each in ids if _local(each) == local]
                if not exact:
                    raise NosographError(f"The id could be {' or '.join(ids)}. Give one of these.")
                ids = exact
            if ids:
                return ids[0]
        return None

    def _loose_ids(self) -> dict[str, list[str]]:
        if self._loose is None:
            loose: dict[str, list[str]] = {}
            own = [each for each in self._alternatives if prefix_key(prefix_of(each)) == self._prefix]
            for each in dict.fromkeys([*self._concepts, *own]):
                loose.setdefault(self._local_key(_local(each)), []).append(each)
            self._loose = loose
        return self._loose

    def _local_key(self, local: str) -> str:
        key = local.casefold()
        # Elsewhere a dot matters: 1.10 is not 11.0.
        return (
            key.replace(".", "").replace(" ", "").rstrip("-*†+!") if self._prefix.startswith("icd") else key
        )


def _local(curie: str) -> str:
    return curie.partition(":")[2] or curie
