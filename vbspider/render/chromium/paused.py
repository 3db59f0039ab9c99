"""Requests that the DevTools protocol has paused, as it does with each hop of a redirect too."""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from base64 import b64encode
from contextlib import suppress

from vbspider.fetch.network import ResourceResponse
from vbspider.render.chromium.devtools import Message, Session

# By Chromium's types of resource. "other" is preloaded data, a JSON module or a worker's script.
KINDS = {name: name for name in ("stylesheet", "script", "document")} | dict.fromkeys(("xhr", "fetch", "other"), "data")
MAX_REQUESTS = 500  # of one page
NO_CONTENT = ResourceResponse(204, [])  # to a navigation: the tab keeps its document


class PausedRequests(ABC):
    """Handles each of a page's requests in a task of its own."""

    def __init__(self) -> None:
        self._pending: set[asyncio.Task[None]] = set()

    def paused(self, event: Message) -> None:
        task = asyncio.create_task(self._handle(event))
        self._pending.add(task)
        task.add_done_callback(self._pending.discard)

    def close(self) -> None:
        for task in self._pending:
            task.cancel()

    @abstractmethod
    async def _handle(self, event: Message) -> None: ...


def kind_of(event: Message) -> str | None:
    """None for what cannot change the page's text, such as its icon or a page that is fetched ahead."""
    headers = event["request"]["headers"]
    is_icon = event["resourceType"] == "Other" and headers.get("Accept", "").startswith("image/")
    return None if is_icon or "Sec-Purpose" in headers else KINDS.get(event["resourceType"].lower())


async def respond(session: Session, event: Message, answer: ResourceResponse | None) -> None:
    """Without an answer, the page sees a request that failed."""
    reply = {"requestId": event["requestId"]}
    with suppress(Exception):  # the tab may have moved on
        if answer is None:
            await session.send("Fetch.failRequest", reply | {"errorReason": "Aborted"})
            return
        reply |= {"responseCode": answer.status, "responsePhrase": "-", "body": b64encode(answer.body).decode()}
        headers = [{"name": name, "value": value} for name, value in answer.headers]
        await session.send("Fetch.fulfillRequest", reply | {"responseHeaders": headers})
