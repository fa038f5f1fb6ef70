"""noso.map.load"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache

from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.graph import Graph, NewLink
from nosograph.mapping import other_column
from nosograph.mapping.predicates import CROSS_REFERENCE, IN_FORCE, PROPOSED, REJECTED
from nosograph.mapping.readers import MappingReadConfig, MappingRow, read_mappings
from nosograph.mapping.store import (
    MACHINE,
    StoredMapping,
    mappings_from,
    new_run_id,
    record_run,
    replace_mappings,
)
from nosograph.ontology.catalog import lock_ontologies
from nosograph.ontology.identifiers import readings
from nosograph.ontology.merge import label_of
from nosograph.ontology.ontology import loaded_name, open_ontology
from nosograph.ontology.release import prefix_of
from nosograph.spreadsheet import from_text

type Pairs = dict[tuple[str, str], dict[tuple[str, str], NewLink]]


@dataclass
class Imported:
    run: str
    written: int
    proposed: int
    rejected: int
    unmapped: int
    skipped: int
    notes: list[str]


class Skips:
    """Rows left out, by reason."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def add(self, reason: str, example: str) -> None:
        self.counts[reason] += 1
        self._first.setdefault(reason, example)

    def notes(self) -> list[str]:
        return [
            f"{count:,} rows: {reason} (first: {self._first[reason]})."
            for reason, count in self.counts.most_common(20)
        ]


def load_mappings(context: Context, file: str, config: MappingReadConfig) -> list[Imported]:
    graph, run, skips = context.graph, new_run_id(), Skips()
    pairs, without_term = _read(graph, file, config, run, skips)
    if skips.counts and not pairs and not without_term:
        raise NosographError(
            f"No row of {file} could be loaded. {' '.join(skips.notes())} Load both ontologies first."
        )
    lock_ontologies(graph, {prefix_of(subject) for subject, _ in pairs})
    stored = defaultdict(list)
    for mapping in mappings_from(graph, {subject for subject, _ in pairs}):
        stored[mapping.subject, mapping.object].append(mapping)

    old: list[StoredMapping] = []
    new: list[NewLink] = []
    for pair, links in pairs.items():
        if any(each.reviewed and each.properties.get("origin") != file for each in stored[pair]):
            skips.add("a reviewer has decided the pair", " ".join(pair))
            continue
        # A proposal is no reason to take a mapping out of force.
        only_proposes = all(kind == PROPOSED for kind, _ in links)
        old += [each for each in stored[pair] if each.type == PROPOSED or not only_proposes]
        new += links.values()
    replace_mappings(graph, old, new)

    kinds = Counter(link[1] for link in new)
    counts = {
        "proposed": kinds.pop(PROPOSED, 0),
        "rejected": kinds.pop(REJECTED, 0),
        "written": kinds.total(),
    }
    counts |= {"unmapped": len(without_term), "skipped": skips.counts.total()}
    record_run(
        graph,
        run,
        context.user,
        config.model_dump(by_alias=True),
        file=file,
        noTermFound=without_term,
        **counts,
    )
    notes = skips.notes()
    if any(
        label_of(prefix_of(found)) == "IcdCode" != label_of(prefix_of(subject)) for subject, found in pairs
    ):
        notes.append("Some rows lead to ICD codes. Patients' codes follow only mappings that start at them.")
    return [Imported(run, notes=notes, **counts)]


def _read(
    graph: Graph, file: str, config: MappingReadConfig, run: str, skips: Skips
) -> tuple[Pairs, list[str]]:
    @cache
    def loaded(prefix: str | None) -> str | None:
        return loaded_name(graph, prefix) if prefix else None

    def live_id(text: str, source: str | None, place: str) -> str | None:
        prefixes = [prefix for prefix, _ in readings(text)]
        name = next(filter(None, map(loaded, [*prefixes, source])), None)
        concept = open_ontology(graph, name).ids.find(text) if name else None
        if concept and not concept.obsolete:
            return concept.id
        reason = (
            f"{name} has no such live concept" if name else f"{prefixes[0] or 'the ontology'} is not loaded"
        )
        skips.add(reason, f"{place}, {text}")
        return None

    pairs: Pairs = defaultdict(dict)
    without_term = []
    for row in read_mappings(graph.file(file), config):
        if row.subject_id is None or row.object_id is None:
            without_term.append(row.subject_id or row.object_id or "")
        elif row.predicate not in IN_FORCE and row.predicate != CROSS_REFERENCE:
            skips.add(f"{row.predicate} is not a mapping predicate", row.place)
        elif (subject := live_id(row.subject_id, row.subject_source, row.place)) and (
            target := live_id(row.object_id, row.object_source, row.place)
        ):
            other = other_column.unpack(row.other)
            properties = {
                "predicate": row.predicate,
                "confidence": row.confidence,
                "method": other.get("method", row.justification or "semapv:UnspecifiedMatching"),
                "rationale": row.comment and from_text(row.comment),
                "reviewedBy": row.reviewer and from_text(row.reviewer),
                "run": run,
                "origin": MACHINE if other.get("origin") == MACHINE else file,
            }
            kind = _type_of(row, other)
            pairs[subject, target][kind, row.predicate] = (subject, kind, target, properties)
    return pairs, without_term


def _type_of(row: MappingRow, other: dict[str, str]) -> str:
    if row.negated:
        return REJECTED
    if row.predicate == CROSS_REFERENCE or other.get("status") == other_column.AWAITING_REVIEW:
        return PROPOSED
    return IN_FORCE[row.predicate]
