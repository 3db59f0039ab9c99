"""Warm tabs without network, opened on demand and replaced when they die, stick or grow old."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from vbspider.errors import PageError, VbspiderError
from vbspider.render.chromium.browser import CLOSE_SECONDS, Chromium
from vbspider.render.chromium.manager import BrowserManager
from vbspider.render.chromium.tab import Tab
from vbspider.render.chromium.tab_queue import TabQueue

OPEN_SECONDS = 30
ATTEMPTS = 3  # the first may fail for another page's fault, so the others have the browser to themselves
TAB_USES = 1000  # a tab's heap only grows
SPARE_SECONDS = 5.0  # that a tab of a pool that grows on demand may stay unused, unless it is the last

T = TypeVar("T")
R = TypeVar("R")


@dataclass(eq=False)
class _Pooled(Generic[T]):
    opened: Tab
    handle: T
    chromium: Chromium
    owner: Hashable
    uses: int = 0
    sites: set[str] = field(default_factory=set)  # whose stylesheets it has parsed


class TabPool(Generic[T]):
    """At most `size` tabs of one browser. `prepare` makes a new tab ready, and gives the handle to lend."""

    def __init__(
        self,
        size: int,
        prepare: Callable[[Tab], Awaitable[T]],
        manager: BrowserManager,
        uses: int = TAB_USES,
        open_after: float = 0,
    ) -> None:
        self._size = size
        self._prepare = prepare
        self._manager = manager
        self._uses = uses
        self._queue = TabQueue(size, open_after)
        self._lent = 0
        self._busy: set[_Pooled[T]] = set()
        self._idle: list[_Pooled[T]] = []
        self._shrinks = bool(open_after)
        self._closing: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def tab(self, owner: Hashable = None, site: str = "", *, alone: bool = False) -> AsyncIterator[T]:
        """Lend a tab that no other owner has used. An exception leaves it in an unknown state, so it is then closed."""
        await self._queue.enter(site)
        self._lent += 1
        tab = None
        try:
            async with self._manager.turn(alone=alone):
                tab = await self._take(owner, site)
                self._busy.add(tab)
                tab.uses += 1
                tab.sites.add(site)
                try:
                    yield tab.handle
                except BaseException as error:
                    await self._discard(tab)
                    if isinstance(error, TimeoutError) and not alone and tab.chromium is not self._manager.chromium:
                        raise ConnectionError("the browser has stopped answering") from error  # to every page
                    raise
                if tab.uses < self._uses:
                    self._idle.append(tab)
                    if self._shrinks:
                        asyncio.get_running_loop().call_later(SPARE_SECONDS, self._close_spare, tab, tab.uses)
                else:
                    await self._discard(tab)
        finally:
            self._lent -= 1
            self._busy -= {tab}
            # A site stays with its tab where it can, so that its stylesheets are parsed and held once.
            own = tab.sites if tab else ()
            self._queue.leave(lambda site: site in own or not any(site in other.sites for other in self._busy))

    async def retrying(
        self, work: Callable[[T], Awaitable[R]], seconds: float, owner: Hashable = None, site: str = ""
    ) -> R:
        """Do a page's work in a tab, and in another if that one dies. `work` keeps its own deadline of `seconds`."""
        attempt = 0
        while True:
            attempt += 1
            try:
                async with self.tab(owner, site, alone=attempt > 1) as handle:
                    return await work(handle)
            except TimeoutError:
                raise PageError(f"the layout took more than {seconds:g} seconds", "timeout") from None
            except VbspiderError:
                raise
            except Exception as error:  # a dead driver raises a bare Exception
                if attempt == ATTEMPTS:
                    cause = str(error).partition("\n")[0]
                    raise PageError(f"the browser failed on this page {ATTEMPTS} times: {cause}", "crash") from error
                self._manager.counts["retries"] += 1

    async def _take(self, owner: Hashable, site: str) -> _Pooled[T]:
        self._idle = [tab for tab in self._idle if tab.chromium is self._manager.chromium and not tab.opened.is_lost]
        if owned := [tab for tab in reversed(self._idle) if tab.owner == owner]:
            self._idle.remove(tab := max(owned, key=lambda tab: site in tab.sites))
            return tab
        if self._idle and self._lent + len(self._idle) > self._size:
            await self._discard(self._idle.pop(0))
        with suppress(ConnectionError):  # the browser has died since it was last used
            return await self._open(owner)
        return await self._open(owner)

    async def _open(self, owner: Hashable) -> _Pooled[T]:
        chromium = await self._manager.running()
        try:
            opened = await asyncio.wait_for(self._new_tab(chromium, owner), OPEN_SECONDS)
            async with opened.within(OPEN_SECONDS):
                handle = await self._prepare(opened)
        except PageError:  # the browser is not at fault
            raise
        except Exception as error:  # a dead driver raises a bare Exception
            await self._manager.retire(chromium)
            raise ConnectionError(f"no tab could be opened: {error}") from error
        self._manager.counts["tabs_opened"] += 1
        return _Pooled(opened, handle, chromium, owner)

    async def _new_tab(self, chromium: Chromium, owner: Hashable) -> Tab:
        return await chromium.new_tab()

    def _close_spare(self, tab: _Pooled[T], uses: int) -> None:
        if tab.uses == uses and tab in self._idle[:-1] and tab.chromium is self._manager.chromium:
            self._idle.remove(tab)
            self._closing.add(closing := asyncio.create_task(self._discard(tab)))
            closing.add_done_callback(self._closing.discard)

    async def _discard(self, tab: _Pooled[T]) -> None:
        try:
            await asyncio.wait_for(tab.opened.close(), CLOSE_SECONDS)
        except Exception:
            await self._manager.retire(tab.chromium)
