"""What a language calls its months and how it says "ago", from dateparser's locale data."""

import re
from dataclasses import dataclass
from datetime import timedelta, timezone
from functools import cache, lru_cache
from typing import Any

from vbspider.values.dateparser_compat import language_data
from vbspider.values.locales import split_locale
from vbspider.values.wording import Phrases, fold, words

# dateparser's keys.
_MONTHS = ["january", "february", "march", "april", "may", "june"]
_MONTHS += ["july", "august", "september", "october", "november", "december"]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_UNITS = ["second", "minute", "hour", "day", "week", "month", "year"]
_NUMBER_GROUP = re.compile(r"\(\\d[^)]*\)")


def _months(languages: list[str]) -> dict[str, int]:
    """Where two languages disagree on a name, the earlier one wins."""
    months = {}
    for language in reversed(languages):
        inflected = words("dates")["inflected_months"].get(language, [])
        for number, month in enumerate(_MONTHS, 1):
            for name in (*language_data(language).get(month, ()), *inflected[number - 1 : number]):
                for prefix in ("", *words("dates")["month_prefixes"].get(language, ())):
                    months[prefix + fold(name).replace(".", "")] = number
    return months


@cache
def foreign_months() -> dict[str, int]:
    return _months(words("dates")["fallback_languages"])


@cache
def weekday_names() -> frozenset[str]:
    """The full names of the weekdays in the main languages."""
    languages = ["en", *words("dates")["fallback_languages"]]
    names = (name for language in languages for day in _WEEKDAYS for name in language_data(language).get(day, ()))
    return frozenset(fold(name) for name in names if len(name) > 5)


@dataclass(frozen=True, slots=True)
class Vocabulary:
    months: dict[str, int]
    # What follows the number in a relative phrase, and for each the (words before the number, unit) it allows.
    endings: Phrases[str]
    readings: dict[str, list[tuple[str, str]]]
    # Phrases without a digit, and number words: "yesterday" is (1, "day"), "an" is (1, "").
    spelled: Phrases[tuple[int, str]]


@dataclass(frozen=True, slots=True)
class Calendar:
    language: str | None
    region: str | None
    vocabulary: Vocabulary
    order: str | None  # "DMY", "MDY" or "YMD"; None where the locale does not settle it
    zone: timezone | None


def _relative_readings(data: dict[str, Any]) -> list[tuple[str, str, str]]:
    """(words before the number, words after it, unit). The data's patterns lack many plurals, which its units have."""
    readings = []
    for meaning, patterns in data.get("relative-type-regex", {}).items():
        if meaning.endswith(" ago") and (unit := meaning.split()[1]) in _UNITS:
            for pattern in patterns:
                before, *after = _NUMBER_GROUP.split(fold(pattern).replace(r"\s*", ""))
                if len(after) == 1 and before.strip() not in ("-", "–", "−"):
                    readings.append((before.strip(), after[0].strip(), unit))
    for ago in map(fold, data.get("ago", ())):
        if ago in words("dates")["not_ago"]:
            continue
        leads = any(before.endswith(ago) for before, _, _ in readings)
        follows = any(after.endswith(ago) for _, after, _ in readings)
        for unit in _UNITS:
            for name in map(fold, data.get(unit, ())):
                if leads or not follows:
                    readings.append((ago, name, unit))
                if follows or not leads:
                    readings += [("", f"{name} {ago}", unit), ("", name + ago, unit)]
    return readings


@cache
def _vocabulary(languages: tuple[str, ...]) -> Vocabulary:
    readings: dict[str, list[tuple[str, str]]] = {}
    spelled = {(int(days), "day"): list(names) for days, names in words("dates")["days_ago"].items()}
    spelled[0, "second"] = ["just now", "刚刚", "剛剛"]
    for data in map(language_data, languages):
        for before, after, unit in _relative_readings(data):
            readings.setdefault(after, []).append((before, unit))
        for days in range(3):
            spelled.setdefault((days, "day"), []).extend(
                map(fold, data.get("relative-type", {}).get(f"{days} day ago", ()))
            )
        for rule in data.get("simplifications", ()):
            for word, number in rule.items():
                if word.isalpha() and str(number).isdecimal():
                    spelled.setdefault((int(number), ""), []).append(fold(word))
    endings = Phrases({ending: [ending] for ending in readings})
    return Vocabulary(_months(list(languages)), endings, readings, Phrases(spelled))


@lru_cache(maxsize=256)
def calendar_of(locale: str | None) -> Calendar:
    language, region = split_locale(locale)
    own = {"zh": ("zh", "zh-Hant"), "sr": ("sr", "sr-Latn"), "no": ("nb",)}.get(language or "", (language or "zh",))
    data = language_data(own[0]) if language else {}
    order = data.get("locale_specific", {}).get(f"{language}-{region}", {}).get("date_order") or data.get("date_order")
    if language == "en" and f"en-{region}" not in data["locale_specific"]:
        order = "DMY" if region else None  # The language's own entry is the American one.
    minutes = words("dates")["home_zones"].get(language)
    zone = timezone(timedelta(minutes=minutes)) if minutes else None
    return Calendar(language, region, _vocabulary(tuple(dict.fromkeys((*own, "en")))), order, zone)
