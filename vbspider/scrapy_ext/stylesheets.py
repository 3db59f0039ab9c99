"""Stylesheets downloaded through Scrapy, so that its proxies, cookies, retries and cache apply to them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.url import strip_url

from vbspider.render.sheet_cache import DOWNLOAD_SECONDS, Download, SheetCache
from vbspider.render.styles import MAX_SHEET_BYTES, Sheet
from vbspider.scrapy_ext.addon import STYLES_SLOT

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

META = {
    "vb_stylesheet": True,
    "allow_offsite": True,
    "download_slot": STYLES_SLOT,
    "autothrottle_dont_adjust_delay": True,
    "download_maxsize": MAX_SHEET_BYTES,
    "download_timeout": DOWNLOAD_SECONDS,
    "max_retry_times": 1,
}


class CrawlStyles:
    """The stylesheets of one page, requested the way that page was, through the cache of the whole crawl."""

    scope = "crawl"

    def __init__(self, crawler: Crawler, cache: SheetCache, page: Request) -> None:
        self._crawler = crawler
        self._cache = cache
        self._page = page

    async def get(self, url: str) -> Sheet | None:
        return await self._cache.get(url, self._fetch)

    async def _fetch(self, url: str) -> Download | None:
        download = None
        try:
            response = await self._crawler.engine.download_async(self._request(url))
            if response.status == 200:
                content_type = response.headers.get("Content-Type") or b""
                download = Download(response.url, response.body, content_type.decode("latin-1"))
            return download
        finally:
            self._crawler.stats.inc_value("vb/stylesheets/" + ("downloaded" if download else "failed"))

    def _request(self, url: str) -> Request:
        page = self._page
        keys, names = ["cookiejar", "bindaddress"], ["User-Agent", "Accept-Language"]
        if not page.meta.get("_scheme_proxy"):  # a proxy from the environment is chosen anew for each address
            # Scrapy has moved the proxy's password into the header, which it keeps only beside this key.
            keys += ["proxy", "_auth_proxy"]
            names.append("Proxy-Authorization")
        headers: dict[str, Any] = {name: page.headers[name] for name in names if name in page.headers}
        headers |= {"Accept": "text/css,*/*;q=0.1", "Referer": strip_url(page.url, origin_only=True)}
        meta = META | {key: page.meta[key] for key in keys if key in page.meta}
        return Request(url, callback=NO_CALLBACK, headers=headers, meta=meta)
