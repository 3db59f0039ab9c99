"""What schema.org nodes say of a page's main entity. Reviews, comments and related products are left out."""

import html
import math
import re
from collections.abc import Iterator
from typing import Any, TypeGuard

import orjson

from vbspider.values.addresses import is_same_page
from vbspider.values.prices import label_cue
from vbspider.values.wording import words

Node = dict[str, Any]
Variant = dict[str, str | None]

VARIANT_FIELDS = ("name", "sku", "gtin", "price", "currency", "availability")
_LONGEST_REPAIR = 30_000  # repair is slow, and on some input slower than linear
_DEEPEST = 8
_MOST_VARIANTS = 200  # that are compared with each other
_TITLE_BREAK = re.compile(r" [-–—|·:] |[|_｜]")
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


def types_of(node: Node) -> set[str]:
    names = (name for name in _many(node.get("@type")) if isinstance(name, str))
    return {name.rstrip("/").rpartition("/")[2].rpartition(":")[2].lower() for name in names} - {""}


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
            if "faqpage" not in types_of(node):
                yield from _top_nodes(node.get("mainentity"), depth + 1)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, html.unescape(text[:500]).lower()))


def jsonld_nodes(scripts: list[str]) -> list[Node]:
    return [node for script in scripts for node in _top_nodes(_parse(script))]


