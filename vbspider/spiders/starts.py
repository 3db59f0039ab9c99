"""What the user's addresses give to the rest of a crawl: a login, and the cookies that they set."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from scrapy import Request
from w3lib.http import basic_auth_header

from vbspider.fetch.addresses import without_password
from vbspider.fetch.network import origin

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from vbspider.spiders.sites import Sites


class Logins:
    """A login is taken out of its address at once, and kept here alone: no item, log, state or queue sees it."""

    def __init__(self) -> None:
        self._headers: dict[object, bytes] = {}  # by address, and by origin

    def take(self, url: str) -> str:
        """Gives the address without its login."""
        parts, bare = urlsplit(url), without_password(url)
        if bare != url:
            header = basic_auth_header(unquote(parts.username or ""), unquote(parts.password or ""), "utf-8")
            self._headers[bare] = header
            self._headers.setdefault(origin(url), header)
            if origin(url)[::2] == ("http", 80):  # such a site may redirect to https
                self._headers.setdefault(("https", parts.hostname, 443), header)
        return bare

    def add_to(self, request: Request) -> None:
        """What a page loads has that page's login, and no other."""
        header = self._headers and (self._headers.get(request.url) or self._headers.get(origin(request.url)))
        if header and not request.meta.get("vb_resource"):
            request.headers.setdefault("Authorization", header)


class StartCookies:
    """One Redis worker reads a start address. Each of the others fetches it too, before its first page of that site."""

    def __init__(self, crawler: Crawler, sites: Sites, urls: list[str]) -> None:
        self._crawler, self._sites = crawler, sites
        self._unvisited: dict[str, list[str]] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        for url in urls:
            self._unvisited.setdefault(sites.name_of(url), []).append(url)

    async def fetch_for(self, request: Request) -> None:
        if not self._unvisited:
            return
        site = self._sites.name_of(request.url)
        if (given := request.cb_kwargs.get("given", "")) in self._unvisited.get(site, ()):
            self._unvisited[site].remove(given)
        elif "vb_score" in request.meta:
            # Any of the start addresses may have redirected to a site that this worker does not know.
            for name in [site] if site in self._unvisited else list(self._unvisited):
                async with self._locks[name]:
                    while self._unvisited[name]:
                        await self._fetch(self._unvisited[name].pop(0))

    async def _fetch(self, url: str) -> None:
        meta = {"vb_render": True, "vb_always": True, "is_start_request": True, "allow_offsite": True}
        with suppress(Exception):  # the worker that reads the page reports its failure
            await self._crawler.engine.download_async(Request(url, meta=meta))
