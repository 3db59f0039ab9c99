"""Answers the requests of one page in a scripted tab, through that page's `Network`.

The DevTools protocol pauses every request, each hop of a redirect too, which Playwright's routes do not. A request that
escaped it would find no network: so nothing goes direct, even from a remote browser, which could reach no local proxy.
"""

from __future__ import annotations

import asyncio
import re
from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from vbspider.fetch.network import Network, ResourceRequest, ResourceResponse, origin
from vbspider.render.activity import STAND_IN, DataRequest, noted, request_key
from vbspider.render.chromium.paused import MAX_REQUESTS, NO_CONTENT, PausedRequests, kind_of, respond
from vbspider.render.chromium.settling import WORDS
from vbspider.render.renderer import Document
from vbspider.render.scripts import is_tracker

if TYPE_CHECKING:
    from vbspider.render.chromium.devtools import Session

MAX_NAVIGATIONS = 3
# The body is handed over unpacked and whole. The last three would have the browser connect by itself.
DROPPED = ("content-encoding", "content-length", "transfer-encoding", "alt-svc", "link", "report-to")
NOT_FORWARDED = ("accept-encoding", "content-length", "host", "connection")
JSONP = re.compile(r"[?&]\w*(?:callback|jsonp|cb)=", re.IGNORECASE)  # data in the form of a script
ACTING = re.compile(rf"(?<![a-z])(?:{'|'.join(WORDS['acting_requests'])})(?![a-z])")
ACTION = re.compile(r"""(?:^|[?&{,])\s*"?(?:action|do|act|route|wc-ajax)"?\s*[=:]\s*"?([^&",]*)|(add[-_]to[-_]\w+)=""")
GRAPHQL = re.compile(r'"query"\s*:\s*"(?:\s|\\n)*(?:query\b|\{|fragment\b)')
MUTATION = re.compile(r"\bmutation\b|\\nmutation\b")
KEPT_BYTES = 16 * 2**20  # of one page's data, in case it has to be run again
STAND_IN_SECONDS = 0.3  # so that what the page does next is the stand-in's doing


