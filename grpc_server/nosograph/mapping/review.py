"""noso.map.review"""

from dataclasses import dataclass
from typing import Any, Literal

from nosograph.config import Config
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.graph import Graph, NewLink
from nosograph.mapping.decision.subjects import not_a_finding
from nosograph.mapping.decision.terms import Terms
from nosograph.mapping.predicates import BROAD, EXACT, IN_FORCE, PROPOSED, REJECTED
from nosograph.mapping.store import MACHINE, StoredMapping, mappings_from, replace_mappings
from nosograph.ontology.catalog import lock_ontologies
from nosograph.ontology.ontology import Ontology, ontology_with

VERDICTS = ("accept", "reject", "replace")


class ReviewConfig(Config):
    predicate: Literal["exactMatch", "broadMatch", "narrowMatch", "relatedMatch"] | None = None
    rationale: str | None = None


@dataclass
class Reviewed:
    subject_id: str
    object_id: str
    type: str
    predicate: str
    reviewed_by: str


def review_mapping(
    context: Context, subject_id: str, object_id: str, verdict: str, config: ReviewConfig
) -> list[Reviewed]:
    verdict = verdict.strip().casefold()
    if verdict not in VERDICTS:
        raise NosographError(f"The verdict '{verdict}' is unknown. Give 'accept', 'reject' or 'replace'.")
    graph = context.graph
    source, target = ontology_with(graph, subject_id), ontology_with(graph, object_id)
    if source.name == target.name:
        raise NosographError(f"Both ids are of {source.name}. A mapping joins two ontologies.")
    lock_ontologies(graph, [source.name])
    subject, chosen = (_id(*end, verdict) for end in ((source, subject_id), (target, object_id)))
    stored = [each for each in mappings_from(graph, [subject]) if each.object in target.position]
    signed = {"reviewedBy": context.user or "anonymous", "origin": "review"}

    def decided(found: str, accept: bool, predicate: str | None, rationale: str | None) -> NewLink:
        earlier = sorted(
            (each for each in stored if each.object == found), key=lambda each: each.predicate not in IN_FORCE
        )
        facts: dict[str, Any] = earlier[0].properties if earlier else {"method": "review"}
        known = earlier[0].predicate if earlier and earlier[0].predicate in IN_FORCE else None
        predicate = predicate or known or _plain_predicate(source, subject, target, found)
        facts = facts | signed | {"predicate": predicate, "rationale": rationale or facts.get("rationale")}
        facts["confidence"] = 1.0 if accept else facts.get("confidence")
        return subject, IN_FORCE[predicate] if accept else REJECTED, found, facts

    links = [decided(chosen, verdict != "reject", config.predicate, config.rationale)]
    if verdict == "replace":
        others = sorted({each.object for each in stored if each.type != REJECTED} - {chosen})
        links += [decided(each, False, None, f"Replaced by {chosen}.") for each in others]
    objects = {link[2] for link in links}
    replace_mappings(graph, [each for each in stored if each.object in objects], links)
    _pass_to_variants(graph, source, links)
    return [
        Reviewed(subject, found, kind, facts["predicate"], facts["reviewedBy"])
        for _, kind, found, facts in links
    ]


def _id(ontology: Ontology, text: str, verdict: str) -> str:
    """A mapping of a retired concept can be rejected, where otherwise its successor is meant."""
    if verdict == "reject" and text in ontology.position:
        return text
    return ontology.concepts[ontology.require(text)].id


def _plain_predicate(source: Ontology, subject: str, target: Ontology, found: str) -> str:
    """Exact only if the two are named alike: a broad match is never more than the reviewer meant."""
    ours = {
        (term.statement.key, term.statement.residual) for term in Terms.of(source)[source.position[subject]]
    }
    theirs = {
        (term.statement.key, term.statement.residual) for term in Terms.of(target)[target.position[found]]
    }
    return EXACT if ours & theirs else BROAD


def _pass_to_variants(graph: Graph, source: Ontology, links: list[NewLink]) -> None:
    """Patients carry the seventh-character codes, so a verdict on their stem must reach them at once."""
    stem = source.position[links[0][0]]
    variants = {source.concepts[each].id: each for each in source.children[stem] if source.stem(each) == stem}
    objects = {link[2] for link in links}
    stored: list[StoredMapping] = [each for each in mappings_from(graph, variants) if each.object in objects]
    decided = {
        (each.subject, each.object) for each in stored if not each.by_machine and each.type != PROPOSED
    }
    passed: list[NewLink] = []
    for subject, kind, found, _ in links:
        if kind in (IN_FORCE[EXACT], IN_FORCE[BROAD]):
            facts = {"predicate": BROAD, "confidence": 1.0, "method": "review", "origin": MACHINE}
            facts["rationale"] = f"It is a kind of {subject}. A reviewer maps {subject} to it."
            passed += [
                (variant, IN_FORCE[BROAD], found, facts)
                for variant, position in variants.items()
                if (variant, found) not in decided and not not_a_finding(source, position)
            ]
    replace_mappings(graph, [each for each in stored if each.by_machine], passed)
