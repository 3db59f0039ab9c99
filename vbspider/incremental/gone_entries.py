"""Deciding, at the end of a run, which entries no listing of their site shows any longer."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from itertools import filterfalse
from math import inf
from time import time
from typing import TYPE_CHECKING

from vbspider.fetch.addresses import address_key
from vbspider.incremental.entries import GONE, EntryHistory, record_key, shelf_of
from vbspider.incremental.health import SAMPLE
from vbspider.incremental.records import ALWAYS, PageRecord
from vbspider.schema.types.listing import Entry, ListingItem

if TYPE_CHECKING:
    from vbspider.incremental.crawl_state import CrawlState


class ListingNotes:
    """What this run has found out of listings' pages, and the state does not say."""

    def __init__(self) -> None:
        self.read: dict[str, PageRecord] = {}  # the listings' pages, which enter the state only once delivered
        self.gone: set[str] = set()  # the keys of the pages that were exported as gone
        self.past_last: set[str] = set()  # of next pages that do not exist, or repeat an earlier page
        self.redirects: dict[str, str] = {}  # where next pages led


class SiteListings:
    """A site's known listings, each a chain of pages, and whether this run has read them to their ends."""

    def __init__(self, state: CrawlState, site: str, notes: ListingNotes) -> None:
        self._state, self._notes = state, notes
        records = (one for one in state.ranked(site, ALWAYS, inf) if one.page_type == "listing")
        self.pages = {address_key(one.url): one for one in records if one.status in ("item", "gone")}
        self.pages |= {key: one for key, one in notes.read.items() if one.site == site}
        self._before = {self._key(one.last_next): key for key, one in self.pages.items() if one.last_next}
        self._firsts: dict[str, str] = {}
        self._whole: dict[str, bool] = {}
        self._shifted: set[str] = set()

    def first_of(self, key: str) -> str:
        """The key of the first page of the listing that has, or had, this page."""
        passed: dict[str, None] = {}
        while key in self._before and key not in passed and key not in self._firsts:
            passed[key], key = None, self._before[key]
        first = self._firsts.get(key, key)
        self._firsts |= dict.fromkeys(passed, first)
        return first

    def is_gone(self, key: str) -> bool:
        return key in self._notes.gone or self.pages[key].status == "gone"

    def is_whole(self, first: str) -> bool:
        if first not in self._whole:
            self._whole[first] = self.is_gone(first) or self._was_read_from(first)
        return self._whole[first]

    def note_shift(self, history: EntryHistory) -> None:
        """A listing that newly shows an entry on two pages changed its order meanwhile, and so may have hidden another.

        One that did so in the last run too merely promotes that entry."""
        self._shifted |= self._repeating(history.pages) - self._repeating(history.earlier_pages)

    def may_hide(self, record: PageRecord) -> bool:
        """Whether every listing that showed this entry has shifted."""
        urls = EntryHistory.of(record).pages or [record.url]
        return {self.first_of(address_key(url)) for url in urls} <= self._shifted

    def _repeating(self, urls: list[str]) -> set[str]:
        counts = Counter(self.first_of(key) for key in set(map(address_key, urls)))
        return {first for first, count in counts.items() if count > 1}

    def _was_read_from(self, key: str) -> bool:
        passed = set()
        while key not in passed and key not in self._notes.past_last:
            page = self.pages.get(key)
            if not page or page.status != "item" or page.checked < self._state.started or page.incomplete:
                return False
            passed.add(key)
            key = self._key(page.next_url) if page.next_url else key
        return True

    def _key(self, url: str) -> str:
        """Of the page where a link notes. A known page that redirects was not read, wherever it leads."""
        if (key := address_key(url)) in self.pages:
            return key
        alias = self._state.get(url)
        return address_key(self._notes.redirects.get(key) or (alias and alias.target) or url)


def find_gone_entries(
    state: CrawlState, site: str, notes: ListingNotes, listed: Container[str] | None
) -> Iterator[ListingItem]:
    """An item for each listing that has lost entries. `listed`: the keys of the pages that a list of URLs names.

    An entry may have moved to a page that was not read. So its own listing must have been read whole. If another was
    not, or if most of the site's entries are missing at once, it takes a second run to believe.
    """
    if not (missing := list(state.ranked(shelf_of(site), ALWAYS, ALWAYS + state.started))):
        return
    listings, seen = SiteListings(state, site, notes), 0
    for record in state.ranked(shelf_of(site), ALWAYS + state.started, inf):
        listings.note_shift(EntryHistory.of(record))
        seen += 1
    firsts = {listings.first_of(key) for key in listings.pages if listed is None or key in listed}
    all_whole = bool(firsts) and all(map(listings.is_whole, firsts))
    lost = []
    for record in filterfalse(listings.may_hide, missing):
        first = listings.first_of(address_key(record.url))
        if listings.is_whole(first) if first in firsts else all_whole and listed is None:
            lost.append((first, record))
    is_sure = all_whole and (len(lost) < SAMPLE or len(lost) <= seen)
    gone = defaultdict(list)
    for first, record in lost:
        history = EntryHistory.of(record)
        key = record_key(state, site, entry := _gone_entry(history))
        if is_sure or (history.missed_at or inf) < state.started:
            state.put(replace(record, pending=[GONE], checked=time()), key=key)  # no other worker takes it now
            gone[first if first in listings.pages else address_key(record.url), record.url].append(entry)
        else:
            state.put(replace(record, entry=vars(history) | {"missed_at": time()}), key=key)
    state.flush()
    items: dict[str, ListingItem] = {}
    for (first, url), entries in gone.items():
        page = listings.pages.get(first)
        item = items.setdefault(first, ListingItem(url=page.url if page else url, changed_fields=["entries"]))
        item.change = "changed" if page and not listings.is_gone(first) else "gone"
        item.fetched_at = datetime.now(UTC).isoformat(timespec="seconds")
        item.entries += entries
    yield from items.values()


def forget_entries(state: CrawlState, item: ListingItem) -> None:
    """Once their removal is stored. One that comes back is new."""
    site = state.site(item.url)
    for entry in item.entries:
        state.forget_key(record_key(state, site, entry), shelf_of(site))


def _gone_entry(history: EntryHistory) -> Entry:
    values = history.values
    price = Decimal(values["price"]) if values["price"] else None
    return Entry(url=history.url, name=values["name"], currency=values["currency"], change="gone", previous_price=price)
