"""Whether, when and whose each mention is: ConText (Harkema et al., 2009), for all mentions at once."""

from typing import NamedTuple

import numpy as np

from nosograph.text.cue_search import FoundCues, by_kind
from nosograph.text.cues import (
    ASSERTION,
    COURSE,
    EXPERIENCER,
    HYPOTHETICAL,
    LIST,
    NEAR,
    NEGATED,
    TEMPORALITY,
    UNCERTAIN,
    VALUES,
)
from nosograph.text.generalities import generalities
from nosograph.text.layout import Layout
from nosograph.text.tokens import Tokens

# A value is known by its place in VALUES.
_NONE, _DEFAULT = -1, 0
_NEGATED, _UNCERTAIN = map(VALUES[ASSERTION].index, (NEGATED, UNCERTAIN))
_HYPOTHETICAL = VALUES[TEMPORALITY].index(HYPOTHETICAL)


def _effects(direction: str, aspect: str) -> np.ndarray:
    """Two rows by kind of cue: its value or _NONE, and its reach."""
    numbers = {value: number for number, value in enumerate(VALUES[aspect])}
    return by_kind(
        lambda cue: (numbers[e[0]], e[1]) if (e := getattr(cue, direction).get(aspect)) else (_NONE, 0)
    ).T


def _section_values(aspect: str) -> np.ndarray:
    values = VALUES[aspect]
    return by_kind(lambda cue: values.index((cue.section or {}).get(aspect, values[_DEFAULT])))


_FORWARD = {aspect: _effects("forward", aspect) for aspect in VALUES}
_BACKWARD = {aspect: _effects("backward", aspect) for aspect in VALUES}
_SECTION = {aspect: _section_values(aspect) for aspect in VALUES}
_STARTS_ANEW = {
    aspect: (values > _DEFAULT) | (reaches > NEAR) for aspect, (values, reaches) in _FORWARD.items()
}
_IS_GENERAL = by_kind(lambda cue: cue.is_general)
_IS_CLOSING = by_kind(lambda cue: cue.closing)
_HAS_SHORT_SECTION = by_kind(
    lambda cue: cue.section is not None and (ASSERTION in cue.section or HYPOTHETICAL in cue.section.values())
)


class Judgement(NamedTuple):
    """The value of each aspect, and the words that decided the first that is not at its default."""

    assertion: str
    temporality: str
    experiencer: str
    course: str | None
    cue: str | None


class _Verdict(NamedTuple):
    """By mention: a value, and the position of the cue that gives it."""

    value: np.ndarray
    cue: np.ndarray

    def overruled(self, where: np.ndarray, other: _Verdict) -> _Verdict:
        return _Verdict(np.where(where, other.value, self.value), np.where(where, other.cue, self.cue))


def judge(
    tokens: Tokens, firsts: np.ndarray, lasts: np.ndarray, named: np.ndarray | None = None
) -> list[Judgement]:
    """`named` marks the tokens of names, in which no cue is sought."""
    cues = FoundCues(tokens, named)
    reach = _Reach(cues, Layout(tokens, cues))
    values = {}
    # The first and the last token of each mention's cue.
    deciding = np.full((2, len(firsts)), _NONE)
    for aspect in reversed(VALUES):
        value, cue = reach.decide(aspect, firsts, lasts)
        words = np.stack((cues.firsts[cue], cues.lasts[cue]))
        if aspect == TEMPORALITY:
            marks = generalities(tokens, cues.lasts[_IS_GENERAL[cues.kinds]])[firsts]
            is_general = (marks > 0) & (value != _HYPOTHETICAL)
            value, words = np.where(is_general, _HYPOTHETICAL, value), np.where(is_general, marks, words)
        values[aspect] = np.array(VALUES[aspect], dtype=object)[value].tolist()
        deciding = np.where(value > _DEFAULT, words, deciding)
    quotes: list[str | None] = [None] * len(firsts)
    cued = np.flatnonzero(deciding[0] != _NONE)
    starts, ends = tokens.starts[deciding[0, cued]], tokens.ends[deciding[1, cued]]
    for at, start, end in zip(cued.tolist(), starts.tolist(), ends.tolist(), strict=True):
        quotes[at] = tokens.text[start:end].strip(":-,. \n") or tokens.text[start:end]
    return list(map(Judgement, *map(values.__getitem__, VALUES), quotes, strict=True))


