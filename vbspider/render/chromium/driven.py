"""A Chromium that Playwright drives: for the playwright mode, a remote browser, and wherever we cannot open a pipe."""

from __future__ import annotations

import asyncio
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from playwright.async_api import Browser, Error, Page, Playwright, async_playwright

from vbspider.errors import BrowserError
from vbspider.render.chromium.browser import CLOSE_SECONDS, ENVIRONMENT, START_SECONDS, Chromium, temporary_folders
from vbspider.render.chromium.programs import RemoteBrowser
from vbspider.render.chromium.tab import NO_BYPASS, NO_PROXY, Tab

# Every page passes through the driver as short-lived strings, of which Node would let 150 MB pile up.
DRIVER_OPTIONS = "--max-semi-space-size=4"


async def _start_driver() -> Playwright:
    # Playwright's driver takes its options from our environment only.
    options = os.environ.setdefault("NODE_OPTIONS", DRIVER_OPTIONS)
    try:
        return await asyncio.wait_for(async_playwright().start(), START_SECONDS / 2)  # within a launch's deadline
    except TimeoutError:
        raise BrowserError("Playwright's driver did not start. Install it again: pip install -U playwright") from None
    finally:
        if options == DRIVER_OPTIONS:
            os.environ.pop("NODE_OPTIONS", None)


class DrivenTab(Tab):
    page: Page


class DrivenChromium(Chromium):
    """With the Playwright driver that serves it. If either dies, both are replaced."""

    browser: Browser
    _driver: Playwright

    async def launch(self, **options: Any) -> Self:
        """With the options of Playwright's `launch`. Raises ConnectionError."""
        ours = {
            "handle_sigint": False,  # after Ctrl-C the pages in flight are still finished
            # Nothing is saved, so it is never made. The driver's own would outlive a killed driver.
            "artifacts_dir": Path(tempfile.gettempdir(), f"vbspider-{uuid4().hex}"),
            "env": os.environ | ENVIRONMENT,
        }
        try:
            async with asyncio.timeout(max(START_SECONDS, (options.get("timeout") or 0) / 1000)):
                self.browser = await self._launch(ours | options)
                session = await self.browser.new_browser_cdp_session()
                await self._find_process(session)
                await session.detach()
            given = self.process.cmdline() if self.process else []
        except BaseException as error:
            await self._stop_driver()
            if isinstance(error, Exception) and not isinstance(error, BrowserError):  # a dead driver raises a bare one
                raise ConnectionError(str(error).partition("\n")[0] or "it did not answer") from error
            raise
        for name, _, folder in (argument.partition("=") for argument in given):
            if name == "--user-data-dir" and Path(folder).name.startswith("playwright_"):  # not a wrapper script's
                self.folders = temporary_folders(Path(folder))
        self.browser.on("disconnected", self._lose_tabs)
        return self

    async def connect(self, remote: RemoteBrowser) -> Self:
        self._driver = await _start_driver()
        kind = self._driver.chromium
        try:
            self.browser = await (kind.connect_over_cdp if remote.cdp else kind.connect)(remote.url, **remote.options)
        except BaseException as error:
            await self._stop_driver()
            if not isinstance(error, Error):
                raise
            setting = "PLAYWRIGHT_CDP_URL" if remote.cdp else "PLAYWRIGHT_CONNECT_URL"
            cause = error.message.splitlines()[0].replace(remote.url, "that address")
            raise BrowserError(f"No browser answers at {setting} ({cause}). Start it, or unset the setting.") from None
        self.browser.on("disconnected", self._lose_tabs)
        return self

    async def new_tab(self) -> Tab:
        proxy = {"server": NO_PROXY, "bypass": NO_BYPASS}
        tab = await self.open_tab(no_viewport=True, proxy=proxy, accept_downloads=False)
        tab.page.on("dialog", lambda _: None)  # the tab's session answers it
        tab.page.context.on("page", lambda pop_up: tab.refuse_pop_up(pop_up.close()))
        return tab

    async def open_tab(self, **options: Any) -> DrivenTab:
        """In a context of its own, with the options of Playwright's `new_context`."""
        context = await self.browser.new_context(**options)
        page = await context.new_page()

        async def close() -> None:
            self.tabs.discard(tab)
            await context.close()

        tab = DrivenTab(await context.new_cdp_session(page), close)
        tab.page = page
        self.tabs.add(tab)
        page.on("crash", tab.lose)
        page.on("close", tab.lose)
        return tab

    async def close(self) -> None:
        await super().close()
        await self._stop_driver()

    async def _launch(self, options: dict[str, Any]) -> Browser:
        self._driver = await _start_driver()
        return await self._driver.chromium.launch(**options)

    async def _quit(self) -> None:
        await self.browser.close()

    async def _stop_driver(self) -> None:
        with suppress(Exception):
            await asyncio.wait_for(self._driver.stop(), CLOSE_SECONDS)
