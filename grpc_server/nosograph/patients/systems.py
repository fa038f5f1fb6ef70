"""Code systems, as sources name them."""

import re
from collections.abc import Mapping

from nosograph.ontology.identifiers import prefix_key

# By the key of a spelling, the ontologies that it may mean, the closest first.
_MEANINGS = {
    prefix_key(spelling): ontologies
    for ontologies, spellings in {
        ("ICD9CM", "ICD9"): ("9", "09", "ICD-9", "ICD-9-CM", "I9", "hl7.org/fhir/sid/icd-9-cm"),
        ("ICD10CM", "ICD10"): ("10",),
        ("ICD10", "ICD10CM"): ("ICD-10", "I10"),
        ("ICD10CM",): ("ICD-10-CM", "hl7.org/fhir/sid/icd-10-cm", "urn:oid:2.16.840.1.113883.6.90"),
        ("ICD10",): ("hl7.org/fhir/sid/icd-10", "urn:oid:2.16.840.1.113883.6.3"),
        ("ICD10GM",): ("fhir.de/CodeSystem/bfarm/icd-10-gm", "fhir.de/CodeSystem/dimdi/icd-10-gm"),
        ("SNOMEDCT", "SNOMED", "SCTID"): ("SNOMED", "SNOMED CT", "SCT", "snomed.info/sct"),
        ("HP",): ("HPO", "purl.obolibrary.org/obo/hp.owl", "human-phenotype-ontology.org"),
        ("ORPHA",): ("www.orpha.net",),
        ("OMIM",): ("www.omim.org", "omim.org"),
        ("MONDO",): ("purl.obolibrary.org/obo/mondo.owl",),
    }.items()
    for spelling in spellings
}


def ontologies_for(system: str, stated: Mapping[str, str]) -> tuple[str, ...]:
    """A plain "ICD-10" stands for whichever of WHO's and the American one is loaded. ICD-9 never does."""
    if system in stated:
        return (stated[system],)
    plain = re.sub(r"^https?://|(?<=^\d\d)\.0$|(?<=^\d)\.0$", "", system)
    # prefix_key takes ICD10WHO for ICD10.
    return ("ICD10",) if "who" in plain.casefold() else _MEANINGS.get(prefix_key(plain), (system,))
