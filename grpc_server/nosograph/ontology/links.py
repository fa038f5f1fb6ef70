"""Checks a release's links before anything is written."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from graphlib import CycleError, TopologicalSorter

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.ontology.identifiers import IdIndex
from nosograph.ontology.release import IS_A, Link, Release, prefix_of


def checked_links(file: str, release: Release, stored_ids: Callable[[str], IdIndex | None]) -> Release:
    """The release with each link's ends in it or in the graph. Refuses dangling ends and cycles."""
    declared = {concept.id for concept in release.concepts} | release.untouched
    # Annotations mean nothing without what they annotate. An ontology stands without its imports.
    is_ontology = any(prefix_of(each) == release.origin for each in declared)
    own_ids = cache(lambda: IdIndex(release.origin, release.concepts))

    @cache
    def resolve(curie: str) -> str | None:
        ontology = prefix_of(curie)
        ids = own_ids() if ontology == release.origin else stored_ids(ontology)
        concept = ids.find(curie) if ids else None
        return concept.id if concept else None

    links: dict[tuple[str, str, str], Link] = {}
    left_out: Counter[str] = Counter()
    for batch in progress.batches("Checking relationships", release.links, 50_000):
        for link in batch:
            start = link.start if link.start in declared else resolve(link.start)
            end = link.end if link.end in declared else resolve(link.end)
            if start and end:
                same = (start, end) == (link.start, link.end)
                links.setdefault(
                    (start, link.type, end), link if same else link._replace(start=start, end=end)
                )
                continue
            missing = link.end if start else link.start
            if not is_ontology or prefix_of(missing) == release.origin:
                raise _dangling(file, link, missing, is_ontology, stored_ids(prefix_of(missing)) is not None)
            left_out[prefix_of(missing)] += 1
    _refuse_cycles(file, links)
    notes = [
        f"Left out {count} links to {ontology} concepts that neither the file nor the graph has."
        for ontology, count in left_out.items()
    ]
    return replace(release, links=list(links.values()), notes=release.notes + notes)


def _place(file: str, link: Link) -> str:
    return f"{file}, {link.place}" if link.place else file


def _dangling(file: str, link: Link, missing: str, is_own: bool, is_loaded: bool) -> NosographError:
    ontology = prefix_of(missing)
    if is_own:
        problem = "which the file does not define. Add it or correct the id; the file may be cut short"
    elif is_loaded:
        problem = (
            f"which the loaded {ontology} lacks. Load the release of {ontology} that goes with this file"
        )
    else:
        problem = f"but {ontology} is not loaded. Load it first (hp.obo, then phenotype.hpoa, then the genes)"
    return NosographError(
        f"{_place(file, link)}: {link.start} {link.type} {link.end} needs {missing}, {problem}."
    )


def _refuse_cycles(file: str, links: dict[tuple[str, str, str], Link]) -> None:
    parents = defaultdict(list)
    for start, kind, end in links:
        if kind == IS_A:
            parents[start].append(end)
    progress.report("Checking the hierarchy")
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        path = " is a ".join(cycle if len(cycle) < 12 else [*cycle[:5], "...", *cycle[-5:]])
        place = _place(file, links[cycle[0], IS_A, cycle[1]])
        raise NosographError(
            f"{place}: the hierarchy has a cycle: {path}. Remove one of these links."
        ) from None
