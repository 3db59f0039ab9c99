"""The fields that a user can label, and their values as labels and as text in a box."""

from __future__ import annotations

import re
from dataclasses import asdict, is_dataclass, replace
from decimal import Decimal
from string import ascii_lowercase
from typing import Any

from vbspider.errors import InputError
from vbspider.labelling.parsing import Excerpt, parse, split_list
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import squash
from vbspider.report.values import as_text
from vbspider.schema.fields import LIST_KINDS, Field, Kind, fields_of
from vbspider.schema.items import Item
from vbspider.schema.page_type import PageType
from vbspider.values.names import read_names

POST_PARTS = {
    "author": Field(Kind.TEXT, "author", label="post_author", key="a"),
    "publication_date": Field(Kind.DATE, "publication_date", label="post_date", key="d"),
}
WIDEN_KEY = "w"
WANTED = {
    Kind.NAMES: "a name",
    Kind.DATE: "a date, such as 2025-03-12",
    Kind.MONEY: "a price",
    Kind.CURRENCY: "a currency, such as EUR",
    Kind.AVAILABILITY: "InStock or OutOfStock",
    Kind.INTEGER: "a whole number",
    Kind.NUMBER: "a number",
    Kind.DURATION: "a duration, such as 1 h 30 min",
    Kind.DOI: "a DOI",
    Kind.RECORDS: "lines like “Weight: 2 kg”",
    **dict.fromkeys([Kind.URL, Kind.FILE], "a link"),
    **dict.fromkeys([Kind.IMAGE, Kind.IMAGES], "a picture"),
}
PAIR = re.compile(r"(.+?) *(?:\t|：|:) *(\S.*)")


def entries_of(page_type: PageType) -> dict[str, Field]:
    """By their names in label files. A main field that declares no key gets a free one."""
    common = [page_type.fields["breadcrumbs"]]
    fields = [one for one in (*page_type.own_fields, *page_type.taught_fields, *common) if is_offered(one)]
    entries = {one.label: one for one in sorted(fields, key=lambda one: (one.label != "title", not one.taught))}
    taken = {WIDEN_KEY, *(one.key for one in entries.values())}
    if has_post_keys(page_type):
        taken |= {part.key for part in POST_PARTS.values()}
    for name, one in entries.items():
        if is_main(one) and not one.key:
            key = next((key for key in name + ascii_lowercase if key in ascii_lowercase and key not in taken), "")
            entries[name] = replace(one, key=key)
            taken.add(key)
    return entries


def is_offered(field: Field) -> bool:
    """What only follows from another field, as a time does from its date, is not labelled by itself."""
    return is_main(field) or not (field.part_of or field.kind is Kind.TIME)


def is_main(field: Field) -> bool:
    """Its guess is always on show, so confirming the page confirms it."""
    return bool(field.key or field.taught or is_entries(field))


def is_entries(field: Field) -> bool:
    """A listing's."""
    return field.kind is Kind.RECORDS and field.name == "entries"


def is_typable(field: Field) -> bool:
    """Of the lists of records, only those of names and values can be written as lines."""
    return field.kind is not Kind.RECORDS or bool(field.overlap)


def has_post_keys(page_type: PageType) -> bool:
    """An article needs these keys for its own author and date."""
    return page_type.posts_field is not None and is_main(page_type.fields[page_type.posts_field])


def no_value(field: Field) -> list[str] | str:
    """The label that says that the page has none."""
    return [] if field.label_is_list or field.kind in LIST_KINDS else ""


def guess(item: Item, field: Field) -> Any:
    """The item's field as a label would have it, or None if it is empty or the model does not know the field."""
    known = fields_of(item).get(field.name)
    value = getattr(item, field.name) if known and known.kind is field.kind else None
    if value is None or value == []:
        return None
    if field.kind is Kind.POSTS:
        return [
            {"content": post.content}
            | ({"author": post.author} if post.author else {})
            | ({"publication_date": [post.publication_date]} if post.publication_date else {})
            for post in value
        ]
    return as_label(field, value)


def as_label(field: Field, value: Any) -> Any:
    value = _plain(value)
    return [str(value)] if field.label_is_list and not isinstance(value, list) else value


def _plain(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return {name: _plain(part) for name, part in asdict(value).items() if part not in (None, [])}
    if isinstance(value, list):
        return list(map(_plain, value))
    return f"{value:f}" if isinstance(value, Decimal) else value


def box_text(field: Field, label: Any) -> str:
    """What `read_typed` reads as this label again. A list has a line for each entry."""
    if not isinstance(label, list):
        return as_text(label)
    if is_entries(field):  # its address and picture would bury the rest
        label = [{name: one.get(name) for name in ("name", "price", "publication_date")} for one in label]
    text = "\n".join(map(as_text, label))
    return text + "\n" if field.kind in (Kind.LIST, Kind.NAMES) and _typed_entries(field, text) != label != [] else text


def read_typed(field: Field, text: str, reading: Reading) -> Any:
    """Typed text is taken more literally than the page's. No text says that the page has none. Raises InputError."""
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    if not lines:
        return no_value(field)
    if field.kind in (Kind.LIST, Kind.NAMES):
        return _typed_entries(field, text)
    if field.kind is Kind.RECORDS:
        return read_pairs(field, lines)
    if field.label_is_list:  # each line is a spelling that counts as right
        return [one for line in lines for one in read_text(field, line, reading, exact=True)]
    return read_text(field, text, reading, exact=True)


def _typed_entries(field: Field, text: str) -> list[str]:
    if field.taught and "\n" in text:  # an ingredient or a step may hold a semicolon
        return [entry for line in text.split("\n") if (entry := " ".join(line.split()))]
    if field.kind is not Kind.NAMES or re.search("[;；\n]", text):
        return split_list(text)
    # A comma may part two names or belong to one, as in "Martin Luther King, Jr."
    names = read_names(text)
    is_whole = squash("".join(names)) == squash(re.sub(r"\band\b", "", text))
    return names if is_whole and len(names) > 1 else split_list(re.sub("[，、]|$", ";", text))


def read_pairs(field: Field, lines: list[str]) -> list[dict[str, str]]:
    pairs = [PAIR.fullmatch(line) for line in lines]
    if None in pairs:
        raise unreadable(field, lines[pairs.index(None)])
    return [{"name": pair[1], "value": pair[2]} for pair in pairs if pair]


def read_text(field: Field, text: str, reading: Reading, *, exact: bool = False) -> Any:
    """The label that the text holds. Raises InputError."""
    value = parse(field, Excerpt(text, reading.now, reading.locale, reading.url, exact=exact))
    if value is None:
        raise unreadable(field, text)
    return as_label(field, value)


def unreadable(field: Field, text: str) -> InputError:
    wanted = WANTED.get(field.kind, "any text")
    return InputError(f"“{text[:80]}” does not hold {wanted}: select something else, or type the value")
