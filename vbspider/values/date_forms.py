"""The ways in which a date is written.

Every form is anchored at a number, so text is only looked at around its digits. All take folded text.
"""

import re
from functools import cache
from typing import NamedTuple

from vbspider.values import solar_hijri
from vbspider.values.calendars import Calendar, foreign_months
from vbspider.values.clock import Clock, clock_after
from vbspider.values.wording import MARKS, UNSPACED, words


class Written(NamedTuple):
    start: int
    end: int
    year: int | None
    month: int
    day: int | None
    ambiguous: bool = False
    clock: Clock | None = None  # only where it stands inside the date
    solar: bool = False  # its numbers are those of the Solar Hijri calendar


class Ago(NamedTuple):
    start: int
    end: int
    amount: int
    unit: str


_WORD = rf"[\u0e01-\u0e4e]{{3,12}}|[^\W\d_][^\W\d_{UNSPACED}]{{0,14}}+(?:[{MARKS}][\w{MARKS}]{{0,9}})?"
# A time, or a second date, often follows a date with no space, as the two are separate elements.
_ENDS = r"(?=\D|$|\d\d?[:./ ]|\d{4}[-/.年])"
_YEAR = r"(?P<year>(?:19|20|25)\d\d)"
_ORDINAL = r"(?:st|nd|rd|th|er|º|°|ª|-?го)?"

_YEAR_FIRST = re.compile(rf"(\d{{4}})(?: ?([-/.•]) ?(\d\d?) ?\2 ?| (\d\d)[-/])(\d\d?){_ENDS}")
_YEAR_LAST = re.compile(rf"(\d\d?) ?([-/.]) ?(\d\d?) ?\2(?: ?((?:19|20|25)\d\d){_ENDS}|(\d\d)(?!\d|[-/.,]\d))")
_NO_YEAR = re.compile(r"(\d\d?)([-/.])(\d\d?)(\.?)(?![\d%]|[-/.,:]\d)")
_COUNTED = re.compile(r"(?:(\d{1,4}) ?[年년] ?)?(\d\d?) ?[月월](?: ?(\d\d?)(?: ?[日号號일]|(?= |$)))?")
_VIETNAMESE = re.compile(r"(\d\d?),? (?:tháng|thg) (\d\d?),? (?:năm )?(\d{4})")
_YEAR_MONTH_DAY = re.compile(rf"(\d{{4}})(?:\.| m\.|,)?[ /-]({_WORD})\.?[ /-](\d\d?)(?![\d:])")
_DAY_THEN_YEAR = re.compile(
    rf"(?P<day>\d\d?){_ORDINAL}(?:(?:(?: ?[-–] ?\d\d?,)?[ ,./-]{{1,3}}|(?<=\D)){_YEAR}"
    r"|,? '(?P<short>\d\d)\b|(?![\w%]|[:.,]\d))"
)
_LATE_YEAR = re.compile(rf",? (?:[a-z]{{3,4}} )?{_YEAR}")
# Matched against reversed text.
_WORD_BEFORE = re.compile(rf"(?:[ .,/-]{{1,3}}(?:ed |led |fo )?)?([^\W\d_{UNSPACED}]{{3,16}})")


@cache
def _day_month_year() -> re.Pattern[str]:
    joiner = "(?:(?:{}) ?)??".format("|".join(map(re.escape, words("dates")["joiners"])))
    return re.compile(
        rf"(?P<day>\d\d?){_ORDINAL}(?:[/-]|[.,]?+ ?+)(?:(?:de|of|di) |d')?(?P<month>{_WORD})"
        rf"(?:׳?[ .,/-]{{0,3}}{joiner}{_YEAR}|(?:-|\.?,? '| (?=\d\d(?:$|,? \d\d?:)))(?P<short>\d\d)(?![\d:]))?"
    )


def _full_year(digits: str, calendar: Calendar) -> int:
    year = int(digits)
    if len(digits) <= 2:
        return year + (1900 if year >= 70 else 2000)
    return year - 543 if calendar.language == "th" and year > 2400 else year


