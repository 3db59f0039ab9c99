"""What JSON-LD says of a page's main entity. Reviews, comments and related products are left out."""

import math
import re
from collections.abc import Iterator
from typing import Any, TypeGuard

import orjson

from vbspider.values.wording import words

Node = dict[str, Any]
Variant = dict[str, str | None]

VARIANT_FIELDS = ("name", "sku", "gtin", "price", "currency", "availability")
_LONGEST_REPAIR = 30_000  # repair is slow, and on some input slower than linear
_DEEPEST = 8
_OPENING = re.compile(r"\{|(?<!CDATA)\[ *\{")  # past any comment or CDATA marker


def _parse(script: str) -> Any:
    # Raw line breaks inside strings are the commonest fault, and spaces do as well everywhere else.
    text = script.replace("\n", " ").replace("\r", " ").replace("\t", " ")
    opening = _OPENING.search(text)
    if not opening:
        return None
    text = text[opening.start() :].rstrip(" ;").removesuffix("-->").rstrip(" */").removesuffix("]]>").rstrip(" */")
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        if len(text) > _LONGEST_REPAIR:
            return None
    import json_repair  # slow to import, and seldom needed

    try:
        return json_repair.loads(text)
    except Exception:  # A block that defeats the repairer costs that block only.
        return None


def _many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _lowered(node: Node) -> Node:
    return {key.lower(): value for key, value in node.items()}


def _types(node: Node) -> set[str]:
    return {
        name.rpartition("/")[2].rpartition(":")[2].lower() for name in _many(node.get("@type")) if isinstance(name, str)
    }


def is_article(kind: str) -> bool:
    return kind.endswith(("article", "posting"))


def _top_nodes(value: Any, depth: int = 0) -> Iterator[Node]:
    for item in _many(value) if depth < _DEEPEST else ():
        if isinstance(item, list):
            yield from _top_nodes(item, depth + 1)
        elif isinstance(item, dict):
            node = _lowered(item)
            yield node
            yield from _top_nodes(node.get("@graph"), depth + 1)
            if "faqpage" not in _types(node):
                yield from _top_nodes(node.get("mainentity"), depth + 1)


