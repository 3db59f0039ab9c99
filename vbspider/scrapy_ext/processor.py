"""A crawl's engine. It renders and analyses each page once, and any component can await the result."""

from __future__ import annotations

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable
from copy import deepcopy
from functools import cached_property
from threading import get_ident
from typing import TYPE_CHECKING, ClassVar, TypeVar
from weakref import WeakKeyDictionary, WeakSet

from scrapy import Request, signals
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.utils.asyncio import is_asyncio_available

from vbspider.errors import InputError, PageError, VbspiderError
from vbspider.fetch.guard import AddressGuard
from vbspider.fetch.network import SharedNetwork
from vbspider.scrapy_ext.counting import PageCounts
from vbspider.scrapy_ext.layouts import ResponseLayouts
from vbspider.scrapy_ext.network import resolve
from vbspider.scrapy_ext.options import RenderOptions, browser_of, engine_mode
from vbspider.scrapy_ext.outcomes import is_our_spider, unwrapped
from vbspider.scrapy_ext.own_playwright import TabReader
from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.snapshots import place_of, store
from vbspider.scrapy_ext.stages import KeptLayout, has_own_stages, take_over

if TYPE_CHECKING:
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
        self.layouts = ResponseLayouts(crawler, self.shared)
        self._renderings: WeakKeyDictionary[Response, Rendering | PageError] = WeakKeyDictionary()
        self._read_pages: WeakKeyDictionary[Response, list[Page]] = WeakKeyDictionary()  # of `read`, for reuse
        self._answered: WeakSet[Request] = WeakSet()
        self.loop: asyncio.AbstractEventLoop | None = None
        self._thread: int | None = None
        self._stopping: asyncio.Task[None] | None = None
        self._listeners = (
            PageCounts(crawler),
            TabReader(crawler, self.layouts.read_tab),
        )  # signals do not keep them alive
        crawler.signals.connect(self._check_settings, signals.spider_opened)
        crawler.signals.connect(self._received, signals.response_received)
        crawler.signals.connect(self._close, signals.spider_closed)

    @property
    def options(self) -> RenderOptions:
        return self.layouts.options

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
            mode=engine_mode(self.options.mode),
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

    async def render(self, request: Request, response: Response) -> Rendering | PageError:
        if response not in self._renderings:
            self._renderings[response] = await self._guarded(self._render(request, response))
        return self._renderings[response]

    async def read_open_tab(self, request: Request | None, response: Response) -> None:
        """A callback that was given its tab may have changed the page since it was last read."""
        if request and (tab := request.meta.get("playwright_page")) and not tab.is_closed():
            await self.layouts.read_tab(request, tab)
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

    async def _render(self, request: Request, response: Response) -> Rendering:
        if self._stopping:
            raise PageError("the crawl is ending", STOPPED)
        return await self.layouts.render(request, response, lambda: self.engine)

    async def _analyse(self, page: Page, page_type: str) -> Analysis:
        response = page.response
        assert response is not None
        self.options.schema.checked(page_type)
        if (earlier := self._read_before(response, page_type, page.has_links)) and earlier is not page:
            analysis = unwrapped(await asyncio.shield(self.analysis(earlier)))
            page.response = page.request = None
            page.path, page.layout = earlier.path, earlier.layout
            page.html, page.rendering = earlier.html, earlier.rendering
            return deepcopy(analysis)
        request = page.request or Request(page.url)
        first = await self.render(request, response)
        page.response = page.request = None
        first = unwrapped(first)
        live = self.layouts.live(request, response)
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
        earlier = unwrapped(await result)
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
        take_over(analysis.item, earlier.item, [unwrapped(await self.analysis(later)).item for later in page.following])
        return analysis

    async def _guarded(self, work: Awaitable[T]) -> T | PageError:
        try:
            return await work
        except PageError as error:
            if error.__cause__ or hasattr(error, "__notes__"):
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
