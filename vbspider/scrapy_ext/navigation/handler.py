"""A download handler that hands each request to scrapy-playwright's, with a tab of its own and behind our guards."""

from __future__ import annotations

import asyncio
import math
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

from playwright.async_api import Error
from scrapy import Request
from scrapy.exceptions import DownloadFailedError, DownloadTimeoutError, IgnoreRequest
from scrapy.http import HtmlResponse, Response

from vbspider.errors import InputError, PageError, VbspiderError
from vbspider.fetch.guard import AddressRange
from vbspider.render.chromium.browser import CLOSE_SECONDS
from vbspider.render.chromium.driven import DrivenTab
from vbspider.render.renderer import DEADLINE
from vbspider.scrapy_ext.navigation.browser import OnlineBrowser, OnlineTabs, TabContext, context_options
from vbspider.scrapy_ext.navigation.guard_proxy import GuardProxy
from vbspider.scrapy_ext.navigation.visit import TabVisit
from vbspider.scrapy_ext.network import CrawlNetwork
from vbspider.scrapy_ext.playwright_compat import handler_without_browser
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
        self._proxy = GuardProxy(self._processor.shared)
        self._inner = handler_without_browser(crawler)
        self._browser = OnlineBrowser(crawler.settings)
        self._browser.counts = self._processor.shared.counts
        tabs = self._processor.engine.scripted_tabs
        self._tabs = OnlineTabs(min(tabs, crawler.settings.getint("PLAYWRIGHT_MAX_CONTEXTS") or tabs), self._browser)

    async def download_request(self, request: Request) -> Response:
        """Playwright's errors become Scrapy's, which are retried."""
        try:
            return await self._download(request)
        except PageError as error:
            if error.reason == "crash":  # it has had its retries
                raise
            if error.reason == "timeout":
                raise DownloadTimeoutError(
                    "the page took more than DOWNLOAD_TIMEOUT to come, or VB_TIMEOUT to load"
                ) from None
            raise DownloadFailedError(str(error)) from None
        except VbspiderError as error:
            self._processor.stop(error)
            raise IgnoreRequest("the crawl is ending") from None
        except Error as error:
            cause = error.message.splitlines()[0].replace("net::ERR_SOCKS_CONNECTION_FAILED", "no connection")
            raise DownloadFailedError(cause.removeprefix("Page.goto: ")) from None

    async def close(self) -> None:
        await self._browser.close()
        await self._inner.close()
        await self._proxy.close()

    async def _download(self, request: Request) -> Response:
        if sys.platform == "win32":  # scrapy-playwright drives its tabs from another thread there
            raise InputError("the playwright mode does not run on Windows: run the crawl under WSL")
        options = context_options(self._crawler.settings, request)
        network = _TabNetwork(self._crawler, self._processor.shared, request, request.url)
        if options.get("proxy"):
            network.proxy = options["proxy"]["server"]
        elif not self._browser.is_remote:
            options["proxy"] = await self._guard_proxy(request)
        if agent := options.get("user_agent"):
            network.headers["user-agent"] = agent
        result = await self._tabs.retrying(partial(self._visit, request, network), self._seconds, TabContext(options))
        if isinstance(result, Exception):
            raise result
        return result

    async def _visit(self, request: Request, network: _TabNetwork, tab: DrivenTab) -> Response | Exception:
        """A fault that the tab outlives is returned. The pool takes one that is raised for a crash."""
        if self._processor.is_stopping:
            return IgnoreRequest("the crawl is ending")
        visit = TabVisit(request, network, self._processor.options, tab, self._seconds)
        # A copy, because scrapy-playwright rewrites a request's headers, and JOBDIR could not store this meta.
        sent = request.replace(meta=self._meta(request, visit))
        try:
            # The visit moves its own deadline. The tab's ends it as soon as the tab dies.
            async with tab.within(math.inf), asyncio.timeout(sent.meta["download_timeout"]) as visit.deadline:
                await self._inner.download_request(sent)
                return await self._response(request, visit)
        except TimeoutError:
            raise
        except Exception as error:
            async with tab.within(CLOSE_SECONDS):
                await tab.session.send("Target.getTargetInfo")
            return error
        finally:
            if visit.gate:
                visit.gate.close()

    async def _guard_proxy(self, request: Request) -> dict[str, str]:
        lowest = AddressRange.LINK_LOCAL
        if not self._crawler.settings.getbool("VB_ALLOW_PRIVATE"):
            lowest = await self._processor.shared.guard.page_range(request.url)
        return {"server": await self._proxy.url(lowest), "bypass": "<-loopback>"}

    def _meta(self, request: Request, visit: TabVisit) -> dict[str, Any]:
        settings, meta = self._crawler.settings, request.meta
        goto = {"wait_until": "load" if meta.get("playwright_page_methods") else "domcontentloaded"}
        if referer := request.headers.get("Referer"):
            goto["referer"] = referer.decode("latin-1")
        limits = {name.lower(): settings.getfloat(name) for name in ("DOWNLOAD_TIMEOUT", "DOWNLOAD_MAXSIZE")}
        return {
            **limits,
            **meta,
            "playwright": True,
            "playwright_page": visit.tab,
            "playwright_include_page": True,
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