class _Reach:
    """Which cue reaches each mention."""

    def __init__(self, cues: FoundCues, layout: Layout) -> None:
        self._cues, self._layout = cues, layout

    def decide(self, aspect: str, firsts: np.ndarray, lasts: np.ndarray) -> _Verdict:
        """By the nearer cue of its sentence, or else that of its list, or else its heading."""
        cues, layout = self._cues, self._layout
        verdict = self._heading(aspect, firsts)
        if layout.is_item[firsts].any():
            opening = self._before(aspect, layout.opener[firsts], layout.opener[firsts])
            verdict = verdict.overruled(layout.is_item[firsts] & (opening.value > _DEFAULT), opening)
        before, after = self._before(aspect, firsts, lasts), self._after(aspect, lasts)
        # The end of another cue's reach does not end a section, unless that is a list of denials.
        verdict = verdict.overruled(before.value > (_NONE if aspect == ASSERTION else _DEFAULT), before)
        is_nearer = cues.firsts[after.cue] - lasts < firsts - cues.lasts[before.cue]
        if aspect == ASSERTION:
            # The answer outranks the question: "testing for influenza was negative".
            is_nearer |= (before.value == _UNCERTAIN) & (after.value == _NEGATED)
        return verdict.overruled((after.value != _NONE) & ((before.value <= _DEFAULT) | is_nearer), after)

    def _heading(self, aspect: str, firsts: np.ndarray) -> _Verdict:
        cues, layout = self._cues, self._layout
        headings = np.append(0, layout.headings)
        cue = headings[np.searchsorted(cues.lasts[headings], firsts) - 1]
        end, kind = cues.lasts[cue], cues.kinds[cue]
        holds = (cue > 0) & (layout.sections[end] == layout.sections[firsts])
        holds &= ~_HAS_SHORT_SECTION[kind] | (layout.short_sections[end] == layout.short_sections[firsts])
        return _Verdict(np.where(holds, _SECTION[aspect][kind], _DEFAULT), cue)

    def _before(self, aspect: str, firsts: np.ndarray, lasts: np.ndarray) -> _Verdict:
        cues, layout = self._cues, self._layout
        values, reaches = _FORWARD[aspect][:, cues.kinds]
        is_active = (values != _NONE) & ~(_IS_CLOSING[cues.kinds] & cues.closes[cues.lasts])
        is_active[[0, -1]] = False
        parts = {TEMPORALITY: layout.sentences, EXPERIENCER: layout.topics}.get(aspect, layout.clauses)
        verdict = _Verdict(np.full(len(firsts), _NONE), np.zeros(len(firsts), dtype=np.intp))
        # A cue of short reach does not cut off one of long reach: "no fever, absent pulses or rash".
        for group in (is_active & (reaches > LIST), is_active):
            active = np.append(0, np.flatnonzero(group))
            # "Chronic" counts within the mention too.
            cue = active[np.searchsorted(cues.lasts[active], lasts if aspect == COURSE else firsts) - 1]
            end, reach = cues.lasts[cue], reaches[cue]
            distance = firsts - end - 1 - (layout.articles[firsts - 1] - layout.articles[end])
            holds = (cue > 0) & (parts[end] == parts[firsts]) & (distance <= reach)
            holds &= (reach != LIST) | (layout.lists[end] == layout.lists[firsts])
            holds &= layout.bracket_depth[end] <= layout.bracket_depth[firsts]
            if aspect == ASSERTION:
                holds &= ~(layout.is_owned[firsts] & (values[cue] > _DEFAULT))
            in_phrase = (layout.commas[end] == layout.commas[firsts]) & (
                layout.ands[end] == layout.ands[firsts]
            )
            in_phrase &= (values[cue] > _DEFAULT) | (layout.conjunctions[end] == layout.conjunctions[firsts])
            verdict = verdict.overruled(holds & ((reach > NEAR) | in_phrase), _Verdict(values[cue], cue))
        return verdict

    def _after(self, aspect: str, lasts: np.ndarray) -> _Verdict:
        cues, layout = self._cues, self._layout
        values, reaches = _BACKWARD[aspect][:, cues.kinds]
        is_active = (values != _NONE) & (~_IS_CLOSING[cues.kinds] | cues.closes[cues.lasts])
        is_active[-1] = False
        # It reaches back over no cue that starts something new.
        is_barrier = _STARTS_ANEW[ASSERTION][cues.kinds] | _STARTS_ANEW[aspect][cues.kinds]
        active = np.append(np.flatnonzero((is_active | is_barrier)[1:-1]) + 1, len(cues.kinds) - 1)
        cue = active[np.minimum(np.searchsorted(cues.firsts[active], lasts, "right"), len(active) - 1)]
        start, reach = cues.firsts[cue], reaches[cue]
        before = np.maximum(start - 1, 0)
        holds = (
            is_active[cue] & (layout.clauses[before] == layout.clauses[lasts]) & (start - lasts - 1 <= reach)
        )
        # It crosses a comma only at the end of a list: "fever, cough and rash were absent".
        ends_list = (reach > NEAR) & (layout.conjunctions[before] > layout.conjunctions[lasts])
        holds &= (layout.commas[before] == layout.commas[lasts]) | ends_list & (aspect != EXPERIENCER)
        return _Verdict(np.where(holds, values[cue], _NONE), cue)
