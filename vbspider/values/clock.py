"""The time of day that stands beside a date."""

import re
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from vbspider.values.calendars import Calendar
from vbspider.values.wording import words

_ZONE_NAME = re.compile(r" ?(?:([a-z]{2,4})(?![\w-])|\(([a-z]{2,4})\))")
_NAME_AFTER_TIME = re.compile(r"[\d.mM] ?\(?([A-Z]{3})\b")
_REACH = 36  # how far before its date a time may begin


class Clock(NamedTuple):
    start: int
    end: int
    time: str  # "T09:30", "T09:30:00"
    offset: int | None  # minutes east of UTC
    zone: str | None  # the name that gave the offset

    @property
    def iso(self) -> str:
        if self.offset is None:
            return self.time
        return f"{self.time}{'-' if self.offset < 0 else '+'}{abs(self.offset) // 60:02}:{abs(self.offset) % 60:02}"


def _any_of(entries: list[str]) -> str:
    return "|".join(map(re.escape, sorted(entries, key=len, reverse=True)))


@cache
def _pattern() -> re.Pattern[str]:
    lists = words("dates")
    half = _any_of(lists["half_day"]["am"] + lists["half_day"]["pm"])
    return re.compile(
        rf"""[ ,،.|·•@/_–—(-]{{0,5}} (?:(?:星期|周|週)?[一二三四五六日天月火水木金土]\)?\ {{0,2}})?
        (?:(?:{_any_of(lists["before_time"])})\ {{0,2}})?
        (?P<time>
            (?:(?P<lead>(?![ap])(?:{half}))\ ?)?
            (?P<hour>\d\d?)
            (?: (?::|h|[时時点시]\ ?|\.(?=\d\d\ ?(?:uhr|[ap]\.?m|h\b|wib))) (?P<minute>\d\d) [分분]?
                (?: :(?P<second>\d\d) (?:[.,]\d{{1,9}})? )?
              | (?=\ ?[ap]\.?m\b) ) (?!\d)
            (?:\ ?(?P<half>{half})(?!\w))? (?:\ ?(?:uhr|hrs|hs|h)\b)?
            (?:\ ?\(?(?P<zone>{_any_of(list(lists["zones"]))})(?![a-z])\)?)?
            (?:(?P<gap>\ )?(?P<sign>[+−-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?!\d))?
        )""",
        re.VERBOSE,
    )


def _clock(match: re.Match[str]) -> Clock | None:
    lists = words("dates")
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    if (half := match["half"] or match["lead"]) and hour <= 12 and not (half == "中午" and hour == 11):
        hour = hour % 12 + (12 if half in lists["half_day"]["pm"] else 0)
    if hour > 23 or minute > 59 or int(match["second"] or 0) > 59:
        return None
    iso = f"T{hour:02}:{minute:02}" + (f":{match['second']}" if match["second"] else "")
    offset, end = lists["zones"].get(match["zone"]), match.end()
    if match["sign"]:
        # "09:30-11:00" is a span of time, and "09:30 +12" a count of votes.
        exact = match["second"] or match["sign"] == "+" or match.string[match.start()] == "t"
        size = int(match["hours"]) * 60 + int(match["minutes"] or 0)
        if (offset == 0 or (exact and (match["minutes"] or not match["gap"]))) and size <= 14 * 60 and size % 15 == 0:
            offset = size if match["sign"] == "+" else -size
        else:
            end = match.start("gap" if match["gap"] else "sign")
    return Clock(match.start("time"), end, iso, offset, match["zone"])


def localised(clock: Clock, folded: str, day: str, calendar: Calendar) -> Clock:
    """The clock with the offset that a name such as "IST" or "ET" has in the page's country on that day."""
    name, end = clock.zone, clock.end
    if clock.offset is None and (following := _ZONE_NAME.match(folded, end)):
        name, end = following[1] or following[2], following.end()
    meanings = words("dates")["local_zones"].get(name, {})
    if (meant := meanings.get(calendar.region, meanings.get(calendar.language))) is None:
        return clock
    if isinstance(meant, list):
        shift = ZoneInfo(meant[0]).utcoffset(datetime.fromisoformat(day + clock.time)) or timedelta()
        meant = shift // timedelta(minutes=1)
    return clock._replace(end=end, offset=meant, zone=name)


def zone_countries(text: str, language: str) -> set[str]:
    """The countries that could settle the zones which the text names, where its language does not.

    >>> sorted(zone_countries("07:42 IST", "en")), zone_countries("07:42 IST", "hi")
    (['IE', 'IL', 'IN', 'LK'], set())
    """
    zones = (words("dates")["local_zones"].get(name.lower(), {}) for name in _NAME_AFTER_TIME.findall(text))
    return {key for meanings in zones if language not in meanings for key in meanings if key.isupper()}


def clock_after(folded: str, position: int) -> Clock | None:
    match = _pattern().match(folded, position)
    return _clock(match) if match else None


_HOUR = re.compile(r"(?<![\d:])\d\d?:\d\d")
_BRIDGE = re.compile(r"[ ,،|·•/–—-]{1,4}(?:(?:[a-z]{2,9}|[\u0600-\u06ff]{2,8})[ ,،.]{1,3}){0,2}")


def clock_before(folded: str, floor: int, position: int) -> Clock | None:
    """The time in "9:30 AM EDT, Tue October 15", looking no further back than ``floor``."""
    hour = _HOUR.search(folded, max(floor, position - _REACH), position)
    clock = clock_after(folded, hour.start()) if hour else None
    return clock if clock and clock.end < position and _BRIDGE.fullmatch(folded, clock.end, position) else None
