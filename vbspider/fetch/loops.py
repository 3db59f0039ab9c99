"""An event loop that can start the browser, for callers whose own loop cannot start a process.

Scrapy's loop on Windows is one of these. The browser is then driven from a thread, and what its pages load is still
downloaded on the caller's loop.
"""

from __future__ import annotations

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import wraps
from typing import Any, ParamSpec, TypeVar

T = TypeVar("T")
P = ParamSpec("P")

_callers: dict[asyncio.AbstractEventLoop, asyncio.AbstractEventLoop] = {}  # by the browser loop that serves each


class LoopThread:
    """A running event loop that can start processes, whatever the event loop policy is."""

    def __init__(self, name: str) -> None:
        if sys.platform == "win32":
            self.loop = asyncio.ProactorEventLoop()
        else:
            self.loop = asyncio.SelectorEventLoop()
        self._thread = threading.Thread(target=self.loop.run_forever, name=name, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()


class BrowserLoop:
    """Runs all work on one browser on the same loop: the caller's if that will do."""

    def __init__(self) -> None:
        self._choice: asyncio.Task[LoopThread | None] | None = None

    async def run(self, function: Callable[P, Coroutine[Any, Any, T]], *args: P.args, **kwargs: P.kwargs) -> T:
        self._choice = self._choice or asyncio.create_task(_thread_if_needed())
        thread = await asyncio.shield(self._choice)
        return await _run_on(thread.loop if thread else None, function(*args, **kwargs))

    async def close(self) -> None:
        choice, self._choice = self._choice, None
        if choice and (thread := await choice):
            await _run_on(thread.loop, _cancel_others())
            thread.close()
            del _callers[thread.loop]


def on_callers_loop(function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """For what the browser's side awaits of the caller's, such as a download."""

    @wraps(function)
    async def moved(*args: P.args, **kwargs: P.kwargs) -> T:
        return await _run_on(_callers.get(asyncio.get_running_loop()), function(*args, **kwargs))

    return moved


async def _run_on(loop: asyncio.AbstractEventLoop | None, work: Coroutine[Any, Any, T]) -> T:
    return await (asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop)) if loop else work)


async def _thread_if_needed() -> LoopThread | None:
    caller = asyncio.get_running_loop()
    try:
        with suppress(OSError):  # that is no program, but the loop has tried to start it
            await caller.subprocess_exec(asyncio.SubprocessProtocol, os.devnull)
    except NotImplementedError:
        thread = LoopThread("vbspider-browser")
        _callers[thread.loop] = caller
        return thread
    return None


async def _cancel_others() -> None:
    """So that nobody is left waiting on a loop that has stopped."""
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
