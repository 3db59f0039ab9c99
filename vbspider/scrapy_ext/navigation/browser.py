"""The browser that scrapy-playwright gets, and the options of each page's context."""

from __future__ import annotations

from base64 import b64decode
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from scrapy.utils.misc import load_object
from scrapy_playwright.provider import PlaywrightBrowserProvider

from vbspider.errors import BrowserError, InputError
from vbspider.render.chromium.driven import DrivenChromium
from vbspider.render.chromium.programs import RemoteBrowser, candidates, first_to_start
from vbspider.render.chromium.tab import TIME_ZONE, VIEWPORT
from vbspider.scrapy_ext.network import proxy_of
from vbspider.scrapy_ext.options import browser_of

if TYPE_CHECKING:
    from playwright.async_api import Browser
    from scrapy import Request
    from scrapy.settings import BaseSettings
    from scrapy_playwright.handler import Config

ARGUMENTS = ["--disable-gpu", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp"]


class ChromiumProvider:
    """A scrapy-playwright browser provider. It finds a browser as the other modes do, unless the project says how."""

    def __init__(self, settings: BaseSettings, config: Config) -> None:
        self._path = browser_of(settings)
        self.is_remote = isinstance(self._path, RemoteBrowser)
        self._chromium: DrivenChromium | None = None
        self._own: Any = None
        self._started = False
        self._config = config
        kind = settings.get("PLAYWRIGHT_BROWSER_PROVIDER")
        if config.browser_type_name == "chromium" and (kind or (config.launch_options and not self.is_remote)):
            self._own = load_object(kind or PlaywrightBrowserProvider)(config)

    async def start(self) -> None:
        """Nothing starts before a page needs it."""

    async def launch_browser(self) -> Browser:
        if self._own:
            return await self._launch_own()
        if self._chromium:  # it has died, but its driver may live
            await self._chromium.close()
        if isinstance(self._path, RemoteBrowser):
            self._chromium = await DrivenChromium.connect(self._path)
        else:
            self._chromium = await first_to_start(self._path, partial(DrivenChromium.launch, ARGUMENTS))
        return self._chromium.browser

    async def close(self) -> None:
        if self._chromium:
            await self._chromium.close()
        if self._started:
            await self._own.close()

    async def _launch_own(self) -> Browser:
        from playwright.async_api import Error

        options = self._config.launch_options
        if not self._started:
            self._started = True
            options["args"] = [*ARGUMENTS, *options.get("args", ())]
            is_named = (
                options.keys() & {"executable_path", "channel"} or type(self._own) is not PlaywrightBrowserProvider
            )
            if not is_named and not isinstance(self._path, RemoteBrowser):
                has_window = options.get("headless") is False
                programs = (one for one in candidates(self._path) if not (has_window and one and "headless" in one))
                options["executable_path"] = next(programs, None)
            await self._own.start()
        try:
            browser: Browser = await self._own.launch_browser()
        except Error as error:
            cause = error.message.splitlines()[0]
            raise BrowserError(f"The browser did not start ({cause}). Check PLAYWRIGHT_LAUNCH_OPTIONS.") from None
        return browser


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
