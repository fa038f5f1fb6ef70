"""What OBO, OWL and OBO Graphs files have in common, so that one ontology gives one release."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from nosograph.ontology.readers.builder import ReleaseBuilder, link_type, squeeze
from nosograph.ontology.readers.request import Request, Stored
from nosograph.ontology.release import IS_A, Concept, Link, Release, prefix_of
from nosograph.reading.curies import (
    OBO_BASE,
    OBO_IN_OWL,
    SKOS,
    curie_of,
    is_curie,
    local_name,
    obo_name,
    usual_prefix,
)

# The list of a term that each annotation fills.
LIST_ANNOTATIONS = {
    f"{OBO_IN_OWL}hasExactSynonym": "synonyms",
    f"{SKOS}altLabel": "synonyms",
    "http://www.ebi.ac.uk/efo/alternative_term": "synonyms",
    f"{OBO_IN_OWL}hasRelatedSynonym": "related_synonyms",
    f"{OBO_IN_OWL}hasBroadSynonym": "related_synonyms",
    f"{OBO_IN_OWL}hasNarrowSynonym": "related_synonyms",
    f"{OBO_IN_OWL}hasSynonym": "related_synonyms",
    f"{SKOS}hiddenLabel": "related_synonyms",
    f"{OBO_IN_OWL}hasAlternativeId": "alt_ids",
    f"{OBO_IN_OWL}hasDbXref": "xrefs",
    f"{OBO_IN_OWL}consider": "consider",
    f"{OBO_BASE}IAO_0100001": "successors",
    f"{OBO_IN_OWL}replacedBy": "successors",
}

# Files often use these without declaring them.
_WELL_KNOWN_RELATIONS = {"BFO:0000050": "part of", "BFO:0000051": "has part", "RO:0002202": "develops from"}
_PREFIXED_NAME = re.compile(r"([A-Z][A-Za-z0-9]*)_([A-Z]?\d+)")


@dataclass(slots=True)
class Term(Concept):
    """A concept with its ids as the file writes them."""

    place: str = ""
    successors: list[str] = field(default_factory=list)


@dataclass
class TermGraph:
    terms: list[Term] = field(default_factory=list)
    # Their types are IS_A or the ids of relations.
    links: list[Link] = field(default_factory=list)
    relation_names: dict[str, str] = field(default_factory=dict)
    # The ontology's own short name or IRI.
    title: str = ""
    version: str | None = None
    notes: list[str] = field(default_factory=list)

    def release(self, request: Request) -> Release:
        builder = ReleaseBuilder(request.document)
        builder.notes += self.notes
        terms = self._described_terms()
        if not terms:
            return builder.build("", None)
        origin, renamed = self._origin(request, terms)

        @cache
        def final_id(written: str) -> str:
            prefix, _, local = _compact(written).partition(":")
            return f"{origin if prefix in ('', renamed) else prefix}:{local}"

        # OWL and JSON write each alternative id as a nameless, obsolete class too.
        merged = {final_id(alt_id) for term in terms for alt_id in term.alt_ids}
        for term in terms:
            if term.name or not term.obsolete or final_id(term.id) not in merged:
                builder.add(_concept(term, final_id), term.place)
        self._add_links(builder, final_id, request.stored)
        return builder.build(origin, _short_version(self.version))

    def _add_links(self, builder: ReleaseBuilder, final_id: Callable[[str], str], stored: Stored) -> None:
        """Most ontologies point at others that nobody needs to load. Only a missing parent is an error."""
        declared = {prefix_of(concept_id) for concept_id in builder.concepts}
        is_absent = cache(lambda prefix: prefix not in declared and not stored(prefix))
        type_of = cache(self._link_type)
        left_out: Counter[str] = Counter()
        for start, relation, end, place, _ in self.links:
            end = final_id(end)
            if relation != IS_A and is_absent(prefix_of(end)):
                left_out[prefix_of(end)] += 1
            else:
                builder.link(final_id(start), type_of(relation), end, place)
        builder.notes += [
            f"Relationships to {prefix} were left out ({count}). To keep them, load {prefix} first."
            for prefix, count in sorted(left_out.items())
        ]

    def _described_terms(self) -> list[Term]:
        """Leaves out the bare declarations that OWL and JSON have of other ontologies' terms."""
        starts = {link.start for link in self.links}
        described = [t for t in self.terms if t.name or t.obsolete or t.id in starts]
        if len(described) == len(self.terms):
            return described
        own = {prefix_of(_compact(term.id)) for term in described}
        return [term for term in self.terms if not own or prefix_of(_compact(term.id)) in own]

    def _origin(self, request: Request, terms: list[Term]) -> tuple[str, str]:
        """The ontology's name, and the prefix in the file that this name replaces."""
        counts = Counter(prefix_of(_compact(term.id)) for term in terms)
        if request.config.ontology in counts:
            return request.ontology(""), ""
        stated = obo_name(self.title).lower()
        own = next((p for p in counts if p and p.lower() == stated), counts.most_common(1)[0][0])
        return request.config.ontology or own or request.ontology("LOCAL"), own

    def _link_type(self, relation: str) -> str:
        if relation == IS_A:
            return IS_A
        curie = _compact(relation)
        name = self.relation_names.get(relation) or _WELL_KNOWN_RELATIONS.get(curie, curie)
        # Converters of the 2000s wrote UNDEFINED_part_of.
        return link_type(name).removeprefix("UNDEFINED_") or "RELATED_TO"


def unfollowed_import(address: str) -> str:
    return f"The import of {address} was not followed. Load it first if its terms are needed."


def _compact(written: str) -> str:
    """A CURIE, whose prefix is empty where the id has none."""
    if is_curie(written):
        prefix, _, local = written.partition(":")
        return f"{usual_prefix(prefix)}:{local}"
    if curie := curie_of(written):
        return curie
    local = local_name(written.rstrip("/"))
    if match := _PREFIXED_NAME.fullmatch(local):
        return f"{usual_prefix(match[1])}:{match[2]}"
    return local if is_curie(local) else f":{local}"


def _concept(term: Term, final_id: Callable[[str], str]) -> Concept:
    successors = sorted({final_id(successor) for successor in term.successors})
    replaced_by = successors.pop() if len(successors) == 1 else None
    return Concept(
        final_id(term.id),
        _label(term.name or "") or None,
        synonyms=[_label(text) for text in term.synonyms],
        related_synonyms=[_label(text) for text in term.related_synonyms],
        definition=squeeze(term.definition) or None,
        alt_ids=[final_id(alt_id) for alt_id in term.alt_ids],
        xrefs=term.xrefs,
        obsolete=term.obsolete,
        replaced_by=replaced_by,
        consider=successors + [final_id(other) for other in term.consider],
    )


def _label(text: str) -> str:
    """Underscores stand for spaces only in a label that has no spaces."""
    return squeeze(text if " " in text else text.replace("_", " "))


def _short_version(version: str | None) -> str | None:
    """The date in a version such as hp/releases/2025-01-16/hp.owl, which differs between formats."""
    date = re.search(r"\d{4}-\d\d-\d\d", version or "")
    return date[0] if date else version