class Graph:
    """A page's JSON-LD blocks. ``title`` and ``canonical`` tell its own entity from others of the same type."""

    def __init__(self, scripts: list[str], title: str, canonical: str) -> None:
        self._nodes = [node for script in scripts for node in _top_nodes(_parse(script))]
        self._title, self._canonical = title.lower(), canonical.rstrip("/")
        self._by_id: dict[str, Node] = {}
        for node in self._nodes:
            for one in (
                node,
                *(
                    _lowered(inner)
                    for key in ("author", "publisher")
                    for inner in _many(node.get(key))
                    if isinstance(inner, dict)
                ),
            ):
                if isinstance(key := one.get("@id"), str) and len(one) > len(self._by_id.get(key, ())):
                    self._by_id[key] = one
        typed = [(node, _types(node)) for node in self._nodes]
        self.types = {kind for _, kinds in typed for kind in kinds}
        listed = words("declared")["types"]
        products = [node for node, kinds in typed if not kinds.isdisjoint(listed["product"])]
        groups = [node for node in products if "hasvariant" in node]
        self._products = self._main(groups or products)
        articles = [node for node, kinds in typed if any(map(is_article, kinds))]
        # Beside a product, a review or a question is a customer's.
        others = [] if products else [node for node, kinds in typed if not kinds.isdisjoint(listed["work"])]
        self._works = self._main(articles or others)
        self._pages = [node for node, kinds in typed if any(kind.endswith("page") for kind in kinds)][:2]
        self._sites = [node for node, kinds in typed if "website" in kinds]

    def _main(self, nodes: list[Node]) -> list[Node]:
        """The page's own entity, with the other blocks that describe it: plugins each write one."""
        if len(nodes) < 2:
            return nodes

        def name(node: Node) -> str:
            return next(self._texts(node.get("headline") or node.get("name")), "").lower()

        def fit(node: Node) -> tuple[bool, bool]:
            addresses = [node.get("url"), node.get("@id"), node.get("mainentityofpage")]
            own = any(
                isinstance(one, str) and one.partition("#")[0].rstrip("/") == self._canonical for one in addresses
            )
            return bool(self._canonical) and own, bool(name(node)) and name(node)[:40] in self._title

        best = max(nodes, key=fit)
        return [best, *(node for node in nodes if node is not best and (name(node) == name(best) or fit(node)[0]))]

    def _children(self, value: Any) -> Iterator[Node]:
        for item in _many(value):
            for inner in _many(item):
                if isinstance(inner, dict):
                    node = _lowered(inner)
                    key = node.get("@id")
                    yield self._by_id.get(key, {}) | node if isinstance(key, str) else node

    def _texts(self, value: Any, keys: tuple[str, ...] = ("name", "@value"), depth: int = 0) -> Iterator[str]:
        for item in _many(value) if depth < _DEEPEST else ():
            if isinstance(item, str) and item not in self._by_id:
                yield item
            elif isinstance(item, str):
                named = self._by_id[item].get(keys[0])
                yield named if isinstance(named, str) else item
            elif type(item) is int or (isinstance(item, float) and math.isfinite(item)):
                yield str(item)
            else:
                for node in self._children(item):
                    if found := next((node[key] for key in keys if node.get(key)), None):
                        yield from self._texts(found, keys, depth + 1) if depth == 0 else filter(_is_text, _many(found))
                    elif "familyname" in node:
                        yield " ".join(filter(_is_text, (node.get("givenname"), node["familyname"])))

    def _fields(self, node: Node, table: str) -> Iterator[tuple[str, str]]:
        for field, properties in words("declared")["schema"][table].items():
            keys = (
                ("url", "contenturl", "@id")
                if field == "image"
                else ("name", "@value", "@id")
                if field == "availability"
                else ("name", "@value")
            )
            for name in properties:
                if texts := [text for text in self._texts(node.get(name), keys) if text.strip()]:
                    yield from ((field, text) for text in texts)
                    if field != "title":
                        break

    def _offers(self, product: Node) -> list[Node]:
        """An aggregate offer comes before the offers inside it."""
        return [
            one
            for offer in self._children(product.get("offers"))
            for one in (offer, *self._children(offer.get("offers")))
        ]

    def _offer_fields(self, offer: Node) -> Iterator[tuple[str, str]]:
        yield from self._fields(offer, "offer")
        for specification in self._children(offer.get("pricespecification")):
            kind = str(specification.get("pricetype", "")).lower()
            regular = kind.endswith(("listprice", "strikethroughprice", "msrp", "srp"))
            if regular or not kind or kind.endswith("saleprice"):
                for field, value in self._fields(specification, "offer"):
                    yield "regular_price" if regular and field == "price" else field, value

    def _members(self, product: Node) -> list[Node]:
        return list(self._children(product.get("hasvariant")))

    def claims(self) -> Iterator[tuple[str, str]]:
        """(field, value), the best first."""
        for product in self._products:
            yield from self._fields(product, "product")
            for one in (product, *self._members(product)):
                for offer in self._offers(one):
                    yield from self._offer_fields(offer)
            for member in self._members(product)[:1]:
                yield from self._fields(member, "product")
        for work in self._works:
            yield from self._fields(work, "work")
            if "scholarlyarticle" in _types(work) or "medicalscholarlyarticle" in _types(work):
                yield from self._paper_fields(work)
        for page in self._pages:
            yield from self._fields(page, "work")
        for site in self._sites:
            yield from (("site_name", name) for name in self._texts(site.get("name")))

    def _paper_fields(self, work: Node) -> Iterator[tuple[str, str]]:
        for key in ("identifier", "sameas", "@id"):
            yield from (("doi", text) for text in self._texts(work.get(key), ("value",)))
        container: Node | None = work
        for _ in range(3):  # issue, volume, periodical
            container = next(self._children(container.get("ispartof")), None) if container else None
            if container and "periodical" in _types(container):
                yield from (("journal", name) for name in self._texts(container.get("name")))

    def variants(self) -> list[Variant]:
        for product in self._products:
            found = []
            for member in self._members(product):
                offered = [pair for offer in self._offers(member) for pair in self._offer_fields(offer)]
                found.append([*self._fields(member, "product"), *offered])
            if not found:
                for offer in self._offers(product):
                    if "aggregateoffer" not in _types(offer):
                        items = [
                            pair
                            for item in self._children(offer.get("itemoffered"))
                            for pair in self._fields(item, "product")
                        ]
                        found.append(
                            [
                                *(("name", name) for name in self._texts(offer.get("name"))),
                                *self._offer_fields(offer),
                                *items,
                            ]
                        )
                if len(found) < 2:
                    continue
            return [{field: dict(reversed(pairs)).get(field) for field in VARIANT_FIELDS} for pairs in found]
        return []


def _is_text(value: Any) -> TypeGuard[str]:
    return isinstance(value, str)