def _year_of(match: re.Match[str], calendar: Calendar) -> int | None:
    digits = match["year"] or match["short"]
    return _full_year(digits, calendar) if digits else None


def _ordered(first: int, second: int, separator: str, order: str | None) -> tuple[int, int, bool]:
    """(month, day, whether the other reading is as good)."""
    if first > 12 or first == second:
        return second, first, False
    if second > 12:
        return first, second, False
    if order == "DMY":
        return second, first, False
    if separator == ".":  # Dots go with the day first nearly everywhere, but some American sites like their look.
        return (first, second, True) if order == "MDY" else (second, first, True)
    return first, second, order != "MDY"


def _numeric(text: str, start: int, calendar: Calendar) -> Written | None:
    if match := _YEAR_FIRST.match(text, start):
        month = int(match[3] or match[4])
        return Written(start, match.end(), _full_year(match[1], calendar), month, int(match[5]))
    if text[start - 1 : start] == "v" or text.endswith("version ", 0, start):
        return None
    if match := _YEAR_LAST.match(text, start):
        first, second = int(match[1]), int(match[3])
        terse = match[5] and match[2] == "." and len(match[1]) + len(match[3]) < 4
        if terse and len(text) > 30 and not clock_after(text, match.end()):
            return None  # In prose, "3.2.10" is a release or a section.
        if match[5] and calendar.order == "YMD" and calendar.language != "en" and len(match[1]) == 2:
            return Written(start, match.end(), _full_year(match[1], calendar), second, int(match[5]))
        month, day, ambiguous = _ordered(first, second, match[2], calendar.order)
        return Written(start, match.end(), _full_year(match[4] or match[5], calendar), month, day, ambiguous)
    if match := _NO_YEAR.match(text, start):
        # Scores, fractions and decimals look the same, so a time must follow, or the date stand alone.
        padded = len(match[1]) + len(match[3]) == 4
        alone = padded and match[0] == text.strip() and (match[2] != "." or bool(match[4]))
        if alone or ((padded or match[2] == "/" or match[4]) and clock_after(text, match.end())):
            order = "MDY" if calendar.order == "YMD" else calendar.order
            month, day, ambiguous = _ordered(int(match[1]), int(match[3]), match[2], order)
            return Written(start, match.end(), None, month, day, ambiguous)
    return None


def _counted(text: str, start: int, calendar: Calendar) -> Written | None:
    """Months that have a number for a name: "2024年10月15日", "15 tháng 10, 2024"."""
    if match := _VIETNAMESE.match(text, start):
        return Written(start, match.end(), int(match[3]), int(match[2]), int(match[1]))
    match = _COUNTED.match(text, start)
    if not match or not (match[1] or match[3]):
        return None
    year = None
    if match[1] and (era := words("dates")["eras"].get(text[max(0, start - 2) : start])):
        year, start = era + int(match[1]), start - 2
    elif match[1]:
        # Taiwan counts from 1912, often without saying so.
        year = int(match[1]) + 1911 if len(match[1]) == 3 else _full_year(match[1], calendar)
    return Written(start, match.end(), year, int(match[2]), int(match[3]) if match[3] else None)


def _day_first(text: str, original: str, start: int, calendar: Calendar) -> Written | None:
    match = _day_month_year().match(text, start)
    if not match:
        return None
    month = calendar.vocabulary.months.get(match["month"])
    if not month and match["year"]:
        month = foreign_months().get(match["month"])
    year = _year_of(match, calendar)
    if not month or (year is None and original.startswith("may", match.start("month")) and calendar.language != "es"):
        return None
    later = _DAY_THEN_YEAR.match(text, match.end() + 1 + text.startswith(".", match.end()))
    if year is None and later and later["year"]:
        return None  # In "Issue 3 May 15, 2024" the month belongs to the number after it.
    return Written(start, match.end(), year, month, int(match["day"]))


