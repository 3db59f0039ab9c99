"""Making one item of an article or thread that runs over several pages, in whatever order the crawl meets them."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import Any
from weakref import WeakValueDictionary

from vbspider.runtime.joining import can_continue, join_pages
from vbspider.spiders.next_pages import MOST_HOPS, guess_next, is_another_item, later_pages
from vbspider.spiders.page_numbers import likely_first, page_key, page_numbers
from vbspider.spiders.sites import same_site
from vbspider.spiders.visits import Visit

Fetch = Callable[[str, str | None, str], Awaitable[Visit | None]]  # a URL, the type to take it as, and who led to it
TAIL_SHARE = 4  # one in so many of a long thread's joined pages are from its end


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

    def covers(self, url: str) -> bool:
        """Whether the page is read, or belongs to an item that was cut before it."""
        return self.has_read(url) or (bool(self._cut) and self._is_cut(url))

    def forget(self, visit: Visit) -> None:
        """The page is to begin an item anew."""
        self._begun -= {page_key(visit.url), visit.url}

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
        numbers = page_numbers(visit.page.url) if first else ()
        return self._is_cut(visit.page.url) or any(first in number.firsts for number in numbers)

    def _is_cut(self, url: str) -> bool:
        numbers = page_numbers(url) if self._cut else ()
        return any(number.value >= self._cut.get(number.pattern, number.value + 1) for number in numbers)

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
        pages, left_out, reason = await self._chain(first)
        if left_out and self._limit > 1:
            self._cut |= {n.pattern: n.value for n in page_numbers(left_out) if first_key in n.firsts}
            if reason == "page_limit" and item.page_type == "thread":  # new replies are at the end
                tail = await self._last_pages(first, pages[-1], left_out)
                if tail:
                    left_out = pages[-len(tail)].url
                    pages[-len(tail) :] = tail
        for visit in pages[1:]:
            join_pages(first.analysis, visit.analysis)
            first.following.append(visit)
        item.next_url, item.incomplete = left_out, reason or item.incomplete
        if not left_out:
            item.confidence.pop("next_url", None)

    async def _chain(self, first: Visit) -> tuple[list[Visit], str | None, str | None]:
        """The item's pages in order; then, if they stop short, the first that is left out, and why."""
        pages, keys = [first], {page_key(first.page.url)}
        while True:
            named = pages[-1].analysis.item.next_url
            url = named or (guess_next(first, pages[-1]) if self._limit > 1 else None)
            if not url or page_key(url) in keys:
                return pages, None, None
            if not same_site(first.page.url, url):
                return pages, url, "page_failed"
            if len(pages) >= self._limit:
                return pages, url, "page_limit"
            if not (visit := await self._later_page(first, url)):
                return (pages, url, "page_failed") if named else (pages, None, None)
            # Past its last page, a site may redirect to the first.
            if page_key(visit.page.url) in keys or is_another_item(first, visit, is_guess=not named):
                return pages, None, None
            keys |= self._enter(first, url, visit)
            pages.append(visit)

    async def _last_pages(self, first: Visit, latest: Visit, url: str) -> list[Visit]:
        """Found by the highest page that each page links to. `url` follows `latest`."""
        count = max(1, self._limit // TAIL_SHARE)
        known: dict[str, Visit | None] = {url: None}  # in order
        for _ in range(MOST_HOPS * self._limit):
            known = {later: known.get(later) for later in later_pages(first, latest, list(known))}
            last = list(known)[-1]
            if known[last] or not (visit := await self._later_page(first, last)):
                break
            latest = known[last] = visit
        tail = []
        for later in list(known)[-count:]:
            if visit := known[later] or await self._later_page(first, later):
                self._enter(first, later, visit)
                tail.append(visit)
        return tail

    async def _later_page(self, first: Visit, url: str) -> Visit | None:
        visit, page_type = self._waiting.get(page_key(url)), first.analysis.item.page_type
        if not visit or visit.analysis.item.page_type != page_type:
            visit = await self._fetch(url, page_type, first.page.url)
        return None if not visit or visit.analysis.rejection else visit

    def _enter(self, first: Visit, url: str, visit: Visit) -> set[str]:
        keys = {page_key(url), page_key(visit.page.url)}
        self._joined |= dict.fromkeys(keys, page_key(first.page.url))
        return keys

    def _lock(self, key: str) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())
