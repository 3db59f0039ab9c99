"""A browser that many pages share: started on demand, and replaced when it dies or grows old."""

from __future__ import annotations

import asyncio
import os
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

import psutil

from vbspider.errors import BrowserError
from vbspider.render.chromium.browser import Chromium
from vbspider.render.chromium.piped import PipedChromium
from vbspider.render.chromium.programs import RemoteBrowser, candidates, first_to_start

if TYPE_CHECKING:
    from vbspider.render.chromium.driven import DrivenChromium

ARGUMENTS = [
    "--disable-gpu",
    "--in-process-gpu",  # nothing is drawn, so a process for it would only take memory
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    # No pictures, and a mouse: without one, stylesheets show what they keep for touch screens.
    "--blink-settings=imagesEnabled=false,"
    "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    # Each collection walks all parsed stylesheets. Helper threads and compiling cost more than busy cores get back.
    "--js-flags=--min-semi-space-size=8 --max-semi-space-size=8 --heap-growing-percent=300 "
    "--single-threaded-gc --no-incremental-marking --no-maglev --no-turbofan --always-sparkplug",
    # A new process for each site costs more than the page, and a tab holds no frame of another origin to keep apart.
    "--disable-site-isolation-trials",
    # The first three make a frame or a process anew for each page. This list replaces Playwright's, hence the others.
    "--disable-features=RenderDocument,ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,PaintHolding,MediaRouter,OptimizationHints",
]
LAUNCHES = 3  # of a browser that has run before
BROWSER_USES = 10_000
BROWSER_BYTES, TAB_BYTES = 512 * 2**20, 256 * 2**20  # past the first plus the second for each tab, a browser is retired
PROCESS_BYTES = 3 * 2**30  # past this, a tab is killed at once
WATCH_SECONDS = 2.0
HAS_PIPES = os.name == "posix"


class BrowserManager:
    """Each tab has a context, and so a process, of its own: a page's script cannot reach another tab."""

    def __init__(self, path: str | RemoteBrowser | None = None) -> None:
        self.counts: Counter[str] = Counter()
        self.chromium: Chromium | None = None
        self._path = path
        self._sandbox: bool | None = None  # None: wherever it starts
        self._queue = asyncio.Lock()  # so that a page that needs the browser to itself is not overtaken
        self._turns = 0
        self._empty = asyncio.Event()
        self._pages = 0
        self._expired: Chromium | None = None
        self._watching: asyncio.Task[None] | None = None
        self._changing = asyncio.Lock()
        self._failure: BrowserError | None = None

    @asynccontextmanager
    async def turn(self, *, alone: bool = False) -> AsyncIterator[None]:
        """One page's use of the browser. A browser is replaced only when no page has a turn."""
        async with self._queue:
            while (alone or self._expired) and self._turns:
                self._empty.clear()
                await self._empty.wait()
            if self._expired:
                await self.retire(self._expired)
                self._expired = None
            self._pages += 1
            if self._pages == BROWSER_USES and self.chromium:
                self._expire(self.chromium, "pages")
            if alone:
                yield
                return
            self._turns += 1
        try:
            yield
        finally:
            self._turns -= 1
            self._empty.set()

    async def running(self) -> Chromium:
        async with self._changing:
            if self._failure:
                raise self._failure
            if not self.chromium:
                try:
                    self.chromium = await self._start_patiently()
                except BrowserError as error:
                    self._failure = error  # every waiting page would try again, to the same end
                    raise
                self.counts["browsers_started"] += 1
                if self.chromium.sandboxed:
                    self._sandbox = True  # it works here, so no later browser goes without it
                else:
                    self.counts["browsers_unsandboxed"] += 1
                self._watching = self._watching or asyncio.create_task(self._watch_memory())
            return self.chromium

    async def retire(self, chromium: Chromium) -> None:
        async with self._changing:
            if chromium is self.chromium:
                self.chromium, self._pages = None, 0
                await chromium.close()

    async def close(self) -> None:
        self._failure = BrowserError("The renderer is closed.")
        async with self._changing:
            if self._watching:
                self._watching.cancel()
            if self.chromium:
                chromium, self.chromium = self.chromium, None
                await chromium.close()

    async def _start_patiently(self) -> Chromium:
        """Whatever killed the last browser may kill the next as it starts, and a remote one may be restarting."""
        for pause in range(1, LAUNCHES if self.counts["browsers_started"] else 0):
            with suppress(BrowserError):
                return await self._start()
            await asyncio.sleep(pause)
        return await self._start()

    async def _start(self) -> Chromium:
        if isinstance(self._path, RemoteBrowser):
            return await self._driven().connect(self._path)
        return await first_to_start(self._programs(self._path), self._launch, self._sandbox)

    def _programs(self, path: str | None) -> Iterable[str | None]:
        return candidates(path)

    async def _launch(self, program: str | None, sandbox: bool) -> Chromium:
        if program and HAS_PIPES:
            return await PipedChromium.launch(ARGUMENTS, program, sandbox)
        return await self._driven().launch(args=ARGUMENTS, executable_path=program, chromium_sandbox=sandbox)

    def _driven(self) -> DrivenChromium:
        from vbspider.render.chromium.driven import DrivenChromium  # Playwright is slow to import, and seldom needed

        return DrivenChromium()

    def _expire(self, chromium: Chromium, cause: str) -> None:
        """Have the browser replaced once its pages are done."""
        if chromium is not self._expired:
            self._expired = chromium
            self.counts[f"browsers_retired/{cause}"] += 1

    async def _watch_memory(self) -> None:
        """Checks at intervals, because a single page's script can fill the machine within its deadline."""
        seen = 0
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            if (chromium := self.chromium) and (self._turns or self._queue.locked() or self._pages != seen):
                seen, sizes = self._pages, chromium.memory()
                for process in [process for process, size in sizes.items() if size > PROCESS_BYTES]:
                    del sizes[process]
                    self.counts["tabs_killed"] += 1
                    with suppress(psutil.Error):
                        process.kill()
                if sum(sizes.values()) > BROWSER_BYTES + TAB_BYTES * len(chromium.tabs):
                    self._expire(chromium, "memory")
