"""From a piece of text to a field's value, by the field's kind. Overrides and the label page both use this."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urljoin

from vbspider.labelling.cues import after_label, has_cue
from vbspider.labelling.fields.facts import DOI
from vbspider.schema.fields import Field, Kind
from vbspider.values.availability import read_availability
from vbspider.values.by_kind import FINDERS, read_value
from vbspider.values.counts import read_any_count
from vbspider.values.currencies import currency_of
from vbspider.values.dates import Moment, find_dates, read_date
from vbspider.values.names import read_names, read_source
from vbspider.values.prices import Amount, find_prices, in_cents


@dataclass(frozen=True)
class Excerpt:
    """Text that should hold a value, with what it takes to read it."""

    text: str
    now: datetime
    locale: str | None
    base: str = ""  # for relative addresses
    exact: bool = False  # it was typed or selected exactly, so it has no label to take off

    @property
    def line(self) -> str:
        return " ".join(self.text.split())


def parse(field: Field, excerpt: Excerpt) -> Any:
    """The value as an item has it, or None if the text holds none."""
    value = (_by_kind if field.taught and field.kind in FINDERS else PARSERS[field.kind])(field, excerpt)
    return None if value in (None, "", []) else value


def find_amount(field: Field, excerpt: Excerpt) -> Amount | None:
    """A line often holds both prices and a saving. The price is the lower one, and the regular price the higher."""
    found = find_prices(excerpt.line, excerpt.locale) or find_prices(excerpt.line, excerpt.locale, bare=True)
    fitting = [one for one in found if one.cue in ((None, field.cue) if field.cue else (None, "now", "from"))] or found
    if field.cue or field.part_of:
        return max(fitting, key=lambda one: one.value, default=None)
    return min(fitting[:2], key=lambda one: one.value, default=None)


def find_moment(excerpt: Excerpt) -> Moment | None:
    written = [one for one in find_dates(excerpt.line, excerpt.now, excerpt.locale) if one.day]
    if len(written) > 1:
        return min(written, key=lambda one: one.cue == "updated")
    return read_date(excerpt.line, excerpt.now, excerpt.locale)


def split_list(text: str) -> list[str]:
    """Commas part the entries only where nothing else does, so "Lee, Ann; Wu, Bo" has two."""
    parts = re.split("[;；\n]" if re.search("[;；\n]", text) else "[,，、]", text)
    return list(dict.fromkeys(entry for part in parts if (entry := " ".join(part.split()))))


def _unlabelled(field: Field, excerpt: Excerpt) -> str:
    rest = None if excerpt.exact or not has_cue("text", field.cue) else after_label(field.cue, excerpt.text)
    return (rest or excerpt.text).strip()


def _text(field: Field, excerpt: Excerpt) -> str:
    line = excerpt.line
    return line if excerpt.exact or not field.cue else re.split("[:：]", line, maxsplit=1)[-1].strip()


def _names(_: Field, excerpt: Excerpt) -> list[str]:
    names = [name for line in excerpt.text.split("\n") for name in read_names(line)]
    return list(dict.fromkeys(names)) or [excerpt.line] * excerpt.exact


def _currency(_: Field, excerpt: Excerpt) -> str | None:
    if re.fullmatch("[A-Za-z]{3}", text := excerpt.line):
        return text.upper()
    return currency_of(next((one.mark for one in find_prices(text, excerpt.locale)), text), excerpt.locale)


def _availability(_: Field, excerpt: Excerpt) -> str | None:
    spelled = re.sub("(?<=[a-z])(?=[A-Z])|.*schema.org/", " ", excerpt.line)
    return {"instock": "InStock", "outofstock": "OutOfStock"}.get(excerpt.line.lower()) or read_availability(spelled)


def _by_kind(field: Field, excerpt: Excerpt) -> Any:
    return read_value(field.kind, excerpt.line, excerpt.now, excerpt.locale)


def _address(_: Field, excerpt: Excerpt) -> str:
    return urljoin(excerpt.base, excerpt.line)


PARSERS: dict[Kind, Callable[[Field, Excerpt], Any]] = {
    Kind.TEXT: _text,
    Kind.LONG_TEXT: _unlabelled,
    Kind.LIST: lambda field, excerpt: split_list(_unlabelled(field, excerpt)),
    Kind.NAMES: _names,
    Kind.OUTLET: lambda _, excerpt: (not excerpt.exact and read_source(excerpt.text)) or excerpt.line,
    Kind.DOI: lambda _, excerpt: (found := DOI.search(excerpt.text)) and found[0],
    Kind.INTEGER: lambda field, excerpt: read_any_count(excerpt.line, field.cue),
    Kind.NUMBER: _by_kind,
    Kind.DURATION: _by_kind,
    Kind.MONEY: lambda field, excerpt: (amount := find_amount(field, excerpt)) and in_cents(amount.value),
    Kind.CURRENCY: _currency,
    Kind.AVAILABILITY: _availability,
    Kind.DATE: lambda _, excerpt: (moment := find_moment(excerpt)) and moment.day,
    Kind.TIME: lambda _, excerpt: (moment := find_moment(excerpt)) and moment.iso,
    Kind.URL: _address,
    Kind.FILE: _address,
    Kind.IMAGE: _address,
    Kind.IMAGES: lambda field, excerpt: [_address(field, excerpt)],
}
