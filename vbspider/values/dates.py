"""Dates in running text, in machine values and in addresses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Literal

from vbspider.values.calendars import Calendar, calendar_of
from vbspider.values.clock import clock_after, clock_before, localised
from vbspider.values.date_forms import Ago, Written, ago_at, in_chinese_numerals, written_at
from vbspider.values.solar_hijri import gregorian
from vbspider.values.wording import Phrases, fold, words

Cue = Literal["published", "updated"]

_EARLIEST_YEAR = 1900
_PLACEHOLDERS = {"1900-01-01", "1969-12-31", "1970-01-01"}  # zero in a database, seen from any time zone
_AHEAD = timedelta(hours=14)  # the most that a page's clock is ahead of UTC
_SPELLED_LIMIT = 60  # in a longer text, "today" is prose
_CUE_REACH = 40

_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"[0-9]+")
_SEPARATOR = re.compile(r"[|·•,()–—]| - ")
_NEXT_DIGIT = re.compile(r"\D{0,24}\d| ?:")


@dataclass(frozen=True, slots=True)
class Moment:
    start: int
    end: int
    raw: str
    iso: str  # ISO 8601 at the page's own precision and offset
    day: str | None  # YYYY-MM-DD; None when the page gives no day, as in "October 2024" or "3 weeks ago"
    relative: bool = False
    yearless: bool = False
    ambiguous: bool = False  # day and month may be the other way round
    cue: Cue | None = None


@cache
def _cues() -> Phrases[str]:
    return Phrases(words("dates")["cues"])


def _cue(folded: str, floor: int, start: int, end: int) -> Cue | None:
    kinds = [hit.kind for hit in _cues().find(folded[max(floor, start - _CUE_REACH) : start])]
    if not kinds:
        after = _cues().at(folded, end + folded.startswith(" ", end))
        # A cue with a date behind it belongs to that date.
        if not after or after.kind == "plain" or _NEXT_DIGIT.match(folded, after.end):
            return None
        kinds = [after.kind]
    telling = [kind for kind in kinds if kind != "plain"]
    return "updated" if telling and telling[-1] == "updated" else "published"


def _valid(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year >= _EARLIEST_YEAR else None
    except ValueError:
        return None


def _written_day(found: Written, now: datetime) -> tuple[date, bool] | None:
    """The day meant and whether it is ambiguous; None if there is no such day, or it is yet to come."""
    day = 1 if found.day is None else found.day
    if found.solar:
        meant = gregorian(found.year, found.month, day, (now + _AHEAD).date())
        return (meant, False) if meant else None
    if found.year is None:
        today = (now + _AHEAD).date()
        days = (_valid(today.year - back, found.month, day) for back in range(9))  # 29 February may be far back
        return next(((one, found.ambiguous) for one in days if one and one <= today), None)
    latest = now.date() + timedelta(days=1)
    readings = [_valid(found.year, found.month, day), _valid(found.year, day, found.month) if found.ambiguous else None]
    past = [one for one in readings if one and one <= latest]
    return (past[0], len(past) > 1) if past else None


def _counted_back(found: Ago, now: datetime, calendar: Calendar) -> str | None:
    if calendar.zone and now.tzinfo:
        now = now.astimezone(calendar.zone)
    if found.unit in ("month", "year"):
        year, month = divmod(now.year * 12 + now.month - 1 - found.amount * (12 if found.unit == "year" else 1), 12)
        if year < _EARLIEST_YEAR:
            return None
        return str(year) if found.unit == "year" else f"{year}-{month + 1:02}"
    iso = (now - timedelta(**{f"{found.unit}s": found.amount})).isoformat(timespec="minutes")
    return iso[: {"week": 7, "day": 10}.get(found.unit)]


def _moment(
    found: Written | Ago, text: str, folded: str, floor: int, now: datetime, calendar: Calendar
) -> Moment | None:
    start, end, ambiguous, yearless = found.start, found.end, False, False
    if isinstance(found, Ago):
        iso = _counted_back(found, now, calendar)
    elif meant := _written_day(found, now):
        iso = meant[0].isoformat()[: 10 if found.day else 7]
        ambiguous, yearless = meant[1], found.year is None
    else:
        return None
    if iso is None or start < floor:
        return None
    inner = found.clock if isinstance(found, Written) else None
    if len(iso) == 10 and (clock := inner or clock_after(folded, end) or clock_before(folded, floor, start)):
        clock = localised(clock, folded, iso, calendar)
        start, end, iso = min(start, clock.start), max(end, clock.end), iso + clock.iso
    day = iso[:10] if len(iso) >= 10 else None
    cue = _cue(folded, floor, start, end)
    return Moment(start, end, text[start:end], iso, day, isinstance(found, Ago), yearless, ambiguous, cue)


def _in_digits(text: str, folded: str, now: datetime, calendar: Calendar) -> Iterator[Moment]:
    position = floor = 0
    while number := _NUMBER.search(folded, position):
        start, end = number.span()
        inside = start > floor + 1 and folded[start - 1] in ".,:" and folded[start - 2].isdigit()
        position = end
        if end - start > 4 or (inside and folded[start - 1] != ","):
            continue
        found: Written | Ago | None = written_at(folded, text, start, end, calendar)
        if not found and end - start < 4 and not inside:
            found = ago_at(folded, text, start, end, int(number[0]), calendar)
        if found:
            # Skipped even when it is no date, or the rest of a future date would be read as one without a year.
            position = found.end
            if moment := _moment(found, text, folded, floor, now, calendar):
                position = floor = moment.end
                yield moment


def _in_words(text: str, folded: str, now: datetime, calendar: Calendar) -> Iterator[Moment]:
    """Dates such as "yesterday" and "an hour ago"."""
    if "年" in folded:
        yield from filter(None, (_moment(one, text, folded, 0, now, calendar) for one in in_chinese_numerals(folded)))
    for start, end, (amount, unit) in calendar.vocabulary.spelled.find(folded):
        found = Ago(start, end, amount, unit) if unit else ago_at(folded, text, start, end, amount, calendar)
        moment = _moment(found, text, folded, 0, now, calendar) if found else None
        if not moment:
            continue
        # "Today" opens many a headline and slogan: it needs a time, a cue or a place of its own.
        before, after = _SEPARATOR.split(folded[:start])[-1].strip(), _SEPARATOR.split(folded[end:])[0].strip()
        if not unit or moment.end > end or (not after and (moment.cue or not before)):
            yield moment


def find_dates(text: str, now: datetime, locale: str | None = None, order: str | None = None) -> list[Moment]:
    """Every date in running text, in order, but for those more than a day after ``now``.

    `order` is "DMY" or "MDY" where that is known, whatever the locale has.
    """
    has_digit, short = _DIGIT.search(text), len(text) <= _SPELLED_LIMIT
    if not has_digit and not short:
        return []
    calendar, folded = calendar_of(locale), fold(text)
    if order:
        calendar = replace(calendar, order=order)
    moments = list(_in_digits(text, folded, now, calendar)) if has_digit else []
    if short:
        for moment in _in_words(text, folded, now, calendar):
            if all(moment.end <= other.start or other.end <= moment.start for other in moments):
                moments.append(moment)
                moments.sort(key=lambda one: one.start)
    return moments


_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[T ]?(\d\d):?(\d\d):?(\d\d)?(Z|[+-][\d:]{2,5})?)?")
_EPOCH = re.compile(r"(\d{9,10})(?:\d{3}|\.\d{1,9})?")
_YEAR_ONLY = re.compile(r"[0-9]{4}")
_MONTH_ONLY = re.compile(r"(\d{4})[-/](\d\d?)")


def read_date(value: str, now: datetime, locale: str | None = None) -> Moment | None:
    """A machine's date (ISO 8601, RFC 2822, seconds or milliseconds since 1970, 20241015), or the first date in it."""
    text = bare = value.strip()
    if match := _COMPACT.fullmatch(bare):
        time = ":".join(filter(None, match.groups()[3:6]))
        text = f"{match[1]}-{match[2]}-{match[3]}T{time}{match[7] or ''}"
    elif match := _EPOCH.fullmatch(bare):
        text = datetime.fromtimestamp(int(match[1]), UTC).isoformat()
    elif match := _MONTH_ONLY.fullmatch(bare):
        text = f"{match[1]}年{match[2]}月"
    elif _YEAR_ONLY.fullmatch(bare) and _EARLIEST_YEAR < int(bare) <= now.year:
        return Moment(value.index(bare), value.index(bare) + 4, bare, bare, None)
    moments = find_dates(value if text == bare else text, now, locale)
    # A template's unfilled year ("Nov 30, -0001") leaves what looks like a date without one.
    if not moments or moments[0].day in _PLACEHOLDERS or (moments[0].yearless and "000" in bare):
        return None
    start = value.index(bare)
    return moments[0] if text == bare else replace(moments[0], start=start, end=start + len(bare), raw=bare)


