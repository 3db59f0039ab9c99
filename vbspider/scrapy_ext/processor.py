"""A crawl's engine. It renders and analyses each page once, and any component can await the result."""

from __future__ import annotations

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from threading import get_ident
from typing import TYPE_CHECKING, ClassVar, TypeVar
from weakref import WeakKeyDictionary, WeakSet

from scrapy import Request, signals
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.utils.asyncio import is_asyncio_available

from vbspider.errors import InputError, PageError, VbspiderError
from vbspider.fetch.decoding import TRUNCATED
from vbspider.fetch.guard import AddressGuard
from vbspider.fetch.network import SharedNetwork, origin
from vbspider.render.renderer import DEADLINE, Document
from vbspider.runtime.modes import MARKUP_FIRST
from vbspider.scrapy_ext.counting import PageCounts
from vbspider.scrapy_ext.network import CrawlNetwork, proxy_of, resolve
from vbspider.scrapy_ext.options import RenderOptions, browser_of
from vbspider.scrapy_ext.outcomes import is_our_spider
from vbspider.scrapy_ext.own_playwright import TabReader
from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.responses import (
    check_readable,
    document_of,
    fetch_time,
    has_run,
    is_from_service,
    is_truncated,
)
from vbspider.scrapy_ext.snapshots import load, place_of, store
from vbspider.scrapy_ext.stages import KeptLayout, has_own_stages, take_over

