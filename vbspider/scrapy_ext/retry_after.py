"""Waiting for as long as a busy server asks."""

from __future__ import annotations

import logging
from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import monotonic, time
from typing import TYPE_CHECKING, Self

from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from vbspider.discovery.addresses import site_name

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)


class AskedToWait(IgnoreRequest):
    """The site wants no requests for longer than a crawl should stand still."""


class RetryAfterMiddleware:
    """Pauses the host's download slot, so that other sites go on. Scrapy's own middleware then tries again."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._longest = crawler.settings.getfloat("VB_MAX_RETRY_AFTER", 300)
        self._closed: dict[str, float] = {}
        crawler.signals.connect(self._downloaded, signals.response_downloaded)  # before the slot's next request goes

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if self._closed and (left := self._closed.get(site_name(request.url), 0) - monotonic()) > 0:
            raise AskedToWait(f"the server asked for a pause of {left:.0f} more seconds")

    def _downloaded(self, response: Response, request: Request) -> None:
        if response.status not in (429, 503) or request.meta.get("vb_resource"):  # these share one slot
            return
        if (seconds := _seconds((response.headers.get("Retry-After") or b"").decode("latin-1").strip())) <= 0:
            return
        self._crawler.stats.inc_value("vb/retry_after")
        logger.info("%s asks for a pause of %.0f seconds", site_name(request.url), seconds)
        if seconds > self._longest:
            self._closed[site_name(request.url)] = monotonic() + seconds
        elif slot := self._crawler.engine.downloader.slots.get(request.meta.get("download_slot", "")):
            slot.delay = slot.delay or 0.001  # a slot without a delay never looks at the clock
            slot.lastseen = max(slot.lastseen, monotonic() + seconds)


def _seconds(text: str) -> float:
    if text.isdecimal():
        return float(text)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text).timestamp() - time()
    return 0
