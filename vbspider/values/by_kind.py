"""Numbers, amounts, dates and durations for fields of which nothing is known but their kind."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from vbspider.schema.fields import Kind
from vbspider.values.dates import Moment, find_dates, read_date
from vbspider.values.durations import find_durations
from vbspider.values.notation import point_in
from vbspider.values.prices import find_prices, in_cents
from vbspider.values.wording import fold, words

_NUMBER = re.compile(
    r"(?<!\d)(?P<minus>(?<![\w)%])[-−])?"
    r"(?:(?P<grouped>[1-9]\d{0,2}(?P<separator>[ ,.'])\d{3}(?:(?P=separator)\d{3}){0,4})(?:[.,](?P<decimals>\d{1,8}))?"
    r"|(?P<whole>\d{1,18})(?:[.,](?P<fraction>\d{1,8}))?)(?!\d)"
)
_MULTIPLIER = re.compile(r" ?([千万萬亿億]|[a-z]{1,8})")
_PLAIN = re.compile(r"-?\d{1,18}(\.\d{1,20})?")
_FAR_FUTURE = 2099  # a deadline or an event lies ahead, unlike a publication


class Found(NamedTuple):
    start: int
    end: int
    value: Any
    way: str = ""  # where a text can be read in two ways, the name of the less usual one


def _numbers(text: str, locale: str | None) -> Iterator[tuple[int, int, Decimal, str]]:
    folded = fold(text)
    for number in _NUMBER.finditer(folded):
        digits, decimals = number["grouped"] or number["whole"], number["decimals"] or number["fraction"] or "0"
        sign, separator = -1 if number["minus"] else 1, number["separator"]
        readings = [sign * Decimal(re.sub(r"\D", "", digits) + "." + decimals)]
        if separator in (",", ".") and digits.count(separator) == 1 and not number["decimals"]:
            readings.insert(separator != (point_in(locale) or "."), sign * Decimal(digits.replace(",", ".")))
        suffix = _MULTIPLIER.match(folded, number.end())
        factor = suffix and words("shops")["multipliers"].get(suffix[1])
        if suffix and factor and text[suffix.start(1) : suffix.end()] != "m":  # which is rather metres or minutes
            yield number.start(), suffix.end(), readings[0] * factor, ""
        for order, value in enumerate(readings):
            yield *number.span(), value, "other_point" if order else "no_multiplier" if factor else ""


def _integers(text: str, _: datetime, locale: str | None) -> list[Found]:
    return [Found(start, end, int(value), way) for start, end, value, way in _numbers(text, locale) if not value % 1]


def _decimals(text: str, _: datetime, locale: str | None) -> list[Found]:
    return [Found(start, end, float(value), way) for start, end, value, way in _numbers(text, locale)]


def _amounts(text: str, _: datetime, locale: str | None) -> list[Found]:
    found = []
    for amount in find_prices(text, locale, bare=True):
        found.append(Found(amount.start, amount.end, in_cents(amount.value), "" if amount.mark else "no_currency"))
        if amount.upper:
            found.append(Found(amount.start, amount.end, in_cents(amount.upper), "top_of_range"))
    for start, end, value, way in _numbers(text, locale):
        if not way and text[end - 1].isalpha() and all(one.value != value for one in found):  # as in "$85k"
            found.insert(0, Found(start, end, in_cents(value)))
    return [one for one in found if one.value is not None]


def _moments(text: str, now: datetime, locale: str | None) -> list[Moment]:
    dated = [one for one in find_dates(text, now.replace(_FAR_FUTURE, 1, 1), locale) if not one.relative]
    taken = {one.start for one in dated if not one.yearless}
    undated = [one for one in find_dates(text, now, locale) if one.start not in taken]
    return sorted((one for one in dated + undated if one.day and (one.start in taken or one in undated)), key=_start)


def _start(moment: Moment) -> int:
    return moment.start


def _days(text: str, now: datetime, locale: str | None) -> list[Found]:
    found = []
    for moment in _moments(text, now, locale):
        day = str(moment.day)
        found.append(Found(moment.start, moment.end, day, "last_such_day" if moment.yearless else ""))
        if moment.yearless and day != now.date().isoformat():
            found.append(Found(moment.start, moment.end, f"{int(day[:4]) + 1}{day[4:]}", "next_such_day"))
        if moment.ambiguous and day[5:7] != day[8:]:
            found.append(Found(moment.start, moment.end, f"{day[:5]}{day[8:]}-{day[5:7]}", "day_and_month_swapped"))
    return found


def _minutes(text: str, _: datetime, __: str | None) -> list[Found]:
    found: list[Found] = []
    for start, end, minutes in find_durations(text):
        found.append(Found(start, end, minutes, "minutes_and_seconds" if found and found[-1].start == start else ""))
    return found


FINDERS: dict[Kind, Callable[[str, datetime, str | None], list[Found]]] = {
    Kind.INTEGER: _integers,
    Kind.NUMBER: _decimals,
    Kind.MONEY: _amounts,
    Kind.DATE: _days,
    Kind.DURATION: _minutes,
}


def find_values(kind: Kind, text: str, now: datetime, locale: str | None) -> list[Found]:
    """Every reading of every value of that kind in the text, each as an item has it."""
    return FINDERS[kind](text, now, locale)


def read_value(kind: Kind, text: str, now: datetime, locale: str | None) -> Any:
    """The first value in a text that a person or a machine gave for a field, or None. A bare duration is minutes."""
    text = text.strip()
    if _PLAIN.fullmatch(text) and kind is not Kind.DATE:
        number = Decimal(text)
        if (kind is Kind.INTEGER and not number % 1) or kind is Kind.DURATION:
            return round(number)
        if kind is not Kind.INTEGER:
            return float(number) if kind is Kind.NUMBER else in_cents(number)
    found = find_values(kind, text, now, locale)
    if not found and kind is Kind.DATE:  # such as 20270103
        return (moment := read_date(text, now.replace(_FAR_FUTURE, 1, 1), locale)) and moment.day
    return min(found, key=lambda one: one.way == "no_currency").value if found else None
