"""Giving each product or article one item, at its best address, in whatever order the crawl meets its addresses.

A page names the pages of which it may be a copy. Those that have the better claim are read and settled before it.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from vbspider.fetch.addresses import added_parameters, added_path, address_key, is_home, shorter_addresses
from vbspider.incremental.format1 import whole_digest
from vbspider.schema.types.thread import ThreadItem
from vbspider.spiders.discovery.duplicates import Fingerprint, Ties, describe, shares_text

if TYPE_CHECKING:
    from vbspider.schema.links import Link
    from vbspider.spiders.frontier import Frontier
    from vbspider.spiders.visits import Visit

MOST_LINKS = 2  # of one role, that are read on a page's behalf
MOST_DEPTH = 3  # pages in a row that each name a better one
Rank = tuple[bool, int, bool, int, int, str]  # the lowest has the best claim


@dataclass
class _Unsettled:
    rank: Rank
    settled: asyncio.Event = field(default_factory=asyncio.Event)


class Originals:
    """A page waits only for pages of a better rank, so no two can wait for each other."""

    def __init__(
        self, frontier: Frontier, fetch: Callable[[str, str], Awaitable[Visit | None]], *, joins: bool, follows: bool
    ) -> None:
        self._frontier, self._fingerprints, self._fetch, self._joins = frontier, frontier.fingerprints, fetch, joins
        self._follows = follows  # each address of a list has its own item
        self._met: set[str] = set()
        self._unsettled: dict[str, _Unsettled] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def in_order(self, visit: Visit) -> AsyncIterator[Visit]:
        """`visit`, and the pages that were read on its behalf. Each must be settled before the next is asked for."""
        if not self._follows:
            yield visit
            return
        waiting = [visit]
        while waiting:
            async for page in self._after_betters(waiting.pop(0), waiting, MOST_DEPTH):
                yield page

    def settle(self, visit: Visit) -> tuple[Fingerprint, Fingerprint | None]:
        """What the page shows, and the item that it repeats, if it does."""
        fingerprint, state = describe(visit.url, visit.analysis), self._frontier.state
        original = (
            None if self._is_exported(visit.url) else self._fingerprints.original_of(fingerprint, self._ties(visit))
        )
        if original and (self._joins or shares_text(fingerprint, original)):
            self._fingerprints.add_copy(fingerprint, original)
            return fingerprint, original
        self._fingerprints.add(fingerprint, [following.url for following in visit.following])
        if state and visit.wanted:
            state.claim(fingerprint.name, visit.url)
        return fingerprint, None

    async def _after_betters(self, visit: Visit, lesser: list[Visit], depth: int) -> AsyncIterator[Visit]:
        key = address_key(visit.url)
        self._met.add(key)
        if not visit.wanted or visit.is_index or visit.analysis.rejection:
            yield visit
            return
        own = _Unsettled(self._rank(visit))
        self._unsettled.setdefault(key, own)
        try:
            for url in self._candidates(visit) if depth and not self._is_exported(visit.url) else ():
                if other := await self._read(url, visit.url):
                    if self._rank(other) < own.rank:
                        async for page in self._after_betters(other, lesser, depth - 1):
                            yield page
                    else:
                        lesser.append(other)
                elif (rival := self._unsettled.get(address_key(url))) and rival.rank < own.rank:
                    await rival.settled.wait()
            yield visit
        finally:
            own.settled.set()
            if self._unsettled.get(key) is own:
                del self._unsettled[key]

    async def _read(self, url: str, source: str) -> Visit | None:
        """None if the crawl has met the page, or cannot have it."""
        key = address_key(url)
        async with self._locks.setdefault(key, asyncio.Lock()):
            if key in self._met or self._fingerprints.at(key):
                return None
            self._met.add(key)
            visit = await self._fetch(url, source)
        return visit if visit and address_key(visit.url) != address_key(source) else None

    def _candidates(self, visit: Visit) -> Iterator[str]:
        frontier, item = self._frontier, visit.analysis.item
        named = [item.canonical_url, *(link.url for link in self._owners(visit))]
        named += _titled(visit)
        if _is_stray(visit):
            named += [link.url for link in visit.analysis.links if link.in_pager][:1]
        guessed = [*shorter_addresses(visit.url), frontier.trials.namesake(visit.url)]
        if visit.is_leaf:  # nothing is read that the sitemap or feed does not list
            named, guessed = [], named + guessed
        linked = (url for url in guessed if url and address_key(url) in frontier.requested)
        for url in dict.fromkeys((*self._earlier(visit), *named, *linked)):
            if url and frontier.sites.has_page(url) and not is_home(url):
                yield url

    def _earlier(self, visit: Visit) -> list[str | None]:
        """Where earlier runs had this item."""
        if not (state := self._frontier.state):
            return []
        item = visit.analysis.item
        names = [describe(visit.url, visit.analysis).name]
        if item.canonical_url:  # as a state of format 1 has it
            names.append(f"{address_key(item.canonical_url)} {whole_digest(item)}")
        records = filter(None, (state.get(visit.url), *map(state.claimant, names)))
        return [record.target or record.url for record in records]

    def _is_exported(self, url: str) -> bool:
        """Such a page keeps its item whatever else shows the same, for the user must hear of its changes."""
        record = self._frontier.state.get(url) if self._frontier.state else None
        return record is not None and record.status == "item"

    def _rank(self, visit: Visit) -> Rank:
        key, canonical = address_key(visit.url), visit.analysis.item.canonical_url
        is_canonical = _is_canonical(visit)
        defers = self._owners(visit) or _titled(visit) or (canonical and not is_canonical and not is_home(canonical))
        deference = 2 if _is_stray(visit) and not is_canonical else 1 if defers else 0
        pairs = key.count("?") + key.count("&")
        return not self._is_exported(visit.url), deference, not is_canonical, pairs, len(key), key

    def _owners(self, visit: Visit) -> list[Link]:
        """The links by which the page says that it is a part or a view of another."""
        key, owners = address_key(visit.url), []
        for link in visit.analysis.links:
            if link.role in ("headline", "first_page") and (other := address_key(link.url)) != key:
                if link.role == "headline":  # it may name the heading, as "?id=introduction"
                    is_itself = bool(added_parameters(other, key)) and (
                        _is_canonical(visit) or not other[-1].isdecimal()
                    )
                else:  # as "?page=1"
                    is_itself = _extends(other, key)
                owners += [] if is_itself else [link]
        return owners[:MOST_LINKS]

    def _ties(self, visit: Visit) -> Ties:
        near = [link.url for link in visit.analysis.links if link.role in ("title", "page")]
        near += [visit.source] if visit.source else []
        owners = frozenset(address_key(link.url) for link in self._owners(visit))
        source = address_key(visit.source) if visit.source else ""
        return Ties(owners, frozenset(map(address_key, near)), visit.is_expected and bool(source), source)


def _is_canonical(visit: Visit) -> bool:
    canonical = visit.analysis.item.canonical_url
    return canonical is not None and address_key(canonical) == address_key(visit.url)


def _titled(visit: Visit) -> list[str]:
    """Where an unexpected page links with its own title, as a print view does to its article."""
    if visit.is_expected or _is_canonical(visit):
        return []
    key = address_key(visit.url)
    links = [link.url for link in visit.analysis.links if link.role == "title"]
    return links if len(links) == 1 and not _extends(address_key(links[0]), key) else []


def _extends(key: str, base: str) -> bool:
    return key == base or bool(added_parameters(key, base) or added_path(key, base))


def _is_stray(visit: Visit) -> bool:
    """A page of a thread that has others, none of which follows from its address: a permalink, as a rule."""
    item, roles = visit.analysis.item, {link.role for link in visit.analysis.links}
    return isinstance(item, ThreadItem) and not item.next_url and "page" in roles and "first_page" not in roles
