"""Keeps what pages load out of Scrapy's count of pages, which CLOSESPIDER_PAGECOUNT and the log go by."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from scrapy import Request, signals
from scrapy.extensions.closespider import CloseSpider
from scrapy.extensions.corestats import CoreStats

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response


class PageCounts:
    """Stands between the `response_received` signal and the two extensions that count it."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._counters: list[Callable[[Response, Request], None]] = []
        crawler.signals.connect(self._take_over, signals.spider_opened)

    def _take_over(self) -> None:
        crawler, spider = self._crawler, self._crawler.spider
        assert spider is not None
        if core := crawler.get_extension(CoreStats):
            crawler.signals.disconnect(core.response_received, signals.response_received)
            self._counters.append(lambda response, request: core.response_received(spider))
        closer = crawler.get_extension(CloseSpider)
        if closer and (closer.close_on.get("pagecount") or closer.close_on.get("pagecount_no_item")):
            crawler.signals.disconnect(closer.page_count, signals.response_received)
            self._counters.append(lambda response, request: closer.page_count(response, request, spider))
        crawler.signals.connect(self._received, signals.response_received)

    def _received(self, response: Response, request: Request) -> None:
        if not request.meta.get("vb_resource"):
            for count in self._counters:
                count(response, request)
