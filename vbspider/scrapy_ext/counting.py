"""Keeps what pages load out of Scrapy's count of pages, which CLOSESPIDER_PAGECOUNT and the log go by."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scrapy import Request, Spider, signals
from scrapy.extensions.closespider import CloseSpider
from scrapy.extensions.corestats import CoreStats

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response


class PageCounts:
    """Scrapy's own handlers stay connected, but for the one that closes a crawl at a page limit, if one is set."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._closer: CloseSpider | None = None
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._received, signals.response_received)

    def _opened(self) -> None:
        closer = self._crawler.get_extension(CloseSpider)
        if closer and (closer.close_on.get("pagecount") or closer.close_on.get("pagecount_no_item")):
            # It closes the crawl as it counts, so its count cannot be corrected afterwards.
            self._crawler.signals.disconnect(closer.page_count, signals.response_received)
            self._closer = closer

    def _received(self, response: Response, request: Request, spider: Spider) -> None:
        if not request.meta.get("vb_resource"):
            if self._closer:
                self._closer.page_count(response, request, spider)
        elif self._crawler.get_extension(CoreStats):
            self._crawler.stats.inc_value("response_received_count", -1)