if TYPE_CHECKING:
    from playwright.async_api import Page as Tab
    from scrapy.crawler import Crawler

    from vbspider.analysis import Analysis
    from vbspider.render.renderer import Rendering
    from vbspider.runtime.auto_render import AnalysedPage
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

    @classmethod
    def behind(cls, response: Response) -> PageProcessor | None:
        """That of the running crawl which downloaded the response. One process may run several."""
        running = list(cls._processors.values())
        only = running[0] if len(running) == 1 else None
        return next((one for one in running if response.request and response.request in one._answered), only)

    def __init__(self, crawler: Crawler) -> None:
        if not is_asyncio_available():
            raise VbspiderError("vbspider needs asyncio: remove the TWISTED_REACTOR setting to get Scrapy's default")
        self.crawler = crawler
        self.shared = SharedNetwork(
            AddressGuard(resolve, enabled=not crawler.settings.getbool("VB_ALLOW_PRIVATE")), Counter()
        )
        self._renderings: WeakKeyDictionary[Response, Rendering | PageError] = WeakKeyDictionary()
        self._documents: WeakKeyDictionary[Response, Document] = WeakKeyDictionary()
        self._tab_renderings: WeakKeyDictionary[Request, Rendering | PageError] = WeakKeyDictionary()
        self._read_pages: WeakKeyDictionary[Response, list[Page]] = WeakKeyDictionary()  # of `read`, for reuse
        self._answered: WeakSet[Request] = WeakSet()
        self.loop: asyncio.AbstractEventLoop | None = None
        self._thread: int | None = None
        self._stopping: asyncio.Task[None] | None = None
        self._listeners = PageCounts(crawler), TabReader(crawler, self.read_tab)  # signals do not keep them alive
        crawler.signals.connect(self._check_settings, signals.spider_opened)
        crawler.signals.connect(self._received, signals.response_received)
        crawler.signals.connect(self._close, signals.spider_closed)

    @cached_property
    def options(self) -> RenderOptions:
        return RenderOptions(self.crawler)

    @cached_property
    def engine(self) -> Engine:
        from vbspider.runtime.engine import Engine  # a crawl that renders nothing need not load it

        settings = self.crawler.settings
        return Engine(
            model_dir=str(settings.get("VB_MODEL_DIR") or "") or None,
            locale=settings.get("VB_LOCALE"),
            browser_path=browser_of(settings),
            tabs=settings.getint("VB_TABS"),
            workers=settings.getint("VB_WORKERS"),
            timeout=settings.getfloat("VB_TIMEOUT"),
            mode=_engine_mode(self.options.mode),
            schema_org=settings.getbool("VB_SCHEMA_ORG"),
        )

    @cached_property
    def _keeps_layouts(self) -> bool:
        return has_own_stages(self.crawler.settings)

    @property
    def is_on_own_thread(self) -> bool:
        return self._thread == get_ident()

    @property
    def is_stopping(self) -> bool:
        return bool(self._stopping)

    def stop(self, error: VbspiderError) -> None:
        """End the crawl with one message, for a fault that every page would meet."""
        if not self._stopping:
            logger.error("%s", error)
            closing = self.crawler.engine.close_spider_async(reason="vb_cannot_run", error=True)
            self._stopping = asyncio.create_task(closing)

    def network(self, request: Request, response: Response) -> CrawlNetwork:
        return CrawlNetwork(self.crawler, self.shared, request, response.url)

    async def render(self, request: Request, response: Response) -> Rendering | PageError:
        if response not in self._renderings:
            self._renderings[response] = await self._guarded(self._render(request, response))
        return self._renderings[response]

    async def read_tab(self, request: Request, tab: Tab) -> None:
        """Note the layout of a project's own tab. If that fails, the HTML that it gave is laid out instead."""
        from vbspider.render.chromium.live_layout import read_page

        with suppress(Exception):  # the project's own download must not fail for our sake
            override = self.options.overrides.of(tab.url)
            async with asyncio.timeout(self.crawler.settings.getfloat("VB_TIMEOUT") or DEADLINE):
                rendering = await read_page(tab, fetch_time(), override.ignore, bool(override.fields))
                self.keep_layout(request, rendering)

    def keep_layout(self, request: Request, rendering: Rendering | PageError) -> None:
        """What was read in the tab that downloaded the page."""
        self._tab_renderings[request] = rendering

    async def read_open_tab(self, request: Request | None, response: Response) -> None:
        """A callback that was given its tab may have changed the page since it was last read."""
        if request and (tab := request.meta.get("playwright_page")) and not tab.is_closed():
            await self.read_tab(request, tab)
            self._renderings.pop(response, None)
            self._read_pages.pop(response, None)

    def analysis(self, page: Page, *, links: bool = False) -> asyncio.Task[Analysis | PageError]:
        """The page's one result, until its type is set anew. The first call starts it, and decides about links."""
        if page.result is None:
            page.analyse, page.has_links = self.analysis, links
            page.result = asyncio.create_task(self._guarded(self._analyse(page, page.asked_type)))
        elif page.result_type != page.asked_type:
            page.result = asyncio.create_task(self._guarded(self._retype(page, page.asked_type, page.result)))
        page.result_type = page.asked_type
        return page.result

    async def read(self, request: Request, response: Response, page_type: str, *, links: bool) -> Analysis | PageError:
        """As `analysis`, for a response that may be read again or yielded as a `Page`. Do not change the result."""
        self.options.schema.checked(page_type)
        await self.read_open_tab(request, response)
        if not (page := self._read_before(response, page_type, links)):
            page = Page(response, page_type)
            page.request = request
            self._read_pages.setdefault(response, []).append(page)
        return await asyncio.shield(self.analysis(page, links=links))

    def _read_before(self, response: Response, page_type: str, links: bool) -> Page | None:
        pages = self._read_pages.get(response, ())
        return next((one for one in pages if one.asked_type == page_type and one.has_links >= links), None)

    def _live(self, request: Request, response: Response) -> LivePage:
        from vbspider.runtime.engine import LivePage

        options, spider = self.options, self.crawler.spider
        mode, override = _engine_mode(options.mode_of(request)), options.overrides.of(response.url)
        can_run = response.url.startswith(("http://", "https://")) and not has_run(request, response)
        if is_from_service(request, response):  # its browser did not show them
            override = replace(override, ignore=(*override.ignore, "//noscript"))
        if not (document := self._documents.get(response)):
            document = self._documents[response] = document_of(response)
        return LivePage(
            document,
            self.network(request, response),
            fetch_time(request.meta.get("cache_timestamp") if "cached" in response.flags else None),
            mode if can_run or mode in MARKUP_FIRST else "static",
            options.waiting(request),
            override,
            TRUNCATED if is_truncated(response, document) else None,
            can_run,
            is_our_spider(spider) and getattr(spider, "page_type", None) == "product",
            bool(self.crawler.settings.get("VB_WARC_DIR")),
            bool(request.meta.get("vb_keep_html")),
        )

    async def _render(self, request: Request, response: Response) -> Rendering:
        check_readable(response)
        if self._stopping:
            raise PageError("the crawl is ending", STOPPED)
        await self._check_redirects(request, response.url)
        live = self._live(request, response)
        place = place_of(self.crawler, request, response, live) if "cached" in response.flags else None
        if place and (stored := load(place)):
            self.shared.counts["rendered/stored"] += 1
            return stored
        if request in self._tab_renderings:
            kept = _raised(self._tab_renderings[request])
            self.shared.counts["rendered/playwright" if kept.path == "playwright" else "rendered/own_tab"] += 1
            return kept
        rendering = await self.engine.lay_out(live)
        return replace(rendering, path="scripted") if has_run(request, response) else rendering

    async def _check_redirects(self, request: Request, url: str) -> None:
        """A project's plain request goes wherever Scrapy takes it, but what it finds there need not become an item."""
        hops = request.meta.get("redirect_urls")
        if hops and origin(url) != origin(hops[0]):
            for hop in hops:
                if not await self.shared.guard.allows(hop, url, proxy_of(request, url), unresolved=True):
                    self.shared.counts["blocked/address"] += 1
                    raise PageError("a redirect led to this private address: see VB_ALLOW_PRIVATE", "not_allowed")

    async def _analyse(self, page: Page, page_type: str) -> Analysis:
        response = page.response
        assert response is not None
        self.options.schema.checked(page_type)
        if (earlier := self._read_before(response, page_type, page.has_links)) and earlier is not page:
            analysis = _raised(await asyncio.shield(self.analysis(earlier)))
            page.response, page.path, page.layout = None, earlier.path, earlier.layout
            page.html, page.rendering = earlier.html, earlier.rendering
            return deepcopy(analysis)
        request = page.request or Request(page.url)
        first = await self.render(request, response)
        page.response = None
        first = _raised(first)
        live = self._live(request, response)
        place = place_of(self.crawler, request, response, live)
        del response  # Scrapy holds downloads back while responses are alive
        analysis, rendering = await self._read_as(page, page_type, live, first)
        if place and not rendering.final and rendering.path != "markup" and rendering.snapshot.layout:
            await asyncio.to_thread(store, place, rendering)
        request.meta["vb_path"] = rendering.path
        stats = self.crawler.stats
        stats.inc_value("vb/pages")
        stats.inc_value(f"vb/detected/{analysis.detected}")
        for name, count in analysis.counts.items():
            stats.inc_value(f"vb/blocks/{name}", count)
        return analysis

    async def _read_as(self, page: Page, page_type: str, live: LivePage, first: Rendering) -> AnalysedPage:
        read = await self.engine.read(live, first, page_type, links=page.has_links)
        page.path = read.rendering.path
        if live.is_recorded:
            page.html, page.rendering = live.document.html, read.rendering
        if self._keeps_layouts:
            page.layout = KeptLayout(self.engine, live, first, read.rendering)
        return read

    async def _retype(self, page: Page, page_type: str, result: Awaitable[Analysis | PageError]) -> Analysis:
        """Read a page again, with the pages that were joined to it, as the type that a component has set."""
        from vbspider.runtime.engine import rejection
        from vbspider.runtime.joining import can_continue

        self.options.schema.checked(page_type)
        earlier = _raised(await result)
        if page_type == earlier.item.page_type:
            return earlier
        if not page.layout:
            raise InputError("set a Page's type as you make it, or in a spider middleware or a pipeline below -10")
        analysis, _ = await self._read_as(page, page_type, page.layout.live, page.layout.first)
        self.crawler.stats.inc_value("vb/retyped")
        if error := rejection(analysis):
            raise error
        if page.following and not can_continue(analysis.item):
            page.following = []
            page.extra.pop("joined_urls", None)
        for later in page.following:
            later.page_type = page_type
        take_over(analysis.item, earlier.item, [_raised(await self.analysis(later)).item for later in page.following])
        return analysis

    async def _guarded(self, work: Awaitable[T]) -> T | PageError:
        try:
            return await work
        except PageError as error:
            if error.__cause__:
                logger.debug("The cause of a page's failure", exc_info=error)
            return PageError(str(error), error.reason)  # without the traceback, whose frames hold the response
        except VbspiderError as error:
            self.stop(error)
            return PageError("the crawl is ending", STOPPED)

    def _received(self, request: Request) -> None:
        self.loop, self._thread = asyncio.get_running_loop(), get_ident()
        self._answered.add(request)

    def _check_settings(self) -> None:
        try:
            schema = self.options.schema
            if is_our_spider(self.crawler.spider):
                schema.checked(getattr(self.crawler.spider, "page_type", "auto"))
        except VbspiderError as error:
            logger.error("%s", error)
            raise CloseSpider("vb_bad_input", error=True) from None

    async def _close(self) -> None:
        del self._processors[self.crawler]
        self.shared.cache.close()
        counts = self.shared.counts
        if "engine" in vars(self):
            await self.engine.close()
            counts += self.engine.counts
        for name, count in counts.items():
            self.crawler.stats.set_value(f"vb/{name}", count)


def _engine_mode(mode: str) -> str:
    """A page that another handler has downloaded is read in the way that comes nearest."""
    return "scripted" if mode == "playwright" else mode


def _raised(result: T | PageError) -> T:
    if isinstance(result, PageError):
        # A copy: the stored one would keep the caller's frame, and so the response that it is stored under.
        raise PageError(str(result), result.reason)
    return result
