"""The usual CURIE of an IRI."""

import re
import unicodedata

OBO_BASE = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
OWL = "http://www.w3.org/2002/07/owl#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"

# Bases that do not follow the OBO pattern, without their scheme and "www.".
_BASES = {
    "omim.org/entry/": "OMIM",
    "omim.org/MIM:": "OMIM",
    "omim.org/phenotypicSeries/PS": "OMIMPS",
    "orpha.net/ORDO/Orphanet_": "ORPHA",
    "ebi.ac.uk/efo/EFO_": "EFO",
    "snomed.info/id/": "SNOMEDCT",
    "id.nlm.nih.gov/mesh/": "MESH",
    "ncbi.nlm.nih.gov/gene/": "NCBIGene",
    "icd.who.int/browse10/2016/en#/": "ICD10",
    "icd.who.int/browse10/2019/en#/": "ICD10",
    "icd.codes/icd10cm/": "ICD10CM",
    "icd10data.com/search?s=": "ICD10CM",
}
_USUAL_PREFIXES = {"hpo": "HP", "mim": "OMIM", "orphanet": "ORPHA", "icd10who": "ICD10"} | {
    prefix.lower(): prefix for prefix in (*_BASES.values(), "HP", "DOID", "MONDO", "HGNC", "ICD10GM")
}
_OBO_ONTOLOGIES = {"HP", "MP", "DOID", "MONDO", "UBERON", "MA", "NCIT", "GO", "CL", "CHEBI", "MAXO", "SYMP"}
_PUBLISHED_BASES = {
    "OMIM": "https://omim.org/entry/",
    "ORPHA": "http://www.orpha.net/ORDO/Orphanet_",
    "EFO": "http://www.ebi.ac.uk/efo/EFO_",
    "SNOMEDCT": "http://snomed.info/id/",
    "MESH": "http://id.nlm.nih.gov/mesh/",
}
_SCHEME = re.compile(r"https?://(?:www\.)?")
_REGISTRY = re.compile(
    r"purl\.obolibrary\.org/obo/([A-Za-z][A-Za-z0-9]*)_([^/#]+)"
    r"|(?:identifiers\.org|bioregistry\.io|purl\.bioontology\.org/ontology)/([\w.]+)[/:](?:\w+:)?([^/#]+)"
)

PREFIX = r"[A-Za-z][A-Za-z0-9_.-]*"
_CURIE = re.compile(rf"{PREFIX}:(?!//)\S+")


def is_curie(text: str) -> bool:
    return _CURIE.fullmatch(text) is not None


def prefixed(code: str, ontology: str) -> str:
    """A CURIE as it is, and any other code under the ontology, with underscores for its spaces."""
    code = unicodedata.normalize("NFC", code)
    return code if is_curie(code) else f"{ontology}:{'_'.join(code.split())}"


def usual_prefix(prefix: str) -> str:
    """The name that the graph has for an ontology: ORPHA for Orphanet."""
    return _USUAL_PREFIXES.get(prefix.lower(), prefix)


def curie_of(iri: str) -> str | None:
    """The CURIE of an IRI under a well-known base, or None."""
    scheme = _SCHEME.match(iri)
    if not scheme:
        return None
    address = iri[scheme.end() :]
    if match := _REGISTRY.fullmatch(address):
        return f"{usual_prefix(match[1] or match[3])}:{match[2] or match[4]}"
    for base, prefix in _BASES.items():
        if address.startswith(base):
            return f"{prefix}:{address.removeprefix(base)}"
    return None


def obo_name(iri: str) -> str:
    """HP for the ontology IRI .../obo/hp/releases/hp.owl, and for hp.obo."""
    return usual_prefix(re.split(r"[/.]", iri.removeprefix(OBO_BASE))[0].upper())


def local_name(iri: str) -> str:
    return iri[max(iri.rfind("#"), iri.rfind("/")) + 1 :]


def base_of(prefix: str) -> str:
    """What an ontology's IRIs start with. A local list gets a name that resolves nowhere."""
    if prefix.startswith("ICD"):
        return f"http://purl.bioontology.org/ontology/{prefix}/"
    if prefix in _OBO_ONTOLOGIES:
        return f"{OBO_BASE}{prefix}_"
    return _PUBLISHED_BASES.get(prefix, f"urn:nosograph:{prefix}:")
