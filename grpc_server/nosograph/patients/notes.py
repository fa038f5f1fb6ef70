"""What a patient's notes say of the patient."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

from nosograph.arguments import limit_length
from nosograph.config import Config
from nosograph.context import Context
from nosograph.mapping.decision import lexicon
from nosograph.ontology.ontology import loaded_name, open_ontology
from nosograph.patients.linking import Code, Link
from nosograph.patients.sources.entry import VOID, Entry
from nosograph.retrieval.trigrams import plain
from nosograph.text.cues import CLASSES, HYPOTHETICAL, NEGATED, PATIENT
from nosograph.text.reader import MAX_NOTE_LENGTH, Mention, Reader
from nosograph.text.tokens import word_set

# Stands where a code's id would.
NOTE = "note"
NoteDepth = Literal["full", "lexical", "none"]
# "No further seizures" and "the rash resolved" exclude neither.
_NARROWING = word_set(
    f"{lexicon.RESTRICTIVE} further more new other additional worsening increased left right"
)
_ENDED = word_set(f"{CLASSES['GONE']} resolution disappearance cessation stopped longer away recurred")
_LOOK_BACK = 20


def _counts(mention: Mention, note: str) -> bool:
    """Not a relative's finding or a hypothetical one, nor a denial that leaves room for the finding."""
    if mention.experiencer != PATIENT or mention.temporality == HYPOTHETICAL or mention.nested:
        return False
    if mention.assertion != NEGATED:
        return True
    before = plain(note[max(mention.start - _LOOK_BACK, 0) : mention.start]).split()[-1:]
    return _NARROWING.isdisjoint(before) and _ENDED.isdisjoint(plain(mention.cue or "").split())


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
        """Each with its assertion."""
        rows: dict[str, list[Entry]] = {}
        for entry in entries:
            if entry.note and entry.assertion != VOID:
                rows.setdefault(entry.note, []).append(entry)
        if not rows or not self._reader:
            return
        notes = list(rows)
        limit_length("A note of this source", max(notes, key=len), MAX_NOTE_LENGTH)
        for each in self._reader.read(notes):
            if _counts(each, notes[each.index]):
                link = Link(each.id, each.id, False, quote=" ".join(each.text.split()))
                code = Code(NOTE, each.name or "", self._ontology, [link])
                yield from ((entry, code, each.assertion) for entry in rows[notes[each.index]])
