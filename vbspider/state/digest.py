"""Whether two items say the same."""

from __future__ import annotations

import re
from hashlib import blake2b
from typing import Any

import orjson

from vbspider.items import Item

# These tell of the fetch, or repeat other fields with addresses that may carry a session.
IGNORED = frozenset(
    [
        *("url", "canonical_url", "next_url", "confidence", "raw", "extra", "fetched_at", "model_version"),
        *("change", "changed_fields", "incomplete", "previous_price", "content_markdown"),
    ]
)
DATES = ("publication_date", "published_at", "modified_at")
YEAR = re.compile(r"\d{4}")


def digest(item: Item) -> str:
    """Stored digests must stay comparable: empty fields are left out, so a field that is added changes none."""
    # "3 hours ago" gives another time at each fetch.
    relative = any(not YEAR.search(item.raw[name]) for name in DATES if name in item.raw)
    said = {
        name: _steady(name, value)
        for name, value in vars(item).items()
        if name not in IGNORED and value not in (None, []) and not (relative and name in DATES)
    }
    return blake2b(orjson.dumps(said, str, orjson.OPT_SORT_KEYS), digest_size=12).hexdigest()


def _steady(name: str, value: Any) -> Any:
    if name in ("posts", "comments"):
        return [(post.author, post.content) for post in value]
    if name in ("image", "images", "pdf_url"):  # their queries are often signatures that expire
        return [url.partition("?")[0] for url in (value if name == "images" else [value])]
    return value
