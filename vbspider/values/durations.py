"""Lengths of time in running text, such as "1 hr 20 min", "1小时20分钟" and "PT80M", as whole minutes."""

from __future__ import annotations

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from vbspider.values.wording import UNSPACED, fold, words

_FIGURE = r"\d{1,6}(?:[.,]\d{1,3})?"
_ISO = re.compile(
    rf"(?<![a-z])p(?=t?\d)(?:0+y)?(?:0+m)?(?:({_FIGURE})d)?(?:t(?:({_FIGURE})h)?(?:({_FIGURE})m)?(?:({_FIGURE})s)?)?(?!\w)"
)
_CLOCK = re.compile(r"(?<![\d:.])(\d{1,3}):([0-5]\d)(?::([0-5]\d))?(?![\d:]| ?[ap]\.?m\b)")
_LINK = re.compile(r"\.?[ ,+]*(?:[^\W\d]{1,3} |& |零)?")  # between hours and minutes, as in "1 hour and 5 minutes"
_BARE_MINUTES = re.compile(r" ?([0-5]\d)(?![\d.,:/]| ?[^\W\d])")  # as in "1h30"


class Duration(NamedTuple):
    start: int
    end: int
    minutes: int


@cache
def _units() -> dict[str, float]:
    lists = words("durations")
    return {word: lists["minutes"][unit] for unit, spellings in lists["units"].items() for word in spellings}


@cache
def _part() -> re.Pattern[str]:
    """A number, perhaps with a fraction or as the top of a range, and its unit."""
    ending = rf"(?![^\W\d{UNSPACED}])"
    units = "|".join(re.escape(one) + ending for one in sorted(_units(), key=len, reverse=True))
    fraction = r"(?P<over>\d)/(?P<under>[1-9])|(?P<sign>[½¼¾⅓⅔])|(?P<half>个?半)"
    return re.compile(
        rf"(?<![\d.,/])(?:{_FIGURE} ?(?:[-–~]|to) ?)?(?=[\d½¼¾⅓⅔半])(?P<whole>{_FIGURE}(?!/))? ?(?:{fraction})?[ -]?"
        rf"(?P<unit>{units})"
    )


def _amount(part: re.Match[str]) -> float:
    fraction = int(part["over"]) / int(part["under"]) if part["over"] else 0.5 * bool(part["half"])
    return _figure(part["whole"]) + fraction + (unicodedata.numeric(part["sign"]) if part["sign"] else 0)


def _figure(text: str | None) -> float:
    return float(text.replace(",", ".")) if text else 0


def find_durations(text: str) -> list[Duration]:
    """Of a range, the top. A clock's "1:30" is given both as hours and as minutes, for the caller to choose.

    >>> [one.minutes for one in find_durations("Wait 1 hr and 5 mins, then 1½ hours, 2小时30分钟 or PT45M")]
    [65, 90, 150, 45]
    """
    folded, found = fold(text), []
    for iso in _ISO.finditer(folded):
        if any(iso.groups()):
            days, hours, minutes, seconds = map(_figure, iso.groups())
            found.append(Duration(*iso.span(), round(days * 1440 + hours * 60 + minutes + seconds / 60)))
            folded = folded[: iso.start()] + " " * len(iso[0]) + folded[iso.end() :]
    position = 0
    while part := _part().search(folded, position):
        start, total, unit = part.start(), 0.0, float("inf")
        while part and _units()[part["unit"]] < unit:
            unit, position = _units()[part["unit"]], part.end()
            total += _amount(part) * unit
            link = _LINK.match(folded, position)
            part = _part().match(folded, link.end() if link else position)
        if unit == 60 and (bare := _BARE_MINUTES.match(folded, position)):
            total, position = total + int(bare[1]), bare.end()
        found.append(Duration(start, position, round(total)))
    for clock in _CLOCK.finditer(folded):
        first, second, third = map(_figure, clock.groups())
        found.append(Duration(*clock.span(), round(first * 60 + second + third / 60)))
        if not clock[3]:
            found.append(Duration(*clock.span(), round(first + second / 60)))
    return sorted(found, key=lambda one: one.start)
