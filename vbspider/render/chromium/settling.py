"""Waiting until a page's scripts have done their work."""

from __future__ import annotations

import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache
from time import monotonic
from typing import Any, Protocol

import orjson

from vbspider.errors import PageError
from vbspider.render.activity import Growth
from vbspider.render.chromium.live_layout import IsolatedWorld
from vbspider.render.chromium.static import source

WAIT_SHARE = 0.7  # of the deadline, after which a page is read as it is
SCROLL_SHARE = 0.3  # of the wait for a quiet DOM, which is kept for scrolling
BARE_FACTOR = 2  # times that wait, once more, for a page that is busy and still shows next to nothing
RESTLESS_SECONDS = 0.7  # after each scroll or press, on a page that never goes quiet
REPORT = "steps.finish()"  # readies a settled page for its layout, and gives what `Activity.of` takes
WORDS: dict[str, list[str]] = tomllib.loads(source("controls.toml"))


@dataclass(frozen=True)
class Waiting:
    """How long a page's scripts are waited for."""

    seconds: float = 5.0  # for the DOM to go quiet, once it is parsed
    scrolls: int = 5  # times that the end of a growing page is sought
    selector: str | None = None


class Traffic(Protocol):
    """A page's requests."""

    requests: int  # so far

    @property
    def busy(self) -> bool: ...

    async def drain(self, seconds: float) -> None:
        """Wait for those that are under way."""


@cache
def _steps() -> str:
    parts = source("lists.js"), source("controls.js"), orjson.dumps(WORDS).decode()
    return f"void (globalThis.steps = ({source('settle.js')})({', '.join(parts)}))"


class Settler:
    """Takes one document through the steps of settle.js, until `end` at the latest."""

    def __init__(self, world: IsolatedWorld, traffic: Traffic, waiting: Waiting, end: float) -> None:
        self.world, self.waiting, self.end = world, waiting, end
        self._traffic = traffic
        self._is_restless = False

    async def step(self, name: str, *arguments: object, until: float | None = None) -> Any:
        listed = orjson.dumps([*arguments, ((until or self.end) - monotonic()) * 1000]).decode()
        return await self.world.run(f"steps.{name}(...{listed})")

    async def settle(self, counts: Counter[str]) -> Growth | None:
        """Wait and scroll. Says what the page added last, if it has more to come."""
        await self.world.run(_steps())
        await self.step("parsed")
        if (selector := self.waiting.selector) and not await self.step("found", selector):
            raise PageError(f"nothing matched {selector} in time", "wait_for")
        # Downloading the scripts may take longer than the wait for their work. So may starting an application.
        await self._traffic.drain(self.end - monotonic())
        await self.step("loaded", until=min(self.end, monotonic() + self.waiting.seconds))
        last = min(self.end, monotonic() + self.waiting.seconds)
        # A page that never rests must still be scrolled, so the first wait leaves time for that.
        settled = await self._quiet(last - (last - monotonic()) * SCROLL_SHARE)
        if not settled and await self.step("isBare"):  # there is nothing yet to read
            settled = await self._quiet(min(self.end, monotonic() + BARE_FACTOR * self.waiting.seconds))
            last = min(self.end, monotonic() + self.waiting.seconds * SCROLL_SHARE)
        self._is_restless = not settled
        for _ in range(self.waiting.scrolls):
            if settled == "whole" or not await self.step("scroll", until=last):
                break
            settled = await self._quiet(last)
        if not (settled := settled or await self._quiet(last)):
            counts["never_quiet"] += 1
        return None if settled == "whole" else await self.growth(is_settled=bool(settled))

    async def rest(self) -> bool:
        """Wait for what a scroll or a press has set off. False if the page is still at work."""
        await self._traffic.drain(self.end - monotonic())
        seconds = RESTLESS_SECONDS if self._is_restless else self.waiting.seconds
        return bool(await self._quiet(min(self.end, monotonic() + seconds))) or (
            self._is_restless and not self._traffic.busy
        )

    async def growth(self, *, is_settled: bool) -> Growth | None:
        found = await self.step("growth", is_settled)
        return Growth(*found) if found else None

    async def _quiet(self, until: float) -> str:
        traffic = self._traffic
        while monotonic() < until:
            await traffic.drain(until - monotonic())
            asked = traffic.requests
            if (state := await self.step("quiet", until=until)) and asked == traffic.requests and not traffic.busy:
                return str(state)
        return ""
