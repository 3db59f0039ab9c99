"""The playwright mode's browser, its tabs, and the options of each page's context."""

from __future__ import annotations

import asyncio
from base64 import b64decode
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from playwright.async_api import Browser, Error

from vbspider.errors import InputError, PageError
from vbspider.render.chromium.browser import CLOSE_SECONDS, Chromium
from vbspider.render.chromium.driven import DrivenChromium, DrivenTab
from vbspider.render.chromium.manager import BrowserManager
from vbspider.render.chromium.programs import RemoteBrowser, candidates
from vbspider.render.chromium.tab import NO_PROXY, TIME_ZONE, VIEWPORT, Tab
from vbspider.render.chromium.tabs import TabPool
from vbspider.scrapy_ext.network import proxy_of
from vbspider.scrapy_ext.options import browser_of
from vbspider.scrapy_ext.playwright_compat import new_provider

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.settings import BaseSettings

ARGUMENTS = [
    "--disable-gpu",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    # Each page's context names its own proxy. What a whole Chromium asks of its makers, outside any, goes nowhere.
    f"--proxy-server={NO_PROXY}",
    f"--host-resolver-rules=MAP {urlsplit(NO_PROXY).hostname} ~NOTFOUND",
]


class _ProvidedChromium(DrivenChromium):
    """One that the project's PLAYWRIGHT_BROWSER_PROVIDER starts."""

    def __init__(self, settings: BaseSettings) -> None:
        super().__init__()
        self._settings = settings

    async def _launch(self, options: dict[str, Any]) -> Browser:
        self._provider = new_provider(self._settings, options)
        await self._provider.start()
        browser: Browser = await self._provider.launch_browser()
        return browser

    async def _stop_driver(self) -> None:
        with suppress(Exception):
            await asyncio.wait_for(self._provider.close(), CLOSE_SECONDS)


class OnlineBrowser(BrowserManager):
    """Its tabs have a network. The project's launch options overrule ours, one by one."""

    def __init__(self, settings: BaseSettings) -> None:
        path, self._settings = browser_of(settings), settings
        self.is_remote = isinstance(path, RemoteBrowser)
        is_ours = (settings.get("PLAYWRIGHT_BROWSER_TYPE") or "chromium") == "chromium"
        self._options = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS") if is_ours else {}
        self._is_provided = is_ours and bool(settings.get("PLAYWRIGHT_BROWSER_PROVIDER"))
        super().__init__(None if self._is_provided else path)
        self._sandbox = (
            False if "--no-sandbox" in self._options.get("args", ()) else self._options.get("chromium_sandbox")
        )

    def _programs(self, path: str | None) -> Iterable[str | None]:
        if self._is_provided or self._options.keys() & {"executable_path", "channel"}:
            return [self._options.get("executable_path")]
        has_window = self._options.get("headless") is False
        return (one for one in candidates(path) if not (has_window and one and "headless" in one))

    async def _launch(self, program: str | None, sandbox: bool) -> Chromium:
        ours = {"args": [*ARGUMENTS, *self._options.get("args", ())], "chromium_sandbox": sandbox}
        chromium = _ProvidedChromium(self._settings) if self._is_provided else DrivenChromium()
        return await chromium.launch(**self._options | ours | ({"executable_path": program} if program else {}))


@dataclass(eq=False)
class TabContext:
    """As the owner of a pool's tab, it is equal to no other: each page gets a new context."""

    options: dict[str, Any]


class OnlineTabs(TabPool[DrivenTab]):
    def __init__(self, size: int, browser: OnlineBrowser) -> None:
        async def as_opened(tab: Tab) -> DrivenTab:
            assert isinstance(tab, DrivenTab)
            return tab

        super().__init__(size, as_opened, browser, uses=1)

    async def _new_tab(self, chromium: Chromium, owner: Hashable) -> Tab:
        assert isinstance(chromium, DrivenChromium) and isinstance(owner, TabContext)
        try:
            return await chromium.open_tab(**owner.options)
        except (Error, OSError, TypeError, ValueError) as error:
            if not chromium.browser.is_connected():
                raise
            raise PageError(f"its browser context cannot be opened: {str(error).splitlines()[0]}", "download") from None


def context_options(settings: BaseSettings, request: Request) -> dict[str, Any]:
    """For `Browser.new_context`. The project's own, from PLAYWRIGHT_CONTEXTS and the request, overrule ours."""
    own = settings.getdict("PLAYWRIGHT_CONTEXTS").get(request.meta.get("playwright_context", "default"), {})
    own = own | (request.meta.get("playwright_context_kwargs") or {})
    if own.get("user_data_dir"):
        raise InputError("the playwright mode opens a new context for each page: use storage_state, not user_data_dir")
    options: dict[str, Any] = {"viewport": VIEWPORT, "service_workers": "block", "accept_downloads": False}
    options["timezone_id"] = TIME_ZONE
    if agent := request.headers.get("User-Agent"):
        options["user_agent"] = agent.decode("latin-1")
    if proxy := _proxy(request) or settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS").get("proxy"):
        options["proxy"] = proxy
    return {**options, **own}


def _proxy(request: Request) -> dict[str, str] | None:
    """scrapy-playwright by itself would ignore the request's proxy."""
    if not (url := proxy_of(request, request.url)):
        return None
    parts = urlsplit(url if "//" in url else f"http://{url}")
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    if (header := request.headers.get("Proxy-Authorization") or b"").startswith(b"Basic "):  # Scrapy has moved them
        user, _, password = b64decode(header[6:], b"-_").decode("latin-1").partition(":")
    server = {"server": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"}
    return server | ({"username": user, "password": password} if user else {})
