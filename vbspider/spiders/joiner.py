"""Making one item of an article or thread that runs over several pages, in whatever order the crawl meets them."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from vbspider.joining import can_continue, join
from vbspider.scrapy_ext.page import Page
from vbspider.spiders.page_numbers import likely_first, page_key, page_numbers
from vbspider.spiders.sites import same_site

if TYPE_CHECKING:
    from vbspider.analysis import Analysis


@dataclass
class Visit:
    """A page that the crawl has analysed."""

    url: str  # as the user listed it, or else the response's
    page: Page
    analysis: Analysis
    wanted: bool  # it is of a type that the spider exports
    following: list[Visit] = field(default_factory=list)  # the pages that were joined to it


Fetch = Callable[[str, str | None, str], Awaitable[Visit | None]]  # a URL, the type to take it as, and who led to it


class Joiner:
    """A first page fetches its following pages itself. A page that may be a later one has its first page read first."""

    def __init__(self, fetch: Fetch, limit: int, listed: Iterable[str]) -> None:
        self._fetch = fetch
        self._limit = limit
        self._listed = {page_key(url): url for url in listed}
        self._begun: set[str] = set()  # the pages that began an item
        self._tried: set[str] = set()  # the keys of these, and of the pages that were fetched in case they do
        self._joined: dict[str, str] = {}  # a later page's key -> its first page's
        self._cut: dict[str, int] = {}  # the address pattern of a partly joined item -> the first number left out
        self._waiting: dict[str, Visit] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def keep_in(self, state: dict[str, Any]) -> None:
        """Share what was joined with the spider's state, which JOBDIR keeps over a pause."""
        memory = state.setdefault("vb_joined/1", (self._begun, self._tried, self._joined, self._cut))
        self._begun, self._tried, self._joined, self._cut = memory

    def has_read(self, url: str) -> bool:
        key = page_key(url)
        return key in self._begun or key in self._joined

    async def first_pages(self, visit: Visit) -> AsyncIterator[Visit]:
        """The pages that now begin an item: `visit` unless it continues another, and any that were read to find out."""
        if self._limit > 1 and not visit.analysis.rejection:
            key = page_key(visit.page.url)
            self._waiting[key] = visit
            try:
                for url in self._possible_firsts(visit):
                    if self._continues(visit):
                        break
                    if first := await self._read_first(url, visit.page.url):
                        yield first
            finally:
                self._waiting.pop(key, None)
        if await self._begin(visit):
            yield visit

    def _possible_firsts(self, visit: Visit) -> list[str]:
        """Those that the crawl would read anyway: listed, or linked from this page. Failing these, one guess."""
        keys = [key for number in page_numbers(visit.page.url) for key in number.firsts]
        known = self._listed or (keys and {page_key(link.url): link.url for link in visit.analysis.links}) or {}
        firsts = [known.get(key, key) for key in keys if key in known or key in self._tried]
        if firsts or self._listed or not (visit.wanted and can_continue(visit.analysis.item)):
            return firsts
        return [guess] if (guess := likely_first(visit.page.url, self._limit)) else []

    async def _read_first(self, url: str, source: str) -> Visit | None:
        key = page_key(url)
        async with self._lock(f"fetch {key}"):
            if key not in self._tried:
                self._tried.add(key)
                first = await self._fetch(url, None, source)
                if first and await self._begin(first):
                    return first
        async with self._lock(key):  # the crawl may be joining that page's following ones just now
            return None

    def _continues(self, visit: Visit) -> bool:
        if page_key(visit.page.url) in self._joined or page_key(visit.url) in self._joined:
            return True
        # "?page=1" is the first page once more: it leads to the same second page.
        first = self._joined.get(page_key(visit.analysis.item.next_url or ""))
        return any(
            first in number.firsts or number.value >= self._cut.get(number.pattern, number.value + 1)
            for number in page_numbers(visit.page.url)
        )

    async def _begin(self, visit: Visit) -> bool:
        key = page_key(visit.url)
        name = visit.url if self._listed else key  # each listed URL gets its item, even if two lead to one page
        async with self._lock(key):
            if name in self._begun or self._continues(visit):
                return False
            self._begun.add(name)
            self._tried.add(key)
            if visit.wanted and not visit.analysis.rejection and can_continue(visit.analysis.item):
                await self._add_following(visit)
        return True

    async def _add_following(self, first: Visit) -> None:
        item, first_key = first.analysis.item, page_key(first.page.url)
        chain = {first_key}
        while (url := item.next_url) and same_site(first.page.url, url) and (key := page_key(url)) not in chain:
            visit = None
            if len(first.following) + 1 < self._limit:
                visit = self._waiting.get(key)
                if not visit or visit.analysis.item.page_type != item.page_type:
                    visit = await self._fetch(url, item.page_type, first.page.url)
            if not visit or visit.analysis.rejection:
                if self._limit > 1:
                    self._cut |= {n.pattern: n.value for n in page_numbers(url) if first_key in n.firsts}
                return
            if (final := page_key(visit.page.url)) in chain:  # past its last page, a site may redirect to the first
                item.next_url = None
                return
            chain |= {key, final}
            self._joined |= dict.fromkeys((key, final), first_key)
            join(item, visit.analysis.item)
            first.following.append(visit)

    def _lock(self, key: str) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())