class Graph:
    """A page's top-level nodes. Its ``title`` and ``addresses`` tell its own entity from others of the same type."""

    def __init__(self, nodes: list[Node], title: str, addresses: list[str]) -> None:
        self._title, self._subject = _letters(title), _letters(_TITLE_BREAK.split(title)[0])[:30]
        self._addresses = addresses
        self._by_id: dict[str, Node] = {}
        for node in nodes:
            inner = (one for key in ("author", "publisher", "isvariantof") for one in _many(node.get(key)))
            for one in (node, *(_lowered(one) for one in inner if isinstance(one, dict))):
                if isinstance(key := one.get("@id"), str) and len(one) > len(self._by_id.get(key, ())):
                    self._by_id[key] = one
        typed = [(node, types_of(node)) for node in nodes]
        self.types = {kind for _, kinds in typed for kind in kinds}
        listed = words("declared")["types"]
        products = [node for node, kinds in typed if not kinds.isdisjoint(listed["product"])]
        self._products = self._main_products(products)
        self._loose_offers = [node for node, kinds in typed if any(kind.endswith("offer") for kind in kinds)]
        articles = [node for node, kinds in typed if any(map(is_article, kinds))]
        # A live blog's entries are postings too, and may stand beside it.
        live = [node for node in articles if "liveblogposting" in types_of(node)]
        entries = {id(node) for node in articles if live and types_of(node) == {"blogposting"}}
        # Beside a product, a review or a question is a customer's.
        others = [] if products else [node for node, kinds in typed if not kinds.isdisjoint(listed["work"])]
        self._works = self._main([node for node in articles if id(node) not in entries] or others)
        self._pages = [node for node, kinds in typed if "@page" in node or any(one.endswith("page") for one in kinds)][
            :3
        ]
        self._sites = [node for node, kinds in typed if "website" in kinds]

    def _name(self, node: Node) -> str:
        return _letters(next(self._texts(node.get("headline") or node.get("name")), ""))

    def _leads_here(self, node: Node, keys: tuple[str, ...]) -> bool | None:
        """Whether one of these properties gives the page's own address; None if none gives any."""
        links = [one for key in keys for one in _many(node.get(key)) if isinstance(one, str) and one[:1] not in "#_"]
        if not links or not self._addresses:
            return None
        return any(is_same_page(link, self._addresses) for link in links[:6])

    def _fit(self, node: Node) -> tuple[bool, bool, bool]:
        name = self._name(node)
        here = self._leads_here(node, ("url", "@id", "mainentityofpage", "@link"))
        return bool(name), bool(here), name[:35] in self._title

    def _main(self, nodes: list[Node]) -> list[Node]:
        """The page's own entity, with the other blocks that describe it: plugins each write one."""
        if len(nodes) < 2:
            return nodes
        best = max(nodes, key=self._fit)
        name = self._name(best)
        return [
            best,
            *(node for node in nodes if node is not best and (self._name(node) == name or self._fit(node)[1])),
        ]

    def _is_neighbour(self, product: Node) -> bool:
        """Whether it is another page's product: it leads there, and this page's title does not name it."""
        here = self._leads_here(product, ("url", "@link"))
        if here or (here is None and "@link" not in product):
            return False
        name, subject = self._name(product), self._subject
        return not (name and (name in self._title or (len(subject) > 5 and subject in name)))

    def _group_key(self, product: Node) -> str | None:
        """What the variants that point at one group have in common."""
        for group in _many(product.get("isvariantof")):
            named = _lowered(group) if isinstance(group, dict) else {"@id": group}
            keys = (named.get(key) for key in ("@id", "productgroupid", "url", "name"))
            return next((text for key in keys for text in _many(key) if isinstance(text, str)), None)
        return next(self._texts(product.get("inproductgroupwithid")), None)

    def _main_products(self, products: list[Node]) -> list[Node]:
        """The page's own product. Variants that point at their group become its members, as if it had listed them."""
        pointing: dict[str, list[Node]] = {}
        for product in products:
            if key := self._group_key(product):
                pointing.setdefault(key, []).append(product)
        named = {
            str(text): node
            for node in products
            if "productgroup" in types_of(node) or "productmodel" in types_of(node) or "hasvariant" in node
            for key in ("@id", "productgroupid", "url", "name")
            for text in _many(node.get(key))
            if isinstance(text, (str, int))
        }
        groups, grouped = [], set()
        for key, members in pointing.items():
            group = named.get(key) or next(self._children(members[0].get("isvariantof")), {})
            grouped |= {id(group), *map(id, members)}
            listed = [one for one in self._members(group) if not self._is_among(one, members)]
            if len(members) + len(listed) > 1:
                # Where each variant has a page, this one's speaks first.
                own = [member for member in members if len(members) == 1 or self._leads_here(member, ("url",))]
                groups.append(group | {"hasvariant": [*members, *listed], "@own": own * (len(own) == 1)})
            else:
                groups.append(
                    {key: value for key, value in group.items() if key in ("brand", "description")} | members[0]
                )
        rest = [node for node in products if id(node) not in grouped]
        own = [node for node in (*groups, *rest) if "@own" in node or not self._is_neighbour(node)]
        return self._main([node for node in own if "hasvariant" in node] or own)

    def _is_among(self, product: Node, others: list[Node]) -> bool:
        keys = [key for key in ("@id", "sku", "url") if product.get(key)][:1]
        return any(other.get(key) == product[key] for key in keys for other in others[:_MOST_VARIANTS])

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
        """The offers that are open to all. An aggregate offer comes before the offers inside it."""
        offers = list(self._children(product.get("offers")))
        if not offers and ("price" in product or "availability" in product):
            return [product]
        return [
            one
            for offer in offers
            for one in (offer, *self._children(offer.get("offers")))
            if not self._is_for_members(one)
        ]

    def _is_for_members(self, offer: Node) -> bool:
        labels = (text for key in ("name", "pricetype", "eligiblecustomertype") for text in self._texts(offer.get(key)))
        return bool(offer.get("validformembertier")) or any(label_cue(text) == "member" for text in labels)

    def _offer_fields(self, offer: Node) -> Iterator[tuple[str, str]]:
        yield from self._fields(offer, "offer")
        for specification in self._children(offer.get("pricespecification")):
            kind = str(specification.get("pricetype", "")).lower()
            regular = kind.endswith(("listprice", "strikethroughprice", "msrp", "srp"))
            if (regular or not kind or kind.endswith(("saleprice", "regularprice"))) and not self._is_for_members(
                specification
            ):
                for field, value in self._fields(specification, "offer"):
                    yield "regular_price" if regular and field == "price" else field, value

    def _members(self, product: Node) -> list[Node]:
        return list(self._children(product.get("hasvariant")))

    def claims(self) -> Iterator[tuple[str, str]]:
        """(field, value), the best first."""
        for product in self._products:
            own = list(self._children(product.get("@own")))
            for one in (*own, product):
                yield from self._fields(one, "product")
            for one in own or (product, *self._members(product)):
                for offer in self._offers(one):
                    yield from self._offer_fields(offer)
            yield from (pair for pair in self._fields(product, "offer") if pair[0] in ("availability", "currency"))
            for member in self._members(product)[:1]:
                yield from self._fields(member, "product")
        if not any(self._offers(product) or self._members(product) for product in self._products):
            for offer in self._offers({"offers": self._loose_offers}):
                yield from self._offer_fields(offer)
                yield from (pair for pair in self._fields(offer, "product") if pair[0] == "brand")
        for work in self._works:
            yield from self._fields(work, "work")
            for author in self._children(work.get("author")):
                if "person" in types_of(author):
                    yield from (("person", name) for name in self._texts(author.get("name")))
            if "scholarlyarticle" in types_of(work) or "medicalscholarlyarticle" in types_of(work):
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
            if container and "periodical" in types_of(container):
                yield from (("journal", name) for name in self._texts(container.get("name")))

    def variants(self) -> list[Variant]:
        for product in self._products:
            found = []
            for member in self._members(product):
                offered = [pair for offer in self._offers(member) for pair in self._offer_fields(offer)]
                found.append([*self._fields(member, "product"), *offered])
            if not found:
                for offer in self._offers(product):
                    if "aggregateoffer" not in types_of(offer):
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
            variants = [{field: dict(reversed(pairs)).get(field) for field in VARIANT_FIELDS} for pairs in found]
            return [variant for variant in variants if any(variant.values())]
        return []


def _is_text(value: Any) -> TypeGuard[str]:
    return isinstance(value, str)
