"""What a publisher declares for machines: JSON-LD, microdata, and ``<meta>`` and ``<link>`` elements."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, NamedTuple

from vbspider.values.addresses import most_exact
from vbspider.values.head import Head
from vbspider.values.microdata import microdata_nodes, nested
from vbspider.values.schema_nodes import Node, jsonld_nodes, many, term
from vbspider.values.schema_org import VARIANT_FIELDS, Price, SchemaReader, Variant
from vbspider.values.schema_trails import Step, declared_trails
from vbspider.values.wording import words

Source = Literal["jsonld", "microdata", "og", "twitter", "citation", "dc", "meta", "title", "link"]

# A journal's citation tags are written for indexes and are exact; a link element is the standard for what it gives.
_TRUST: tuple[Source, ...] = ("citation", "jsonld", "microdata", "og", "dc", "twitter", "meta", "link", "title")
_ADDRESSES = {"image", "canonical", "next", "pdf_url"}
_REPEATABLE = {"author", "keywords", "image", "price", "availability"}
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|sub|sup|italic|bold)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][\w:-]*+(?:\s[^<>]*)?/?>|<!\[CDATA\[|\]\]>")
_LONG_REFERENCE = re.compile(r"&#\d{9,}")  # more digits than int() will read
_KEYWORD_BREAK = re.compile(r"[,;，；、|]")
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_MEAN = re.compile(r"[0-9]{1,3}(?:[.,][0-9]{1,20})?(?![0-9])")
_COUNT = re.compile(r"[0-9]{1,3}(?:[,. ][0-9]{3}){1,2}(?![0-9])|[0-9]{1,9}")
_MOST_PRICES = 500
_EMPTY = {"", "null", "none", "undefined", "n/a", "-"}


class Claim(NamedTuple):
    value: str
    source: Source


def _text(value: str) -> str:
    for _ in range(2):  # Templates often escape what was escaped already.
        if "&" in value:
            value = html.unescape(_LONG_REFERENCE.sub("", value))
    if "<" in value:
        value = _TAG.sub(" ", _INLINE_TAG.sub("", value))
    return " ".join(value.split())


def _values(field: str, value: str) -> list[str]:
    """The clean values in one declared string."""
    if field in _ADDRESSES:
        # Unescaping would turn the "&copy=1" of a query into "©=1".
        return [value.strip().replace("&amp;", "&")]
    value = _text(value)
    if field == "keywords":
        return [keyword.strip() for keyword in _KEYWORD_BREAK.split(value)]
    if field == "availability":
        key = "".join(filter(str.isalpha, term(value)))
        return [state for state, keys in words("declared")["availability"].items() if key in keys]
    if field == "doi":
        return _DOI.findall(value)[:1]
    if field in ("rating", "rating_scale"):  # shops declare a zero for a product that nobody has rated
        return [found[0].replace(",", ".")] if (found := _MEAN.match(value)) and found[0].strip("0.,") else []
    if field in ("review_count", "rating_count"):
        return (
            [digits] if (found := _COUNT.search(value)) and (digits := re.sub(r"\D", "", found[0]).lstrip("0")) else []
        )
    if field == "currency":
        return [value.upper().replace("RMB", "CNY")] if len(value) == 3 and value.isascii() and value.isalpha() else []
    if field in ("author", "publisher") and value.startswith(("http://", "https://", "www.", "/", "#")):
        return []
    return [value]


def _clean(field: str, value: str | None) -> list[str]:
    return [one for one in _values(field, value or "") if one != "NaN" and one.lower() not in _EMPTY]


def _first_clean(field: str, value: str | None) -> str | None:
    return next(iter(_clean(field, value)), None)


@dataclass(frozen=True, slots=True)
class Declared:
    types: frozenset[str]  # schema.org types in lower case, and "og:<og:type>"
    variants: list[Variant]
    properties: list[tuple[str, str]]  # of a product: each one's name and value
    trails: list[list[Step]]  # of breadcrumbs
    prices: list[Price]
    _stated: dict[str, list[Claim]]
    selected: Variant | None = None  # the variant that the page shows

    def selecting(self, variant: Variant) -> "Declared":
        """With this variant's offer and codes first, and without those of the others."""
        stated = dict(self._stated)
        for field in ("sku", "gtin", "price", "currency", "availability"):
            own, others = variant[field], {one[field] for one in self.variants}
            kept = [one for one in self.claims(field) if one.value == own or one.value not in others]
            if own and own not in (one.value for one in kept):
                kept.append(Claim(own, "microdata"))  # of which only the first value was kept
            stated[field] = sorted(kept, key=lambda one: one.value != own)
        return replace(self, _stated=stated, selected=variant)

    def claims(self, field: str) -> list[Claim]:
        """Each source's distinct values for a field, the best source first."""
        stated = self._stated.get(field, ())
        return list(dict.fromkeys(Claim(one, source) for value, source in stated for one in _clean(field, value)))

    def first(self, field: str) -> str | None:
        return next((one for value, _ in self._stated.get(field, ()) for one in _clean(field, value)), None)


