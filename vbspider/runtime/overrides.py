"""Selectors for the stubborn site: a field's value, or parts of the page to ignore. See VB_OVERRIDES."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import urljoin, urlsplit

from vbspider.errors import InputError
from vbspider.schema.items import Item

XPATH = re.compile(r"\.?/|\(|(?:string|normalize-space|concat|substring[\w-]*)\(")
TEXTS = [
    "title",
    "name",
    "description",
    "abstract",
    "journal",
    "doi",
    "source",
    "site_name",
    "brand",
    "sku",
    "gtin",
    "language",
]
ADDRESSES = ["image", "pdf_url", "canonical_url", "next_url"]
AMOUNTS = ["price", "regular_price", "price_max"]
DATES = ["publication_date", "published_at", "modified_at"]
OTHERS = ["content", "authors", "keywords", "images", "currency", "availability", "stock_count", "sales_count"]
FIELDS = (*TEXTS, *ADDRESSES, *AMOUNTS, *DATES, *OTHERS)


@dataclass(frozen=True)
class Override:
    """One site's selectors, as XPath."""

    fields: dict[str, str] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()


class Overrides:
    """Raises InputError for anything but a mapping of domains to valid selectors."""

    def __init__(self, sites: Mapping[str, Any]) -> None:
        self._sites = {_domain(domain): _override(domain, rules) for domain, rules in sites.items()}

    def of(self, url: str) -> Override:
        """A domain covers its subdomains, unless they have an entry of their own."""
        host = urlsplit(url).hostname or ""
        while host and host not in self._sites:
            host = host.partition(".")[2]
        return self._sites.get(host) or Override()


def _domain(text: str) -> str:
    host = urlsplit(text if "//" in text else f"//{text}").hostname
    if not host:
        raise InputError(f"VB_OVERRIDES: {text!r} is not a domain: write it like example.org")
    return host if host.isascii() else host.encode("idna").decode()


def _override(domain: str, rules: object) -> Override:
    if not isinstance(rules, Mapping):
        raise InputError(f'VB_OVERRIDES[{domain!r}] must map fields to selectors, like {{"title": "h1"}}')
    for name in rules:
        if name not in (*FIELDS, "ignore"):
            raise InputError(f"VB_OVERRIDES[{domain!r}]: {name!r} is not one of ignore, {', '.join(sorted(FIELDS))}")
    ignore = rules.get("ignore", ())
    return Override(
        {name: _xpath(domain, selector) for name, selector in rules.items() if name != "ignore"},
        tuple(_xpath(domain, one, nodes=True) for one in (ignore if isinstance(ignore, list | tuple) else [ignore])),
    )


def _xpath(domain: str, selector: Any, *, nodes: bool = False) -> str:
    from cssselect import SelectorError
    from lxml import etree
    from parsel import Selector, css2xpath

    try:
        path: str = selector if XPATH.match(selector) else css2xpath(selector)
        page = Selector("<p>")
        page.xpath(path)
        # The browser evaluates what is to be ignored, and has none of parsel's extra functions.
        if nodes and (re.search(r"has-class\(|\b(re|set):", path) or not isinstance(page.root.xpath(path), list)):
            raise ValueError("ignore takes CSS, or plain XPath 1.0 that selects elements")
    except (SelectorError, etree.XPathError, ValueError, TypeError) as error:
        raise InputError(f"VB_OVERRIDES[{domain!r}]: {selector!r} is not a CSS or XPath selector ({error})") from None
    return path


def apply(override: Override, item: Item, html: str, now: datetime, locale: str | None) -> None:
    """Set the item's fields from the page. A selector that finds no readable value leaves the model's in place."""
    from parsel import Selector

    from vbspider.values.locales import page_locale

    page = Selector(html or " ", type="html")
    for path in ("//script[not(contains(@type, 'json'))] | //style", *override.ignore):
        for part in page.xpath(path):
            if not isinstance(part.root, str) and part.root.getparent() is not None:
                part.drop()
    locale = locale or page_locale(page.xpath("/html/@lang").get() or item.language, item.url, item.content or "")
    base = urljoin(item.url, page.xpath("//base/@href").get(""))
    implied: dict[str, Any] = {}
    given: dict[str, Any] = {}
    for name, path in override.fields.items():
        if hasattr(item, name) and (texts := [text for one in page.xpath(path) if (text := _text(name, one.root))]):
            values = _read(name, texts, base, now, locale)
            if values.get(name) not in (None, []):
                implied |= values
                given[name] = values[name]
                if name in (*AMOUNTS, *DATES, "stock_count", "sales_count"):
                    item.raw["publication_date" if name == "published_at" else name] = texts[0]
    for name, value in (implied | given).items():
        if hasattr(item, name):
            setattr(item, name, value)
            item.confidence[name] = 1.0
            if value is None:
                del item.confidence[name]


def _text(name: str, node: Any) -> str:
    """What a match says: an element's address, machine value or text, by the field that it is for."""
    if not hasattr(node, "tag"):
        return " ".join(str(node).split())
    linking = ("href", "data-src", "src") if name in (*ADDRESSES, "images") else ()
    if value := next(filter(None, map(node.get, (*linking, "datetime", "content"))), None):
        return str(value).strip()
    if name != "content":
        return " ".join("".join(node.itertext()).split())
    node = deepcopy(node)
    for part in node.iter("p", "div", "li", "br", "tr", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"):
        part.text, part.tail = "\u2029" + (part.text or ""), "\u2029" + (part.tail or "")
    return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(node.itertext()).split("\u2029"))))


def _read(name: str, texts: list[str], base: str, now: datetime, locale: str | None) -> dict[str, Any]:
    """The field's value, and those of the fields that would otherwise contradict it."""
    from vbspider.values import availability, counts, currencies, dates, names

    text = texts[0]
    if name in AMOUNTS:
        return _amount(name, text, locale)
    if name in DATES:
        if not (moment := dates.read_date(text, now, locale)):
            return {}
        return (
            {name: moment.iso}
            if name == "modified_at"
            else {"publication_date": moment.day, "published_at": moment.iso}
        )
    if name == "content":
        content = "\n".join(texts)
        return {name: content, "content_markdown": re.sub(r"([\\`*_\[\]<>#|])", r"\\\1", content).replace("\n", "\n\n")}
    if name in ("stock_count", "sales_count"):
        count = counts.read_stock(text) or counts.read_sales(text) or counts.read_sales(f"{text} sold")
        return {name: count and count.value}
    readers: dict[str, Callable[[], Any]] = {
        "authors": lambda: _distinct([one for text in texts for one in names.read_names(text) or [text]]),
        "keywords": lambda: _distinct([word.strip() for text in texts for word in re.split("[,;，；、]", text)]),
        "images": lambda: _distinct([urljoin(base, text) for text in texts]),
        "currency": lambda: currencies.currency_of(text, locale),
        "availability": lambda: availability.read_availability(re.sub("(?<=[a-z])(?=[A-Z])|.*schema.org/", " ", text)),
    }
    return {name: readers[name]() if name in readers else urljoin(base, text) if name in ADDRESSES else text}


def _amount(name: str, text: str, locale: str | None) -> dict[str, Any]:
    from vbspider.values.currencies import currency_of
    from vbspider.values.prices import find_prices, in_cents

    for amount in find_prices(text, locale) or find_prices(text, locale, bare=True):
        values: dict[str, Any] = {name: in_cents(amount.value)}
        if name == "price":
            values["price_max"] = in_cents(amount.upper)
            if meant := currency_of(amount.mark, None):  # "$" is left to the model
                values["currency"] = meant
        return values
    return {}


def _distinct(values: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, values)))
