"""Warm tabs without network or page scripts, opened on demand and replaced when they die, stick or grow old."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from vbspider.errors import BrowserError
from vbspider.render.browser import CLOSE_SECONDS, Chromium

if TYPE_CHECKING:
    from playwright.async_api import Page, ViewportSize

VIEWPORT: ViewportSize = {"width": 1280, "height": 900}
ARGUMENTS = [
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-semi-space-size=4 --heap-growing-percent=100",  # V8 would let pages pile up fourfold
]
OPEN_SECONDS = 30
TAB_USES = 1000  # a tab's heap only grows


@dataclass
class Tab:
    page: Page
    chromium: Chromium
    uses: int = 0


class TabPool:
    """At most `size` tabs of one browser, each having run `script`."""

    def __init__(self, size: int, script: str, browser_path: str | None) -> None:
        self.counts: Counter[str] = Counter()
        self._script = script
        self._browser_path = browser_path
        self._free = asyncio.Semaphore(size)
        self._idle: list[Tab] = []
        self._changing = asyncio.Lock()
        self._chromium: Chromium | None = None
        self._failure: BrowserError | None = None

    @asynccontextmanager
    async def tab(self) -> AsyncIterator[Page]:
        """Lend a tab. An exception leaves it in an unknown state, so it is then closed."""
        async with self._free:
            tab = await self._take()
            tab.uses += 1
            try:
                yield tab.page
            except BaseException:
                await self._discard(tab)
                raise
            if tab.uses < TAB_USES:
                self._idle.append(tab)
            else:
                await self._discard(tab)

    async def close(self) -> None:
        self._failure = BrowserError("The renderer is closed.")
        async with self._changing:
            if self._chromium:
                chromium, self._chromium = self._chromium, None
                await chromium.close()

    async def _take(self) -> Tab:
        while self._idle:
            tab = self._idle.pop()
            if tab.chromium is self._chromium and not tab.page.is_closed():
                return tab
        with suppress(ConnectionError):  # the browser has died since it was last used
            return await self._open()
        return await self._open()

    async def _open(self) -> Tab:
        chromium = await self._running()
        try:
            async with asyncio.timeout(OPEN_SECONDS):
                # The page gets a context of its own, which is closed with it.
                page = await chromium.browser.new_page(java_script_enabled=False, offline=True, viewport=VIEWPORT)
                await page.evaluate(self._script)
        except Exception as error:  # a dead driver raises a bare Exception
            await self._retire(chromium)
            raise ConnectionError(f"no tab could be opened: {error}") from error
        self.counts["tabs_opened"] += 1
        return Tab(page, chromium)

    async def _running(self) -> Chromium:
        async with self._changing:
            if self._failure:
                raise self._failure
            if not self._chromium:
                try:
                    self._chromium = await Chromium.start(self._browser_path, ARGUMENTS)
                except BrowserError as error:
                    self._failure = error  # every waiting page would try again, to the same end
                    raise
                self.counts["browsers_started"] += 1
            return self._chromium

    async def _discard(self, tab: Tab) -> None:
        try:
            await asyncio.wait_for(tab.page.close(), CLOSE_SECONDS)
        except Exception:
            await self._retire(tab.chromium)

    async def _retire(self, chromium: Chromium) -> None:
        async with self._changing:
            if chromium is self._chromium:
                self._chromium = None
                await chromium.close()
