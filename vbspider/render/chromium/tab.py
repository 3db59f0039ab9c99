"""One tab without a network, in a browser context of its own."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

import orjson

from vbspider.render.chromium.devtools import Session

if TYPE_CHECKING:
    from playwright.async_api import ViewportSize

VIEWPORT: ViewportSize = {"width": 1280, "height": 900}
SCREEN = {
    **VIEWPORT,
    "screenWidth": VIEWPORT["width"],
    "screenHeight": VIEWPORT["height"],
    "deviceScaleFactor": 1,
    "mobile": False,
}
TIME_ZONE, LOCALE = "UTC", "en-US"  # in which scripts write dates and numbers, unless they name others
# What no interceptor is asked for, such as a WebSocket, goes to a proxy that cannot exist. Loopback is no exception.
NO_PROXY, NO_BYPASS = "http://vbspider.invalid", "<-loopback>"


class ScriptFailed(Exception):
    """Our script threw. The message is JavaScript's."""


async def evaluate(session: Session, expression: str, world: int | None = None) -> Any:
    call = {"expression": expression, "awaitPromise": True, "returnByValue": True}
    answer = await session.send("Runtime.evaluate", call | ({"contextId": world} if world else {}))
    if fault := answer.get("exceptionDetails"):
        raise ScriptFailed(fault.get("exception", {}).get("description", fault["text"]).partition("\n")[0])
    return answer["result"].get("value")


class Tab:
    def __init__(self, session: Session, close: Callable[[], Awaitable[object]]) -> None:
        self.session = session
        self.is_lost = False  # it has died or been closed
        self.on_pop_up: Callable[[], object] = lambda: None
        self._close = close
        self._deadline: asyncio.Timeout | None = None
        self._replies: set[asyncio.Task[None]] = set()

    async def call(self, function: str, *arguments: object) -> Any:
        """What a JavaScript function gives for these arguments, among the page's globals."""
        return await evaluate(self.session, f"({function})(...{orjson.dumps(arguments).decode()})")

    async def emulate_screen(self, **options: object) -> None:
        """The same on every machine, whatever its own screen, colour scheme, time zone and language."""
        light = {"name": "prefers-color-scheme", "value": "light"}
        await self.session.send("Emulation.setDeviceMetricsOverride", SCREEN | options)
        await self.session.send("Emulation.setEmulatedMedia", {"features": [light]})
        await self.session.send("Emulation.setTimezoneOverride", {"timezoneId": TIME_ZONE})
        await self.session.send("Emulation.setLocaleOverride", {"locale": LOCALE})

    @asynccontextmanager
    async def within(self, seconds: float) -> AsyncIterator[None]:
        """A deadline. It raises ConnectionError as soon as the tab dies, which leaves commands unanswered."""
        try:
            async with asyncio.timeout(0 if self.is_lost else seconds) as self._deadline:
                yield
        except TimeoutError:
            if self.is_lost:
                raise ConnectionError("the tab has died") from None
            raise
        finally:
            self._deadline = None

    def reply(self, answering: Awaitable[object]) -> None:
        """For an event that nobody waits on."""

        async def answer() -> None:
            with suppress(Exception):  # the tab may be gone
                await answering

        self._replies.add(task := asyncio.create_task(answer()))
        task.add_done_callback(self._replies.discard)

    def refuse_pop_up(self, closing: Awaitable[object]) -> None:
        """A tab that its page has opened would outlive that page."""
        self.on_pop_up()
        self.reply(closing)

    def lose(self, *_: object) -> None:
        self.is_lost = True
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(0)

    async def close(self) -> None:
        self.lose()
        await self._close()
