"""A project that uses scrapy-playwright itself: its tabs are read as its own page methods leave them."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from scrapy import Request, signals

if TYPE_CHECKING:
    from playwright.async_api import Page
    from scrapy.crawler import Crawler

METHODS = "playwright_page_methods"
ABSENT = object()


class TabReader:
    """Adds one last page method, because the tab is closed before any callback could ask for its layout.

    The method is in the request only while that is in the downloader: no retry, callback or JOBDIR ever sees it.
    """

    def __init__(self, crawler: Crawler, read: Callable[[Request, Page], Awaitable[None]]) -> None:
        self._read = read
        self._own: WeakKeyDictionary[Request, Any] = WeakKeyDictionary()
        crawler.signals.connect(self._add, signals.request_reached_downloader)
        crawler.signals.connect(self._remove, signals.request_left_downloader)

    def _add(self, request: Request) -> None:
        if not request.meta.get("playwright") or request.meta.get("vb_render") is False:
            return
        from scrapy_playwright.page import PageMethod

        self._own[request] = request.meta.get(METHODS, ABSENT)
        own = request.meta.get(METHODS) or ()
        ours = PageMethod(lambda page: self._read(request, page))
        request.meta[METHODS] = [*(own.values() if isinstance(own, dict) else own), ours]

    def _remove(self, request: Request) -> None:
        if request in self._own:
            request.meta[METHODS] = self._own.pop(request)
            if request.meta[METHODS] is ABSENT:
                del request.meta[METHODS]
