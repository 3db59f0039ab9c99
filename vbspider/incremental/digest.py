"""Short digests of what an item says, by which a later run tells what has changed."""

from __future__ import annotations

import re
from dataclasses import is_dataclass
from decimal import Decimal
from hashlib import blake2b
from typing import Any
from urllib.parse import unquote

import orjson

from vbspider.fetch.addresses import untracked
from vbspider.incremental.steady import steady_text
from vbspider.schema.fields import Field, Kind, fields_of
from vbspider.schema.items import Item
from vbspider.schema.page_types import type_named, usual_value
from vbspider.schema.types.listing import ListingItem

YEAR = re.compile(r"\d{4}")
FILE_PATH = re.compile(r"(?:[^/?#]*//[^/?#]*)?([^?#;]*)")
FILE_PARAMETER = re.compile(r"[?&](?:url|src|file|path|name|img|image|[af]?id)=([^&#]*)", re.IGNORECASE)
FILE_ENDING = re.compile(r"\.(jpe?g|png|gif|webp|avif|svg|pdf)$", re.IGNORECASE)
EMPTY = ""  # the digest of a field without a value

Digests = dict[str, str]


def field_digests(item: Item) -> Digests:
    """States store these, so what they are for a given value must not change. A field that is left out is not known."""
    return {name: EMPTY if value is None else short_hash(value, 4) for name, value in _said(item).items()}


def is_fact(item: Item, name: str) -> bool:
    """Whether the field is watched by default."""
    field = fields_of(item).get(name)
    return (not field or field.watched) and name not in type_named(item.page_type).unwatched


def short_hash(value: Any, size: int) -> str:
    return blake2b(orjson.dumps(value, str, orjson.OPT_SORT_KEYS), digest_size=size).hexdigest()


def _said(item: Item) -> dict[str, Any]:
    said = {}
    for name, field in fields_of(item).items():
        # "3 hours ago" gives another time at each fetch.
        raw = item.raw.get(field.raw_name) if field.kind in (Kind.DATE, Kind.TIME) else None
        if field.compared and (raw is None or YEAR.search(raw)):
            value = getattr(item, name)
            said[name] = None if value in (None, "", [], {}) else _comparable(field, value, item.language)
    if isinstance(item, ListingItem):  # each entry has a record of its own, since it may move to another page
        said["entries"] = bool(item.entries) or None
    if (text := said.get("content")) and usual_value(
        item, "posts"
    ):  # their text once more, in an order that votes may change
        said["content"] = sorted(text.splitlines())
    return said


def _comparable(field: Field, value: Any, language: str | None) -> Any:
    if isinstance(value, list):
        parts = [_comparable(field, one, language) for one in value]
        return parts if field.ordered else sorted(short_hash(one, 8) for one in parts)
    if field.kind is Kind.POSTS:
        return value.author, steady_text(value.content, language)
    if is_dataclass(value):
        parts_of = fields_of(value)
        return {key: _comparable(parts_of[key], one, language) for key, one in vars(value).items() if one is not None}
    if field.kind in (Kind.LONG_TEXT, Kind.MARKDOWN):
        return steady_text(value, language)
    if field.kind in (Kind.IMAGE, Kind.IMAGES, Kind.FILE):
        return _file_of(value)
    return f"{value.normalize():f}" if isinstance(value, Decimal) else value


def _file_of(url: str) -> str:
    """Without the host, since mirrors take turns, and with only as much of the query as names the file.

    The rest of it is often a signature that expires.
    """
    path = _path_of(url := untracked(url))
    named = [] if FILE_ENDING.search(path) else FILE_PARAMETER.findall(url)
    return " ".join([path, *(_path_of(unquote(one)) for one in named)])


def _path_of(url: str) -> str:
    found = FILE_PATH.match(url)
    assert found
    return found[1]
