"""The peer for pages that scripts build: scrapy-playwright, waiting until the item is there, and feeding trafilatura.

    python benchmarks/waiting_peer.py URLS.txt OUT.jsonl SELECTOR

Pictures, media and fonts are not loaded, as scrapy-playwright advises.
"""

from __future__ import annotations

import sys
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

import scrapy
import trafilatura
from scrapy.crawler import CrawlerProcess
from scrapy.http import Response
from scrapy_playwright.page import PageMethod

from vbspider.render.chromium.programs import candidates

HANDLER = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"


class WaitingSpider(scrapy.Spider):
    name = "waiting"
    urls: list[str]
    selector: str

    async def start(self) -> AsyncIterator[scrapy.Request]:
        for url in self.urls:
            meta = {
                "playwright": True,
                "playwright_page_goto_kwargs": {"wait_until": "domcontentloaded"},
                "playwright_page_methods": [PageMethod("wait_for_selector", self.selector)],
            }
            yield scrapy.Request(url, meta=meta, cb_kwargs={"url": url})

    def parse(self, response: Response, url: str) -> Iterator[dict[str, object]]:
        if found := trafilatura.bare_extraction(response.text, url=url, with_metadata=True):
            yield {"url": url, "title": found.title, "content": found.text}


def main(urls: str, feed: str, selector: str) -> None:
    settings = {
        "DOWNLOAD_HANDLERS": {"http": HANDLER, "https": HANDLER},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": candidates()[0], "args": ["--disable-background-networking"]},
        "PLAYWRIGHT_ABORT_REQUEST": lambda request: request.resource_type in ("image", "media", "font"),
        "CONCURRENT_REQUESTS": 8,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "FEEDS": {feed: {"format": "jsonlines", "overwrite": True}},
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
    process = CrawlerProcess(settings)
    process.crawl(WaitingSpider, urls=Path(urls).read_text().split(), selector=selector)
    process.start()


if __name__ == "__main__":
    main(*sys.argv[1:])