class RequestInterceptor(PausedRequests):
    def __init__(self, session: Session, frame: str, document: Document, network: Network) -> None:
        super().__init__()
        self.url = document.url  # of the document in the tab
        self.requests = 0
        self.navigations = 0
        self.data: list[DataRequest] = []
        self.has_refused = False  # a request since the last call of `restrict`
        self._may_post: bool | None = None
        self._bytes_left = KEPT_BYTES
        self._session = session
        self._frame = frame
        self._document = document
        self._network = network

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    async def drain(self, seconds: float) -> None:
        if self._pending:
            await asyncio.wait(self._pending, timeout=max(seconds, 0))

    def restrict(self, *, may_post: bool) -> None:
        """Before a press. From now on requests may only read, which a POST does if it is a query or `may_post`."""
        self._may_post, self.has_refused = may_post, False

    def _only_reads(self, resource: ResourceRequest) -> bool:
        address, body = urlsplit(resource.url), resource.body.decode("latin-1")
        actions = ("".join(found) for text in (address.query, body) for found in ACTION.findall(text))
        words = set(ACTING.findall(" ".join([address.path, *actions]).lower())) - set(ACTING.findall(self.url.lower()))
        if words or MUTATION.search(body):
            return False
        return resource.method == "GET" or (resource.method == "POST" and bool(self._may_post or GRAPHQL.search(body)))

    async def _handle(self, event: dict[str, Any]) -> None:
        answer = None
        with suppress(Exception):  # whatever the cause, the page sees a request that failed
            answer = await self._answer(event)
        if answer:
            answer = replace(answer, headers=[one for one in answer.headers if one[0].lower() not in DROPPED])
        await respond(self._session, event, answer)

    async def _answer(self, event: dict[str, Any]) -> ResourceResponse | None:
        request, kind, counts = event["request"], kind_of(event), self._network.shared.counts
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
        resource = ResourceRequest(url, kind, forwarded, request["method"], body)
        if self._may_post is not None and not (kind == "data" and self._only_reads(resource)):
            counts["blocked/action"] += 1
            self.has_refused |= kind == "data"
            return None if kind == "data" else NO_CONTENT
        if kind == "data":
            return await self._data(resource, used=event["resourceType"] == "Other")
        if event["frameId"] == self._frame:
            return await self._navigate(resource)
        if resource.method == "GET" and origin(url) == origin(self.url):
            return await self._data(resource, used=True)
        counts["blocked/frame"] += 1  # its text would be out of reach
        return NO_CONTENT

    async def _fetch(self, resource: ResourceRequest) -> ResourceResponse:
        answer = await self._network.fetch_in_turn(resource)
        # The tab's own cache must not hand it to the next page.
        kept = [(name, value) for name, value in answer.headers if name.lower() != "cache-control"]
        return ResourceResponse(answer.status, [*kept, ("Cache-Control", "no-store")], answer.body)

    async def _data(self, resource: ResourceRequest, *, used: bool) -> ResourceResponse:
        """`used`: the browser acts on the answer by itself, so no script need be seen to read it."""
        with noted(self.data, resource, used=used) as request:
            answer = await self._fetch(resource)
        self._bytes_left -= len(answer.body)
        request.answer = answer if self._bytes_left >= 0 else replace(answer, body=b"")
        return answer

    async def _navigate(self, resource: ResourceRequest) -> ResourceResponse:
        """A script may send the tab on within its host. It may not submit a form."""
        same_host = urlsplit(resource.url).hostname == urlsplit(self.url).hostname
        if resource.method != "GET" or not same_host or self.navigations >= MAX_NAVIGATIONS:
            self._network.shared.counts["blocked/navigation"] += 1
            return NO_CONTENT
        with suppress(Exception):
            answer = await self._fetch(resource)
            is_page = answer.status == 200 and "html" in answer.header("content-type")
            if is_page or (answer.header("location") and 300 <= answer.status < 400):
                self.navigations += 1
                self.url = resource.url if is_page else self.url
                return answer
        return NO_CONTENT

    async def _asset(self, url: str, kind: str, requester: str | None) -> ResourceResponse:
        with noted(self.data, ResourceRequest(url, kind)) as request:
            download = await self._network.asset(url, kind)
        if download and kind == "script" and JSONP.search(url):
            request.answer = ResourceResponse(200, [])
        else:
            self.data.remove(request)
        if not download:
            return ResourceResponse(404, [])
        # It was downloaded for every page of the site, and so without the Origin header that CORS would answer to.
        cors = _cors(requester)
        if download.url != url:
            return ResourceResponse(302, [*cors, ("Location", download.url)])
        caching = "no-store" if download.fleeting else "max-age=3600"  # in the tab's memory, ready parsed
        kind = download.content_type or ("text/css" if kind == "stylesheet" else "text/javascript")
        return ResourceResponse(
            200, [*cors, ("Vary", "Origin"), ("Content-Type", kind), ("Cache-Control", caching)], download.body
        )


class StandInInterceptor(RequestInterceptor):
    """Runs a page again to see what its failed requests were for: a stand-in answers each of them.

    The others get the answers of the first run, so that no request for data reaches the site twice.
    """

    def __init__(
        self, session: Session, frame: str, document: Document, network: Network, earlier: Sequence[DataRequest]
    ) -> None:
        super().__init__(session, frame, document, network)
        answered = [request for request in earlier if not request.failed]
        self._by_path = {request.resource.url.partition("?")[0]: request.answer for request in answered}
        self._by_key = dict.fromkeys(request.key for request in earlier) | {one.key: one.answer for one in answered}

    async def _data(self, resource: ResourceRequest, *, used: bool) -> ResourceResponse:
        if answer := self._by_key.get(request_key(resource), self._by_path.get(resource.url.partition("?")[0])):
            return answer
        if used and resource.kind == "data":
            self.data.append(DataRequest(resource, STAND_IN))
        await asyncio.sleep(STAND_IN_SECONDS)
        return replace(STAND_IN, headers=[*STAND_IN.headers, *_cors(resource.headers.get("origin"))])


def _cors(requester: str | None) -> list[tuple[str, str]]:
    return [("Access-Control-Allow-Origin", requester or "*"), ("Access-Control-Allow-Credentials", "true")]