_URL_PATH = re.compile(r"(?:[^/?#]*//[^/?#]*)?([^?#]*)")
_URL_YEAR = r"(?<!\d)(?P<year>199\d|20[0-4]\d)"
_URL_FORMS = [
    re.compile(rf"{_URL_YEAR}[/_.-](?P<month>\d\d?|[a-z]{{3}})[/_.-](?P<day>\d\d|\d(?!-))(?![\da-z])"),
    re.compile(rf"{_URL_YEAR}[/_-]?(?P<month>\d\d)[/_-]?(?P<day>\d\d)(?!\d)"),
    re.compile(r"(?<!\d)(?P<day>\d\d)[.-](?P<month>\d\d)[.-](?P<year>20[0-4]\d)(?!\d)"),
    re.compile(rf"/{_URL_YEAR}(?:[/-]|(?=\d\d/))(?P<month>\d\d?|[a-z]{{3}})(?P<day>)/"),
]


def url_date(url: str) -> str | None:
    """The "YYYY-MM-DD" or "YYYY-MM" in an address's path. Identifiers can look the same, so it is only evidence."""
    path = parts[1].lower() if (parts := _URL_PATH.match(url)) else ""
    for form in _URL_FORMS:
        for match in form.finditer(path):
            name = match["month"]
            month = int(name) if name.isdecimal() else calendar_of("en").vocabulary.months.get(name, 0)
            if day := _valid(int(match["year"]), month, int(match["day"] or 1)):
                return day.isoformat()[: 10 if match["day"] else 7]
    return None
