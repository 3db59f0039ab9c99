"""Decides on each request of a tab with a network, and on each hop of a redirect, which Playwright's routes miss."""

from __future__ import annotations

import re
from base64 import b64decode
from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from scrapy.exceptions import DownloadCancelledError, DownloadFailedError
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.responsetypes import responsetypes

from vbspider.fetch.decoding import NOT_MARKUP
from vbspider.fetch.network import Network, Refused, ResourceResponse
from vbspider.render.chromium.paused import MAX_REQUESTS, NO_CONTENT, PausedRequests, kind_of, respond
from vbspider.render.scripts import is_tracker

if TYPE_CHECKING:
    from scrapy import Request

    from vbspider.render.chromium.devtools import Session

PACKING = ("content-encoding", "content-length", "transfer-encoding")  # the browser has undone them
FIRST_ONLY = re.compile("content-type|if-.*|origin")  # the headers of the page's own request that nothing inherits
INDEX = re.compile(rb"<(?:urlset|sitemapindex|rss|feed)[\s>]")  # a sitemap or a feed, whatever it is served as
BLANK = ResourceResponse(200, [("Content-Type", "text/html")], b" ")
CHUNK_BYTES = 2**20


class RequestGate(PausedRequests):
    """The answer to the page's own request is held first. One that is no page, such as a redirect, goes to Scrapy.

    So robots.txt, `allowed_domains`, the filter of duplicates and every other middleware have their say on each hop.
    """

    def __init__(
        self, session: Session, frame: str, request: Request, network: Network, on_answer: Callable[[], None]
    ) -> None:
        super().__init__()
        self.answer: Response | None = None  # to the page's own request
        self.is_page = False  # the tab was given that answer
        self.failure: Exception | None = None  # of that request
        self.latency = 0.0
        self.refused: set[str] = set()
        self.may_leave = bool(request.meta.get("playwright_page_methods"))  # a login may lead through other hosts
        self._session, self._frame, self._request, self._network = session, frame, request, network
        self._on_answer = on_answer
        self._requests = 0
        self._began = 0.0

    async def _handle(self, event: dict[str, Any]) -> None:
        is_answer = "responseStatusCode" in event or "responseErrorReason" in event
        try:
            await (self._answered(event) if is_answer else self._asked(event))
        except Exception as error:  # whatever the cause, the page sees a request that failed
            if isinstance(error, Refused):
                self.refused.add(event["request"]["url"])
            elif is_answer:
                self.failure = error
                self._on_answer()
            # scrapy-playwright takes an aborted navigation for a file that is being saved, and waits for it.
            await respond(self._session, event, BLANK if is_answer else None)

    async def _asked(self, event: dict[str, Any]) -> None:
        url, network = event["request"]["url"], self._network
        headers = network.headers_for(url, {name.lower(): value for name, value in event["request"]["headers"].items()})
        self._requests += 1
        if is_first := self._requests == 1:  # Scrapy's middlewares have passed it
            self._began = monotonic()
            headers |= {name: value for name, value in network.headers.items() if FIRST_ONLY.fullmatch(name)}
            if "html" not in network.headers.get("accept", "html"):
                headers["accept"] = network.headers["accept"]
        elif self._leaves(event):
            network.shared.counts["blocked/navigation"] += 1
            await respond(self._session, event, NO_CONTENT)
            return
        elif kind := self._blocked_as(event):
            network.shared.counts[f"blocked/{kind}"] += 1
            raise Refused(url)
        else:
            await network.check(url, kind_of(event) or "media")
        listed = [{"name": name, "value": value} for name, value in headers.items()]
        reply = {"requestId": event["requestId"], "headers": listed, "interceptResponse": is_first}
        await self._session.send("Fetch.continueRequest", reply)

    def _leaves(self, event: dict[str, Any]) -> bool:
        moves = event["resourceType"] == "Document" and event["frameId"] == self._frame and not self.may_leave
        return moves and urlsplit(event["request"]["url"]).hostname != urlsplit(self._network.url).hostname

    def _blocked_as(self, event: dict[str, Any]) -> str | None:
        if event["resourceType"] in ("Media", "Ping"):
            return "media"
        if is_tracker(event["request"]["url"], self._network.url):
            return "tracker"
        if event["resourceType"] in ("Image", "Font"):  # a long listing has many, and must not lose its data for them
            self._requests -= 1
        return "too_many" if self._requests > MAX_REQUESTS else None

    async def _answered(self, event: dict[str, Any]) -> None:
        if "responseErrorReason" in event:  # Playwright will report it, more exactly
            await self._session.send("Fetch.continueRequest", {"requestId": event["requestId"]})
            return
        self.latency, status, url = monotonic() - self._began, event["responseStatusCode"], self._request.url
        pairs = [(one["name"], one["value"]) for one in event["responseHeaders"] if one["name"].lower() not in PACKING]
        body = b"" if 300 <= status < 400 else await self._body(event)
        headers = Headers()
        for name, value in pairs:
            headers.appendlist(name, value)
        kind = responsetypes.from_args(headers=headers, url=url, body=body)
        self.answer = kind(url, status=status, headers=headers, body=body)
        is_html = kind is HtmlResponse and not NOT_MARKUP.match(body) and not INDEX.search(body[:1000])
        self.is_page = is_html and bool(body) and b"attachment" not in (headers.get("Content-Disposition") or b"")
        self._on_answer()
        await respond(self._session, event, ResourceResponse(status, pairs, body) if self.is_page else BLANK)

    async def _body(self, event: dict[str, Any]) -> bytes:
        from playwright.async_api import Error

        most, body = self._request.meta["download_maxsize"], bytearray()
        try:
            taken = await self._session.send("Fetch.takeResponseBodyAsStream", {"requestId": event["requestId"]})
            while True:
                read = await self._session.send("IO.read", {"handle": taken["stream"], "size": CHUNK_BYTES})
                body += b64decode(read["data"]) if read.get("base64Encoded") else read["data"].encode()
                if most and len(body) > most:
                    raise DownloadCancelledError(f"it is larger than the download max size ({most})")
                if read["eof"]:
                    return bytes(body)
        except Error as error:
            raise DownloadFailedError("the connection was lost before the answer had ended") from error
