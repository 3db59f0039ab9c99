"""A Chromium that Playwright drives: for the playwright mode, a remote browser, and wherever we cannot open a pipe."""

from __future__ import annotations

import asyncio
import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from playwright.async_api import Browser, Error, Playwright, async_playwright

from vbspider.errors import BrowserError
from vbspider.render.chromium.browser import CLOSE_SECONDS, START_SECONDS, Chromium
from vbspider.render.chromium.programs import RemoteBrowser
from vbspider.render.chromium.tab import NO_BYPASS, NO_PROXY, Tab

# Every page passes through the driver as short-lived strings, of which Node would let 150 MB pile up.
DRIVER_OPTIONS = "--max-semi-space-size=4"


async def _start_driver() -> Playwright:
    # Playwright's driver takes its options from our environment only.
    options = os.environ.setdefault("NODE_OPTIONS", DRIVER_OPTIONS)
    try:
        return await asyncio.wait_for(async_playwright().start(), START_SECONDS)
    except TimeoutError:
        raise BrowserError("Playwright's driver did not start. Install it again: pip install -U playwright") from None
    finally:
        if options == DRIVER_OPTIONS:
            os.environ.pop("NODE_OPTIONS", None)


class DrivenChromium(Chromium):
    """With the Playwright driver that serves it. If either dies, both are replaced."""

    browser: Browser

    def __init__(self, driver: Playwright) -> None:
        super().__init__()
        self._driver = driver
        self._profiles: list[str] = []

    @classmethod
    async def launch(cls, arguments: Sequence[str], program: str | None, sandbox: bool) -> DrivenChromium:
        """Raises ConnectionError."""
        chromium = cls(await _start_driver())
        chromium.sandboxed = sandbox
        try:
            async with asyncio.timeout(START_SECONDS):
                chromium.browser = await chromium._driver.chromium.launch(
                    executable_path=program,
                    args=list(arguments),
                    chromium_sandbox=sandbox,
                    handle_sigint=False,  # after Ctrl-C the pages in flight are still finished
                    # Nothing is saved, so it is never made. The driver's own would outlive a killed driver.
                    artifacts_dir=Path(tempfile.gettempdir(), f"vbspider-{uuid4().hex}"),
                )
                session = await chromium.browser.new_browser_cdp_session()
                await chromium._find_process(session)
                await session.detach()
            given = chromium.process.cmdline() if chromium.process else []
        except BaseException as error:
            await chromium._stop_driver()
            if isinstance(error, Exception):  # a dead driver raises a bare one
                raise ConnectionError(str(error).partition("\n")[0] or "it did not answer") from error
            raise
        chromium._profiles = [one.partition("=")[2] for one in given if one.startswith("--user-data-dir=")]
        chromium.browser.on("disconnected", chromium._lose_tabs)
        return chromium

    @classmethod
    async def connect(cls, remote: RemoteBrowser) -> DrivenChromium:
        chromium = cls(await _start_driver())
        kind = chromium._driver.chromium
        try:
            chromium.browser = await (kind.connect_over_cdp if remote.cdp else kind.connect)(
                remote.url, **remote.options
            )
        except BaseException as error:
            await chromium._stop_driver()
            if not isinstance(error, Error):
                raise
            setting = "PLAYWRIGHT_CDP_URL" if remote.cdp else "PLAYWRIGHT_CONNECT_URL"
            cause = error.message.splitlines()[0].replace(remote.url, "that address")
            raise BrowserError(f"No browser answers at {setting} ({cause}). Start it, or unset the setting.") from None
        chromium.browser.on("disconnected", chromium._lose_tabs)
        return chromium

    async def new_tab(self) -> Tab:
        page = await self.browser.new_page(
            no_viewport=True, proxy={"server": NO_PROXY, "bypass": NO_BYPASS}, accept_downloads=False
        )

        async def close() -> None:
            self.tabs.discard(tab)
            await page.close()

        tab = Tab(await page.context.new_cdp_session(page), close)
        self.tabs.add(tab)
        page.on("crash", tab.lose)
        page.on("close", tab.lose)
        page.on("dialog", lambda _: None)  # the tab's session answers it
        page.context.on("page", lambda pop_up: tab.refuse_pop_up(pop_up.close()))
        return tab

    async def close(self) -> None:
        await super().close()
        await self._stop_driver()
        for folder in self._profiles:  # a driver that was killed has left it behind
            if Path(folder).name.startswith("playwright_"):  # and it is no profile that a wrapper script has named
                shutil.rmtree(folder, ignore_errors=True)

    async def _quit(self) -> None:
        await self.browser.close()

    async def _stop_driver(self) -> None:
        with suppress(Exception):
            await asyncio.wait_for(self._driver.stop(), CLOSE_SECONDS)
