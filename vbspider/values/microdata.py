"""A page's microdata as schema.org nodes, for the same reader as its JSON-LD."""

from collections.abc import Iterator, Sequence
from typing import Any

from vbspider.values.schema_nodes import Node, is_article, types_of
from vbspider.values.wording import words

# The properties in which a page holds its subject, and those that describe a subject.
_MAIN = ("mainentity", "mainentityofpage", "blogpost", "blogposts", "itemoffered", "product", "article")
_PARTS = ("offers", "pricespecification", "author", "creator", "publisher", "brand")
_DEEPEST = 4


def nested(rows: Sequence[Sequence[str]]) -> list[Node]:
    """The items of a snapshot of format 1, whose rows know their own scope but not the scopes around that.

    Order stands in for nesting: an offer or an author belongs to the product, article or comment last heard of.
    """
    items: list[Node] = []
    latest: dict[tuple[str, str], Node] = {}
    holder: Node | None = None
    for kind, scope, properties, value in rows:
        scopes, names = scope.lower().split(), properties.lower().split()
        node = latest.get((kind, scope))
        is_part = any(one in _PARTS for one in scopes)
        if node is None or (kind and any(name in node for name in names if name in ("name", "headline", "price"))):
            node = latest[kind, scope] = {"@type": [kind]}
            if is_part and holder is not None:
                for one in scopes:
                    holder.setdefault(one, []).append(node)
            elif is_part or not scopes or scopes[0] in _MAIN:
                items.append(node | {"@property": scopes})
                node = latest[kind, scope] = items[-1]
        if kind and not is_part and not kind.lower().endswith(("rating", "list", "listitem", "element", "object")):
            if holder is not node:
                latest = {key: one for key, one in latest.items() if key[1].lower() not in _PARTS}
            holder = node
        for name in names:
            node.setdefault(name, []).append(value)
    return items


def _subjects(items: Any, depth: int = 0) -> Iterator[Node]:
    for item in items if isinstance(items, list) and depth < _DEEPEST else ():
        if isinstance(item, dict):
            yield item
            for name in _MAIN if "faqpage" not in types_of(item) else ():
                yield from _subjects(item.get(name), depth + 1)


def _offers_in(item: Node) -> Iterator[Node]:
    """The offers of an item that is no product, such as a book, and the product's facts that stand outside any item."""
    for offer in item.get("offers", ()):
        if isinstance(offer, dict):
            yield offer | {"@type": "Offer"}
    if not {"price", "lowprice", "availability", "sku", "brand"}.isdisjoint(item):
        yield {key: value for key, value in item.items() if key != "offers"} | {"@type": "Offer"}


def microdata_nodes(items: Any) -> list[Node]:
    """The items that may be the page's subject. Properties outside any item are taken as the page's own."""
    products = words("declared")["types"]["product"]
    subjects = [item for item in _subjects(items) if any(key[0] != "@" for key in item)]
    shop = any(not types_of(item).isdisjoint(products) for item in subjects)
    nodes: list[Node] = []
    for item in subjects:
        kinds, roles = types_of(item), item.get("@property", ())
        if parts := [name for name in roles if name in _PARTS]:
            item, kinds = {name: [item] for name in parts}, set()
        elif roles and not any(name in _MAIN for name in roles):  # a review or a related product, of nothing marked
            continue
        if not kinds.isdisjoint(products):
            nodes.append({"offers": item["offerdetails"]} | item if "offerdetails" in item else item)
            continue
        if not any(kind.endswith("offer") for kind in kinds):
            nodes += _offers_in(item)
        if not any(map(is_article, kinds)):  # its `name` may be any link's or breadcrumb's
            item = {key: value for key, value in item.items() if key != "name"}
        if not kinds or "blog" in kinds or any(kind.endswith("page") for kind in kinds):
            customers = ("author", "creator", "datepublished", "datecreated") if shop else ()
            item = {key: value for key, value in item.items() if key not in customers} | {"@page": True}
        nodes.append(item)
    return nodes
