"""noso.source.add, noso.source.list and noso.source.drop"""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

import orjson

from nosograph.config import Config
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.graph import Graph
from nosograph.patients.audit import Audit
from nosograph.patients.linking import Linker
from nosograph.patients.sources.definition import Definition
from nosograph.patients.systems import ontologies_for

if TYPE_CHECKING:
    from nosograph.patients.sources.shelf import Shelf

SAMPLED_ROWS = 10_000


class AddConfig(Config):
    replace: bool = False


@dataclass
class Added:
    name: str
    columns: list[str]
    sampled: int
    linked: int
    by_description: int
    unlinked: int
    notes: list[str]


@dataclass
class Declared:
    name: str
    definition: str
    added_by: str | None
    added_at: str | None


def shelf_of(context: Context) -> Shelf:
    from nosograph.patients.sources.shelf import Shelf

    return context.resources.loaded.get(Shelf, lambda: Shelf(context.resources.settings))


def audit_of(context: Context) -> Audit:
    return context.resources.loaded.get(Audit, lambda: Audit(context.resources.settings.home))


def add_source(context: Context, name: str, definition: Definition, config: AddConfig) -> list[Added]:
    if not re.fullmatch(r"\w[\w .-]{0,99}", name):
        raise NosographError("A source's name has up to 100 letters, digits, spaces, dots and dashes.")
    before = context.graph.write("MERGE (s:Source {name: $name}) RETURN s.definition AS it", name=name)[0][
        "it"
    ]
    if before not in (None, definition.stored()) and not config.replace:
        raise NosographError(f"Another source is called '{name}'. To replace it, add {{replace: true}}.")
    audit_of(context).record(context.user, name, "noso.source.add")
    if definition.connection:
        shelf_of(context).forget(definition)
    try:
        added = _checked(context, name, definition)
    except NosographError:
        shelf_of(context).forget(definition)
        raise
    if before != definition.stored():
        _forget(context, before)
        context.graph.write(
            "MATCH (s:Source {name: $name}) SET s.definition = $it, s.addedBy = $user, s.addedAt = datetime()",
            name=name,
            it=definition.stored(),
            user=context.user,
        )
    return [added]


def _checked(context: Context, name: str, definition: Definition) -> Added:
    with shelf_of(context).reading(definition) as source:
        for part in source.parts:
            part.check()
        coded = source.parts[0]
        entries = coded.entries(coded.table.sample(SAMPLED_ROWS))
        orphans = len(coded.table.by_key([""]))
    if definition.file and not entries:
        raise NosographError(f"{coded.title} has no row with a patient. Check that it was exported in full.")
    codings = [coding for entry in entries for coding in entry.codings]
    codes = list(map(Linker(context.graph, source.definition.systems).link, codings))
    stated = coded.roles.keys() & {"system", "verbatim"} or any(each.system for each in codes)
    if any(each.code for each in codings) and not stated:
        raise NosographError(
            f"{coded.title} does not say which system its codes are of, and ICD-9 and ICD-10 codes look "
            "alike. Add {codeSystem: 'ICD10CM'}, or name the column: {columns: {system: 'version'}}."
        )
    unlinked = Counter(code.system for code in codes if not code.links)
    described = sum(bool(code.links and code.links[0].by_description) for code in codes)
    notes = [
        f"Codes of {system or 'no stated system'} that match no loaded concept: {count:,}."
        for system, count in unlinked.most_common(10)
    ]
    for system in sorted({coding.system for coding in codings}):
        if {"ICD10", "ICD10CM"} <= set(ontologies_for(system, source.definition.systems)):
            taken = {
                code.system for coding, code in zip(codings, codes, strict=True) if coding.system == system
            }
            notes.append(
                f"'{system}' names no edition, and is read as {' or '.join(sorted(taken))}. Some codes differ "
                f"between editions: state it, as in {{systems: {{`{system}`: 'ICD10CM'}}}}."
            )
    if orphans:
        notes.append(f"Rows that name no patient, and are left out: {orphans:,}.")
    columns = [f"{role}: {', '.join(names)}" for role, names in coded.roles.items()]
    linked = len(codes) - described - unlinked.total()
    return Added(name, columns, len(entries), linked, described, unlinked.total(), notes)


def list_sources(context: Context) -> list[Declared]:
    return _declared(context.graph)


def drop_source(context: Context, name: str) -> list[Declared]:
    dropped = _required(context.graph, name)
    context.graph.write("MATCH (s:Source {name: $name}) DETACH DELETE s", name=name)
    _forget(context, dropped.definition)
    return [dropped]


def definition_of(graph: Graph, name: str) -> Definition:
    return _parsed(_required(graph, name).definition)


def _forget(context: Context, stored: str | None) -> None:
    with suppress(NosographError):
        shelf_of(context).forget(_parsed(stored))


def _parsed(stored: Any) -> Definition:
    """Checked again, since plain Cypher may have changed it."""
    try:
        return Definition.parse(orjson.loads(stored))
    except TypeError, ValueError:
        raise NosographError(
            "The source's definition is damaged. Drop the source and add it again."
        ) from None


def _declared(graph: Graph, pattern: str = "", **parameters: str) -> list[Declared]:
    rows = graph.read(
        f"MATCH (s:Source {pattern}) WHERE s.name IS :: STRING NOT NULL AND s.definition IS NOT NULL "
        "RETURN s.name AS name, s.definition AS definition, s.addedBy AS added_by, "
        "toString(s.addedAt) AS added_at ORDER BY name",
        **parameters,
    )
    return [Declared(**row) for row in rows]


def _required(graph: Graph, name: str) -> Declared:
    if found := _declared(graph, "{name: $name}", name=name):
        return found[0]
    # The name is not quoted: with the arguments swapped it is a patient's id.
    names = [each.name for each in _declared(graph)]
    close = get_close_matches(name, names, n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    raise NosographError(
        f"There is no source of that name.{hint} The sources are: {', '.join(names) or 'none'}. "
        "Declare one with noso.source.add(name, definition)."
    )
