"""Holds downloads back while pages wait in the pipelines.

Scrapy's own limit is on the bytes of responses, under which tens of thousands of small pages fit, each with its layout.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

PAGES = 128
POLL_SECONDS = 0.05
STALLED_SECONDS = 30  # a pipeline may be waiting for more items, to fill a batch


class Backlog:
    def __init__(self, crawler: Crawler, exempt: Callable[[], int]) -> None:
        """`exempt` counts the pages that wait for more of their site's, and have a limit of their own."""
        self._crawler, self._exempt = crawler, exempt
        self._most = max(PAGES, 2 * crawler.settings.getint("CONCURRENT_REQUESTS"))
        self._holding: asyncio.Task[None] | None = None

    def check(self) -> None:
        engine = self._crawler.engine
        if self._waiting() > self._most and not engine.paused:
            engine.pause()
            self._crawler.stats.inc_value("vb/held_back")
            self._holding = asyncio.create_task(self._hold())

    def _waiting(self) -> int:
        slot = self._crawler.engine.scraper.slot
        return len(slot.active) - self._exempt() if slot else 0

    async def _hold(self) -> None:
        """Ends while pages are still left, because it takes a finished page to wake the engine at once."""
        last, moved = self._waiting(), monotonic()
        while (waiting := self._waiting()) > self._most * 3 // 4:
            if waiting != last:
                last, moved = waiting, monotonic()
            elif monotonic() - moved > STALLED_SECONDS:
                self._most *= 2
                break
            await asyncio.sleep(POLL_SECONDS)
        self._crawler.engine.unpause()
