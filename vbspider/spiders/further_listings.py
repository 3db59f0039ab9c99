"""Which of a page's links may lead to further listings, and not to the pages of products or articles."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vbspider.fetch.addresses import address_key, shorter_addresses
from vbspider.schema.links import LIKELY, MENU_SCORE, Link
from vbspider.spiders.discovery.patterns import outline_at
from vbspider.spiders.page_numbers import is_page_of

if TYPE_CHECKING:
    from scrapy import Request

    from vbspider.schema.types.listing import ListingItem
    from vbspider.spiders.frontier import Frontier
    from vbspider.spiders.visits import Visit

PLAIN_SCORE = LIKELY - 0.05  # a link that looks like a headline leads to an item, so here its looks earn it nothing


class FurtherListings:
    """Entries may be categories or boards, unless they have prices or next pages. The others wait for a trial."""

    def __init__(self) -> None:
        self._item_outlines: set[str] = set()  # of the addresses that products and articles have

    def requests(self, frontier: Frontier, visit: Visit, item: ListingItem, *, is_later: bool) -> Iterator[Request]:
        """`is_later`: the page was reached as another's next page."""
        is_paged = visit.wanted and (is_later or bool(item.next_url))
        are_items = is_paged or (visit.wanted and any(entry.price for entry in item.entries))
        own_pages = [entry.url for entry in item.entries if entry.url and (are_items or entry.price)]
        frontier.unwanted.update(map(address_key, own_pages))
        self._item_outlines.update(map(outline_at, own_pages))
        key, links, doubted = address_key(visit.url), [], set()
        for link in frontier.unknown(visit.analysis.links):
            # A filter by stars is a number near the pager too.
            is_page = link.in_pager and visit.wanted and is_page_of(link.url, key)
            is_unwanted = not frontier.unwanted.isdisjoint(map(address_key, (link.url, *shorter_addresses(link.url))))
            if is_unwanted or (is_paged and (is_page or link.role == "first_page")):
                continue
            if not link.in_pager and self._may_be_item(link):
                doubted.add(link.url)
            links.append(
                Link(link.url, min(link.score, PLAIN_SCORE), link.role if is_page or not link.in_pager else "")
            )
        return frontier.links(links, visit.url, is_index=True, doubted=doubted)

    def _may_be_item(self, link: Link) -> bool:
        is_like_item = link.score > MENU_SCORE and outline_at(link.url) in self._item_outlines
        return link.listed == "entry" or link.score >= LIKELY or is_like_item
