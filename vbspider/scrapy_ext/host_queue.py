"""Keeps a slow host's requests in the scheduler, where they cost the other hosts nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sized
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from scrapy import Request, signals
from scrapy.pqueues import DownloaderAwarePriorityQueue

from vbspider.scrapy_ext.compat import requests_in_progress, wake_engine

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

AHEAD = 2  # requests in a host's download queue, so that the host never waits for the scheduler


class HostQueue(DownloaderAwarePriorityQueue):
    """Scrapy's queue gives a slow host all of CONCURRENT_REQUESTS as soon as no other host has a request waiting."""

    def __init__(self, crawler: Crawler, *args: Any, **kwargs: Any) -> None:
        super().__init__(crawler, *args, **kwargs)
        self._answered: WeakSet[Request] = WeakSet()
        self._holding_back = False
        crawler.signals.connect(self._note_answer, signals.request_left_downloader)
        crawler.signals.connect(self._note_answer, signals.response_received)  # from the HTTP cache

    def pop(self) -> Request | None:
        full = {key: self.pqueues.pop(key) for key in self._full_hosts()} if self.pqueues else {}
        self._holding_back = bool(full)
        try:
            return super().pop()
        finally:
            self.pqueues |= full

    def _full_hosts(self) -> list[str]:
        key_of = self.crawler.engine.downloader.get_slot_key
        unanswered = Counter(key_of(one) for one in requests_in_progress(self.crawler) if one not in self._answered)
        busy = (key for key, count in unanswered.items() if count >= AHEAD and key in self.pqueues)
        return [key for key in busy if unanswered[key] >= self._room(key)]

    def _room(self, key: str) -> int:
        downloader = self.crawler.engine.downloader
        if not (slot := downloader.slots.get(key)):  # at a host's first request, or while the HTTP cache answers
            return AHEAD + downloader.domain_concurrency
        return AHEAD + (len(slot.transferring) if slot.delay else slot.concurrency)

    def _note_answer(self, request: Request) -> None:
        self._answered.add(request)
        if self._holding_back:
            wake_engine(self.crawler)


async def wait_for_room(crawler: Crawler, most: int) -> None:
    """Until the scheduler has nothing to send, and holds back no more than `most` requests for their hosts."""
    while True:
        await crawler.signals.wait_for(signals.scheduler_empty)
        scheduler = crawler.engine.scheduler
        if not isinstance(scheduler, Sized) or len(scheduler) <= most:
            return
