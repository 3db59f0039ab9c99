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
from vbspider.schema.items import Item
from vbspider.incremental.steady import steady_text

# These tell of the fetch, not of the page.
NOT_COMPARED = frozenset(
    [
        *("url", "next_url", "incomplete", "confidence", "raw", "extra", "fetched_at", "model_version"),
        *("change", "changed_fields", "previous_price"),
    ]
)
# These repeat other fields, tell of the site, or move without an edit.
QUIET = frozenset(["canonical_url", "content_markdown", "site_name", "language", "modified_at", "schema_org"])
QUIET_BY_TYPE = {
    "product": QUIET | {"content", "breadcrumbs"},  # they tell of the products and categories visited before
    "thread": QUIET | {"description", "keywords", "image"},  # forums put counts and avatars there
}
TEXTS = ("content", "content_markdown", "description", "abstract")
ADDRESSES = ("image", "images", "pdf_url")
UNORDERED = ("keywords", "images", "variants", "specs", "posts", "comments")
RAW_DATES = {"publication_date": "publication_date", "published_at": "publication_date", "modified_at": "modified_at"}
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
    return name not in QUIET_BY_TYPE.get(item.page_type, QUIET)


def short_hash(value: Any, size: int) -> str:
    return blake2b(orjson.dumps(value, str, orjson.OPT_SORT_KEYS), digest_size=size).hexdigest()


def _said(item: Item) -> dict[str, Any]:
    said = {}
    for name, value in vars(item).items():
        # "3 hours ago" gives another time at each fetch.
        relative = (raw := item.raw.get(RAW_DATES.get(name, ""))) is not None and not YEAR.search(raw)
        if name not in NOT_COMPARED and not relative:
            said[name] = None if value in (None, "", [], {}) else _comparable(name, value, item.language)
    if (text := said.get("content")) and said.get("posts"):  # their text once more, in an order that votes may change
        said["content"] = sorted(text.splitlines())
    return said


def _comparable(name: str, value: Any, language: str | None) -> Any:
    if isinstance(value, list):
        parts = [_comparable(name, one, language) for one in value]
        return sorted(short_hash(one, 8) for one in parts) if name in UNORDERED else parts
    if name in ("posts", "comments"):
        return value.author, steady_text(value.content, language)
    if is_dataclass(value):
        return {key: _comparable(key, one, language) for key, one in vars(value).items() if one is not None}
    if name in TEXTS:
        return steady_text(value, language)
    if name in ADDRESSES:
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
