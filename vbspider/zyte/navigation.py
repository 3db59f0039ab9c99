"""A listing as Zyte's navigation: the links to its items, its next page and its sub-categories."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import zyte_common_items as zyte

from vbspider.fetch.addresses import added_parameters, added_path, address_key, is_home, return_addresses
from vbspider.schema.links import LIKELY, MENU_SCORE, Link
from vbspider.schema.types.listing import Entry, ListingItem
from vbspider.spiders.cookies import names_an_action
from vbspider.spiders.discovery.patterns import outline_at
from vbspider.spiders.sites import same_site
from vbspider.zyte.items import metadata

EITHER = 0.5  # the probability of a link that may lead to an item or to a category
MENU_LINK = 0.1  # of a home page's other links, which must be followed because the categories are among them


def product_navigation(item: ListingItem, links: Sequence[Link]) -> zyte.ProductNavigation:
    has_prices, has_dates = _signs(item.entries)
    return zyte.ProductNavigation(**_navigation(item, links, are_items=has_prices, are_others=has_dates))


def article_navigation(item: ListingItem, links: Sequence[Link]) -> zyte.ArticleNavigation:
    has_prices, has_dates = _signs(item.entries)
    return zyte.ArticleNavigation(**_navigation(item, links, are_items=has_dates, are_others=has_prices))


def _signs(entries: Sequence[Entry]) -> tuple[bool, bool]:
    """Whether the entries are plainly products, and whether they are plainly articles."""
    has_prices = any(one.price is not None for one in entries)
    return has_prices, not has_prices and 2 * sum(bool(one.publication_date) for one in entries) > len(entries)


def _navigation(item: ListingItem, links: Sequence[Link], *, are_items: bool, are_others: bool) -> dict[str, Any]:
    """Entries with no sign of their kind may be items or categories. They are given as both, so none is lost."""
    is_paged = bool(item.next_url) or any(link.role == "first_page" for link in links)
    is_listing = is_paged or is_home(item.url, item.language) or item.confidence.get("page_type", 1) >= LIKELY
    names = {entry.url: entry.name for entry in item.entries if entry.url and same_site(item.url, entry.url)}
    if are_others or not (are_items or is_listing):
        names = {}
    is_sure = are_items or is_paged
    probability = item.confidence.get("entries") if is_sure else EITHER
    categories = {} if is_sure else dict.fromkeys(names, EITHER)
    if is_listing or are_items:
        categories |= dict(_categories(item, links))
    has_next = names and item.next_url and same_site(item.url, item.next_url)
    return {
        "url": item.url,
        "categoryName": item.title,
        "items": [_request(url, name, probability) for url, name in names.items()],
        "subCategories": [_request(url, names.get(url), odds) for url, odds in categories.items()],
        "nextPage": zyte.Request(item.next_url) if has_next and item.next_url else None,
        "metadata": metadata(item),
    }


def _categories(item: ListingItem, links: Sequence[Link]) -> Iterator[tuple[str, float]]:
    """A home page's other links. Elsewhere, those below the page's address, or like it and outside the menus."""
    own, kind, at_home = address_key(item.url), outline_at(item.url), is_home(item.url, item.language)
    seen = {own, *(address_key(entry.url) for entry in item.entries if entry.url)}
    for link in links:
        if not same_site(item.url, link.url) or (key := address_key(link.url)) in seen:
            continue
        seen.add(key)
        is_action = link.role == "nofollow" or names_an_action(link.url, item.url) or return_addresses(link.url)
        if is_action or link.in_pager or is_home(link.url, item.language):
            continue
        if at_home:
            yield link.url, MENU_LINK
        elif added_parameters(key, own):  # a sort order or a filter
            continue
        elif added_path(key, own) or (link.score > MENU_SCORE and outline_at(link.url) == kind):
            yield link.url, EITHER


def _request(url: str, name: str | None, probability: float | None) -> zyte.ProbabilityRequest:
    return zyte.ProbabilityRequest(url, name=name, metadata=zyte.ProbabilityMetadata(probability=probability))
