"""What pages load goes through Scrapy, so that its proxies, cookies, robots.txt, retries and cache apply to it."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from http.cookiejar import CookieJar
from math import inf
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.reactor import is_reactor_installed

from vbspider.fetch.cookies import cookies_for, keep_cookies
from vbspider.fetch.guard import system_resolve
from vbspider.fetch.network import (
    EVERYWHERE,
    Cookie,
    Forbidden,
    Network,
    ResourceRequest,
    ResourceResponse,
    SharedNetwork,
    environment_proxy,
    origin,
)
from vbspider.fetch.sheet_cache import DOWNLOAD_SECONDS
from vbspider.fetch.styles import MAX_SHEET_BYTES
from vbspider.render.scripts import is_own
from vbspider.scrapy_ext.compat import has_own_proxy, proxy_meta

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Headers

STYLES_SLOT = "vb_styles"
data_paused = object()  # a signal: a site has answered the data request of `page` by asking for a pause of `seconds`
META = {
    "allow_offsite": True,
    "dont_redirect": True,  # each hop has to pass the guard
    "download_slot": STYLES_SLOT,
    "autothrottle_dont_adjust_delay": True,
    "download_maxsize": MAX_SHEET_BYTES,
    "max_retry_times": 1,
}


def header_list(headers: Headers) -> list[tuple[str, str]]:
    return [(name.decode("latin-1"), value.decode("latin-1")) for name in headers for value in headers.getlist(name)]


def proxy_of(request: Request, url: str) -> str | None:
    """The proxy for `url` on behalf of that request. One from the environment is chosen anew for each address."""
    return request.meta["proxy"] if has_own_proxy(request) else environment_proxy(url)


async def resolve(name: str) -> Sequence[str]:
    """Through Scrapy's resolver, whose cache then gives the connection the same addresses."""
    if not is_reactor_installed():
        return await system_resolve(name)
    from twisted.internet import reactor

    receiver = _Receiver()
    reactor.nameResolver.resolveHostName(receiver, name)
    await receiver.done.wait()
    return receiver.addresses


class _Receiver:
    """Twisted's IResolutionReceiver."""

    def __init__(self) -> None:
        self.addresses: list[str] = []
        self.done = asyncio.Event()

    def resolutionBegan(self, resolution: object) -> None:
        pass

    def addressResolved(self, address: Any) -> None:
        self.addresses.append(address.host)

    def resolutionComplete(self) -> None:
        self.done.set()


class CrawlNetwork(Network):
    """Requests made the way that the page's own was."""

    def __init__(self, crawler: Crawler, shared: SharedNetwork, page: Request, url: str) -> None:
        super().__init__(url, dict(header_list(page.headers)), shared)
        self.jar = repr(page.meta.get("cookiejar"))
        self.may_be_offline = crawler.settings.getbool("HTTPCACHE_ENABLED")
        self._crawler = crawler
        self._page = page
        if origin(page.url) != origin(url):  # a browser has followed a redirect
            self.headers = {name: value for name, value in self.headers.items() if name in EVERYWHERE}

    def proxy_for(self, url: str) -> str | None:
        return proxy_of(self._page, url)

    async def send(self, resource: ResourceRequest) -> ResourceResponse:
        download = asyncio.ensure_future(self._crawler.engine.download_async(self._request(resource)))
        download.add_done_callback(lambda done: done.cancelled() or done.exception())  # the page may be gone by then
        try:
            response = await asyncio.shield(download)
        except IgnoreRequest as error:
            if str(error) == "Forbidden by robots.txt":  # a lasting refusal, where other faults may pass
                raise Forbidden(resource.url) from error
            raise
        return ResourceResponse(response.status, header_list(response.headers), response.body)

    def heed(self, resource: ResourceRequest, answer: ResourceResponse) -> float:
        if (seconds := super().heed(resource, answer)) and resource.kind == "data" and is_own(resource.url, self.url):
            self._crawler.signals.send_catch_log(data_paused, page=self._page, seconds=seconds)
        return seconds

    def cookies(self) -> list[Cookie]:
        if (jar := self._jar()) is not None:
            return cookies_for(jar, self.url)
        pairs = [pair.strip().partition("=") for pair in self.headers.get("cookie", "").split(";")]  # set by hand
        return [{"name": name, "value": value, "url": self.url, "path": "/"} for name, _, value in pairs if name]

    def keep_cookies(self, changed: list[Cookie], removed: list[Cookie]) -> None:
        if (jar := self._jar()) is not None:
            keep_cookies(jar, changed, removed)

    def _jar(self) -> CookieJar | None:
        middleware = self._crawler.get_downloader_middleware(CookiesMiddleware)
        if middleware is None or self._page.meta.get("dont_merge_cookies"):
            return None
        return middleware.jars[self._page.meta.get("cookiejar")].jar

    def _request(self, resource: ResourceRequest) -> Request:
        page, headers = self._page, dict(resource.headers)
        keys = ["cookiejar", "bindaddress", "dont_cache", "dont_obey_robotstxt"]
        meta: dict[str, Any] = META | {"vb_resource": resource.kind, "vb_stylesheet": resource.kind == "stylesheet"}
        meta["download_timeout"] = min(DOWNLOAD_SECONDS, self._crawler.settings.getfloat("VB_TIMEOUT") or inf)
        if has_own_proxy(page) and "proxy-authorization" in self.headers:
            headers["proxy-authorization"] = self.headers["proxy-authorization"]
        meta |= {key: page.meta[key] for key in keys if key in page.meta} | proxy_meta(page)
        if not resource.shared or self._jar() is None:
            meta["dont_merge_cookies"] = True
            if resource.shared and "cookie" in self.headers and origin(resource.url) == origin(self.url):
                headers["cookie"] = self.headers["cookie"]
        if resource.method != "GET":
            meta["dont_retry"] = True  # only a GET is ever repeated
        return Request(resource.url, NO_CALLBACK, resource.method, headers, resource.body, meta=meta)
