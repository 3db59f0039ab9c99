"""A crawl's engine. It renders and analyses each page once, and any component can await the result."""

from __future__ import annotations

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable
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
from vbspider.fetch.guard import AddressGuard
from vbspider.fetch.network import SharedNetwork
from vbspider.runtime.learning import SiteLearner
from vbspider.runtime.profile_store import ProfileFolder, ProfileStore
from vbspider.scrapy_ext.counting import PageCounts
from vbspider.scrapy_ext.layouts import ResponseLayouts
from vbspider.scrapy_ext.network import resolve
from vbspider.scrapy_ext.options import RenderOptions, browser_of, engine_mode
from vbspider.scrapy_ext.outcomes import is_our_spider, page_incomplete, unwrapped
from vbspider.scrapy_ext.own_playwright import TabReader
from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.snapshots import place_of, store
from vbspider.scrapy_ext.stages import KeptLayout, has_own_stages, take_over
from vbspider.scrapy_ext.waiting import StallWatch

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from vbspider.analysis import Analysis
    from vbspider.render.renderer import Rendering
    from vbspider.runtime.auto_render import AnalysedPage
    from vbspider.runtime.engine import Engine, LivePage
    from vbspider.schema.items import Item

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
        self._under_way = 0  # pages that are being rendered or analysed
        state_dir = crawler.settings.get("VB_STATE_DIR")
        self.profile_store: ProfileStore | None = ProfileFolder(state_dir) if state_dir else None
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
    def learner(self) -> SiteLearner:
        return SiteLearner(self.engine.workers, self.profile_store)

    @cached_property
    def _stall_watch(self) -> StallWatch:
        return StallWatch(self.crawler, self.learner, lambda: self._under_way > 0)

    @property
    def waiting(self) -> int:
        """The pages that wait for their site's profile."""
        return self.learner.waiting if "learner" in vars(self) else 0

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

    async def settle(self, page: Page) -> bool:
        """Wait for the profile of the page's site, if that may change its analysis. Gives whether it did."""
        result, pages = await self.analysis(page), [page, *page.following]
        if isinstance(result, PageError) or not page.layout:
            return False
        profiles = await asyncio.gather(*map(self._new_profile, pages))
        if any(profiles):
            # The first page's item holds the others', so it is read again whichever of them has changed.
            again = {one: new or one.profile for one, new in zip(pages, profiles, strict=True) if new or one is page}
            await self._guarded(self._read_again(page, again))
        for one in () if self._keeps_layouts else pages:
            one.layout = None
        return any(profiles)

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
            page.profile, page.sampled = earlier.profile, earlier.sampled
            return deepcopy(analysis)
        request = page.request or Request(page.url)
        first = await self.render(request, response)
        page.response = page.request = None
        first = unwrapped(first)
        live = self.layouts.live(request, response)
        place = place_of(self.crawler, request, response, live)
        del response  # Scrapy holds downloads back while responses are alive
        analysis, rendering = await self._read_as(page, page_type, live, first)
        if page.profile is not None:
            page.sampled = self.learner.enter(
                page.url, analysis, len(live.document.html) + len(rendering.snapshot.layout)
            )
        if place and not rendering.final and rendering.path != "markup" and rendering.snapshot.layout:
            await asyncio.to_thread(store, place, rendering)
        request.meta["vb_path"] = rendering.path
        stats = self.crawler.stats
        stats.inc_value("vb/pages")
        if reason := analysis.item.incomplete:
            self.crawler.signals.send_catch_log(page_incomplete, url=page.url, reason=reason)
        stats.inc_value(f"vb/detected/{analysis.detected}")
        for name, count in analysis.counts.items():
            stats.inc_value(f"vb/blocks/{name}", count)
        return analysis

    async def _read_as(self, page: Page, page_type: str, live: LivePage, first: Rendering) -> AnalysedPage:
        if self.options.learns and page.profile is None:
            page.profile = self.learner.profile(page.url)
        read = await self.engine.read(replace(live, profile=page.profile), first, page_type, links=page.has_links)
        page.path = read.rendering.path
        if live.is_recorded:
            page.html, page.rendering = live.document.html, read.rendering
        if self._keeps_layouts or self.options.learns:
            page.layout = KeptLayout(self.engine, live, first, read.rendering)
        return read

    async def _new_profile(self, page: Page) -> bytes | None:
        sampled, page.sampled = page.sampled, None
        if not sampled or isinstance(analysis := await self.analysis(page), PageError):
            return None
        self._stall_watch.start()
        return await self.learner.wait(sampled, analysis)

    async def _read_again(self, first: Page, profiles: dict[Page, bytes | None]) -> None:
        """Each page's analysis changes in place, since the spider holds it too."""
        analyses = {}
        for page, profile in profiles.items():
            assert page.layout
            job = replace(page.layout.live, profile=profile).job(page.layout.final, page.asked_type)
            analyses[page] = await self.engine.analyse(job, page.layout.final)
        earlier = unwrapped(await self.analysis(first)).item
        for page, analysis in analyses.items():
            page.profile = profiles[page]
            held = unwrapped(await self.analysis(page))
            analysis.links, analysis.item.next_url = held.links, held.item.next_url  # the spider has vetted these
            vars(held).update(vars(analysis))
        self.crawler.stats.inc_value("vb/read_again", len(analyses))
        await self._join_again(first, unwrapped(await self.analysis(first)), earlier)

    async def _retype(self, page: Page, page_type: str, result: Awaitable[Analysis | PageError]) -> Analysis:
        """Read a page again, with the pages that were joined to it, as the type that a component has set."""
        from vbspider.runtime.engine import rejection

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
        page.sampled = None  # the profile was to judge its earlier reading
        await self._join_again(page, analysis, earlier.item)
        return analysis

    async def _join_again(self, page: Page, analysis: Analysis, earlier: Item) -> None:
        from vbspider.runtime.joining import can_continue

        if page.following and not can_continue(analysis.item):
            page.following = []
            page.extra.pop("joined_urls", None)
        for later in page.following:
            later.page_type = analysis.item.page_type
        take_over(analysis, earlier, [unwrapped(await self.analysis(later)) for later in page.following])

    async def _guarded(self, work: Awaitable[T]) -> T | PageError:
        self._under_way += 1
        try:
            return await work
        except PageError as error:
            if error.__cause__ or hasattr(error, "__notes__"):
                logger.debug("The cause of a page's failure", exc_info=error)
            return PageError(str(error), error.reason)  # without the traceback, whose frames hold the response
        except VbspiderError as error:
            self.stop(error)
            return PageError("the crawl is ending", STOPPED)
        finally:
            self._under_way -= 1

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
        if "learner" in vars(self) and not self._stopping:
            await self.learner.finish()
        if "engine" in vars(self):
            await self.engine.close()
            counts += self.engine.counts
        for name, count in counts.items():
            self.crawler.stats.set_value(f"vb/{name}", count)
