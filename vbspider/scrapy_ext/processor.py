"""A crawl's engine. It renders and analyses each page once, and any component can await the result."""

from __future__ import annotations

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from time import time
from typing import TYPE_CHECKING, ClassVar, TypeVar
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.exceptions import CloseSpider
from scrapy.http import HtmlResponse, Response
from scrapy.utils.asyncio import is_asyncio_available

from vbspider.errors import PageError, VbspiderError
from vbspider.fetch.decoding import NOT_MARKUP, TRUNCATED, decode_page, lacks_ending
from vbspider.fetch.guard import AddressGuard
from vbspider.fetch.network import SharedNetwork, origin
from vbspider.render.renderer import DEADLINE, Document
from vbspider.runtime.modes import MARKUP_FIRST
from vbspider.scrapy_ext.counting import PageCounts
from vbspider.scrapy_ext.network import CrawlNetwork, header_list, proxy_of, resolve
from vbspider.scrapy_ext.options import RenderOptions, browser_of
from vbspider.scrapy_ext.outcomes import is_our_spider
from vbspider.scrapy_ext.own_playwright import TabReader
from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.snapshots import load, place_of, store

if TYPE_CHECKING:
    from playwright.async_api import Page as Tab
    from scrapy.crawler import Crawler

    from vbspider.analysis import Analysis
    from vbspider.render.renderer import Rendering
    from vbspider.runtime.engine import Engine, LivePage

logger = logging.getLogger(__name__)
T = TypeVar("T")

STOPPED = "stopped"  # the reason of the pages that were under way when the crawl had to end


