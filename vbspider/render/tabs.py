"""Warm tabs without network, opened on demand and replaced when they die, stick or grow old."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

import psutil

from vbspider.errors import BrowserError, PageError, VbspiderError
from vbspider.render.browser import CLOSE_SECONDS, Chromium, Remote, while_alive

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page, ViewportSize

VIEWPORT: ViewportSize = {"width": 1280, "height": 900}
ARGUMENTS = [
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-semi-space-size=4 --heap-growing-percent=100",  # V8 would let pages pile up fourfold
]
OPEN_SECONDS = 30
ATTEMPTS = 3  # the first may fail for another page's fault, so the others have the browser to themselves
LAUNCHES = 3  # of a browser that has run before
TAB_USES = 1000  # a tab's heap only grows
BROWSER_USES = 10_000
BROWSER_BYTES, TAB_BYTES = 512 * 2**20, 256 * 2**20  # past the first plus the second for each tab, a browser is retired
PROCESS_BYTES = 3 * 2**30  # past this, a tab is killed at once
WATCH_SECONDS = 2.0


T = TypeVar("T")
R = TypeVar("R")


@dataclass
class Tab(Generic[T]):
    page: Page
    handle: T
    chromium: Chromium
    owner: Hashable
    uses: int = 0


class TabPool(Generic[T]):
    """At most `size` tabs of one browser. `opener` makes a page in a context of its own, and the handle to lend."""

    def __init__(
        self,
        size: int,
        opener: Callable[[Browser], Awaitable[tuple[Page, T]]],
        browser_path: str | Remote | None,
        uses: int = TAB_USES,
        arguments: Sequence[str] = (),
    ) -> None:
        self.counts: Counter[str] = Counter()
        self._size = size
        self._opener = opener
        self._browser_path = browser_path
        self._uses = uses
        self._arguments = [*ARGUMENTS, *arguments]
        self._free = asyncio.Semaphore(size)
        self._queue = asyncio.Lock()  # for the tabs, so that one who needs them all can collect them
        self._lent = 0
        self._served = 0
        self._worn: Chromium | None = None
        self._watching: asyncio.Task[None] | None = None
        self._idle: list[Tab[T]] = []
        self._changing = asyncio.Lock()
        self._chromium: Chromium | None = None
        self._failure: BrowserError | None = None

    @asynccontextmanager
    async def tab(self, owner: Hashable = None, *, alone: bool = False) -> AsyncIterator[T]:
        """Lend a tab that no other owner has used. An exception leaves it in an unknown state, so it is then closed."""
        async with AsyncExitStack() as held:
            async with self._queue:
                if worn := self._worn:
                    async with AsyncExitStack() as every:
                        await self._hold(every, self._size)
                        await self._retire(worn)
                    self._worn = None
                await self._hold(held, self._size if alone else 1)
            self._lent += 1
            try:
                tab = await self._take(owner)
                tab.uses += 1
                self._served += 1
                if self._served == BROWSER_USES:
                    self._wear_out(tab.chromium, "pages")
                try:
                    yield tab.handle
                except BaseException as error:
                    await self._discard(tab)
                    if isinstance(error, TimeoutError) and not alone and tab.chromium is not self._chromium:
                        raise ConnectionError("the browser has stopped answering") from error  # to every page
                    raise
                if tab.uses < self._uses:
                    self._idle.append(tab)
                else:
                    await self._discard(tab)
            finally:
                self._lent -= 1

    async def retrying(self, work: Callable[[T], Awaitable[R]], seconds: float, owner: Hashable = None) -> R:
        """Do a page's work in a tab, and in another if that one dies. `work` keeps its own deadline of `seconds`."""
        attempt = 0
        while True:
            attempt += 1
            try:
                async with self.tab(owner, alone=attempt > 1) as handle:
                    return await work(handle)
            except TimeoutError:
                raise PageError(f"the layout took more than {seconds:g} seconds", "timeout") from None
            except VbspiderError:
                raise
            except Exception as error:  # a dead driver raises a bare Exception
                if attempt == ATTEMPTS:
                    cause = str(error).partition("\n")[0]
                    raise PageError(f"the browser failed on this page {ATTEMPTS} times: {cause}", "crash") from error
                self.counts["retries"] += 1

    async def close(self) -> None:
        self._failure = BrowserError("The renderer is closed.")
        async with self._changing:
            if self._watching:
                self._watching.cancel()
            if self._chromium:
                chromium, self._chromium = self._chromium, None
                await chromium.close()

    async def _hold(self, stack: AsyncExitStack, tabs: int) -> None:
        for _ in range(tabs):
            await stack.enter_async_context(self._free)

    def _wear_out(self, chromium: Chromium, cause: str) -> None:
        """Have the browser replaced once its pages are done."""
        if chromium is self._chromium and chromium is not self._worn:
            self._worn = chromium
            self.counts[f"browsers_retired/{cause}"] += 1

    async def _watch_memory(self) -> None:
        """By the clock, because a single page's script can fill the machine within its deadline."""
        seen = 0
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            if (chromium := self._chromium) and (self._lent or self._served != seen):
                seen, sizes = self._served, chromium.memory()
                for process in [process for process, size in sizes.items() if size > PROCESS_BYTES]:
                    del sizes[process]
                    self.counts["tabs_killed"] += 1
                    with suppress(psutil.Error):
                        process.kill()
                if sum(sizes.values()) > BROWSER_BYTES + TAB_BYTES * self._size:
                    self._wear_out(chromium, "memory")

    async def _take(self, owner: Hashable) -> Tab[T]:
        self._idle = [tab for tab in self._idle if tab.chromium is self._chromium and not tab.page.is_closed()]
        for at in reversed(range(len(self._idle))):
            if self._idle[at].owner == owner:
                return self._idle.pop(at)
        if self._idle and self._lent + len(self._idle) > self._size:
            await self._discard(self._idle.pop(0))
        with suppress(ConnectionError):  # the browser has died since it was last used
            return await self._open(owner)
        return await self._open(owner)

    async def _open(self, owner: Hashable) -> Tab[T]:
        try:
            chromium = await self._running()
        except TimeoutError as error:  # which is not the page's
            raise ConnectionError("the browser died as it started") from error
        try:
            page, handle = await while_alive(chromium.browser, self._opener(chromium.browser), OPEN_SECONDS)
        except Exception as error:  # a dead driver raises a bare Exception
            await self._retire(chromium)
            raise ConnectionError(f"no tab could be opened: {error}") from error
        self.counts["tabs_opened"] += 1
        return Tab(page, handle, chromium, owner)

    async def _running(self) -> Chromium:
        async with self._changing:
            if self._failure:
                raise self._failure
            if not self._chromium:
                try:
                    self._chromium = await self._launch()
                except BrowserError as error:
                    self._failure = error  # every waiting page would try again, to the same end
                    raise
                self.counts["browsers_started"] += 1
                if not self._chromium.sandboxed:
                    self.counts["browsers_unsandboxed"] += 1
                self._served = 0
                self._watching = self._watching or asyncio.create_task(self._watch_memory())
            return self._chromium

    async def _launch(self) -> Chromium:
        """Whatever killed the last browser may kill the next as it starts, and a remote one may be restarting."""
        for pause in range(1, LAUNCHES if self.counts["browsers_started"] else 0):
            with suppress(BrowserError):
                return await Chromium.start(self._browser_path, self._arguments)
            await asyncio.sleep(pause)
        return await Chromium.start(self._browser_path, self._arguments)

    async def _discard(self, tab: Tab[T]) -> None:
        try:
            await asyncio.wait_for(tab.page.close(), CLOSE_SECONDS)
        except Exception:
            await self._retire(tab.chromium)

    async def _retire(self, chromium: Chromium) -> None:
        async with self._changing:
            if chromium is self._chromium:
                self._chromium = None
                await chromium.close()
