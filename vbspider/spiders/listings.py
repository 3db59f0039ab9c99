"""The spider that exports listings: it follows their next pages, and leaves their entries' own pages alone."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING, Any, Self

from vbspider.fetch.addresses import address_key, is_home, site_name
from vbspider.incremental.digest import short_hash
from vbspider.incremental.entries import entry_key, record_key
from vbspider.incremental.removals import removals_of
from vbspider.schema.page_types import type_named
from vbspider.schema.types.listing import Entry, ListingItem
from vbspider.scrapy_ext.outcomes import skip
from vbspider.spiders.base import VbSpider
from vbspider.spiders.discovery.link_trials import PLAIN_WASTE, SLIGHT_WASTE, SOME_WASTE
from vbspider.spiders.discovery.patterns import is_view
from vbspider.spiders.failures import first_url, status_of
from vbspider.spiders.further_listings import FurtherListings
from vbspider.spiders.page_numbers import page_key, page_numbers
from vbspider.spiders.sites import same_site

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from twisted.python.failure import Failure

    from vbspider.scrapy_ext.page import Page
    from vbspider.spiders.visits import Visit

DIGITS = re.compile(r"\d+")


class ListingSpider(VbSpider):
    """With `urls`, it reads the listed pages and their next pages. With `start`, it also looks for further listings."""

    name = "listing_vb"
    page_type = "listing"
    samples = "shop_*"
    reads_sitemaps = False  # they list the entries' own pages

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._entries: set[str] = set()  # the keys of the entries that were exported
        self._further = FurtherListings()
        self._titles: set[tuple[str, str]] = set()  # of each site's exported listings
        self._home_titles: set[tuple[str, str]] = set()
        self._pages: dict[int, str] = {}  # for a title with a set of entries, the page that showed it

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.vb_frontier.trials.views_last = True  # by then, the categories have shown their entries
        return spider

    def failed(self, failure: Failure) -> None:
        request: Request = failure.request  # type: ignore[attr-defined]
        if "vb_previous" in request.meta and status_of(failure.value) in (404, 410) and not self._is_known(request.url):
            self._end_at(first_url(request))  # some pagers offer a next page on the last one too
        else:
            super().failed(failure)

    async def _outputs(self, visit: Visit, meta: dict[str, Any], is_given: bool) -> AsyncIterator[Page | Request]:
        frontier, item = self.vb_frontier, visit.analysis.item
        if visit.analysis.rejection or not isinstance(item, ListingItem):
            self.vb_outcomes.note(visit.url, meta, "dead_end", SLIGHT_WASTE)
        else:
            if is_home(visit.url):
                self._home_titles.add((site_name(visit.url), _title(item)))
            visit.wanted = not self.follows or self._is_wanted(visit, item, meta, is_given)
            if visit.wanted and not is_given and (reason := self._repeats(visit, item, meta)):
                skip(self.crawler, visit.url, reason)
                return
            if visit.wanted:
                self._note_listing(visit, item, meta)
                for request in self._next_pages(visit, item):
                    yield request
            else:
                self._note_other(visit, meta)
            if self.follows and not visit.is_leaf and (is_given or visit.wanted or visit.is_index):
                for request in self._further.requests(frontier, visit, item, is_later="vb_previous" in meta):
                    for ready in frontier.in_turn(request, visit.url):
                        yield ready
        if self._finish(visit, meta):
            yield visit.page

    def _is_wanted(self, visit: Visit, item: ListingItem, meta: dict[str, Any], is_given: bool) -> bool:
        """A last page with one product looks like that product's page, and a grid below a long text like no listing."""
        is_grid = type_named(visit.analysis.detected).is_index and sum(bool(one.price) for one in item.entries) > 1
        if is_grid or (visit.wanted and (item.entries or is_given)):  # an empty basket looks like an empty category
            return True
        return "vb_previous" in meta or "vb_in_listing" in meta or self._is_known(visit.url)

    def _repeats(self, visit: Visit, item: ListingItem, meta: dict[str, Any]) -> str | None:
        """Why the page is no listing of its own, if it is none. A page with an entry that no other showed always is."""
        frontier, is_known = self.vb_frontier, self._is_known(visit.url)
        twin = self._pages.get(_signature(item)) if item.entries else None
        if (item.entries and meta.get("vb_previous") == _entry_set(item)) or (twin and _is_later_page(visit.url, twin)):
            self._end_at(visit.url)  # past its last page, a site may show that page or the first once more
            if frontier.state and (record := frontier.state.get(visit.url)):
                frontier.state.forget(record)
            return "duplicate"
        if is_known or "vb_previous" in meta or "vb_in_listing" in meta or self._has_new_entries(item):
            return None
        title = site_name(visit.url), _title(item)
        # Some themes give every listing the site's name for a title.
        has_same_title = title in self._titles and ("?" in visit.url or title not in self._home_titles)
        if is_view(meta.get("vb_pattern", "")):
            waste = PLAIN_WASTE if has_same_title else SOME_WASTE
        elif has_same_title:
            waste = SLIGHT_WASTE
        else:
            return None
        self.vb_outcomes.note(visit.url, meta, "repeat", waste)
        frontier.failed(visit.url, for_good=True)
        return "variant"

    def _has_new_entries(self, item: ListingItem) -> bool:
        """The state knows what other workers have seen."""
        state = self.vb_frontier.state
        for entry in (one for one in item.entries if _entry_name(one) not in self._entries):
            record = state and state.get_by_key(record_key(state, state.site(item.url), entry))
            if not (state and record and record.checked >= state.started):
                return True
        return False

    def _note_listing(self, visit: Visit, item: ListingItem, meta: dict[str, Any]) -> None:
        self.vb_outcomes.note(visit.url, meta, "index")
        self._entries.update(map(_entry_name, item.entries))
        self._titles.add((site_name(visit.url), _title(item)))
        self._pages.setdefault(_signature(item), visit.url)

    def _note_other(self, visit: Visit, meta: dict[str, Any]) -> None:
        """What a page that is not exported says of the links like its own. The next category may not be empty."""
        if not visit.is_index:
            self.vb_outcomes.note(visit.url, meta, "other", PLAIN_WASTE)
            return
        is_category = visit.analysis.detected == "listing" and not is_view(meta.get("vb_pattern", ""))
        is_barren = not self.vb_outcomes.leads_on(visit, meta)
        self.vb_outcomes.note(
            visit.url, meta, "other", SLIGHT_WASTE if is_category else SOME_WASTE, is_barren=is_barren
        )

    def _next_pages(self, visit: Visit, item: ListingItem) -> Iterator[Request]:
        """The next page, and those that the pager numbers like it. Failing these, the next page of an earlier run."""
        frontier, urls = self.vb_frontier, []
        if item.next_url and item.entries:
            series = [number.pattern for number in page_numbers(item.next_url)[:1]]
            numbered = (link.url for link in visit.analysis.links if link.role == "page" and self.follows)
            urls = [item.next_url, *(url for url in numbered if any(n.pattern in series for n in page_numbers(url)))]
        elif frontier.state and (record := frontier.state.get(visit.url)) and record.last_next:
            urls = [record.last_next] if self._is_known(record.last_next) else []
        if item.next_url and not item.entries:
            self._end_at(item.next_url)
        for url in urls:
            if same_site(visit.page.url, url):
                yield from frontier.next_pages(url, visit.page.url, _entry_set(item))

    def _is_known(self, url: str) -> bool:
        record = self.vb_frontier.state.get(url) if self.vb_frontier.state else None
        return record is not None and record.status == "item"

    def _end_at(self, url: str) -> None:
        if self.vb_frontier.state:
            removals_of(self.crawler).listings.past_last.add(address_key(url))


def _entry_name(entry: Entry) -> str:
    """With its name, for an address may differ from the others only in what looks like its place in the list."""
    key = entry_key(entry)
    return key if entry.url and key == address_key(entry.url) else f"{key} {entry.name}"


def _title(item: ListingItem) -> str:
    """Without the number of the page, or of its entries."""
    return DIGITS.sub("", item.title or "").casefold()


def _entry_set(item: ListingItem) -> str:
    """The same in every process."""
    return short_hash(sorted(map(_entry_name, item.entries)), 8)


def _signature(item: ListingItem) -> int:
    return hash((_title(item), _entry_set(item)))


def _is_later_page(url: str, other: str) -> bool:
    """Whether the two differ only in a page number, which `other` may leave out."""
    series = {number.pattern for number in page_numbers(other)}
    return any(number.pattern in series or page_key(other) in number.firsts for number in page_numbers(url))
