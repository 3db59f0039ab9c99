"""The queue of pages that wait for a tab."""

from __future__ import annotations

import asyncio
from collections.abc import Callable


class TabQueue:
    """A semaphore whose free place goes to the first waiter whose site it prefers, or else to the first waiter.

    With `open_after` it starts with one place, and opens another for each waiter that has waited so many seconds.
    """

    def __init__(self, places: int, open_after: float = 0) -> None:
        self._places = 1 if open_after else places
        self._unopened = places - self._places
        self._open_after = open_after
        self._waiting: dict[asyncio.Future[None], str] = {}

    async def enter(self, site: str) -> None:
        if self._places:
            self._places -= 1
            return
        turn = asyncio.get_running_loop().create_future()
        self._waiting[turn] = site
        if self._unopened:
            turn.get_loop().call_later(self._open_after, self._open, turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # it had been given the place
                self.leave()
            raise
        finally:
            del self._waiting[turn]

    def leave(self, prefers: Callable[[str], bool] = lambda _: True) -> None:
        turns = [turn for turn in self._waiting if not turn.done()]
        if turns:
            next((turn for turn in turns if prefers(self._waiting[turn])), turns[0]).set_result(None)
        else:
            self._places += 1

    def _open(self, turn: asyncio.Future[None]) -> None:
        if self._unopened and not turn.done():
            self._unopened -= 1
            turn.set_result(None)
