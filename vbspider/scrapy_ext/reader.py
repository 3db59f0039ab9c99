"""A crawl's engine. It renders and analyses each page once, and any component can await the result."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable
from datetime import UTC, datetime
from functools import cached_property
from time import time
from typing import TYPE_CHECKING, ClassVar, TypeVar
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.http import HtmlResponse, Response
from scrapy.utils.asyncio import is_asyncio_available

from vbspider.errors import PageError, VbspiderError
from vbspider.scrapy_ext.page import Page

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from vbspider.analysis import Analysis
    from vbspider.blocks.snapshot import Snapshot
    from vbspider.engine import Engine
    from vbspider.render.sheet_cache import SheetCache

logger = logging.getLogger(__name__)
T = TypeVar("T")

STOPPED = "stopped"  # the reason of the pages that were under way when the crawl had to end


class Reader:
    """A page's faults come back as PageError values. A fault that every page would meet ends the crawl."""

    _readers: ClassVar[dict[Crawler, Reader]] = {}

    @classmethod
    def of(cls, crawler: Crawler) -> Reader:
        if crawler not in cls._readers:
            cls._readers[crawler] = cls(crawler)
        return cls._readers[crawler]

    def __init__(self, crawler: Crawler) -> None:
        if not is_asyncio_available():
            raise VbspiderError("vbspider needs asyncio: remove the TWISTED_REACTOR setting to get Scrapy's default")
        self._crawler = crawler
        self._snapshots: WeakKeyDictionary[Response, Snapshot | PageError] = WeakKeyDictionary()
        self._stopping: asyncio.Task[None] | None = None
        crawler.signals.connect(self._close, signals.spider_closed)

    @cached_property
    def engine(self) -> Engine:
        from vbspider.engine import Engine  # a crawl that renders nothing need not load it

        settings = self._crawler.settings
        return Engine(
            model_dir=str(settings.get("VB_MODEL_DIR") or "") or None,
            locale=settings.get("VB_LOCALE"),
            browser_path=settings.get("VB_BROWSER_PATH"),
            tabs=settings.getint("VB_TABS"),
            workers=settings.getint("VB_WORKERS"),
            timeout=settings.getfloat("VB_TIMEOUT"),
        )

    @cached_property
    def _sheets(self) -> SheetCache:
        from vbspider.render.sheet_cache import SheetCache

        return SheetCache()

    async def render(self, request: Request, response: Response) -> Snapshot | PageError:
        if response not in self._snapshots:
            self._snapshots[response] = await self._guarded(self._render(request, response))
        return self._snapshots[response]

    def analysis(self, page: Page, *, links: bool = False) -> asyncio.Task[Analysis | PageError]:
        """The page's one result. The first call starts the work, and decides whether links are collected."""
        if page.result is None:
            page.result = asyncio.create_task(self._guarded(self._analyse(page, links)))
        return page.result

    async def _render(self, request: Request, response: Response) -> Snapshot:
        from vbspider.scrapy_ext.stylesheets import CrawlStyles

        if response.status >= 300:
            raise PageError(f"the server answered {response.status}", "error_page")
        if not isinstance(response, HtmlResponse):
            raise PageError("it is not HTML", "not_html")
        if self._stopping:
            raise PageError("the crawl is ending", STOPPED)
        stored_at = request.meta.get("cache_timestamp") if "cached" in response.flags else None
        fetched_at = datetime.fromtimestamp(int(stored_at or time()), UTC)
        styles = CrawlStyles(self._crawler, self._sheets, request)
        snapshot = await self.engine.render(response.text, response.url, styles, fetched_at)
        self._crawler.stats.inc_value("vb/rendered/static")
        return snapshot

    async def _analyse(self, page: Page, links: bool) -> Analysis:
        assert page.response is not None
        snapshot = await self.render(page.response.request or Request(page.url), page.response)
        page.response = None
        if isinstance(snapshot, PageError):
            raise snapshot
        analysis = await self.engine.analyse(snapshot, page.page_type, links=links)
        stats = self._crawler.stats
        stats.inc_value("vb/pages")
        stats.inc_value(f"vb/detected/{analysis.detected}")
        for name, count in analysis.counts.items():
            stats.inc_value(f"vb/blocks/{name}", count)
        return analysis

    async def _guarded(self, work: Awaitable[T]) -> T | PageError:
        try:
            return await work
        except PageError as error:
            if error.__cause__:
                logger.debug("The cause of a page's failure", exc_info=error)
            return PageError(str(error), error.reason)  # without the traceback, whose frames hold the response
        except VbspiderError as error:
            if not self._stopping:
                logger.error("%s", error)
                closing = self._crawler.engine.close_spider_async(reason="vb_cannot_run", error=True)
                self._stopping = asyncio.create_task(closing)
            return PageError("the crawl is ending", STOPPED)

    async def _close(self) -> None:
        del self._readers[self._crawler]
        if "engine" in vars(self):
            self._sheets.close()
            await self.engine.close()
            for name, count in self.engine.counts.items():
                self._crawler.stats.set_value(f"vb/{name}", count)
