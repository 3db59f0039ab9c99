"""A page's links are followed at once. Whether it gives an item is decided when its site's profile has had its say."""

from __future__ import annotations

import asyncio
from typing import Any, NamedTuple

from vbspider.fetch.addresses import address_key
from vbspider.spiders.discovery.duplicates import FingerprintIndex
from vbspider.spiders.joiner import Joiner
from vbspider.spiders.visitor import Visitor
from vbspider.spiders.visits import Visit


class FirstLook(NamedTuple):
    visit: Visit
    meta: dict[str, Any]  # of its request, if the scheduler made that
    is_copy: bool


class SecondLook:
    def __init__(self, visitor: Visitor, joiner: Joiner, fingerprints: FingerprintIndex) -> None:
        self._visitor, self._joiner, self._fingerprints = visitor, joiner, fingerprints
        self._undecided: dict[str, asyncio.Event] = {}  # the things that others may be copies of, by key

    def expect(self, look: FirstLook) -> None:
        if look.visit.is_thing and not look.is_copy:
            self._undecided[address_key(look.visit.url)] = asyncio.Event()

    async def take(self, look: FirstLook) -> tuple[Visit, bool]:
        """The visit as it now stands, and whether it has become a thing, which has yet to be joined and compared."""
        first, key = look.visit, address_key(look.visit.url)
        if look.is_copy and not await self._loses_original(key):
            return first, False
        try:
            visit = await self._visitor.settled(first)
            is_new = visit.is_thing and (look.is_copy or not first.is_thing)
            if is_new or (first.wanted and not visit.wanted):
                self._fingerprints.withdraw(key)
            if is_new:
                self._joiner.forget(visit)
            return visit, is_new
        finally:
            self.abandon(look)

    def abandon(self, look: FirstLook) -> None:
        if not look.is_copy and (decided := self._undecided.pop(address_key(look.visit.url), None)):
            decided.set()

    async def _loses_original(self, key: str) -> bool:
        """An archive that shows a whole article may have passed for it."""
        original = self._fingerprints.at(key)
        if original and (decided := self._undecided.get(original.key)):
            await decided.wait()
        return original is not None and self._fingerprints.at(original.key) is None
