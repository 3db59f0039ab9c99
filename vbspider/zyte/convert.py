"""Which of our page types gives each of Zyte's item types, and the conversion between them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import zyte_common_items as zyte
from zyte_common_items.serialization import ZCEItemAdapter

from vbspider.errors import InputError
from vbspider.schema.items import Item
from vbspider.schema.links import Link
from vbspider.schema.page_types import TYPES
from vbspider.zyte import items
from vbspider.zyte.navigation import article_navigation, product_navigation


class Conversion(NamedTuple):
    page_type: str  # as which the page is read
    convert: Callable[..., zyte.Item]
    needs_links: bool = False


# A page type's first conversion is its default.
CONVERSIONS: dict[type[zyte.Item], Conversion] = {
    zyte.Product: Conversion("product", items.product),
    zyte.ProductList: Conversion("listing", items.product_list),
    zyte.ProductNavigation: Conversion("listing", product_navigation, needs_links=True),
    zyte.Article: Conversion("news", items.article),
    zyte.ArticleList: Conversion("listing", items.article_list),
    zyte.ArticleNavigation: Conversion("listing", article_navigation, needs_links=True),
    zyte.ForumThread: Conversion("thread", items.forum_thread),
}


def to_zyte(item: Item, item_class: type[zyte.Item] | None = None, *, links: Sequence[Link] = ()) -> Any:
    """The item as an `item_class`, or as the class that suits it. Raises InputError if the two do not go together.

    A navigation finds its sub-categories among `links`, which are those of the item's page."""
    suited = [one for one, conversion in CONVERSIONS.items() if isinstance(item, TYPES[conversion.page_type].item)]
    if not suited:
        raise InputError(
            f"Zyte has no type for a {type(item).__name__}: convert a product, news, thread or listing item"
        )
    if item_class is None:
        entries = getattr(item, "entries", None) if zyte.ArticleList in suited else None
        item_class = zyte.ArticleList if entries and all(one.price is None for one in entries) else suited[0]
    if item_class not in suited:
        names = " or ".join(one.__name__ for one in suited)
        raise InputError(f"a {type(item).__name__} converts to {names}, not to {item_class!r}")
    conversion = CONVERSIONS[item_class]
    converted = conversion.convert(item, links) if conversion.needs_links else conversion.convert(item)
    # Zyte API's answers are read in this way, so spiders count on an absent list being [], and not None.
    return item_class.from_dict(ZCEItemAdapter(converted).asdict())
