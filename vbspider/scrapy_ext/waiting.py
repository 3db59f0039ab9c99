"""Lets pages wait for their site's profile only while the crawl has something else to do."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from vbspider.runtime.learning import SiteLearner

POLL_SECONDS = 0.03


class StallWatch:
    """Scrapy is not idle while a callback or a pipeline waits, and it may hold downloads back for their sake."""

    def __init__(self, crawler: Crawler, learner: SiteLearner, is_reading: Callable[[], bool]) -> None:
        self._crawler, self._learner, self._is_reading = crawler, learner, is_reading
        self._limit = crawler.settings.getint("CLOSESPIDER_ITEMCOUNT")
        self._watching: asyncio.Task[None] | None = None

    def start(self) -> None:
        """For as long as any page waits."""
        if not self._watching or self._watching.done():
            self._watching = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        was_idle = False
        await asyncio.sleep(POLL_SECONDS)
        while self._learner.waiting:
            is_idle = not (self._crawler.engine.downloader.active or self._is_reading())
            if is_idle and was_idle and self._sends_held_links():
                is_idle = False
            if (is_idle and was_idle) or self._reaches_limit():
                self._learner.release_half()
            was_idle = is_idle
            await asyncio.sleep(POLL_SECONDS)

    def _sends_held_links(self) -> bool:
        """Our spiders hold doubtful links back until they are idle."""
        engine, frontier = self._crawler.engine, getattr(self._crawler.spider, "vb_frontier", None)
        requests = frontier.held_links() if frontier and not (engine.paused or engine.needs_backout()) else []
        for request in requests:
            engine.crawl(request)
        return bool(requests)

    def _reaches_limit(self) -> bool:
        exported = self._crawler.stats.get_value("item_scraped_count", 0)
        return bool(0 < self._limit <= exported + self._learner.waiting)
