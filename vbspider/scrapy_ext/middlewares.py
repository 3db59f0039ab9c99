"""The render and segment steps."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.utils.httpobj import urlparse_cached

from vbspider.errors import PageError
from vbspider.fetch.addresses import without_password
from vbspider.fetch.network import origin
from vbspider.fetch.pauses import retry_after
from vbspider.render.scripts import is_shell
from vbspider.scrapy_ext.backlog import Backlog
from vbspider.scrapy_ext.compat import proxy_meta
from vbspider.scrapy_ext.credentials import Credentials
from vbspider.scrapy_ext.network import header_list, proxy_of
from vbspider.scrapy_ext.options import HANDLER
from vbspider.scrapy_ext.outcomes import is_our_spider
from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.parse_command import prepare_pages
from vbspider.scrapy_ext.processor import PageProcessor
from vbspider.scrapy_ext.routes import with_route

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class Component:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.processor = PageProcessor.of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class GuardMiddleware(Component):
    """Stops a public page's redirect or link to a private address, for the requests that are rendered up front.

    It also keeps a site's headers from other hosts.

    It comes before the robots.txt middleware, which would be the first to ask at that address, and past any proxy.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._obeys = crawler.settings.getbool("ROBOTSTXT_OBEY")
        self._proxies: dict[str, tuple[dict[str, Any], bytes | None]] = {}
        self._credentials = Credentials(crawler.settings)
        crawler.signals.connect(self._downloaded, signals.response_downloaded)

    async def process_request(self, request: Request) -> None:
        meta = request.meta
        is_ours = bool(meta.get("is_robotstxt_request") or meta.get("vb_index") or self.processor.options.asks(request))
        self._credentials.confine(request, is_ours=is_ours)
        if self._obeys:
            self._lend_proxy(request)
        if is_ours:
            await self._guard(request)

    def _downloaded(self, response: Response, request: Request) -> None:
        if request.meta.get("vb_resource") and retry_after(response.status, header_list(response.headers)):
            request.meta["dont_retry"] = True  # Scrapy would at once. The page's `Network` does so after the pause.

    def _lend_proxy(self, request: Request) -> None:
        """Send a host's robots.txt the way of the request that calls for it."""
        meta, host = request.meta, urlparse_cached(request).netloc
        if keys := proxy_meta(request):
            self._proxies[host] = keys, request.headers.get("Proxy-Authorization")
        elif meta.get("is_robotstxt_request") and "redirect_urls" not in meta and host in self._proxies:
            keys, login = self._proxies[host]
            meta.update(keys)
            if login:
                request.headers["Proxy-Authorization"] = login

    async def _guard(self, request: Request) -> None:
        hops = request.meta.get("redirect_urls")
        referer = request.meta.get("vb_source") or (request.headers.get("Referer") or b"").decode("latin-1")
        if not (hops or referer) or request.meta.get("vb_resource") or not request.url.startswith("http"):
            return
        if hops and origin(request.url) == origin(hops[0]):  # back from a sign-in service
            return
        source = hops[-1] if hops else referer
        offline = self.crawler.settings.getbool("HTTPCACHE_ENABLED")
        shared, proxy = self.processor.shared, proxy_of(request, request.url)
        if not await shared.guard.allows(source, request.url, proxy, unresolved=offline):
            shared.counts["blocked/address"] += 1
            raise IgnoreRequest(f"{request.url} is at a private address or none: see VB_ALLOW_PRIVATE")


class RenderMiddleware(Component):
    """Lays out the pages that a request, spider or pattern asks for, and leaves the response's body as it came.

    Such a page counts towards CONCURRENT_REQUESTS until it is laid out, so downloads keep pace with the browser.
    """

    async def process_response(self, request: Request, response: Response) -> Response:
        # A project's own tab has been read already, or will be again when its callback has done with it.
        if self.processor.options.asks(request) and "playwright" not in response.flags:
            response = with_route(response, request)
            if response.status == 404 and is_our_spider(self.crawler.spider):
                return await self._shown_anyway(request, response) or response
            await self.processor.render(request, response)
        return response

    async def _shown_anyway(self, request: Request, response: Response) -> Response | None:
        """A static host answers 404 with an application's shell for each of its routes."""
        if not (isinstance(response, HtmlResponse) and is_shell(response.text, response.url)):
            return None
        found = response.replace(status=200)
        read = await self.processor.read(request, found, getattr(self.crawler.spider, "page_type", "auto"), links=True)
        return None if isinstance(read, PageError) or not read.shows_a_thing else found


class PlaywrightMiddleware(Component):
    """Sends the pages of the playwright mode to its handler.

    The handler's name is part of a request's fingerprint. So it stands in the meta from here to the downloader and
    back: the HTTP cache keeps these pages apart, while the duplicate filter never sees the name on a redirect.
    """

    def process_request(self, request: Request) -> None:
        if self.processor.options.navigates(request):
            request.meta["download_handler"] = HANDLER

    def process_response(self, request: Request, response: Response) -> Response:
        if self._release(request) and "cached" in response.flags and "playwright" not in response.flags:
            response.flags.append("playwright")  # a cache need not keep flags
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._release(request)

    def _release(self, request: Request) -> bool:
        return request.meta.get("download_handler") == HANDLER and bool(request.meta.pop("download_handler"))


class SegmentMiddleware(Component):
    """Sends each `Page` that a callback yields to be segmented, rendering it first if that is still to do."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._backlog = Backlog(crawler, lambda: self.processor.waiting)

    async def process_spider_output(self, response: Response | None, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, Page):
                if output.response:  # now, before the callback goes on to close its tab
                    await self.processor.read_open_tab(output.request, output.response)
                self.processor.analysis(output)  # not awaited: the callback's other output need not wait for it
                self._backlog.check()
            elif isinstance(output, Request) and response and self._is_guarded(output, response):
                # A page can have its Referer left out, and with it the guard's knowledge of who asks.
                output.meta["vb_source"] = without_password(response.url)
            yield output
        if response:
            await prepare_pages(response, self.processor)

    def _is_guarded(self, request: Request, source: Response) -> bool:
        return source.url.startswith("http") and bool(
            request.meta.get("vb_index") or self.processor.options.asks(request)
        )
