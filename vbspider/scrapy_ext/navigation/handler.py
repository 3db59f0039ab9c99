"""A download handler that hands each request to scrapy-playwright's, in a context of its own and behind our guards."""

from __future__ import annotations

import asyncio
import sys
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Any

from playwright.async_api import Error
from scrapy import Request
from scrapy.exceptions import DownloadFailedError, DownloadTimeoutError, IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from vbspider.errors import InputError, VbspiderError
from vbspider.fetch.guard import AddressRange
from vbspider.render.chromium.browser import CLOSE_SECONDS, START_SECONDS
from vbspider.render.renderer import DEADLINE
from vbspider.scrapy_ext.navigation.browser import ChromiumProvider, context_options
from vbspider.scrapy_ext.navigation.guard_proxy import GuardProxy
from vbspider.scrapy_ext.navigation.visit import TabVisit
from vbspider.scrapy_ext.network import CrawlNetwork
from vbspider.scrapy_ext.processor import PageProcessor

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class _TabNetwork(CrawlNetwork):
    """All that a tab loads goes through its context's proxy."""

    proxy: str | None = None

    def proxy_for(self, url: str) -> str | None:
        return self.proxy


class PlaywrightHandler:
    """Registered by name, so that the project's handlers for http and https stay as they are."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._processor = crawler, PageProcessor.of(crawler)
        self._seconds = crawler.settings.getfloat("VB_TIMEOUT") or DEADLINE
        self._tabs = asyncio.Semaphore(self._processor.engine.scripted_tabs)
        self._numbers = count()
        self._proxy = GuardProxy(self._processor.shared)
        self._inner = inner = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        self._provider = inner.browser_provider = ChromiumProvider(crawler.settings, inner.config)
        inner.browser_provider_cls = lambda _: self._provider
        inner.config.browser_type_name, inner.config.startup_context_kwargs = "chromium", {}
        inner.config.navigation_timeout_ms = 0  # a visit has its own deadline
        inner.config.download_timeout_secs = 1  # the browser never saves a file
        if "PLAYWRIGHT_PROCESS_REQUEST_HEADERS" not in crawler.settings:
            inner.process_request_headers = None  # the default gives the request's headers to other sites' frames

    async def download_request(self, request: Request) -> Response:
        """Playwright's errors become Scrapy's, which are retried."""
        try:
            async with self._tabs:
                return await self._download(request)
        except VbspiderError as error:
            self._processor.stop(error)
            raise IgnoreRequest("the crawl is ending") from None
        except TimeoutError:
            raise DownloadTimeoutError(
                "the page took more than DOWNLOAD_TIMEOUT to come, or VB_TIMEOUT to load"
            ) from None
        except Error as error:
            cause = error.message.splitlines()[0].replace("net::ERR_SOCKS_CONNECTION_FAILED", "no connection")
            raise DownloadFailedError(cause.removeprefix("Page.goto: ")) from None

    async def close(self) -> None:
        await self._inner.close()
        await self._proxy.close()

    async def _download(self, request: Request) -> Response:
        if sys.platform == "win32":  # scrapy-playwright drives its tabs from another thread there
            raise InputError("the playwright mode does not run on Windows: run the crawl under WSL")
        if self._processor.is_stopping:
            raise IgnoreRequest("the crawl is ending")
        options, name = context_options(self._crawler.settings, request), f"vbspider-{next(self._numbers)}"
        network = _TabNetwork(self._crawler, self._processor.shared, request, request.url)
        if options.get("proxy"):
            network.proxy = options["proxy"]["server"]
        elif not self._provider.is_remote:
            options["proxy"] = await self._guard_proxy(request)
        if agent := options.get("user_agent"):
            network.headers["user-agent"] = agent
        deadline = asyncio.timeout(2 * START_SECONDS)
        visit = TabVisit(request, network, self._processor.options, deadline, self._seconds)
        try:
            async with deadline:
                # A copy, because scrapy-playwright rewrites a request's headers, and JOBDIR could not store this meta.
                await self._inner.download_request(request.replace(meta=self._meta(request, name, options, visit)))
                return await self._response(request, visit)
        finally:
            if visit.gate:
                visit.gate.close()
            if wrapper := self._inner.context_wrappers.get(name):
                with suppress(Error, TimeoutError):
                    await asyncio.wait_for(wrapper.context.close(), CLOSE_SECONDS)

    async def _guard_proxy(self, request: Request) -> dict[str, str]:
        lowest = AddressRange.LINK_LOCAL
        if not self._crawler.settings.getbool("VB_ALLOW_PRIVATE"):
            lowest = await self._processor.shared.guard.page_range(request.url)
        return {"server": await self._proxy.url(lowest), "bypass": "<-loopback>"}

    def _meta(self, request: Request, name: str, options: dict[str, Any], visit: TabVisit) -> dict[str, Any]:
        settings, meta = self._crawler.settings, request.meta
        goto = {"wait_until": "load" if meta.get("playwright_page_methods") else "domcontentloaded"}
        if referer := request.headers.get("Referer"):
            goto["referer"] = referer.decode("latin-1")
        limits = {name.lower(): settings.getfloat(name) for name in ("DOWNLOAD_TIMEOUT", "DOWNLOAD_MAXSIZE")}
        return {
            **limits,
            **meta,
            "playwright": True,
            "playwright_page": None,
            "playwright_include_page": True,
            "playwright_context": name,
            "playwright_context_kwargs": options,
            "playwright_page_init_callback": visit.prepare,
            "playwright_page_goto_kwargs": goto | (meta.get("playwright_page_goto_kwargs") or {}),
        }

    async def _response(self, request: Request, visit: TabVisit) -> Response:
        if visit.gate and visit.gate.failure:
            raise visit.gate.failure
        if not (visit.gate and (answer := visit.gate.answer)):
            raise DownloadFailedError("the browser did not ask for the page")
        request.meta["download_latency"] = visit.gate.latency  # AutoThrottle is to go by the server, not by the scripts
        if visit.gate.is_page:
            self._processor.layouts.keep(request, await visit.read())
            headers = answer.headers.copy()
            headers.pop("Set-Cookie", None)  # the jar gets them as the scripts have left them
            headers["Content-Type"] = "text/html; charset=utf-8"
            body = (await visit.tab.content()).encode(errors="replace")
            answer = HtmlResponse(visit.tab.url, visit.traffic.status, headers, body, ["playwright"], encoding="utf-8")
        await visit.keep_cookies()
        return answer
