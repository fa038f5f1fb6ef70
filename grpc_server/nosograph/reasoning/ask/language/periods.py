"""The encounters that a question keeps to, by id, by date or as the first or last."""

import calendar
import re
from collections.abc import Callable, Sequence
from operator import eq, ge, gt, le, lt

from nosograph.patients.chart import Encounter
from nosograph.reasoning.ask.language.question import Question
from nosograph.reasoning.ask.language.vocabulary import Cue
from nosograph.reasoning.ask.result import Declined

# How an encounter's date must compare with the one that was named.
Bound = Callable[[str, str], bool]

_DATE = re.compile(r"(?:19|20)\d\d(?:-\d\d){0,2}")
_MONTHS = {name.lower(): f"-{number:02}" for number, name in enumerate(calendar.month_name) if name}
# By the words before a date. Of two that fit, the earlier counts.
_BOUNDS: dict[str, Bound] = {
    **dict.fromkeys(("in or before", "on or before", "until", "till", "by", "through", "up to", "as of"), le),
    **dict.fromkeys(("in or after", "on or after", "since"), ge),
    **dict.fromkeys(("before", "prior to"), lt),
    "after": gt,
    **dict.fromkeys(("in", "on", "during", "from", "for", "of", "the", "her", "his", "and", "or", ","), eq),
}


def take_encounters(question: Question, encounters: Sequence[Encounter]) -> list[Encounter] | None:
    """None if it is about them all. The words that say otherwise are taken."""
    if named := [each for each in encounters if _take_id(question, each.id or "")]:
        return named
    kept = _take_dates(question, encounters)
    return _take_end(question, encounters if kept is None else kept) or kept


def _take_id(question: Question, id_: str) -> bool:
    tokens = question.tokens_of(id_)
    if _DATE.fullmatch(id_) or not any(each.is_free for each in tokens):
        return False
    for mention in [each for each in question.mentions if question.tokens[each.at] in tokens]:
        question.release(mention)
    question.take(tokens)
    return True


def _take_end(question: Question, encounters: Sequence[Encounter]) -> list[Encounter]:
    """As in "fever at her last visit", but not "her last visit with fever"."""
    dated = [each for each in encounters if each.start]
    for at in question.places(Cue.FIRST, Cue.LAST) if question.mentions else ():
        is_place = {"at", "in", "on", "during"} & {question.word_at(at - 1), question.word_at(at - 2)}
        if is_place and Cue.ENCOUNTER in question.cues_of(at + 1, at + 3):
            if not dated:
                raise Declined("The patient has no such dated encounter.")
            end = dated[0 if question.tokens[at].cue is Cue.FIRST else -1]
            question.take([question.tokens[at]])
            return [end]
    return []


def _take_dates(question: Question, encounters: Sequence[Encounter]) -> list[Encounter] | None:
    places = [at for at in question.unknown if _DATE.fullmatch(question.word_at(at))]
    if not places:
        return None
    dates, starts = zip(*(_take_date(question, at) for at in places), strict=True)
    openings = [question.word_at(each - 1) for each in starts]
    bounds: list[Bound] = [ge, le]
    if openings in (["between", "and"], ["from", "to"], ["from", "until"], ["from", "through"]):
        question.take([question.tokens[each - 1] for each in starts])
    else:
        bounds = [_take_bound(question, each) for each in starts]
    if openings == ["from"] and question.word_at(places[0] + 1) in ("on", "onward", "onwards"):
        question.take([question.tokens[places[0] + 1]])
        bounds = [ge]
    # "In 2019 and 2021" adds up, and "after 2019 but before 2022" narrows down.
    fits = any if eq in bounds or question.has(Cue.OR) else all
    return [
        each
        for each in encounters
        if each.start
        and fits(bound(each.start[: len(date)], date) for bound, date in zip(bounds, dates, strict=True))
    ]


def _take_date(question: Question, at: int) -> tuple[str, int]:
    """With its month, and where it starts."""
    month = _MONTHS.get(question.word_at(at - 1), "")
    start = at - bool(month)
    question.take(question.tokens[start : at + 1])
    return question.word_at(at) + month, start


def _take_bound(question: Question, end: int) -> Bound:
    for phrase, bound in _BOUNDS.items():
        words = phrase.split()
        if words == [question.word_at(at) for at in range(end - len(words), end)]:
            question.take(
                [each for each in question.tokens[end - len(words) : end] if bound is not eq or each.is_free]
            )
            return bound
    raise Declined("It cannot tell which dates are meant. Say 'in', 'before', 'after' or 'between'.")
