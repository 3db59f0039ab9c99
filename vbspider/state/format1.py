"""Reading a state of format 1, which has one digest for a whole item."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from vbspider.items import Item
from vbspider.state.digest import YEAR, short_hash
from vbspider.state.records import Store

DATES = ("publication_date", "published_at", "modified_at")
FIELDS = (
    *("page_type", "site_name", "language", "description", "keywords", "image", "content", "title", "authors", *DATES),
    *("source", "comments", "name", "price", "regular_price", "price_max", "currency", "availability", "stock_count"),
    *("sales_count", "sku", "gtin", "brand", "images", "variants", "abstract", "journal", "doi", "pdf_url", "posts"),
)
VARIANT_FIELDS = ("name", "sku", "gtin", "price", "currency", "availability")


def whole_digest(item: Item) -> str:
    """What format 1 stored for this item. Fields that came later take no part."""
    relative = any(not YEAR.search(item.raw[name]) for name in DATES if name in item.raw)
    values = {name: getattr(item, name, None) for name in FIELDS if not (relative and name in DATES)}
    return short_hash({name: _said(name, value) for name, value in values.items() if value not in (None, [])}, 12)


def rekey(store: Store, key_of: Callable[[str], str]) -> None:
    """File each page under today's key for its address, which leaves out more kinds of session id."""
    # A key that begins with "=" is the name of a group of duplicates, not an address.
    moved = [(key, record) for key, record in store.scan() if key[:1] != "=" and key != key_of(record.url)]
    for key, record in moved:
        rival = store.get(new_key := key_of(record.url))
        if not rival or (rival.status == "item", rival.checked) < (record.status == "item", record.checked):
            store.put(new_key, record)
        store.forget(key, record.site)


def _said(name: str, value: Any) -> Any:
    if name in ("posts", "comments"):
        return [(post.author, post.content) for post in value]
    if name == "variants":
        return [{key: getattr(variant, key) for key in VARIANT_FIELDS} for variant in value]
    if name in ("image", "images", "pdf_url"):
        return [url.partition("?")[0] for url in (value if name == "images" else [value])]
    return value
