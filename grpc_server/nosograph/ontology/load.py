"""noso.ontology.load"""

import hashlib
from dataclasses import dataclass

from nosograph import progress
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.files import InputFile
from nosograph.graph import Graph
from nosograph.graph.edits import delete_links, require_heap, update_links, write_rows
from nosograph.graph.snapshots import Selection
from nosograph.mapping.store import describe_mappings_touching
from nosograph.ontology.catalog import lock_ontologies
from nosograph.ontology.identifiers import IdIndex
from nosograph.ontology.links import checked_links
from nosograph.ontology.merge import LinkKey, Merge, StoredConcept, StoredLink, label_of, merge_release
from nosograph.ontology.ontology import census, loaded_name, open_ontology
from nosograph.ontology.readers import ReadConfig, read_release
from nosograph.ontology.release import Release, prefix_of

IDS_SHOWN = 1000


class LoadConfig(ReadConfig):
    dry_run: bool = False
    force: bool = False


@dataclass
class Loaded:
    ontology: str
    version: str | None
    added: int
    changed: int
    retired: int
    links_added: int
    links_removed: int
    added_ids: list[str]
    changed_ids: list[str]
    retired_ids: list[str]
    mappings_to_review: list[str]
    notes: list[str]
    dry_run: bool


def load_ontology(context: Context, file: str, config: LoadConfig) -> list[Loaded]:
    graph = context.graph
    source = graph.file(file)
    if config.ontology and (name := loaded_name(graph, config.ontology)):
        config = config.model_copy(update={"ontology": name})

    def live_names(ontology: str) -> dict[str, str | None]:
        if not config.dry_run:
            lock_ontologies(graph, [ontology])
        concepts = open_ontology(graph, ontology).concepts if ontology in census(graph) else []
        return {concept.id: concept.name for concept in concepts if not concept.obsolete}

    def stored_ids(ontology: str) -> IdIndex | None:
        return open_ontology(graph, ontology).ids if loaded_name(graph, ontology) else None

    release = read_release(source, config, live_names)
    ontologies = {prefix_of(concept.id) for concept in release.concepts}
    if not config.dry_run:
        lock_ontologies(graph, ontologies)
    release = checked_links(file, release, stored_ids)
    stored_links = _stored_links(graph, release)
    merge = merge_release(release, _stored_concepts(graph, release.origin, ontologies), stored_links)

    refusal = None if config.force else _too_much_lost(file, release, merge)
    if refusal and not config.dry_run:
        raise NosographError(
            f"{refusal} See the difference with {{dryRun: true}}, or load it with {{force: true}}."
        )
    notes = release.notes + ([f"{refusal} It needs {{force: true}}."] if refusal else [])
    rows = [
        Loaded(
            ontology=ontology,
            version=release.version,
            added=len(difference.added),
            changed=len(difference.changed),
            retired=len(difference.retired),
            links_added=difference.links["added"],
            links_removed=difference.links["removed"],
            added_ids=difference.added[:IDS_SHOWN],
            changed_ids=sorted(difference.changed)[:IDS_SHOWN],
            retired_ids=sorted(difference.retired)[:IDS_SHOWN],
            mappings_to_review=describe_mappings_touching(graph, difference.retired),
            notes=notes,
            dry_run=config.dry_run,
        )
        for ontology, difference in sorted(
            merge.differences.items(), key=lambda item: (item[0] != release.origin, item[0])
        )
    ]
    if not config.dry_run:
        require_heap(graph, file, len(merge.new_concepts), len(merge.new_links))
        _write(graph, merge)
        _record_source(graph, release, ontologies, source)
    return rows


def _stored_concepts(graph: Graph, origin: str, ontologies: set[str]) -> dict[str, StoredConcept]:
    earlier = graph.read("MATCH (o:Ontology) WHERE o.origin = $origin RETURN o.name AS name", origin=origin)
    stored = {}
    for name in sorted((ontologies | {row["name"] for row in earlier}) & census(graph).keys()):
        provenance = graph.snapshot(Selection(name, ("origin", "supplied"))).content()["concepts"]
        by_id = {row[0]: row[1:] for row in provenance}
        for concept in open_ontology(graph, name).concepts:
            stored[concept.id] = StoredConcept(concept, *by_id.get(concept.id, (None, None)))
    return stored


def _stored_links(graph: Graph, release: Release) -> dict[LinkKey, StoredLink]:
    progress.report("Reading relationships")
    # Links of other origins count too, so that none is made twice. The origin's own come last, and win.
    rows = graph.read(
        """
        MATCH (a:Concept)-[r]->(b:Concept)
        WHERE r.origin = $origin OR (type(r) IN $types AND a.ontology IN $ontologies)
        RETURN [a.id, type(r), b.id, elementId(r), properties(r)] AS link
        """,
        origin=release.origin,
        types=list({link.type for link in release.links}),
        ontologies=list(set(map(prefix_of, {link.start for link in release.links}))),
    )
    links = sorted((row["link"] for row in rows), key=lambda link: link[4].get("origin") == release.origin)
    return {
        (start, kind, end): StoredLink(element_id, values) for start, kind, end, element_id, values in links
    }


def _too_much_lost(file: str, release: Release, merge: Merge) -> str | None:
    for ontology, difference in merge.differences.items():
        if len(difference.retired) > difference.live_before / 10:
            return (
                f"{file} would retire {len(difference.retired):,} of the {difference.live_before:,} concepts "
                f"of {ontology}, over a tenth. It may be a subset, or cut short."
            )
    if len(merge.removed_links) > max(len(release.links), 10):
        return (
            f"{file} would remove {len(merge.removed_links):,} relationships of {release.origin} and leave "
            f"{len(release.links):,}. It may be a subset, or cut short."
        )
    return None


def _write(graph: Graph, merge: Merge) -> None:
    graph.create_concepts(merge.new_concepts)
    for ontology in merge.differences:
        label = label_of(ontology)
        statement = "MATCH (c:Concept {id: row[0]}) SET c += row[1]" + (f", c:{label}" if label else "")
        updates = [update for update in merge.concept_updates if prefix_of(update[0]) == ontology]
        write_rows(graph, "Updating concepts", statement, updates)
    delete_links(graph, merge.removed_links)
    update_links(graph, merge.link_updates)
    graph.create_links(merge.new_links)


def _record_source(graph: Graph, release: Release, ontologies: set[str], source: InputFile) -> None:
    with source.open() as stream:
        checksum = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
    graph.write(
        """
        MATCH (o:Ontology) WHERE o.name IN $names AND $origin IN [o.name, coalesce(o.origin, $origin)]
        SET o += {origin: $origin, version: $version, source: $source, checksum: $checksum},
            o.loadedAt = datetime()
        """,
        names=list(ontologies),
        origin=release.origin,
        version=release.version,
        source=source.name,
        checksum=checksum,
    )
