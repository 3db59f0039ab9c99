"""A crawl's settings and a request's meta keys, as the choices of how to render a page."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from scrapy.http.request import NO_CALLBACK

from vbspider.errors import InputError
from vbspider.render.chromium.browser import RemoteBrowser
from vbspider.runtime.modes import checked_mode
from vbspider.runtime.overrides import Overrides
from vbspider.schema.own import Schema
from vbspider.schema.own_file import model_schema
from vbspider.scrapy_ext.compat import is_for_sitemap_spider

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings


class RenderOptions:
    """Raises InputError for a setting that makes no sense."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, settings = crawler, crawler.settings
        self.mode = checked_mode(settings.get("VB_RENDER") or "auto", "VB_RENDER")
        self.schema = schema_of(settings)
        name = "VB_OVERRIDES"
        try:
            self.overrides = Overrides(settings.getdict(name), self.schema)
            self.seconds = settings.getfloat(name := "VB_WAIT", 5.0)
            self.scrolls = settings.getint(name := "VB_SCROLLS", 5)
            patterns = settings.get(name := "VB_RENDER_URLS") or {}
            if isinstance(patterns, str):  # from the command line
                patterns = settings.getdict(name) if patterns.startswith("{") else [patterns]
            modes = patterns if isinstance(patterns, Mapping) else dict.fromkeys(patterns, self.mode)
            self._patterns = [(re.compile(pattern), checked_mode(mode, name)) for pattern, mode in modes.items()]
        except (ValueError, TypeError, re.error) as error:
            raise InputError(f"{name} cannot be read ({error}): see its example in the documentation") from None

    def asks(self, request: Request) -> bool:
        """Whether the page is to be laid out before its callback."""
        if "vb_render" in request.meta:
            return bool(request.meta["vb_render"])
        # A site may well answer for robots.txt or a sitemap with a page.
        if request.callback is NO_CALLBACK or is_for_sitemap_spider(request):
            return False
        return bool(getattr(self._crawler.spider, "vb_render", None) or self._matched(request))

    def mode_of(self, request: Request) -> str:
        """The request's own word counts most, then a pattern's, the spider's and the setting's."""
        for mode in (
            request.meta.get("vb_render"),
            self._matched(request),
            getattr(self._crawler.spider, "vb_render", 0),
        ):
            if isinstance(mode, str):
                mode = checked_mode(mode, "vb_render")
                break
        else:
            mode = self.mode
        return "scripted" if mode in ("auto", "fast") and self.selector(request) else mode

    def selector(self, request: Request) -> str | None:
        return request.meta.get("vb_wait_for", self._crawler.settings.get("VB_WAIT_FOR")) or None

    def _matched(self, request: Request) -> str | None:
        return next((mode for pattern, mode in self._patterns if pattern.search(request.url)), None)


def schema_of(settings: BaseSettings) -> Schema:
    """The page types and fields of the crawl's model. Raises ModelError."""
    return model_schema(settings.get("VB_MODEL_DIR"))


def browser_of(settings: BaseSettings) -> str | RemoteBrowser | None:
    """A remote browser by scrapy-playwright's settings, or else the program to start."""
    for kind in ("CDP", "CONNECT"):
        chromium = kind == "CDP" or settings.get("PLAYWRIGHT_BROWSER_TYPE", "chromium") == "chromium"
        if (url := settings.get(f"PLAYWRIGHT_{kind}_URL")) and chromium:
            options = settings.getdict(f"PLAYWRIGHT_{kind}_KWARGS")
            kept = {name: value for name, value in options.items() if name not in ("endpoint_url", "ws_endpoint")}
            return RemoteBrowser(url, kept, cdp=kind == "CDP")
    path: str | None = settings.get("VB_BROWSER_PATH")
    return path
