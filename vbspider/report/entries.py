"""The fields that a user can label, and how clicked or typed text becomes a label's value."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from vbspider.errors import InputError
from vbspider.labelling.parsing import Excerpt, parse, split_list
from vbspider.labelling.reading import Reading
from vbspider.schema.fields import Field, Kind
from vbspider.schema.items import Item
from vbspider.schema.page_types import TYPES

POST_PARTS = {
    "post_author": Field(Kind.TEXT, "author", label="post_author", key="a"),
    "post_date": Field(Kind.DATE, "publication_date", label="post_date", key="d"),
}
WANTED = {
    Kind.NAMES: "a name",
    Kind.DATE: "a date, such as 2025-03-12",
    Kind.MONEY: "a price",
    Kind.CURRENCY: "a currency, such as EUR",
    Kind.AVAILABILITY: "InStock or OutOfStock",
    Kind.INTEGER: "a whole number",
    Kind.NUMBER: "a number",
    Kind.DOI: "a DOI",
}


def entries_of(page_type: str) -> dict[str, Field]:
    """By their names in label files."""
    entries = {one.label: one for one in TYPES[page_type].own_fields if one.key}
    return entries | POST_PARTS if any(one.kind is Kind.POSTS for one in entries.values()) else entries


def read_label(field: Field, text: str, reading: Reading, *, typed: bool = False) -> Any:
    """Typed text is taken more literally than the page's. Raises InputError."""
    if field.kind is Kind.POSTS:
        return text.strip()
    excerpt = Excerpt(text, reading.now, reading.locale, reading.url, exact=typed)
    value = split_list(text) if typed and field.kind is Kind.NAMES else parse(field, excerpt)
    if value in (None, []):
        wanted = WANTED.get(field.kind, "some text")
        raise InputError(f"“{text[:80]}” does not hold {wanted}: select another block, or type the value")
    return _as_label(field, value)


def no_value(field: Field) -> list[str] | str:
    """The label that says that the page has none."""
    return [] if field.label_is_list or field.kind is Kind.POSTS else ""


def guess(item: Item, field: Field) -> Any:
    """The item's field as a label would have it, or None if it is empty."""
    value = getattr(item, field.name, None)
    if value is None or value == []:
        return None
    if field.kind is Kind.POSTS:
        return [
            {"content": post.content}
            | ({"author": post.author} if post.author else {})
            | ({"publication_date": [post.publication_date]} if post.publication_date else {})
            for post in value
        ]
    return _as_label(field, value)


def _as_label(field: Field, value: Any) -> Any:
    if isinstance(value, list):
        return value
    text = f"{value:f}" if isinstance(value, Decimal) else str(value)
    return [text] if field.label_is_list else text
