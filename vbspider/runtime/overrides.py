"""Selectors for the stubborn site: a field's value, or parts of the page to ignore. See VB_OVERRIDES."""

from __future__ import annotations

import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import urljoin, urlsplit

from vbspider.errors import InputError
from vbspider.schema.fields import ADDRESS_KINDS, LIST_KINDS, Field, Kind, fields_of
from vbspider.schema.items import Item
from vbspider.schema.own import BUILT_IN, Schema
from vbspider.values.plain_markdown import plain_markdown

XPATH = re.compile(r"\.?/|\(|(?:string|normalize-space|concat|substring[\w-]*)\(")
UNSELECTABLE = (Kind.NOTE, Kind.MARKDOWN, Kind.POSTS, Kind.RECORDS)
KEEPS_RAW = (Kind.MONEY, Kind.DATE, Kind.TIME, Kind.INTEGER, Kind.NUMBER, Kind.DURATION)
ON_ANY_PAGE = {*fields_of(Item), "title", "name", "currency"} - {"content"}


@dataclass(frozen=True)
class Override:
    """One site's selectors, as XPath."""

    fields: dict[str, str] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()


class Overrides:
    """Raises InputError for anything but a mapping of domains to valid selectors."""

    def __init__(self, sites: Mapping[str, Any], schema: Schema = BUILT_IN) -> None:
        fields = (one for page_type in schema.types.values() for one in page_type.fields.values())
        names = {one.name for one in fields if one.kind not in UNSELECTABLE}
        self._sites = {_domain(domain): _override(domain, rules, names) for domain, rules in sites.items()}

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


def _override(domain: str, rules: object, names: set[str]) -> Override:
    if not isinstance(rules, Mapping):
        raise InputError(f'VB_OVERRIDES[{domain!r}] must map fields to selectors, like {{"title": "h1"}}')
    for name in rules:
        if name not in (*names, "ignore"):
            raise InputError(f"VB_OVERRIDES[{domain!r}]: {name!r} is not one of ignore, {', '.join(sorted(names))}")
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


def apply(override: Override, item: Item, html: str, now: datetime, locale: str | None) -> bool:
    """Set the item's fields from the page. A selector that finds no readable value leaves the model's in place.

    Gives whether they found more than any page of the site has, such as a heading and a logo.
    """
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
        if not (wanted := fields_of(item).get(name)) or wanted.kind in UNSELECTABLE:
            continue
        if texts := [text for one in page.xpath(path) if (text := _text(wanted, one.root))]:
            values = _read(wanted, texts, base, now, locale)
            if values.get(name) not in (None, []):
                implied |= values
                given[name] = values[name]
                if wanted.kind in KEEPS_RAW:
                    item.raw[wanted.raw_name] = texts[0]
    for name, value in (implied | given).items():
        if name in given or (hasattr(item, name) and not fields_of(item)[name].taught):
            setattr(item, name, value)
            item.confidence[name] = 1.0
            if value is None:
                del item.confidence[name]
    return bool(given.keys() - ON_ANY_PAGE)


def _keeps_paragraphs(wanted: Field) -> bool:
    return wanted.name == "content" or (wanted.taught and wanted.kind is Kind.LONG_TEXT)


def _text(wanted: Field, node: Any) -> str:
    """What a match says: an element's address, machine value or text, by the field that it is for."""
    if not hasattr(node, "tag"):
        return " ".join(str(node).split())
    linking = ("href", "data-src", "src") if wanted.kind in ADDRESS_KINDS else ()
    if value := next(filter(None, map(node.get, (*linking, "datetime", "content"))), None):
        return str(value).strip()
    if not _keeps_paragraphs(wanted):
        return " ".join("".join(node.itertext()).split())
    node = deepcopy(node)
    for part in node.iter("p", "div", "li", "br", "tr", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"):
        part.text, part.tail = "\u2029" + (part.text or ""), "\u2029" + (part.tail or "")
    return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(node.itertext()).split("\u2029"))))


def _read(wanted: Field, texts: list[str], base: str, now: datetime, locale: str | None) -> dict[str, Any]:
    """The field's value, and those of the fields that would otherwise contradict it."""
    from vbspider.labelling.parsing import Excerpt, find_amount, find_moment, parse
    from vbspider.values.by_kind import FINDERS, read_value
    from vbspider.values.currencies import currency_of
    from vbspider.values.prices import in_cents

    excerpts = [Excerpt(text, now, locale, base, exact=True) for text in texts]
    if wanted.taught and wanted.kind in FINDERS:
        return {wanted.name: read_value(wanted.kind, texts[0], now, locale)}
    if wanted.taught and wanted.kind is Kind.LIST and len(texts) > 1:  # each match is an entry, commas and all
        return {wanted.name: texts}
    if wanted.kind in LIST_KINDS:
        return {wanted.name: list(dict.fromkeys(one for excerpt in excerpts for one in parse(wanted, excerpt) or ()))}
    if wanted.name == "content":
        content = "\n".join(texts)
        return {"content": content, "content_markdown": plain_markdown(content)}
    if _keeps_paragraphs(wanted):
        return {wanted.name: "\n".join(texts)}
    values = {wanted.name: parse(wanted, excerpts[0])}
    if wanted.taught:
        return values
    if wanted.raw_name == "publication_date" and (moment := find_moment(excerpts[0])):
        values |= {"publication_date": moment.day, "published_at": moment.iso}
    if wanted.name == "price" and (amount := find_amount(wanted, excerpts[0])):
        values["price_max"] = in_cents(amount.upper)
        if meant := currency_of(amount.mark, None):  # "$" is left to the model
            values["currency"] = meant
    return values