def _month_first(text: str, original: str, start: int, end: int, calendar: Calendar) -> Written | None:
    before = _WORD_BEFORE.match(text[max(0, start - 20) : start][::-1])
    if not before:
        return None
    name, opening = before[1][::-1], start - before.end()
    month = calendar.vocabulary.months.get(name)
    if end - start == 4:
        return Written(opening, end, int(text[start:end]), month, None) if month else None
    match = _DAY_THEN_YEAR.match(text, start)
    if not match:
        return None
    if not month and match["year"]:
        # Elements run together: "Ann LeeMay 5, 2024".
        joints = (at for at in range(opening + 1, start) if original[at].isupper() and original[at - 1].islower())
        capital = max(joints, default=opening)
        if month := calendar.vocabulary.months.get(name[capital - opening :]):
            opening = capital
        month = month or foreign_months().get(name)
    if not month:
        return None
    year, day = _year_of(match, calendar), int(match["day"])
    if year is None:
        if original[opening].islower() or text[start - 1].isalpha():  # "you may 5 times", "Mar16"
            return None
        if (clock := clock_after(text, match.end())) and (late := _LATE_YEAR.match(text, clock.end)):
            return Written(opening, late.end(), int(late["year"]), month, day, clock=clock)
    return Written(opening, match.end(), year, month, day)


def written_at(text: str, original: str, start: int, end: int, calendar: Calendar) -> Written | None:
    """The date whose first number is ``text[start:end]``."""
    if (calendar.language in solar_hijri.LANGUAGES or calendar.region in ("IR", "AF")) and (
        solar := solar_hijri.solar_date_at(text, start)
    ):
        return Written(*solar, solar=True)
    following = text[end : end + 2].lstrip()[:1]
    if following in ("年", "月", "년", "월") or calendar.language == "vi":
        if found := _counted(text, start, calendar):
            return found
    elif end - start not in (1, 2, 4):
        return None
    if following and following in "-/.•0123456789" and (found := _numeric(text, start, calendar)):
        return found
    if end - start == 4:
        if not text.startswith(("19", "20"), start):
            return None
        if (match := _YEAR_MONTH_DAY.match(text, start)) and (month := calendar.vocabulary.months.get(match[2])):
            return Written(start, match.end(), int(match[1]), month, int(match[3]))
        return _month_first(text, original, start, end, calendar)
    found = _day_first(text, original, start, calendar)
    return found if found and found.year else _month_first(text, original, start, end, calendar) or found


_SPELLED_OUT = re.compile(
    "([一二][〇○零一二三四五六七八九]{3})年(十?[一二三四五六七八九]?)月([二三]?十?[一二三四五六七八九]?)日"
)
_NUMERALS = str.maketrans("〇○零一二三四五六七八九", "000123456789")


def in_chinese_numerals(text: str) -> list[Written]:
    """Official notices are dated "二〇二四年十月十五日"."""

    def number(numeral: str) -> int:
        tens, ten, ones = numeral.translate(_NUMERALS).rpartition("十")
        return int(ones or 0) + (10 * int(tens or 1) if ten else 0)

    return [Written(m.start(), m.end(), number(m[1]), number(m[2]), number(m[3])) for m in _SPELLED_OUT.finditer(text)]


_TERSE = re.compile(r"(?:^|(?<=[·•|] )|(?<=[·•|]))\d\d?(mo|[mhdwy])(?= ?[·•|]|$)")
_TERSE_UNITS = {"m": "minute", "h": "hour", "d": "day", "w": "week", "mo": "month", "y": "year"}


def ago_at(text: str, original: str, start: int, end: int, amount: int, calendar: Calendar) -> Ago | None:
    """The relative date whose number, in digits or in words, is ``text[start:end]``."""
    if ending := calendar.vocabulary.endings.at(text, end + text.startswith(" ", end)):
        stop = start - text.endswith(" ", 0, start)
        for before, unit in calendar.vocabulary.readings[ending.kind]:
            opening = stop - len(before) if before else start
            if text.endswith(before, 0, stop) and not (before and text[opening - 1 : opening].isalpha()):
                return Ago(opening, ending.end, amount, unit)
    # The original's case tells "3d" from "3D".
    if terse := _TERSE.match(original, start):
        return Ago(start, terse.end(), amount, _TERSE_UNITS[terse[1]])
    return None
