"""A label as a person wrote it, brought into the form in which it is compared with items."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime
from typing import Any
from urllib.parse import urljoin

from vbspider.errors import InputError
from vbspider.schema.fields import Field, Kind
from vbspider.values.availability import read_availability
from vbspider.values.by_kind import read_value

WRITTEN = (Kind.TEXT, Kind.LONG_TEXT, Kind.OUTLET, Kind.DOI, Kind.CURRENCY, Kind.IMAGE, Kind.URL, Kind.FILE)
EXAMPLES = {
    Kind.INTEGER: "a whole number, such as 12",
    Kind.NUMBER: "a number, such as 4.5",
    Kind.MONEY: 'an amount, such as "19.99"',
    Kind.DATE: 'a day with its year, such as "2027-01-03"',
    Kind.DURATION: 'minutes, such as 90 or "1 h 30 min"',
    Kind.AVAILABILITY: '"InStock" or "OutOfStock"',
}
PLAIN_AMOUNT = re.compile(r"[0-9]+(\.[0-9]+)?")
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d(?!\d)")
# A label that means the same at both times does not depend on when it is read, as "yesterday" does.
TIMES = (datetime(2001, 6, 1, tzinfo=UTC), datetime(2011, 6, 1, tzinfo=UTC))


class UnreadableLabelError(InputError):
    """The label has the right shape, but says no value of its field's kind."""


def read_label(field: Field, given: Any, url: str = "") -> Any:
    """Raises InputError, with what to write instead."""
    if field.kind is Kind.POSTS:
        return _posts(field, given)
    if field.kind is Kind.RECORDS:
        if given and not (field.overlap and isinstance(given, str)) and not _are_objects(given):
            raise InputError(f'"{field.label}" must be a list of objects')
        return given
    if field.kind in WRITTEN and not field.label_is_list:
        return _text(field, given, url)
    parts = [one for one in (given if isinstance(given, list) else [given]) if one is not None and one != ""]
    if any(isinstance(one, dict | list | bool) for one in parts):
        raise InputError(f'"{field.label}" is {given!r:.80}: give a text or a number, or a list of them')
    values = [_value(field, one) for one in parts] if field.kind in EXAMPLES else parts
    if field.label_is_list:
        return [str(one) for one in values]
    return values if isinstance(given, list) else next(iter(values), None)


def _text(field: Field, given: Any, url: str) -> str:
    if field.taught and isinstance(given, list) and all(isinstance(one, str) for one in given):
        given = "\n".join(given) if field.kind is Kind.LONG_TEXT else next(iter(given), "")
    if given and not isinstance(given, str):
        raise InputError(f'"{field.label}" must be a string')
    if given and field.taught and field.kind in (Kind.URL, Kind.IMAGE):
        try:
            return urljoin(url, given.strip())
        except ValueError:
            raise InputError(f'"{field.label}" is {given!r:.80}, which is not an address') from None
    return given or ""


def _value(field: Field, given: Any) -> Any:
    text = str(given).strip()
    if field.kind is Kind.AVAILABILITY:
        value = {"instock": "InStock", "outofstock": "OutOfStock"}.get(text.lower()) or read_availability(text)
    elif field.kind is Kind.MONEY and PLAIN_AMOUNT.fullmatch(text):
        value = text
    elif field.kind is Kind.DATE:
        value = _day(field, text)
    else:
        value = read_value(field.kind, text, TIMES[0], None)
    if value is None:
        raise UnreadableLabelError(
            f'"{field.label}" is {given!r:.80}, which cannot be read: give {EXAMPLES[field.kind]}'
        )
    return value


def _day(field: Field, text: str) -> str | None:
    if iso := ISO_DAY.match(text):
        try:
            return date.fromisoformat(iso[0]).isoformat()
        except ValueError:
            return None
    days = {read_value(Kind.DATE, text, now, locale) for now in TIMES for locale in ("en-US", "en-GB")}
    if len(days) > 1 and None not in days and re.search(r"\d{4}", text):
        raise UnreadableLabelError(
            f'"{field.label}" is {text!r:.80}, which may be {" or ".join(sorted(days))}: write that one'
        )
    return days.pop() if len(days) == 1 else None


def _are_objects(given: Any) -> bool:
    return isinstance(given, list) and all(isinstance(one, dict) for one in given)


def _posts(field: Field, given: Any) -> list[dict[str, Any]]:
    if not _are_objects(given) or not all(isinstance(post.get("content"), str) for post in given):
        raise InputError(f'"{field.label}" must be a list of objects, each with "content"')
    day = Field(Kind.DATE, label=f"{field.label}: publication_date")
    return [
        post | {"publication_date": _same_shape(written, read_label(day, written))}
        if (written := post.get("publication_date"))
        else post
        for post in given
    ]


def _same_shape(given: Any, values: list[str]) -> Any:
    return values if isinstance(given, list) else values[0]
