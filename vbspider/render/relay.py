"""Answers the requests of one page in a scripted tab, through that page's `Network`.

The DevTools protocol pauses every request, each hop of a redirect too, which Playwright's routes do not. A request that
escaped it would find no network: so nothing goes direct, even from a remote browser, which could reach no local proxy.
"""

from __future__ import annotations

import asyncio
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from vbspider.render.limits import MAX_HTML_CHARACTERS
from vbspider.render.network import Answer, Ask, Network, origin
from vbspider.render.scripts import is_tracker
from vbspider.render.xhtml import as_html

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

KINDS = {"Stylesheet": "stylesheet", "Script": "script", "Document": "document", "XHR": "data", "Fetch": "data"}
MAX_REQUESTS = 500
MAX_NAVIGATIONS = 3
# The body is handed over unpacked and whole. The last three would have the browser connect by itself.
DROPPED = ("content-encoding", "content-length", "transfer-encoding", "alt-svc", "link", "report-to")
NOT_FORWARDED = ("accept-encoding", "content-length", "host", "connection")
STAY = Answer(204, [])  # to a navigation: the tab keeps its document


@dataclass
class Document:
    """A page that is already downloaded. The tab is handed it, so its request is never repeated."""

    url: str
    html: str = field(repr=False)
    headers: list[tuple[str, str]] = field(default_factory=list, repr=False)
    encoding: str = "utf-8"  # as it was sent, and so that of its scripts

    def __post_init__(self) -> None:
        if len(self.html) <= MAX_HTML_CHARACTERS:  # or it is about to be refused
            self.html = as_html(self.html, Answer(200, self.headers).header("content-type"))

    def answer(self) -> Answer:
        policies = [(name, value) for name, value in self.headers if name.lower() == "content-security-policy"]
        return Answer(
            200, [*policies, ("Content-Type", "text/html; charset=utf-8")], self.html.encode(errors="replace")
        )


class Relay:
    def __init__(self, session: CDPSession, frame: str, document: Document, network: Network) -> None:
        self.url = document.url  # of the document in the tab
        self.requests = 0
        self.navigations = 0
        self.asked_for_data = False
        self.missed: list[str] = []
        self._session = session
        self._frame = frame
        self._document = document
        self._network = network
        self._pending: set[asyncio.Task[None]] = set()

    def paused(self, event: dict[str, Any]) -> None:
        task = asyncio.create_task(self._relay(event))
        self._pending.add(task)
        task.add_done_callback(self._pending.discard)

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    async def drain(self, seconds: float) -> None:
        if self._pending:
            await asyncio.wait(self._pending, timeout=max(seconds, 0))

    def close(self) -> None:
        for task in self._pending:
            task.cancel()

    async def _relay(self, event: dict[str, Any]) -> None:
        answer = None
        with suppress(Exception):  # whatever the cause, the page sees a request that failed
            answer = await self._answer(event)
        with suppress(Exception):  # the tab may have moved on
            if answer is None:
                await fail(self._session, event)
                return
            headers = [{"name": name, "value": value} for name, value in answer.headers if name.lower() not in DROPPED]
            reply = {"requestId": event["requestId"], "responseCode": answer.status, "responsePhrase": "-"}
            body = b64encode(answer.body).decode()
            await self._session.send("Fetch.fulfillRequest", reply | {"responseHeaders": headers, "body": body})

    async def _answer(self, event: dict[str, Any]) -> Answer | None:
        request, kind, counts = event["request"], KINDS.get(event["resourceType"]), self._network.shared.counts
        url = request["url"]
        if kind is None or is_tracker(url, self.url):
            counts["blocked/tracker" if kind else "blocked/media"] += 1
            return None
        self.requests += 1
        if self.requests == 1:
            return self._document.answer()
        if self.requests > MAX_REQUESTS:
            counts["blocked/too_many"] += 1
            return None
        headers = {name.lower(): value for name, value in request["headers"].items()}
        if kind in ("stylesheet", "script"):
            return await self._asset(url, kind, headers.get("origin"))
        body = b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
        forwarded = {name: value for name, value in headers.items() if name not in NOT_FORWARDED}
        ask = Ask(url, kind, forwarded, request["method"], body)
        if kind == "data":
            return await self._data(ask)
        if event["frameId"] == self._frame:
            return await self._navigate(ask)
        if ask.method == "GET" and origin(url) == origin(self.url):
            return await self._fetch(ask)
        counts["blocked/frame"] += 1  # its text would be out of reach
        return STAY

    async def _fetch(self, ask: Ask) -> Answer:
        answer = await self._network.fetch_in_turn(ask)
        # The tab's own cache must not hand it to the next page.
        kept = [(name, value) for name, value in answer.headers if name.lower() != "cache-control"]
        return Answer(answer.status, [*kept, ("Cache-Control", "no-store")], answer.body)

    async def _data(self, ask: Ask) -> Answer:
        self.asked_for_data = True
        self.missed.append(ask.url)
        answer = await self._fetch(ask)
        if answer.status < 500 and answer.status != 429:
            self.missed.remove(ask.url)
        return answer

    async def _navigate(self, ask: Ask) -> Answer:
        """A script may send the tab on within its host. It may not submit a form."""
        same_host = urlsplit(ask.url).hostname == urlsplit(self.url).hostname
        if ask.method != "GET" or not same_host or self.navigations >= MAX_NAVIGATIONS:
            self._network.shared.counts["blocked/navigation"] += 1
            return STAY
        with suppress(Exception):
            answer = await self._fetch(ask)
            is_page = answer.status == 200 and "html" in answer.header("content-type")
            if is_page or (answer.header("location") and 300 <= answer.status < 400):
                self.navigations += 1
                self.url = ask.url if is_page else self.url
                return answer
        return STAY

    async def _asset(self, url: str, kind: str, asker: str | None) -> Answer:
        download = await self._network.asset(url, kind)
        if download is None:
            if kind == "script" and not self._network.lacks_script(url):
                self.missed.append(url)
            return Answer(404, [])
        # It was downloaded for every page of the site, and so without the Origin header that CORS would answer to.
        cors = [("Access-Control-Allow-Origin", asker or "*"), ("Access-Control-Allow-Credentials", "true")]
        if download.url != url:
            return Answer(302, [*cors, ("Location", download.url)])
        body = download.body
        if "charset" not in download.content_type.lower() and self._document.encoding != "utf-8" and kind == "script":
            body = body.decode(self._document.encoding, "replace").encode()
        keeping = "no-store" if download.fleeting else "max-age=3600"  # in the tab's memory, ready parsed
        kind = download.content_type or ("text/css" if kind == "stylesheet" else "text/javascript")
        return Answer(200, [*cors, ("Vary", "Origin"), ("Content-Type", kind), ("Cache-Control", keeping)], body)


async def fail(session: CDPSession, event: dict[str, Any]) -> None:
    with suppress(Exception):
        await session.send("Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"})
