"""Where a response's first layout comes from: the HTTP cache, the tab that downloaded it, or the engine."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from vbspider.errors import PageError
from vbspider.fetch.decoding import TRUNCATED
from vbspider.fetch.network import SharedNetwork, origin
from vbspider.render.renderer import DEADLINE, Document
from vbspider.runtime.modes import MARKUP_FIRST
from vbspider.scrapy_ext.network import CrawlNetwork, proxy_of
from vbspider.scrapy_ext.options import RenderOptions, engine_mode
from vbspider.scrapy_ext.outcomes import is_our_spider, unwrapped
from vbspider.scrapy_ext.responses import (
    check_readable,
    document_of,
    fetch_time,
    has_run,
    is_from_service,
    is_truncated,
)
from vbspider.scrapy_ext.snapshots import load, place_of

if TYPE_CHECKING:
    from playwright.async_api import Page as Tab
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.http import Response

    from vbspider.render.renderer import Rendering
    from vbspider.runtime.engine import Engine, LivePage


class ResponseLayouts:
    def __init__(self, crawler: Crawler, shared: SharedNetwork) -> None:
        self.crawler, self.shared = crawler, shared
        self._documents: WeakKeyDictionary[Response, Document] = WeakKeyDictionary()
        self._tab_renderings: WeakKeyDictionary[Request, Rendering | PageError] = WeakKeyDictionary()

    @cached_property
    def options(self) -> RenderOptions:
        return RenderOptions(self.crawler)

    def network(self, request: Request, response: Response) -> CrawlNetwork:
        return CrawlNetwork(self.crawler, self.shared, request, response.url)

    async def read_tab(self, request: Request, tab: Tab) -> None:
        """Note the layout of a project's own tab. If that fails, the HTML that it gave is laid out instead."""
        from vbspider.render.chromium.live_layout import read_page

        with suppress(Exception):  # the project's own download must not fail for our sake
            override = self.options.overrides.of(tab.url)
            async with asyncio.timeout(self.crawler.settings.getfloat("VB_TIMEOUT") or DEADLINE):
                rendering = await read_page(tab, fetch_time(), override.ignore, bool(override.fields))
                self.keep(request, rendering)

    def keep(self, request: Request, rendering: Rendering | PageError) -> None:
        """What was read in the tab that downloaded the page."""
        self._tab_renderings[request] = rendering

    def live(self, request: Request, response: Response) -> LivePage:
        from vbspider.runtime.engine import LivePage

        options, spider = self.options, self.crawler.spider
        mode, override = engine_mode(options.mode_of(request)), options.overrides.of(response.url)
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

    async def render(self, request: Request, response: Response, engine: Callable[[], Engine]) -> Rendering:
        """Raises PageError. The engine is asked for only if the page has no layout yet."""
        check_readable(response)
        await self._check_redirects(request, response.url)
        live = self.live(request, response)
        place = place_of(self.crawler, request, response, live) if "cached" in response.flags else None
        if place and (stored := load(place)):
            self.shared.counts["rendered/stored"] += 1
            return stored
        if request in self._tab_renderings:
            kept = unwrapped(self._tab_renderings[request])
            self.shared.counts["rendered/playwright" if kept.path == "playwright" else "rendered/own_tab"] += 1
            return kept
        rendering = await engine().lay_out(live)
        return replace(rendering, path="scripted") if has_run(request, response) else rendering

    async def _check_redirects(self, request: Request, url: str) -> None:
        """A project's plain request goes wherever Scrapy takes it, but what it finds there need not become an item."""
        hops = request.meta.get("redirect_urls")
        if hops and origin(url) != origin(hops[0]):
            for hop in hops:
                if not await self.shared.guard.allows(hop, url, proxy_of(request, url), unresolved=True):
                    self.shared.counts["blocked/address"] += 1
                    raise PageError("a redirect led to this private address: see VB_ALLOW_PRIVATE", "not_allowed")
