"""HPO's disease annotations, phenotype.hpoa."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from nosograph.ontology.readers.request import Request
from nosograph.ontology.release import Concept, Link, Release, prefix_of
from nosograph.reading.curies import is_curie
from nosograph.reading.document import DOWNLOAD_AGAIN, Document
from nosograph.reading.table import mentions, read_table

_COLUMNS = {
    "disease": ["database_id"],
    "name": ["disease_name"],
    "term": ["hpo_id"],
    **{name: [name] for name in ("qualifier", "reference", "evidence", "onset", "frequency", "sex")},
    "biocuration": ["biocuration"],
}
# The midpoints of obligate, very frequent, frequent, occasional, very rare and excluded.
_FREQUENCY_TERMS = {
    "HP:0040280": 1.0,
    "HP:0040281": 0.895,
    "HP:0040282": 0.545,
    "HP:0040283": 0.17,
    "HP:0040284": 0.025,
    "HP:0040285": 0.0,
}
_STRONGEST_EVIDENCE_FIRST = ("PCS", "TAS", "IEA")
_TERM = re.compile(r"HP:\d{7}")

# A share of patients, and how many were examined: 0 where the share is an estimate.
_Frequency = tuple[float, int]
# Line, negated, frequency, reference, evidence, onset and sex.
_Row = tuple[int, bool, _Frequency | None, str, str, str, str]


def is_hpoa(document: Document) -> bool:
    return mentions(document, "database_id", "hpo_id")


def read_hpoa(request: Request) -> Release:
    remedy = "Load phenotype.hpoa as HPO publishes it."
    required = ("disease", "name", "term", "qualifier", "frequency")
    table = read_table(request.document, _COLUMNS, required, remedy, request.config.sheet, full_rows=True)
    diseases: dict[str, Concept] = {}
    terms: dict[str, str] = {}
    pairs: dict[tuple[str, str], list[_Row]] = {}
    for number, cells in table.rows:
        disease_id, name, term, qualifier, reference, evidence, onset, frequency, sex, curation = cells
        disease = diseases.get(disease_id)
        if disease is None:
            if not is_curie(disease_id):
                raise table.error(number, f"'{disease_id}' is no disease id. Write it like OMIM:154700.")
            disease = diseases[disease_id] = Concept(disease_id, name or None)
        elif name != disease.name and name and name not in disease.synonyms:
            disease.synonyms.append(name)
        if term not in terms:
            if not _TERM.fullmatch(term):
                raise table.error(number, f"'{term}' is no HPO id. Write it like HP:0001250.")
            terms[term] = term
        if qualifier and qualifier.upper() != "NOT":
            raise table.error(number, f"the qualifier is '{qualifier}'. Write NOT, or leave it empty.")
        try:
            share = _frequency(frequency) if frequency else None
        except ValueError:
            raise table.error(
                number, f"'{frequency}' is no frequency. Write it like 3/7, 40% or HP:0040282."
            ) from None
        row = (number, bool(qualifier), share, reference, evidence, onset, sex)
        pairs.setdefault((disease.id, terms[term]), []).append(row)
    if request.document.ends_mid_line and "biocuration" in table.found and not curation.endswith("]"):
        raise table.error(number, f"the file is cut short inside this line. {DOWNLOAD_AGAIN}")
    for disease in diseases.values():
        disease.synonyms.sort()
    links = [_link(*pair, table.place(rows[0][0]), rows) for pair, rows in pairs.items()]
    header = "\n".join(" ".join(cells) for cells in table.preamble)
    version = re.search(r"^#\s*(?:version|date):\s*(\S+)", header, re.MULTILINE)
    origin = request.config.ontology or "HPOA"
    notes = _missing_diseases(header, diseases)
    return Release(origin, version[1] if version else None, list(diseases.values()), links, notes=notes)


@lru_cache(maxsize=1 << 14)
def _frequency(text: str) -> _Frequency:
    if text in _FREQUENCY_TERMS:
        return _FREQUENCY_TERMS[text], 0
    if text.endswith("%"):
        share, examined = float(text[:-1].replace(",", ".")) / 100, 0
    else:
        affected, examined = map(int, text.split("/"))
        if examined <= 0:
            raise ValueError(text)
        share = affected / examined
    if not 0 <= share <= 1:
        raise ValueError(text)
    return share, examined


def _link(disease: str, term: str, place: str, rows: list[_Row]) -> Link:
    _, negated, frequency, reference, evidence, onset, sex = rows[0] if len(rows) == 1 else _pooled(rows)
    properties: dict[str, object] = {}
    if frequency:
        properties["frequency"] = 0.0 if negated else frequency[0]
    if onset:
        properties["onset"] = onset
    if sex:
        properties["sex"] = sex.upper()
    if evidence:
        properties["evidence"] = evidence
    if ";" in reference:
        properties["references"] = sorted({part.strip() for part in reference.split(";")} - {""})
    elif reference:
        properties["references"] = [reference]
    lacks = negated or (frequency is not None and frequency[0] == 0)
    return Link(disease, "LACKS_PHENOTYPE" if lacks else "HAS_PHENOTYPE", term, place, properties)


def _pooled(rows: list[_Row]) -> _Row:
    """One row for several sources. A source that saw the phenotype outweighs one that says NOT."""
    rows = [row for row in rows if not row[1]] or rows
    numbers, negations, frequencies, references, evidences, onsets, sexes = zip(*rows, strict=True)
    known = [frequency for frequency in frequencies if frequency]
    examined = sum(count for _, count in known)
    estimates = [share for share, count in known if not count]
    frequency: _Frequency | None = None
    if examined:
        frequency = sum(round(share * count) for share, count in known) / examined, examined
    elif estimates:
        frequency = sum(estimates) / len(estimates), 0
    evidence = next((code for code in _STRONGEST_EVIDENCE_FIRST if code in evidences), evidences[0])
    onset = max(filter(None, onsets), key=onsets.count, default="")
    # The phenotype is limited to a sex only if every source that saw it says so.
    seen_in = {sex.upper() for sex, f in zip(sexes, frequencies, strict=True) if not f or f[0]} or set(sexes)
    sex = seen_in.pop() if len(seen_in) == 1 else ""
    return numbers[0], negations[0], frequency, ";".join(filter(None, references)), evidence, onset, sex


def _missing_diseases(header: str, diseases: Iterable[str]) -> list[str]:
    """A note where the header counts more diseases than follow. A chosen subset does that too."""
    counts = Counter(map(prefix_of, diseases))
    return [
        f"The header counts {stated} {source} diseases, the file {counts[source]}: it may be cut short."
        for stated, source in re.findall(r"(\d+):? (OMIM|DECIPHER|ORPHA)", header)
        # Whole releases miss their own count by a few.
        if counts[source] < 0.99 * int(stated)
    ]
