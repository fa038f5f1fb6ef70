"""What a patient's notes say of the patient."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

from nosograph.arguments import limit_length
from nosograph.config import Config
from nosograph.context import Context
from nosograph.ontology.ontology import loaded_name, open_ontology
from nosograph.patients.linking import Code, Link
from nosograph.patients.sources.entry import VOID, Entry
from nosograph.text.cues import HYPOTHETICAL, PATIENT
from nosograph.text.reader import MAX_NOTE_LENGTH, Reader

# Stands where a code's id would.
NOTE = "note"
NoteDepth = Literal["full", "lexical", "none"]


class NotesConfig(Config):
    notes: NoteDepth = "full"


class NoteReader:
    """Lives for one call, and loads nothing until it meets a note. No language model is asked."""

    def __init__(self, context: Context, ontology: str, depth: NoteDepth) -> None:
        self._context, self._ontology, self._depth = context, ontology, depth

    @cached_property
    def _reader(self) -> Reader | None:
        graph = self._context.graph
        if self._depth == "none" or not loaded_name(graph, self._ontology):
            return None
        return Reader(open_ontology(graph, self._ontology), self._context.resources, self._depth)

    def findings(self, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Code, str]]:
        """Each with its assertion. A relative's findings, and hypothetical ones, are left out."""
        rows: dict[str, list[Entry]] = {}
        for entry in entries:
            if entry.note and entry.assertion != VOID:
                rows.setdefault(entry.note, []).append(entry)
        if not rows or not self._reader:
            return
        notes = list(rows)
        limit_length("A note of this source", max(notes, key=len), MAX_NOTE_LENGTH)
        for each in self._reader.read(notes):
            if each.experiencer == PATIENT and each.temporality != HYPOTHETICAL and not each.nested:
                link = Link(each.id, each.id, False, quote=" ".join(each.text.split()))
                code = Code(NOTE, each.name or "", self._ontology, [link])
                yield from ((entry, code, each.assertion) for entry in rows[notes[each.index]])
