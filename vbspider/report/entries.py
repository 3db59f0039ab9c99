"""The fields that a user can label: their keys, and how clicked or typed text becomes a label's value."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from vbspider.errors import InputError
from vbspider.schema.items import Item
from vbspider.labelling.cues import after_label
from vbspider.labelling.fields.facts import DOI
from vbspider.labelling.reading import Reading
from vbspider.values.availability import read_availability
from vbspider.values.counts import read_sales, read_stock
from vbspider.values.currencies import currency_of
from vbspider.values.dates import find_dates
from vbspider.values.names import read_names, read_source
from vbspider.values.prices import find_prices

Reader = Callable[[str, Reading], Any]  # gives something false when the text holds no such value


def _line(text: str, _: Reading) -> str:
    return " ".join(text.split())


def _text(text: str, _: Reading) -> str:
    return text.strip()


def _list(text: str, _: Reading) -> list[str]:
    separator = "[;；\n]" if re.search("[;；\n]", text) else "[,，、]"
    return [one for part in re.split(separator, text) if (one := " ".join(part.split()))]


def _names(text: str, _: Reading) -> list[str]:
    return list(dict.fromkeys(name for line in text.split("\n") for name in read_names(line)))


def _keywords(text: str, reading: Reading) -> list[str]:
    return _list(after_label("keywords", text) or text, reading)


def _day(text: str, reading: Reading) -> list[str]:
    moments = sorted(
        find_dates(_line(text, reading), reading.now, reading.locale), key=lambda one: one.cue == "updated"
    )
    return [moment.day for moment in moments if moment.day][:1]


def _amounts(text: str, reading: Reading, *cues: str | None) -> list[Decimal]:
    """The amounts with one of these cues, or else all. A line often holds both prices and a saving."""
    text = _line(text, reading)
    found = find_prices(text, reading.locale) or find_prices(text, reading.locale, bare=True)
    return [one.value for one in [one for one in found if one.cue in cues] or found]


def _price(text: str, reading: Reading) -> list[str]:
    return [f"{min(amounts[:2]):f}"] if (amounts := _amounts(text, reading, None, "now", "from")) else []


def _regular_price(text: str, reading: Reading) -> list[str]:
    return [f"{max(amounts):f}"] if (amounts := _amounts(text, reading, None, "regular")) else []


def _currency(text: str, reading: Reading) -> str | None:
    if re.fullmatch("[A-Za-z]{3}", text := text.strip()):
        return text.upper()
    return currency_of(next((one.mark for one in find_prices(text, reading.locale)), text), reading.locale)


def _availability(text: str, _: Reading) -> list[str]:
    state = {"instock": "InStock", "outofstock": "OutOfStock"}.get(text.strip().lower()) or read_availability(text)
    return [state] if state else []


def _count(read: Callable[[str], Any]) -> Reader:
    return lambda text, _: text.strip() if text.strip().isdecimal() else (found := read(text)) and str(found.value)


def _after_colon(text: str, reading: Reading) -> str:
    return _line(re.split("[:：]", text, maxsplit=1)[-1], reading)


def _exact(text: str, _: Reading) -> list[str]:
    return [text.strip()]


@dataclass(frozen=True)
class Entry:
    key: str
    read: Reader
    hint: str = "some text"
    listed: bool = False  # the label is a list
    typed: Reader | None = None  # for typed text, where that is taken more literally than the page's

    def value(self, text: str, reading: Reading, *, typed: bool = False) -> Any:
        if not (value := (self.typed if typed and self.typed else self.read)(text, reading)):
            raise InputError(f"“{text[:80]}” does not hold {self.hint}: select another block, or type the value")
        return value


def _fact(key: str) -> Entry:
    return Entry(
        key, lambda text, reading: list(filter(None, [_after_colon(text, reading)])), listed=True, typed=_exact
    )


ENTRIES = {
    "title": Entry("t", _line),
    "authors": Entry("a", _names, "a name", True, _list),
    "publication_date": Entry("d", _day, "a date, such as 2025-03-12", True),
    "source": Entry("s", lambda text, reading: read_source(text) or _line(text, reading), typed=_line),
    "content": Entry("b", _text),
    "price": Entry("p", _price, "a price", True),
    "regular_price": Entry("r", _regular_price, "a price", True),
    "currency": Entry("c", _currency, "a currency, such as EUR"),
    "availability": Entry("a", _availability, "InStock or OutOfStock", True),
    "description": Entry("d", _text),
    "brand": _fact("m"),
    "sku": _fact("k"),
    "sales_count": Entry("s", _count(read_sales), "a number sold"),
    "stock_count": Entry("l", _count(read_stock), "a number in stock"),
    "abstract": Entry("s", lambda text, _: (after_label("abstract", text) or text).strip(), typed=_text),
    "keywords": Entry("k", _keywords, listed=True, typed=_list),
    "journal": Entry("j", _line),
    "doi": Entry("o", lambda text, _: (found := DOI.search(text)) and found[0], "a DOI"),
    "posts": Entry("p", _text, listed=True),
    "post_author": Entry("a", _line),
    "post_date": Entry("d", _day, "a date, such as 2025-03-12", True),
}
FIELDS = {  # in the order of the keys 1 to 6
    "news": ("title", "authors", "publication_date", "source", "content"),
    "product": (
        "title", "price", "regular_price", "currency", "availability", "description", "brand", "sku", "sales_count",
        "stock_count",
    ),
    "paper": ("title", "authors", "publication_date", "abstract", "keywords", "journal", "doi"),
    "thread": ("title", "posts", "post_author", "post_date"),
    "listing": ("title",),
    "other": ("title", "content"),
}  # fmt: skip


def guess(item: Item, name: str) -> Any:
    """The item's field as a label would have it, or None if it is empty."""
    value = getattr(item, "name" if name == "title" and hasattr(item, "name") else name, None)
    if value in (None, []):
        return None
    if name == "posts":
        return [
            {"content": post.content}
            | ({"author": post.author} if post.author else {})
            | ({"publication_date": [post.publication_date]} if post.publication_date else {})
            for post in value
        ]
    if isinstance(value, list):
        return value
    text = f"{value:f}" if isinstance(value, Decimal) else str(value)
    return [text] if ENTRIES[name].listed else text
