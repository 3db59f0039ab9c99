"""A page's microdata as schema.org nodes, for the same reader as its JSON-LD."""

from collections.abc import Iterator, Sequence
from typing import Any

from vbspider.values.schema_nodes import Node, is_article, types_of
from vbspider.values.wording import words

# The properties in which a page holds its subject, and those that describe a subject.
_MAIN = ("mainentity", "mainentityofpage", "blogpost", "blogposts", "itemoffered", "product", "article")
_PARTS = ("offers", "pricespecification", "author", "creator", "publisher", "brand")
_DEEPEST = 4  # page, blog, post, and one to spare
_SINGLE = ("name", "headline", "price")  # a second value of these belongs to the next item
_NO_HOLDERS = ("rating", "list", "listitem", "element", "object")  # the endings of types that have no offer or author
_OFFER_FACTS = frozenset(["price", "lowprice", "availability", "sku", "brand"])
_BYLINE = ("author", "creator", "datepublished", "datecreated")


def _new_node(kind: str, scopes: list[str], holder: Node | None, items: list[Node]) -> Node:
    """A part goes into its holder, and a subject among the items. Others, such as a review, go nowhere."""
    node: Node = {"@type": [kind]}
    is_part = any(one in _PARTS for one in scopes)
    if is_part and holder is not None:
        for one in scopes:
            holder.setdefault(one, []).append(node)
    elif is_part or not scopes or scopes[0] in _MAIN:
        node["@property"] = scopes
        items.append(node)
    return node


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
        if node is None or (kind and any(name in node for name in names if name in _SINGLE)):
            node = latest[kind, scope] = _new_node(kind, scopes, holder, items)
        if kind and not is_part and not kind.lower().endswith(_NO_HOLDERS):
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


def _without(item: Node, *names: str) -> Node:
    return {key: value for key, value in item.items() if key not in names}


def _offers_in(item: Node) -> Iterator[Node]:
    """The offers of an item that is no product, such as a book, and the product's facts that stand outside any item."""
    for offer in item.get("offers", ()):
        if isinstance(offer, dict):
            yield offer | {"@type": "Offer"}
    if not _OFFER_FACTS.isdisjoint(item):
        yield _without(item, "offers") | {"@type": "Offer"}


def _is_product(item: Node) -> bool:
    return not types_of(item).isdisjoint(words("declared")["types"]["product"])


def _as_subject(item: Node) -> Node | None:
    """An offer or an author outside any item is the page's own. A review or a related product is not."""
    roles = item.get("@property", ())
    if parts := [name for name in roles if name in _PARTS]:
        return {name: [item] for name in parts}
    return item if not roles or any(name in _MAIN for name in roles) else None


def _nodes_of(item: Node, in_shop: bool) -> Iterator[Node]:
    if _is_product(item):
        yield {"offers": item["offerdetails"]} | item if "offerdetails" in item else item
        return
    kinds = types_of(item)
    if not any(kind.endswith("offer") for kind in kinds):
        yield from _offers_in(item)
    if not any(map(is_article, kinds)):  # its `name` may be any link's or breadcrumb's
        item = _without(item, "name")
    if not kinds or "blog" in kinds or any(kind.endswith("page") for kind in kinds):
        item = (_without(item, *_BYLINE) if in_shop else item) | {"@page": True}  # there, a byline is a customer's
    yield item


def microdata_nodes(items: Any) -> list[Node]:
    """The items that may be the page's subject. Properties outside any item are taken as the page's own."""
    stated = [item for item in _subjects(items) if any(key[0] != "@" for key in item)]
    in_shop = any(map(_is_product, stated))
    return [node for subject in filter(None, map(_as_subject, stated)) for node in _nodes_of(subject, in_shop)]
