"""Waiting until a page's scripts have done their work."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Any, Protocol

import orjson

from vbspider.errors import PageError
from vbspider.render.activity import Growth
from vbspider.render.chromium.live_layout import IsolatedWorld
from vbspider.render.chromium.static import source

WAIT_SHARE = 0.7  # of the deadline, after which a page is read as it is
SCROLL_FACTOR = 20  # times the usual scrolls, for a page whose item is known to grow by them
SCROLL_SHARE = 0.3  # of the wait for a quiet DOM, which is kept for scrolling
RESTLESS_SECONDS = 0.7  # after each of those scrolls, on a page that never goes quiet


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


async def settle(
    world: IsolatedWorld,
    traffic: Traffic,
    waiting: Waiting,
    end: float,
    counts: Counter[str],
    *,
    to_the_end: bool = False,
) -> Growth | None:
    """Wait and scroll, until `end` at the latest. Says what the page added last, if it has more to come."""

    async def step(name: str, *arguments: object, until: float = end) -> Any:
        listed = orjson.dumps([*arguments, (until - monotonic()) * 1000]).decode()
        return await world.run(f"(globalThis.steps ??= ({source('settle.js')})()).{name}(...{listed})")

    async def quiet(until: float) -> str:
        while monotonic() < until:
            await traffic.drain(until - monotonic())
            asked = traffic.requests
            if (state := await step("quiet", until=until)) and asked == traffic.requests and not traffic.busy:
                return str(state)
        return ""

    await step("parsed")
    if waiting.selector and not await step("found", waiting.selector):
        raise PageError(f"nothing matched {waiting.selector} in time", "wait_for")
    # Downloading the scripts may take longer than the wait for their work.
    await traffic.drain(end - monotonic())
    last = min(end, monotonic() + waiting.seconds)
    # A page that never rests must still be scrolled, so the first wait leaves time for that.
    settled = rests = await quiet(last - (last - monotonic()) * SCROLL_SHARE)
    for _ in range(waiting.scrolls * (SCROLL_FACTOR if to_the_end else 1)):
        if settled == "whole" or not await step("scroll", until=end if to_the_end else last):
            break
        if to_the_end:
            await traffic.drain(end - monotonic())
            last = min(end, monotonic() + (waiting.seconds if rests else RESTLESS_SECONDS))
        settled = await quiet(last)
    if not (settled := settled or await quiet(last)):
        counts["never_quiet"] += 1
    growth = None if settled == "whole" else await step("growth", bool(settled))
    return Growth(*growth) if growth else None


def reach_expression(landmarks: Sequence[str]) -> str:
    """The expression that says what scripts touched. A page that trips it up must still be read."""
    return f"(() => {{ try {{ return ({source('reach.js')})({orjson.dumps(landmarks).decode()}) }} catch {{}} }})()"
