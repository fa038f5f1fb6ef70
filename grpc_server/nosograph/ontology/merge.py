"""Works out what a release changes in the graph. What users added to it stays."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from nosograph import progress
from nosograph.graph import NewConcept, NewLink
from nosograph.ontology.ontology import LIST_FIELDS, PROPERTIES
from nosograph.ontology.release import IS_A, Concept, Release, prefix_of

LABELS = {
    **dict.fromkeys(("HP", "MP"), "Phenotype"),
    **dict.fromkeys(("OMIM", "ORPHA", "DECIPHER", "DOID", "MONDO"), "Disease"),
    **dict.fromkeys(("NCBIGene", "HGNC"), "Gene"),
}
# Releases set these on links. Any other property of a link is a user's.
LINK_PROPERTIES = ("frequency", "onset", "sex", "evidence", "references")
# A release always decides these. Of the others, `supplied` records which values it gave.
_ALWAYS_SUPPLIED = ("name", "obsolete")
_TRACKED = [name for name in PROPERTIES if name not in _ALWAYS_SUPPLIED]

type LinkKey = tuple[str, str, str]


class StoredConcept(NamedTuple):
    concept: Concept
    origin: str | None
    supplied: str | None


class StoredLink(NamedTuple):
    element_id: str
    properties: dict[str, Any]


@dataclass
class Difference:
    """Ids, for one ontology."""

    added: list[str] = field(default_factory=list)
    changed: set[str] = field(default_factory=set)
    retired: set[str] = field(default_factory=set)
    live_before: int = 0
    links: Counter[str] = field(default_factory=Counter)


@dataclass
class Merge:
    new_concepts: list[NewConcept] = field(default_factory=list)
    concept_updates: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    new_links: list[NewLink] = field(default_factory=list)
    link_updates: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    removed_links: list[str] = field(default_factory=list)
    differences: dict[str, Difference] = field(default_factory=lambda: defaultdict(Difference))


def label_of(ontology: str) -> str | None:
    return "IcdCode" if ontology.upper().startswith("ICD") else LABELS.get(ontology)


def merge_release(
    release: Release, concepts: Mapping[str, StoredConcept], links: Mapping[LinkKey, StoredLink]
) -> Merge:
    merge = Merge()
    _merge_concepts(merge, release, concepts)
    _retire_absent(merge, release, concepts)
    _merge_links(merge, release, links)
    for difference in merge.differences.values():
        difference.changed = (difference.changed & concepts.keys()) - difference.retired
    return merge


def _merge_concepts(merge: Merge, release: Release, stored: Mapping[str, StoredConcept]) -> None:
    for batch in progress.batches("Comparing concepts", release.concepts, 20_000):
        for concept in batch:
            ontology = prefix_of(concept.id)
            difference = merge.differences[ontology]
            old = stored.get(concept.id)
            if old is None:
                properties = _properties(concept, release.origin, _marks(concept))
                present = {key: value for key, value in properties.items() if value is not None}
                merge.new_concepts.append(
                    (label_of(ontology), {"id": concept.id, "ontology": ontology, **present})
                )
                difference.added.append(concept.id)
            # A file that merely mentions another ontology's concept does not overwrite it.
            elif release.origin in (ontology, old.origin):
                updated, marks = _with_users_values(concept, old)
                if updated != old.concept or marks != (old.supplied or "") or old.origin != release.origin:
                    properties = {"ontology": ontology, **_properties(updated, release.origin, marks)}
                    merge.concept_updates.append((concept.id, properties))
                if concept.obsolete and not old.concept.obsolete:
                    difference.retired.add(concept.id)
                elif updated != old.concept:
                    difference.changed.add(concept.id)


def _retire_absent(merge: Merge, release: Release, stored: Mapping[str, StoredConcept]) -> None:
    kept = {concept.id for concept in release.concepts} | release.untouched
    successors = {
        old: concept.id for concept in release.concepts if not concept.obsolete for old in concept.alt_ids
    }
    # An ontology that stops importing a term has not retired it.
    only_own = release.origin in merge.differences
    for concept, origin, _ in stored.values():
        ontology = prefix_of(concept.id)
        if origin != release.origin or concept.obsolete or (only_own and ontology != origin):
            continue
        merge.differences[ontology].live_before += 1
        if concept.id not in kept:
            merge.differences[ontology].retired.add(concept.id)
            successor = successors.get(concept.id, concept.replaced_by)
            merge.concept_updates.append((concept.id, {"obsolete": True, "replacedBy": successor}))


def _merge_links(merge: Merge, release: Release, stored: Mapping[LinkKey, StoredLink]) -> None:
    plain = {"origin": release.origin}
    stale = {key: link for key, link in stored.items() if link.properties.get("origin") == release.origin}

    def count(start: str, event: str) -> None:
        difference = merge.differences[prefix_of(start)]
        difference.changed.add(start)
        difference.links[event] += 1

    for batch in progress.batches("Comparing relationships", release.links, 50_000):
        for start, kind, end, _, properties in batch:
            key = (start, kind, end)
            if key not in stored:
                merge.new_links.append((start, kind, end, {**properties, **plain} if properties else plain))
                count(start, "added")
            elif old := stale.pop(key, None):
                wanted = {**dict.fromkeys(LINK_PROPERTIES), **(properties or {})}
                if any(old.properties.get(name) != value for name, value in wanted.items()):
                    merge.link_updates.append((old.element_id, wanted))
                    count(start, "updated")
    present = {concept.id for concept in release.concepts} | release.untouched
    merged = {old for concept in release.concepts for old in concept.alt_ids}
    for (start, kind, _), link in stale.items():
        # Old records still carry a withdrawn code, and must roll up to its category.
        if kind != IS_A or start in present or start in merged:
            merge.removed_links.append(link.element_id)
            count(start, "removed")


def _properties(concept: Concept, origin: str, marks: str) -> dict[str, Any]:
    properties = {key: getattr(concept, name) or None for name, key in PROPERTIES.items()}
    # Always there, so that `NOT c.obsolete` and `c.synonyms + 'more'` do what they say.
    properties.update(
        obsolete=concept.obsolete, synonyms=concept.synonyms, origin=origin, supplied=marks or None
    )
    return properties


def _values(concept: Concept, name: str) -> list[str]:
    value = getattr(concept, name)
    return value if name in LIST_FIELDS else [value] if value else []


def _mark(name: str, value: str) -> str:
    return f"{zlib.crc32(f'{name}:{value}'.encode()):08x}"


def _marks(concept: Concept) -> str:
    return "".join(
        [
            _mark(name, value)
            for name in _TRACKED
            if getattr(concept, name)
            for value in _values(concept, name)
        ]
    )


def _split(marks: str) -> list[str]:
    return [marks[start : start + 8] for start in range(0, len(marks), 8)]


def _with_users_values(new: Concept, old: StoredConcept) -> tuple[Concept, str]:
    """The release's concept with the stored values that no release gave, and the marks of the rest."""
    marks = _marks(new)
    if new == old.concept and marks == (old.supplied or ""):
        return new, marks
    supplied = set(_split(old.supplied or ""))
    kept: dict[str, Any] = {"name": new.name or old.concept.name}
    users_marks: set[str] = set()
    for name in _TRACKED:
        users = [value for value in _values(old.concept, name) if _mark(name, value) not in supplied]
        users_marks.update(_mark(name, value) for value in users)
        if name in LIST_FIELDS:
            kept[name] = list(dict.fromkeys([*getattr(new, name), *users]))
        elif users:
            kept[name] = users[0]
    return replace(new, **kept), "".join(mark for mark in _split(marks) if mark not in users_marks)
