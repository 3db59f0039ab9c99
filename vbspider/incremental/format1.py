"""Reading a state of format 1, which has one digest for a whole item."""

from __future__ import annotations

import re
from collections.abc import Iterator
from copy import copy
from typing import Any

from vbspider.fetch.addresses import address_key, untracked
from vbspider.incremental.digest import YEAR, short_hash
from vbspider.incremental.records import Store
from vbspider.schema.items import Item
from vbspider.schema.page_types import usual_value
from vbspider.schema.types.product import ProductItem

DATES = ("publication_date", "published_at", "modified_at")
FIELDS = (
    *("page_type", "site_name", "language", "description", "keywords", "image", "content", "title", "authors", *DATES),
    *("source", "comments", "name", "price", "regular_price", "price_max", "currency", "availability", "stock_count"),
    *("sales_count", "sku", "gtin", "brand", "images", "variants", "abstract", "journal", "doi", "pdf_url", "posts"),
)
SESSION_ID = re.compile(r"[?&](\w*sess(?:ion)?[-_]?id)=[\w.,-]{16,}", re.IGNORECASE)
VARIANT_FIELDS = ("name", "sku", "gtin", "price", "currency", "availability")


def whole_digest(item: Item) -> str:
    """What format 1 stored for this item. Fields that came later take no part."""
    relative = any(not YEAR.search(item.raw[name]) for name in DATES if name in item.raw)
    values = {name: usual_value(item, name) for name in FIELDS if not (relative and name in DATES)}
    return short_hash({name: _said(name, value) for name, value in values.items() if value not in (None, [])}, 12)


def whole_digests(item: Item) -> Iterator[str]:
    """That, and what it was before shown tags followed the declared keywords, and menus of sizes gave variants."""
    for count in reversed(range(len(item.keywords) + 1)):
        earlier = copy(item)
        earlier.keywords = item.keywords[:count]
        yield whole_digest(earlier)
        if isinstance(earlier, ProductItem) and earlier.variants:
            earlier.variants = []
            yield whole_digest(earlier)


def rekey(store: Store) -> None:
    """File each page under the address that today's links give it, which leaves out more kinds of session id."""
    # A key that begins with "=" is the name of a group of duplicates, not an address.
    pages = ((key, record) for key, record in store.scan() if key[:1] != "=")
    for key, record in [(key, one) for key, one in pages if key != address_key(_without_session(one.url))]:
        record.url = _without_session(record.url)
        rival = store.get(new_key := address_key(record.url))
        if not rival or (rival.status == "item", rival.checked) < (record.status == "item", record.checked):
            store.put(new_key, record)
        store.forget(key, record.site)


def _without_session(url: str) -> str:
    names = SESSION_ID.findall(url)
    return untracked(url, names) if names else url


def _said(name: str, value: Any) -> Any:
    if name in ("posts", "comments"):
        return [(post.author, post.content) for post in value]
    if name == "variants":
        return [{key: getattr(variant, key) for key in VARIANT_FIELDS} for variant in value]
    if name in ("image", "images", "pdf_url"):
        return [url.partition("?")[0] for url in (value if name == "images" else [value])]
    return value
