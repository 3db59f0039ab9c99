"""What schema.org nodes say of a page's main entity. Reviews, comments and related products are left out."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from vbspider.values.prices import label_cue
from vbspider.values.schema_nodes import Graph, Node, term, types_of
from vbspider.values.schema_subjects import Subjects
from vbspider.values.wording import words

Variant = dict[str, str | None]
Fields = list[tuple[str, str]]  # each field with a value, the best first

VARIANT_FIELDS = ("name", "sku", "gtin", "price", "currency", "availability")
_MOST_PAGES = 3
_MOST_PROPERTIES = 300
_PIECES = {"", "c62", "h87", "ea", "each", "piece", "item", "unit"}  # UN/CEFACT codes and their usual texts
_TRAITS = ("color", "size", "material", "pattern")  # what variants differ by, where `variesBy` does not say


class Price(NamedTuple):
    """An amount as it is declared, with what the same offer says of it."""

    amount: str
    currency: str | None
    regular: str | None


def _first(fields: Fields, name: str) -> str | None:
    return next((value for field, value in fields if field == name), None)


class SchemaReader:
    """Reads the top-level nodes of a page's JSON-LD, or of its microdata."""

    def __init__(self, nodes: list[Node], title: str, addresses: list[str]) -> None:
        self._graph = Graph(nodes)
        subjects, typed = Subjects(self._graph, title, addresses), self._graph.typed
        self._products, self._works = subjects.products, subjects.works
        self.types = {kind for _, kinds in typed for kind in kinds}
        self._loose_offers = [node for node, kinds in typed if any(kind.endswith("offer") for kind in kinds)]
        self._loose_ratings = [node for node, kinds in typed if "aggregaterating" in kinds]
        pages = [node for node, kinds in typed if "@page" in node or any(kind.endswith("page") for kind in kinds)]
        self._pages = pages[:_MOST_PAGES]
        self._sites = [node for node, kinds in typed if "website" in kinds]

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
                if texts := [text for text in self._graph.texts(node.get(name), keys) if text.strip()]:
                    yield from ((field, text) for text in texts)
                    if field != "title":
                        break

    def _offers(self, product: Node) -> list[Node]:
        """The offers that are open to all. An aggregate offer comes before the offers inside it."""
        offers = list(self._graph.children(product.get("offers")))
        if not offers and ("price" in product or "availability" in product):
            return [product]
        return [
            one
            for offer in offers
            for one in (offer, *self._graph.children(offer.get("offers")))
            if not self._is_for_members(one)
        ]

    def _is_for_members(self, offer: Node) -> bool:
        labels = [text for key in ("pricetype", "eligiblecustomertype") for text in self._graph.texts(offer.get(key))]
        # A name of one English word, such as "VIP", is a variant's.
        labels += [name for name in self._graph.texts(offer.get("name")) if " " in name or not name.isascii()]
        return bool(offer.get("validformembertier")) or any(label_cue(text) == "member" for text in labels)

    def _is_rate(self, specification: Node) -> bool:
        """Whether it is the price of a measure or of a month. With a `valueReference`, the measure is the pack's."""
        texts = self._graph.texts
        if specification.get("billingduration"):
            return True
        return any(
            not one.get("valuereference")
            and (
                next(texts(one.get("value")), "1") not in ("1", "1.0")
                or next(texts(one.get("unitcode") or one.get("unittext")), "").lower() not in _PIECES
            )
            for one in self._graph.children(specification.get("referencequantity"))
        )

    def _offer_parts(self, offer: Node) -> Iterator[Fields]:
        """What the offer itself says, and then each of its price specifications."""
        yield list(self._fields(offer, "offer"))
        for specification in self._graph.children(offer.get("pricespecification")):
            kind = term(next(self._graph.texts(specification.get("pricetype"), ("@id", "name")), ""))
            regular = kind in ("listprice", "strikethroughprice", "msrp", "srp")
            is_public = not self._is_for_members(specification) and not self._is_rate(specification)
            if is_public and (regular or kind in ("", "saleprice", "regularprice")):
                fields = self._fields(specification, "offer")
                yield [("regular_price" if regular and field == "price" else field, value) for field, value in fields]

    def _offer_fields(self, offer: Node) -> Fields:
        return [pair for part in self._offer_parts(offer) for pair in part]

    def prices(self) -> Iterator[Price]:
        """Those of the product and of its variants."""
        holders = (one for product in self._products for one in (product, *self._graph.members(product)))
        for offer in (offer for holder in holders for offer in self._offers(holder)):
            parts = list(self._offer_parts(offer))
            stated = [(_first(part, "currency") or _first(parts[0], "currency"), part) for part in parts]
            regular = {currency: value for currency, part in stated if (value := _first(part, "regular_price"))}
            for currency, part in stated:
                if amount := _first(part, "price"):
                    yield Price(amount, currency, regular.get(currency))

    def claims(self) -> Iterator[tuple[str, str]]:
        """(field, value), the best first."""
        for product in self._products:
            own = list(self._graph.children(product.get("@own")))
            for one in (*own, product):
                yield from self._fields(one, "product")
            for one in own or (product, *self._graph.members(product)):
                for offer in self._offers(one):
                    yield from self._offer_fields(offer)
            yield from (pair for pair in self._fields(product, "offer") if pair[0] in ("availability", "currency"))
            for member in self._graph.members(product)[:1]:
                yield from self._fields(member, "product")
        if not any(self._offers(product) or self._graph.members(product) for product in self._products):
            for offer in self._offers({"offers": self._loose_offers}):
                yield from self._offer_fields(offer)
                yield from (pair for pair in self._fields(offer, "product") if pair[0] == "brand")
        for rating in self._ratings():
            yield from self._fields(rating, "rating")
        for work in self._works:
            yield from self._fields(work, "work")
            for author in self._graph.children(work.get("author")):
                if "person" in types_of(author):
                    yield from (("person", name) for name in self._graph.texts(author.get("name")))
            if "scholarlyarticle" in types_of(work) or "medicalscholarlyarticle" in types_of(work):
                yield from self._paper_fields(work)
        for page in self._pages:
            yield from self._fields(page, "work")
        for site in self._sites:
            yield from (("site_name", name) for name in self._graph.texts(site.get("name")))

    def _ratings(self) -> list[Node]:
        """The product's own. One that stands alone counts unless it is of something else, such as the shop."""
        holders = self._products or self._works
        if own := [one for holder in holders for one in self._graph.children(holder.get("aggregaterating"))]:
            return own
        products = words("declared")["types"]["product"]
        return [
            rating
            for rating in self._loose_ratings[:1]
            if all(types_of(one) <= {"thing", *products} for one in self._graph.children(rating.get("itemreviewed")))
        ]

    def properties(self) -> list[tuple[str, str]]:
        """The name and value of each of the product's additional properties."""
        found, texts = [], self._graph.texts
        nodes = (one for product in self._products for one in self._graph.children(product.get("additionalproperty")))
        for one in islice(nodes, _MOST_PROPERTIES):
            if value := ", ".join(texts(one.get("value"))):
                found.append((next(texts(one.get("name")), ""), " ".join([value, *texts(one.get("unittext"))])))
        return list(dict.fromkeys(found))

    def _paper_fields(self, work: Node) -> Iterator[tuple[str, str]]:
        for key in ("identifier", "sameas", "@id"):
            yield from (("doi", text) for text in self._graph.texts(work.get(key), ("value",)))
        container: Node | None = work
        for _ in range(3):  # issue, volume, periodical
            container = next(self._graph.children(container.get("ispartof")), None) if container else None
            if container and "periodical" in types_of(container):
                yield from (("journal", name) for name in self._graph.texts(container.get("name")))

    def _links(self, node: Node) -> Fields:
        return [("url", one) for one in self._graph.texts(node.get("url"))]

    def _member_variants(self, group: Node) -> list[Fields]:
        """Members that share a name are told apart by what they vary in."""
        texts, members = self._graph.texts, self._graph.members(group)
        names = [next(texts(one.get("name")), "") for one in members]
        traits = [term(one) for one in texts(group.get("variesby"), ("@id", "name"))] or _TRAITS
        found, uses = [], Counter(names)
        for name, member in zip(names, members, strict=True):
            values = [text for trait in traits if uses[name] > 1 for text in texts(member.get(trait))]
            own = " / ".join(one for one in values if one not in name)
            fields = [("name", f"{name} - {own}" if name else own)] if own else []
            fields += [*self._fields(member, "product"), *self._links(member)]
            found.append(fields + [pair for one in self._offers(member) for pair in self._offer_variant(one)])
        return found

    def _offer_variant(self, offer: Node) -> Fields:
        items = self._graph.children(offer.get("itemoffered"))
        described = [pair for item in items for pair in self._fields(item, "product")]
        return [*self._offer_fields(offer), *self._links(offer), *described]

    def variants(self) -> list[Variant]:
        """The product's members, or else its offers if it has several. Each also has its `url`."""
        for product in self._products:
            offers = [
                [*(("name", name) for name in self._graph.texts(offer.get("name"))), *self._offer_variant(offer)]
                for offer in self._offers(product)
                if "aggregateoffer" not in types_of(offer)
            ]
            if found := self._member_variants(product) or (offers if len(offers) > 1 else []):
                described = (fields for fields in found if any(field in VARIANT_FIELDS for field, _ in fields))
                return [{name: _first(fields, name) for name in (*VARIANT_FIELDS, "url")} for fields in described]
        return []
