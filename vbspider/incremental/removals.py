"""Deciding that a known page is gone: it answers 404 or 410, its application says so, or it leads to an index."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from enum import Enum, auto
from typing import TYPE_CHECKING

from scrapy import Request, signals
from scrapy.exceptions import DontCloseSpider

from vbspider.fetch.addresses import address_key, is_home
from vbspider.incremental.component import StatefulComponent
from vbspider.incremental.gone_entries import ListingNotes, find_gone_entries
from vbspider.incremental.health import SAMPLE
from vbspider.incremental.records import MAX_FAILURES, PageRecord
from vbspider.schema.items import Item
from vbspider.schema.types.product import ProductItem
from vbspider.scrapy_ext.compat import wake_engine
from vbspider.scrapy_ext.options import schema_of
from vbspider.scrapy_ext.outcomes import drop

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from vbspider.analysis import Analysis

PERMANENT = {301, 308}


class DeadEnd(Enum):
    """What a redirect leads to, in place of an item."""

    INDEX = auto()  # a listing, or the home page
    BARE_HOME = auto()  # a home page with so little on it that it may be a notice
    NOTICE = auto()  # "no longer available", or "back soon"


class Removals(StatefulComponent):
    """A page that is missing for the first time waits until its site shows that it is working, or the run ends.

    If most of a site is missing at once, that is more often a fault of the site, and takes a second run to believe.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.listings = ListingNotes()
        self._has_swept = False
        self._missing: set[str] = set()  # the keys of the known items that this run has missed
        self._waiting: defaultdict[str, list[PageRecord]] = defaultdict(list)  # by site
        self._doubted: set[str] = set()  # the addresses among those that only a working site makes gone
        self._working: set[str] = set()  # the sites where a known item was there
        self._homeless: set[str] = set()  # those whose home page was not
        self._dead_ends: dict[str, DeadEnd] = {}
        self._redirects: defaultdict[str, list[tuple[str, bool]]] = defaultdict(list)  # by their target
        self._exports: set[asyncio.Task[None]] = set()
        self._busy = False  # a request was made since the crawl was last idle
        crawler.signals.connect(self._scheduled, signals.request_scheduled)
        crawler.signals.connect(self._idle, signals.spider_idle)

    def not_found(self, request: Request) -> bool:
        """The answer was 404 or 410. Gives whether the page has an item, which is then accounted for here."""
        url = request.meta.get("redirect_urls", [request.url])[0]
        if is_home(url):
            self._homeless.add(self.state.site(url))
        if not (record := self.state.get(url)):
            return False
        if record.status == "item":
            self._miss(record, runs=1)
        else:
            self.state.put(replace(record, missing=record.missing + 1))
        return record.status == "item"

    def read(self, url: str, analysis: Analysis) -> None:
        """Learn what the redirects to this address mean. A wall says nothing of the page behind it."""
        rejection, home = analysis.rejection, is_home(url, analysis.item.language)
        if analysis.is_not_found and (record := self.state.get(url)) and record.status == "item":
            self._miss(record, runs=1)
        if rejection in (None, "empty") and (analysis.detected == "listing" or (home and not rejection)):
            kind = DeadEnd.INDEX
        elif rejection == "empty" and home:
            kind = DeadEnd.BARE_HOME
        elif rejection in ("error_page", "empty") or (not rejection and analysis.detected == "other"):
            kind = DeadEnd.NOTICE
        else:
            return
        self._dead_ends[key := address_key(url)] = kind
        self._settle_redirects(key)

    def replaced(self, record: PageRecord) -> None:
        """The page leads for good to another item's."""
        if record.status == "item":
            self._miss(record, runs=1)
        else:
            self.state.failed(record.url, for_good=False)

    def alive(self, site: str) -> None:
        self._working.add(site)
        for record in self._waiting.pop(site, ()):
            self._export(record)

    def finish_listings(self, sites: Iterable[str], listed: list[str] | None) -> None:
        """For a crawl that has nothing left to fetch: export the entries that its listings have lost.

        It has followed the links of `sites`, or else read the `listed` pages. Raises DontCloseSpider meanwhile.
        """
        if not (self._waiting or self._exports or self._has_swept):
            self._has_swept = True
            keys = None if listed is None else set(map(address_key, listed))
            for site in sites if listed is None else set(map(self.state.site, listed)):
                for item in find_gone_entries(self.state, site, self.listings, keys):
                    self._send(item)
        if self._waiting or self._exports:
            raise DontCloseSpider

    def leads_away(self, known: PageRecord, target: str | None, *, renamed: bool) -> bool:
        """Whether a known address now ends at a page that has no item. Its own may pass for one of no type."""
        if not target or not _has_moved(known, key := address_key(target)):
            return False
        if known.page_type == "listing" and self._dead_ends.get(key) is DeadEnd.INDEX:
            return is_home(target)
        return self._dead_ends.get(key) is DeadEnd.INDEX or (key in self._dead_ends and renamed)

    def _scheduled(self, request: Request) -> None:
        """This sees a redirect even if its target was requested before, and will not be again."""
        self._busy = True
        if (urls := request.meta.get("redirect_urls")) and is_page(request):
            record, key = self.state.get(urls[0]), address_key(request.url)
            if "vb_previous" in request.meta:
                self.listings.redirects[address_key(urls[0])] = request.url
            # A listed category that is renamed goes on at its listed address.
            goes_on = (
                record and record.page_type == "listing" and "vb_score" not in request.meta and not is_home(request.url)
            )
            if record and record.status == "item" and _has_moved(record, key) and not goes_on:
                self._redirects[key].append((record.url, is_permanent(request)))
                self._settle_redirects(key)

    def _settle_redirects(self, key: str) -> None:
        if kind := self._dead_ends.get(key):
            for url, permanent in self._redirects.pop(key, ()):
                if (record := self.state.get(url)) and record.status == "item":
                    if kind is DeadEnd.BARE_HOME and record.missing + 1 < MAX_FAILURES:
                        self._doubted.add(record.url)
                    self._miss(record, runs=MAX_FAILURES if kind is DeadEnd.NOTICE else 1 if permanent else 2)

    def _miss(self, record: PageRecord, *, runs: int) -> None:
        if (key := address_key(record.url)) in self._missing:
            return
        self._missing.add(key)
        self.crawler.stats.inc_value("vb/missing")
        record.missing += 1
        self.state.put(record)
        if record.missing < runs:
            drop(self.crawler, record.url, "missing", missed=True)
        elif (record.missing > 1 and record.url not in self._doubted) or record.site in self._working:
            self._export(record)
        else:
            self._waiting[record.site].append(record)

    def _idle(self) -> None:
        busy, self._busy = self._busy, False
        if self._waiting and busy:  # the spider may have more pages to ask for
            wake_engine(self.crawler)
            raise DontCloseSpider
        while self._waiting:
            site, records = self._waiting.popitem()
            for record in records:
                if site in self._homeless or len(records) >= SAMPLE or record.url in self._doubted:
                    drop(self.crawler, record.url, "missing", missed=True)
                else:
                    self._export(record)
        if self._exports:
            raise DontCloseSpider

    def _export(self, record: PageRecord) -> None:
        self.crawler.stats.inc_value("vb/changes/gone")
        self.listings.gone.add(address_key(record.url))
        self._send(_gone(schema_of(self.crawler.settings).type_named(record.page_type).new_item(record.url), record))

    def _send(self, item: Item) -> None:
        task = asyncio.create_task(self.crawler.engine.scraper.start_itemproc_async(item, response=None))
        self._exports.add(task)
        task.add_done_callback(self._exported)

    def _exported(self, task: asyncio.Task[None]) -> None:
        self._exports.discard(task)
        wake_engine(self.crawler)


def removals_of(crawler: Crawler) -> Removals:
    removals = crawler.get_extension(Removals)
    assert removals
    return removals


def is_page(request: Request) -> bool:
    others = ("vb_index", "vb_resource", "is_robotstxt_request")
    return request.method == "GET" and not any(request.meta.get(key) for key in others)


def is_permanent(request: Request) -> bool:
    return set(request.meta.get("redirect_reasons", ())) <= PERMANENT


def _has_moved(record: PageRecord, key: str) -> bool:
    return key not in (address_key(record.url), record.target and address_key(record.target))


def _gone(item: Item, record: PageRecord) -> Item:
    item.change, item.fetched_at = "gone", datetime.now(UTC).isoformat(timespec="seconds")
    if isinstance(item, ProductItem) and record.price:
        item.previous_price = Decimal(record.price)
    return item
