"""The base of the Scrapy components that work with a crawl's state."""

from __future__ import annotations

from functools import cached_property
from typing import Self

from scrapy.crawler import Crawler

from vbspider.incremental.crawl_state import CrawlState


class StatefulComponent:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @cached_property
    def state(self) -> CrawlState:
        """Not before the crawl has built all its extensions."""
        state = self.crawler.get_extension(CrawlState)
        assert state
        return state
