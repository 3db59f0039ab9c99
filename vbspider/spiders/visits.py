"""A page that the crawl has analysed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from w3lib.url import safe_url_string

from vbspider.fetch.addresses import address_key, is_home
from vbspider.schema.links import Link
from vbspider.schema.page_types import INDEX_TYPES
from vbspider.schema.types.listing import ListingItem
from vbspider.values.addresses import route_of

if TYPE_CHECKING:
    from vbspider.analysis import Analysis
    from vbspider.scrapy_ext.page import Page
    from vbspider.spiders.discovery.session_ids import SessionIds


@dataclass
class Visit:
    url: str  # as the user listed it, or else the response's
    page: Page
    analysis: Analysis
    wanted: bool  # it is of a type that the spider exports
    is_index: bool = False  # it is read for its links
    is_leaf: bool = False  # its links are not followed
    is_expected: bool = False  # a headline, a sitemap or a feed led to it
    source: str | None = None  # the page that led to it
    following: list[Visit] = field(default_factory=list)  # the pages that were joined to it
    # Places it in the crawl once more, after its analysis has changed.
    place_again: Callable[[], Visit] | None = field(default=None, repr=False)

    @property
    def is_thing(self) -> bool:
        return self.wanted and not (self.is_index or self.analysis.rejection)

    @property
    def was_replaced(self) -> bool:
        """Whether a listed address now leads to the home page or a listing, and not to its own page."""
        item, key = self.analysis.item, address_key(self.url)
        if item.page_type in INDEX_TYPES or is_home(self.url):
            return False
        if address_key(self.page.url) != key and is_home(self.page.url, item.language):
            return True
        final = self.page.url if address_key(self.page.url) != key else item.canonical_url
        if not final or address_key(final) == key:
            return False
        # A page may pass for one of no type, so that counts only where the address has lost its end.
        is_above = key.startswith(address_key(final) + "/")
        detected = self.analysis.detected
        return detected in INDEX_TYPES if is_above else detected == "listing" and final == self.page.url


def clean_links(analysis: Analysis, requested: str, encoding: str, session_ids: SessionIds) -> None:
    """Spell the page's links as a browser sends them, with queries in the page's charset, and without sessions."""
    session_ids.learn(analysis.links, requested)
    charset = "utf-8" if encoding.lower().startswith(("utf-16", "utf-32")) else encoding

    def clean(url: str) -> str:
        if "?" in url and not url.isascii():
            try:
                url = safe_url_string(url, charset)
            except ValueError:  # which includes a letter that the charset lacks
                return url
        try:
            return session_ids.without(url)
        except ValueError:
            return url

    links: dict[str, Link] = {}
    for link in analysis.links:
        url = clean(link.url)
        twin = links.get(url, link)
        links[url] = Link(url, max(link.score, twin.score), twin.role or link.role, twin.listed or link.listed)
    analysis.links = list(links.values())
    item = analysis.item
    item.next_url = item.next_url and clean(item.next_url)
    if route_of(requested) and address_key(item.canonical_url or "") == address_key(requested.partition("#")[0]):
        item.canonical_url = None  # that of the application's shell, which all its routes share
    item.canonical_url = item.canonical_url and clean(item.canonical_url)
    for entry in item.entries if isinstance(item, ListingItem) else ():
        entry.url = entry.url and clean(entry.url)
