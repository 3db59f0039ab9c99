"""Scrapy imports every download handler as a crawl starts. Playwright is slow to import, and few crawls need it."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from vbspider.scrapy_ext.navigation.handler import PlaywrightHandler


class LazyHandler:
    lazy = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> PlaywrightHandler:
        from vbspider.scrapy_ext.navigation.handler import PlaywrightHandler

        return PlaywrightHandler(crawler)
