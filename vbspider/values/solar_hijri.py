"""Dates of the Solar Hijri calendar, as Iran and Afghanistan write them. All functions take folded text."""

import re
from datetime import date
from functools import cache

from vbspider.values.wording import words

LANGUAGES = ("fa", "ps", "ckb", "ku", "azb")
_YEAR = r"(?P<year>1[34]\d\d)(?!\d)"
_ARABIC_LETTERS = str.maketrans("يكآ", "یکا")  # as many keyboards type them


@cache
def _months() -> dict[str, int]:
    lists = words("dates")["solar_months"].values()
    return {name.translate(_ARABIC_LETTERS): number % 12 + 1 for names in lists for number, name in enumerate(names)}


@cache
def _forms() -> tuple[re.Pattern[str], ...]:
    month = rf"(?P<name>{'|'.join(sorted(_months(), key=len, reverse=True))})(?: ?ماه)?(?![^\W\d])"
    day, gap = r"(?P<day>\d\d?)(?: ?ام)?", "[ ,،./-]{0,3}"
    return (
        re.compile(rf"{_YEAR} ?(?P<mark>[/.-]) ?(?P<month>\d\d?) ?(?P=mark) ?{day}"),
        re.compile(rf"{day} ?(?P<mark>[/.-]) ?(?P<month>\d\d?) ?(?P=mark) ?{_YEAR}"),
        re.compile(rf"{day}{gap}{month}(?:{gap}(?:سال )?{_YEAR}| (?P<short>\d\d)(?![\d:]))?"),
        re.compile(rf"{_YEAR}{gap}{month}{gap}{day}(?![\d:])"),
        re.compile(rf"(?<!\w){month}{gap}{day}(?!\d){gap}{_YEAR}"),
    )


def solar_date_at(text: str, start: int) -> tuple[int, int, int | None, int, int] | None:
    """The start, end, year, month and day of the date whose first number begins at `start`."""
    offset = max(start - 16, 0)
    window, (*from_number, from_month) = text[offset : start + 40].translate(_ARABIC_LETTERS), _forms()
    found = next(filter(None, (form.match(window, start - offset) for form in from_number)), None)
    if not found and (not (found := from_month.search(window)) or found.start("day") != start - offset):
        return None
    parts = found.groupdict()
    year = int(parts["year"]) if parts["year"] else None
    if short := parts.get("short"):
        year = int(short) + (1300 if short >= "70" else 1400)
    month = _months()[parts["name"]] if parts.get("name") else int(parts["month"])
    return offset + found.start(), offset + found.end(), year, month, int(parts["day"])


def gregorian(year: int | None, month: int, day: int, today: date) -> date | None:
    """None if there is no such day. Without a year, it is the latest such day."""
    import jdatetime  # few pages need it

    current = jdatetime.date.fromgregorian(date=today).year
    for one in [year] if year else range(current, current - 6, -1):
        try:
            found: date = jdatetime.date(one, month, day).togregorian()
        except ValueError:
            continue
        if found <= today:
            return found
    return None
