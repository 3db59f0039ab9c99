"""Chromium's DevTools protocol over its pipe: JSON messages, each ended by a zero byte.

Playwright speaks it too, but through a Node process that copies every page twice more, and that has each tab report all
its traffic. That is about a fifth of a scripted page's cost.
"""

from __future__ import annotations

import asyncio
import json
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any, Protocol, cast

import orjson

Message = dict[str, Any]
Listener = Callable[..., Any]


class DevToolsError(Exception):
    """The browser has refused a command."""


class Session(Protocol):
    """The protocol of one tab, as Playwright's `CDPSession` has it too."""

    def send(self, method: str, params: Message | None = None) -> Awaitable[Message]: ...

    def on(self, event: str, listener: Listener, /) -> None: ...


class Pipe(asyncio.Protocol):
    """The sessions of one browser, whose own has the id ""."""

    def __init__(self) -> None:
        self.closed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.listeners: dict[str, dict[str, Listener]] = {}  # by session and event
        self._numbers = count(1)
        self._answers: dict[int, asyncio.Future[Message]] = {}
        self._unfinished: list[bytes] = []

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        self.closed.set_result(None)
        for answer in self._answers.values():
            if not answer.done():
                answer.set_exception(ConnectionError("the browser has ended"))

    def data_received(self, data: bytes) -> None:
        *ends, rest = data.split(b"\0")
        for end in ends:
            whole, self._unfinished = b"".join([*self._unfinished, end]), []
            self._receive(json.loads(whole.decode(errors="replace")))  # orjson would refuse half an emoji
        self._unfinished.append(rest)

    async def send(self, session: str, method: str, params: Message | None) -> Message:
        if self.transport.is_closing():
            raise ConnectionError("the browser has ended")
        number = next(self._numbers)
        command = {"id": number, "method": method, "params": params or {}, "sessionId": session}
        self._answers[number] = asyncio.get_running_loop().create_future()
        try:
            self.transport.write(orjson.dumps(command) + b"\0")
            return await self._answers[number]
        finally:
            del self._answers[number]

    def _receive(self, message: Message) -> None:
        if "id" not in message:
            if listener := self.listeners.get(message.get("sessionId", ""), {}).get(message.get("method", "")):
                # In turn with the answers, whose tasks wake up in the same way.
                asyncio.get_running_loop().call_soon(listener, message["params"])
        elif (answer := self._answers.get(message["id"])) and not answer.done():
            if error := message.get("error"):
                answer.set_exception(DevToolsError(error["message"]))
            else:
                answer.set_result(message["result"])


class PipeSession:
    """Each event has one listener at most."""

    def __init__(self, pipe: Pipe, name: str = "") -> None:
        self._pipe, self._name = pipe, name

    def send(self, method: str, params: Message | None = None) -> Awaitable[Message]:
        return self._pipe.send(self._name, method, params)

    def on(self, event: str, listener: Listener, /) -> None:
        self._pipe.listeners.setdefault(self._name, {})[event] = listener