@cache
def _meta_keys() -> dict[str, tuple[int, Source, str]]:
    """For each key its rank, its source and the field that it gives."""
    tables = words("declared")["meta"]
    keys = ((key, source, field) for source in tables for field in tables[source] for key in tables[source][field])
    return {key: (rank, source, field) for rank, (key, source, field) in enumerate(keys)}


def _rows(rows: Iterable[Any] | None, width: int) -> list[list[str]]:
    return [[cell if isinstance(cell, str) else "" for cell in row] for row in rows or () if len(row) == width]


def _head_claims(head: Head, meta: list[list[str]]) -> Iterator[tuple[Source, str, str]]:
    yield "meta", "language", head.get("lang") or ""
    known = [(_meta_keys()[key], value) for key, value in meta if key in _meta_keys()]
    for (_, source, field), value in sorted(known, key=lambda pair: pair[0][0]):
        yield source, field, value
    for rel, href in _rows(head.get("links"), 2):
        for field, rels in words("declared")["links"].items():
            if rel.lower() in rels:
                yield "link", field, href
    yield "title", "title", head.get("title") or ""


def _microdata_claims(reader: SchemaReader) -> Iterator[tuple[Source, str, str]]:
    """An item's scope often takes in a breadcrumb's name or a comment's date, so most fields keep their first value."""
    seen = set()
    for field, value in reader.claims():
        if field in _REPEATABLE or field not in seen:
            seen.add(field)
            yield "microdata", field, value


def _trails(nodes: list[Node], marked: Any) -> list[list[Step]]:
    items = [item for item in many(marked) if isinstance(item, dict)]
    trails = (*declared_trails(nodes), *declared_trails(items))
    named = (tuple(Step(name, step.link) for step in trail if (name := _text(step.name))) for trail in trails)
    return [list(trail) for trail in dict.fromkeys(named) if trail]


def read_declared(head: Head, url: str = "") -> Declared:
    """Reads the title, language, ``<meta>`` and ``<link>`` elements, JSON-LD and microdata of a snapshot's head."""
    meta = [[key.strip().lower(), value] for key, value in _rows(head.get("meta"), 2)]
    marked = head["microdata_items"] if "microdata_items" in head else nested(_rows(head.get("microdata"), 4))
    items, nodes = microdata_nodes(marked), jsonld_nodes([script for script in head.get("jsonld") or () if script])
    found = list(_head_claims(head, meta))
    canonical = next((value for _, field, value in reversed(found) if field == "canonical"), "")
    title, addresses = head.get("title") or "", [one for one in (url, canonical) if one]
    scripted = SchemaReader(nodes, title, addresses)
    marked_up = SchemaReader(items, title, addresses)
    found += [("jsonld", field, value) for field, value in scripted.claims()]
    found += _microdata_claims(marked_up)

    def trust(claim: tuple[Source, str, str]) -> int:
        source, field, value = claim
        standard = (source, field) == ("link", "canonical") or (field, value) == ("language", head.get("lang"))
        return -1 if standard else _TRUST.index(source)

    stated: dict[str, list[Claim]] = {}
    for source, field, value in sorted(found, key=trust):
        stated.setdefault(field, []).append(Claim(value, source))
    og_types = {f"og:{value.strip().lower()}" for key, value in meta if key == "og:type" and value.strip()}
    offered = scripted.variants() or [one for one in marked_up.variants() if one["name"] or one["sku"]]
    variants = [{field: _first_clean(field, one[field]) for field in VARIANT_FIELDS} for one in offered]
    tagged = {field: value for source, field, value in reversed(found) if source == "og"}
    prices = [*scripted.prices(), *marked_up.prices(), Price(tagged.get("price", ""), tagged.get("currency"), None)]
    prices = [one._replace(currency=_first_clean("currency", one.currency)) for one in prices[:_MOST_PRICES]]
    properties = [(_text(name), _text(value)) for name, value in scripted.properties() or marked_up.properties()]
    types = frozenset(scripted.types | marked_up.types | og_types)
    properties = [pair for pair in properties if all(pair)]
    declared = Declared(types, variants, properties, _trails(nodes, marked), prices, stated)
    at = most_exact([one["url"] for one in offered], url) if len(offered) > 1 else None
    return declared if at is None else declared.selecting(variants[at])
