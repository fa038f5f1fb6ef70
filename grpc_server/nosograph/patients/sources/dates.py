"""Dates as people save them, turned into ISO 8601."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime

from dateutil import parser

from nosograph.errors import NosographError

_YEAR_OR_MONTH = re.compile(r"\d{4}(-(0\d|1[0-2]))?")
_NUMBERS = re.compile(r"(\d{1,4})([./ -]) ?(\d{1,2})\2 ?(\d{1,4})\.?(?:[,T ]+(.*))?")
_ZONE_NAME = re.compile(r"\[[\w/+-]+\]$")
_NO_DATE = frozenset(("", "na", "n/a", "nan", "nat", "null", "none", "-", "\\n"))


def order_of(date_format: str) -> str | None:
    """'dmy' for DD/MM/YYYY, dd.MM.yy HH:mm or %d/%m/%Y."""
    order = "".join(dict.fromkeys(re.findall("[dmy]", date_format.casefold().replace("%b", "m"))))
    return order if order in ("dmy", "mdy", "ymd") else None


def iso(text: str, order: Callable[[], str]) -> str | None:
    """A date, with the time if it has one. `order` is asked only where the text leaves it open."""
    if text.casefold() in _NO_DATE:
        return None
    if _YEAR_OR_MONTH.fullmatch(text):
        return text
    try:
        moment = datetime.fromisoformat(_ZONE_NAME.sub("", text))
    except ValueError:
        moment = _spelled(text, order)
        # In a record, "65" is not a year to come.
        if moment.year > datetime.now().year + 1 and str(moment.year) not in text:
            moment = moment.replace(year=moment.year - 100)
    midnight = not (moment.hour or moment.minute or moment.second or moment.tzinfo)
    return moment.date().isoformat() if midnight else moment.isoformat(timespec="seconds")


def _spelled(text: str, order: Callable[[], str]) -> datetime:
    if numbers := _NUMBERS.fullmatch(text):
        roles = "ymd" if len(numbers[1]) == 4 else order()
        parts = dict(zip(roles, numbers.group(1, 3, 4), strict=True))
        year = datetime.strptime(parts["y"], "%y" if len(parts["y"]) == 2 else "%Y").year
        day = datetime(year, int(parts["m"]), int(parts["d"]))
        return parser.parse(f"{day.date()} {numbers[5] or ''}", tzinfos=_utc_only)
    # What the text lacks comes from the default, so two defaults show whether it is a whole date.
    first, second = (parser.parse(text, default=datetime(n, n, n), tzinfos=_utc_only) for n in (1, 3))
    if first != second or not re.search(r"[a-z]{3}", text, re.IGNORECASE):
        raise ValueError
    return first


def _utc_only(name: str | None, offset: int | None) -> int | None:
    """An abbreviation such as CET is dropped. dateutil would log it."""
    return offset


class DateColumn:
    """Reads the dates of one column, which all put day and month in the same order."""

    def __init__(self, title: str, date_format: str | None, values: Callable[[], Iterable[str]]) -> None:
        self._title = title
        self._order = order_of(date_format or "")
        self._values = values

    def read(self, text: str) -> str | None:
        try:
            return iso(text, self._known_order)
        except ValueError, OverflowError:
            raise NosographError(
                f"{self._title} holds a value that is no date{f' in the order {self._order}' if self._order else ''}. "
                "Write dates like 2024-03-31, or give their format, such as {dateFormat: 'DD/MM/YYYY'}."
            ) from None

    def _known_order(self) -> str:
        if self._order is None:
            found = filter(None, map(_NUMBERS.fullmatch, self._values()))
            pairs = {(int(each[1]), int(each[3])) for each in found if len(each[1]) < 4}
            day_first, month_first = (any(pair[side] > 12 for pair in pairs) for side in (0, 1))
            if day_first == month_first:
                raise NosographError(
                    f"{self._title} has dates whose day and month cannot be told apart. Add the source "
                    "with {dateFormat: 'DD/MM/YYYY'} or {dateFormat: 'MM/DD/YYYY'}."
                )
            self._order = "dmy" if day_first else "mdy"
        return self._order
