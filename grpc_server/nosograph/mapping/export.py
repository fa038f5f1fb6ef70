"""noso.map.export"""

import csv
import io
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import Any, Literal

import orjson
import yaml

from nosograph.config import Config
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.mapping import other_column
from nosograph.mapping.predicates import BROAD, CROSS_REFERENCE, EXACT, NARROW, PROPOSED, REJECTED, RELATED
from nosograph.mapping.store import MACHINE, StoredMapping, mappings_from
from nosograph.ontology.ontology import Ontology, open_ontology
from nosograph.ontology.release import prefix_of
from nosograph.reading.curies import OBO_BASE, OBO_IN_OWL, SKOS, base_of
from nosograph.spreadsheet import as_text

SSSOM_COLUMNS = [
    "subject_id",
    "subject_label",
    "predicate_id",
    "predicate_modifier",
    "object_id",
    "object_label",
    "mapping_justification",
    "confidence",
    "reviewer_label",
    "comment",
    "other",
]
FHIR_SYSTEMS = {
    "ICD10": "http://hl7.org/fhir/sid/icd-10",
    "ICD10CM": "http://hl7.org/fhir/sid/icd-10-cm",
    "ICD10GM": "http://fhir.de/CodeSystem/bfarm/icd-10-gm",
    "SNOMEDCT": "http://snomed.info/sct",
    "HP": "http://human-phenotype-ontology.org",
}
# FHIR, like SKOS, says what the target is to the source.
FHIR_EQUIVALENCE = {EXACT: "equivalent", BROAD: "wider", NARROW: "narrower"}


class ExportConfig(Config):
    format: Literal["sssom", "fhir"] = "sssom"
    proposed: bool = False
    license: str = "https://w3id.org/sssom/license/unspecified"


@dataclass
class Exported:
    format: str
    mappings: int
    content: str


def export_mappings(context: Context, source: str, target: str, config: ExportConfig) -> list[Exported]:
    if config.proposed and config.format == "fhir":
        raise NosographError("A FHIR ConceptMap cannot mark proposals. Export them with {format: 'sssom'}.")
    subjects, objects = open_ontology(context.graph, source), open_ontology(context.graph, target)
    left_out = {REJECTED, PROPOSED} if config.format == "fhir" else set() if config.proposed else {PROPOSED}
    mappings = sorted(
        (
            each
            for each in mappings_from(context.graph, subjects.position)
            if each.object in objects.position and each.type not in left_out
        ),
        key=lambda each: (each.subject, each.object, each.type),
    )
    if config.format == "fhir":
        content = _concept_map(subjects, objects, mappings)
    else:
        content = _sssom(subjects, objects, mappings, config.license)
    return [Exported(config.format, len(mappings), content)]


def _name(ontology: Ontology, concept: str) -> str:
    return ontology.concepts[ontology.position[concept]].name or ""


def _sssom(source: Ontology, target: Ontology, mappings: Sequence[StoredMapping], license: str) -> str:
    prefixes = {source.name, target.name} | {
        prefix_of(end) for each in mappings for end in (each.subject, each.object)
    }
    standard = {"skos": SKOS, "oboInOwl": OBO_IN_OWL, "semapv": "https://w3id.org/semapv/vocab/"}
    metadata = {
        "curie_map": {prefix: base_of(prefix) for prefix in sorted(prefixes)} | standard,
        "mapping_set_id": uuid.uuid4().urn,
        "mapping_set_title": f"{source.name} to {target.name}",
        "license": license,
        "mapping_tool": "Nosograph",
    }
    text = io.StringIO()
    text.writelines(f"#{line}\n" for line in yaml.safe_dump(metadata, sort_keys=False).splitlines())
    table = csv.writer(text, delimiter="\t", lineterminator="\n")
    table.writerow(SSSOM_COLUMNS)
    for mapping in mappings:
        facts, predicate = mapping.properties, mapping.predicate or RELATED
        other = {
            "status": mapping.type == PROPOSED and other_column.AWAITING_REVIEW,
            "method": facts.get("method") != _justification(mapping) and facts.get("method"),
            "origin": mapping.by_machine and MACHINE,
        }
        cells = (
            mapping.subject,
            _name(source, mapping.subject),
            f"{'oboInOwl' if predicate == CROSS_REFERENCE else 'skos'}:{predicate}",
            "Not" if mapping.type == REJECTED else None,
            mapping.object,
            _name(target, mapping.object),
            _justification(mapping),
            facts.get("confidence"),
            str(facts.get("reviewedBy", "")).replace("\\", "\\\\").replace("|", "\\|"),
            facts.get("rationale"),
            other_column.pack(other),
        )
        table.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return text.getvalue()


def _justification(mapping: StoredMapping) -> str:
    method = str(mapping.properties.get("method"))
    if method.startswith("semapv:"):
        return method
    if mapping.reviewed:
        return "semapv:ManualMappingCuration"
    return "semapv:CompositeMatching" if mapping.by_machine else "semapv:UnspecifiedMatching"


def _concept_map(source: Ontology, target: Ontology, mappings: Sequence[StoredMapping]) -> str:
    """FHIR R4, which allows no empty text or list."""

    def coding(ontology: Ontology, concept: str) -> dict[str, Any]:
        # OBO ontologies keep their prefix in a FHIR code.
        is_obo = base_of(ontology.name).startswith(OBO_BASE)
        name = _name(ontology, concept)
        return {"code": concept if is_obo else concept.partition(":")[2] or concept} | (
            {"display": name} if name else {}
        )

    def match(mapping: StoredMapping) -> dict[str, Any]:
        equivalence = FHIR_EQUIVALENCE.get(mapping.predicate or "", "relatedto")
        # A narrower target must have a comment.
        comment = str(mapping.properties.get("rationale") or mapping.predicate)
        return coding(target, mapping.object) | {"equivalence": equivalence, "comment": comment}

    elements = [
        coding(source, subject) | {"target": list(map(match, matches))}
        for subject, matches in groupby(mappings, key=lambda each: each.subject)
    ]
    systems = [FHIR_SYSTEMS.get(each.name, base_of(each.name).rstrip("_:/")) for each in (source, target)]
    resource: dict[str, Any] = {
        "resourceType": "ConceptMap",
        "title": f"{source.name} to {target.name}",
        "status": "draft",
        "date": datetime.now(UTC).date().isoformat(),
    }
    if elements:
        resource["group"] = [{"source": systems[0], "target": systems[1], "element": elements}]
    return orjson.dumps(resource, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()
