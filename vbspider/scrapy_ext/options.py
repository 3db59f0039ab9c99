"""A crawl's settings and a request's meta keys, as the choices of how to render a page."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from scrapy.http.request import NO_CALLBACK

from vbspider.errors import InputError
from vbspider.render.chromium.programs import RemoteBrowser
from vbspider.runtime.modes import CRAWL_MODES, checked_mode
from vbspider.runtime.overrides import Overrides
from vbspider.schema.own import Schema
from vbspider.schema.own_file import model_schema
from vbspider.scrapy_ext.compat import is_for_sitemap_spider

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

    from vbspider.render.chromium.settling import Waiting

HANDLER = "vb_playwright"  # the name of the download handler of the playwright mode
# A request with one of these meta keys has chosen another way to be downloaded.
OTHER_HANDLERS = ("playwright", "zyte_api", "zyte_api_automap", "body_file")


class RenderOptions:
    """Raises InputError for a setting that makes no sense."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, settings = crawler, crawler.settings
        self.mode = checked_mode(settings.get("VB_RENDER") or "auto", "VB_RENDER", CRAWL_MODES)
        self.schema = schema_of(settings)
        name = "VB_OVERRIDES"
        try:
            self.overrides = Overrides(settings.getdict(name), self.schema)
            self.learns = settings.getbool(name := "VB_LEARN_SITES", True)
            self.seconds = settings.getfloat(name := "VB_WAIT", 5.0)
            self.scrolls = settings.getint(name := "VB_SCROLLS", 5)
            self._clicks = _selectors(settings.get(name := "VB_CLICK"))
            patterns = settings.get(name := "VB_RENDER_URLS") or {}
            if isinstance(patterns, str):  # from the command line
                patterns = settings.getdict(name) if patterns.startswith("{") else [patterns]
            modes = patterns if isinstance(patterns, Mapping) else dict.fromkeys(patterns, self.mode)
            self._patterns = [
                (re.compile(pattern), checked_mode(mode, name, CRAWL_MODES)) for pattern, mode in modes.items()
            ]
        except (ValueError, TypeError, re.error) as error:
            raise InputError(f"{name} cannot be read ({error}): see its example in the documentation") from None

    def asks(self, request: Request) -> bool:
        """Whether the page is to be laid out before its callback."""
        if "vb_render" in request.meta:
            return bool(request.meta["vb_render"])
        if not _may_be_page(request):
            return False
        return bool(
            getattr(self._crawler.spider, "vb_render", None) or self._matched(request) or self.navigates(request)
        )

    def navigates(self, request: Request) -> bool:
        """Whether our scrapy-playwright is to download it."""
        meta = request.meta
        if not meta.get("vb_render", _may_be_page(request)) or not request.url.startswith(("http://", "https://")):
            return False
        if any(map(meta.get, OTHER_HANDLERS)) or meta.get("download_handler", HANDLER) != HANDLER:
            return False
        with suppress(InputError):  # it is reported when the page is read
            return self.mode_of(request) == "playwright"
        return False

    def mode_of(self, request: Request) -> str:
        """The request's own word counts most, then a pattern's, the spider's and the setting's."""
        for mode in (
            request.meta.get("vb_render"),
            self._matched(request),
            getattr(self._crawler.spider, "vb_render", 0),
        ):
            if isinstance(mode, str):
                mode = checked_mode(mode, "vb_render", CRAWL_MODES)
                break
        else:
            mode = self.mode
        if mode in ("auto", "fast") and self.clicks(request):
            return "playwright"
        return "scripted" if mode in ("auto", "fast") and self.selector(request) else mode

    def clicks(self, request: Request) -> list[str]:
        try:
            return _selectors(request.meta["vb_click"]) if "vb_click" in request.meta else self._clicks
        except TypeError as error:
            raise InputError(f"vb_click cannot be read ({error})") from None

    def waiting(self, request: Request) -> Waiting:
        from vbspider.render.chromium.settling import Waiting

        return Waiting(self.seconds, self.scrolls, self.selector(request))

    def selector(self, request: Request) -> str | None:
        return request.meta.get("vb_wait_for", self._crawler.settings.get("VB_WAIT_FOR")) or None

    def _matched(self, request: Request) -> str | None:
        return next((mode for pattern, mode in self._patterns if pattern.search(request.url)), None)


def engine_mode(mode: str) -> str:
    """A page that another handler has downloaded is read in the way that comes nearest."""
    return "scripted" if mode == "playwright" else mode


def _may_be_page(request: Request) -> bool:
    """A site may well answer for robots.txt or a sitemap with a page."""
    return not (request.callback is NO_CALLBACK or is_for_sitemap_spider(request) or request.meta.get("vb_index"))


def _selectors(value: object) -> list[str]:
    """One selector, which may hold commas, or a list of them, as JSON on the command line."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError):  # it is an attribute's selector
            value = json.loads(value)
    selectors = [value] if isinstance(value, str) else value or []
    if not isinstance(selectors, list | tuple) or not all(isinstance(one, str) for one in selectors):
        raise TypeError("give a CSS selector, or a list of them")
    return list(filter(str.strip, selectors))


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