class PageProcessor:
    """A page's faults come back as PageError values. A fault that every page would meet ends the crawl."""

    _processors: ClassVar[dict[Crawler, PageProcessor]] = {}

    @classmethod
    def of(cls, crawler: Crawler) -> PageProcessor:
        if crawler not in cls._processors:
            cls._processors[crawler] = cls(crawler)
        return cls._processors[crawler]

    def __init__(self, crawler: Crawler) -> None:
        if not is_asyncio_available():
            raise VbspiderError("vbspider needs asyncio: remove the TWISTED_REACTOR setting to get Scrapy's default")
        self._crawler = crawler
        self.shared = SharedNetwork(
            AddressGuard(resolve, enabled=not crawler.settings.getbool("VB_ALLOW_PRIVATE")), Counter()
        )
        self._renderings: WeakKeyDictionary[Response, Rendering | PageError] = WeakKeyDictionary()
        self._documents: WeakKeyDictionary[Response, Document] = WeakKeyDictionary()
        self._tab_renderings: WeakKeyDictionary[Request, Rendering] = WeakKeyDictionary()
        self._stopping: asyncio.Task[None] | None = None
        self._listeners = PageCounts(crawler), TabReader(crawler, self.read_tab)  # signals do not keep them alive
        crawler.signals.connect(self._check_settings, signals.spider_opened)
        crawler.signals.connect(self._close, signals.spider_closed)

    @cached_property
    def options(self) -> RenderOptions:
        return RenderOptions(self._crawler)

    @cached_property
    def engine(self) -> Engine:
        from vbspider.runtime.engine import Engine  # a crawl that renders nothing need not load it

        settings = self._crawler.settings
        return Engine(
            model_dir=str(settings.get("VB_MODEL_DIR") or "") or None,
            locale=settings.get("VB_LOCALE"),
            browser_path=browser_of(settings),
            tabs=settings.getint("VB_TABS"),
            workers=settings.getint("VB_WORKERS"),
            timeout=settings.getfloat("VB_TIMEOUT"),
            mode=self.options.mode,
            schema_org=settings.getbool("VB_SCHEMA_ORG"),
        )

    def network(self, request: Request, response: Response) -> CrawlNetwork:
        return CrawlNetwork(self._crawler, self.shared, request, response.url)

    async def render(self, request: Request, response: Response) -> Rendering | PageError:
        if response not in self._renderings:
            self._renderings[response] = await self._guarded(self._render(request, response))
        return self._renderings[response]

    async def read_tab(self, request: Request, tab: Tab) -> None:
        """Note the layout of a project's own tab. If that fails, the HTML that it gave is laid out instead."""
        from vbspider.render.chromium.live_layout import read_page

        with suppress(Exception):  # the project's own download must not fail for our sake
            override = self.options.overrides.of(tab.url)
            async with asyncio.timeout(self._crawler.settings.getfloat("VB_TIMEOUT") or DEADLINE):
                self._tab_renderings[request] = await read_page(tab, _time(), override.ignore, bool(override.fields))

    def analysis(self, page: Page, *, links: bool = False) -> asyncio.Task[Analysis | PageError]:
        """The page's one result. The first call starts the work, and decides whether links are collected."""
        if page.result is None:
            page.result = asyncio.create_task(self._guarded(self._analyse(page, links)))
        return page.result

    def _live(self, request: Request, response: Response) -> LivePage:
        from vbspider.render.chromium.scripted import Waiting
        from vbspider.runtime.engine import LivePage

        assert isinstance(response, HtmlResponse)
        options, spider = self.options, self._crawler.spider
        mode = options.mode_of(request)
        can_run = response.url.startswith(("http://", "https://")) and not _has_run(request, response)
        if not (document := self._documents.get(response)):
            encoding, html = decode_page(response.body, f"charset={response.encoding}")
            document = self._documents[response] = Document(response.url, html, header_list(response.headers), encoding)
        flags = set(response.flags)
        cut = flags & {"dataloss", "download_stopped"} or ("partial" in flags and lacks_ending(document.html))
        return LivePage(
            document,
            self.network(request, response),
            _time(request.meta.get("cache_timestamp") if "cached" in response.flags else None),
            mode if can_run or mode in MARKUP_FIRST else "static",
            Waiting(options.seconds, options.scrolls, options.selector(request)),
            options.overrides.of(response.url),
            TRUNCATED if cut else None,
            can_run,
            is_our_spider(spider) and getattr(spider, "page_type", None) == "product",
            bool(self._crawler.settings.get("VB_WARC_DIR")),
        )

    async def _render(self, request: Request, response: Response) -> Rendering:
        if response.status >= 300:
            raise PageError(f"the server answered {response.status}", "error_page")
        if not isinstance(response, HtmlResponse) or NOT_MARKUP.match(response.body):
            raise PageError("it is not HTML", "not_html")
        if self._stopping:
            raise PageError("the crawl is ending", STOPPED)
        await self._check_redirects(request, response.url)
        live = self._live(request, response)
        place = place_of(self._crawler, request, response, live) if "cached" in response.flags else None
        if place and (stored := load(place)):
            self.shared.counts["rendered/stored"] += 1
            return stored
        if request in self._tab_renderings:
            self.shared.counts["rendered/own_tab"] += 1
            return self._tab_renderings[request]
        rendering = await self.engine.lay_out(live)
        return replace(rendering, path="scripted") if _has_run(request, response) else rendering

    async def _check_redirects(self, request: Request, url: str) -> None:
        """A project's plain request goes wherever Scrapy takes it, but what it finds there need not become an item."""
        hops = request.meta.get("redirect_urls")
        if hops and origin(url) != origin(hops[0]):
            for hop in hops:
                if not await self.shared.guard.allows(hop, url, proxy_of(request, url), unresolved=True):
                    self.shared.counts["blocked/address"] += 1
                    raise PageError("a redirect led to this private address: see VB_ALLOW_PRIVATE", "not_allowed")

    async def _analyse(self, page: Page, links: bool) -> Analysis:
        response = page.response
        assert response is not None
        self.options.schema.checked(page.page_type)
        request = response.request or Request(page.url)
        first = await self.render(request, response)
        page.response = None
        if isinstance(first, PageError):
            # A copy: the stored one would keep this frame, and so the response that it is stored under.
            raise PageError(str(first), first.reason)
        live = self._live(request, response)
        place = place_of(self._crawler, request, response, live)
        del response  # Scrapy holds downloads back while responses are alive
        analysis, rendering = await self.engine.read(live, first, page.page_type, links=links)
        if place and not rendering.final and rendering.path != "markup" and rendering.snapshot.layout:
            await asyncio.to_thread(store, place, rendering)
        page.path = request.meta["vb_path"] = rendering.path
        if live.is_recorded:
            page.html, page.rendering = live.document.html, rendering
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

    def _check_settings(self) -> None:
        try:
            schema = self.options.schema
            if is_our_spider(self._crawler.spider):
                schema.checked(getattr(self._crawler.spider, "page_type", "auto"))
        except VbspiderError as error:
            logger.error("%s", error)
            raise CloseSpider("vb_bad_input", error=True) from None

    async def _close(self) -> None:
        del self._processors[self._crawler]
        self.shared.cache.close()
        counts = self.shared.counts
        if "engine" in vars(self):
            await self.engine.close()
            counts += self.engine.counts
        for name, count in counts.items():
            self._crawler.stats.set_value(f"vb/{name}", count)


def _time(stamp: float | None = None) -> datetime:
    return datetime.fromtimestamp(int(stamp or time()), UTC)


def _has_run(request: Request, response: Response) -> bool:
    """Whether the body is what the project's own browser made of the page, so that its scripts must not run again."""
    return "playwright" in response.flags or bool(request.meta.get("playwright") and "cached" in response.flags)
