"""What a tab with a network of its own is waiting for, and which of its requests have failed."""

from __future__ import annotations

import asyncio
from collections.abc import Container
from dataclasses import replace
from time import monotonic
from typing import TYPE_CHECKING

from vbspider.fetch.network import Network, ResourceRequest, ResourceResponse
from vbspider.fetch.sheet_cache import DOWNLOAD_SECONDS
from vbspider.render.activity import DataRequest
from vbspider.render.chromium.paused import KINDS
from vbspider.render.scripts import is_tracker

if TYPE_CHECKING:
    from playwright.async_api import Page, Request, Response

POLL_SECONDS = 0.02


class TabTraffic:
    def __init__(self, tab: Page, network: Network) -> None:
        self.requests = 0
        self.status = 200  # of the document that the tab now shows
        self._tab, self._network = tab, network
        self._deadlines: dict[Request, float] = {}  # of those under way
        self._noted: dict[Request, DataRequest] = {}
        tab.on("request", self._began)
        tab.on("response", self._answered)
        tab.on("requestfinished", self._ended)
        tab.on("requestfailed", self._ended)

    @property
    def busy(self) -> bool:
        return max(self._deadlines.values(), default=0) > monotonic()

    async def drain(self, seconds: float) -> None:
        end = monotonic() + seconds
        while self.busy and monotonic() < end:
            await asyncio.sleep(POLL_SECONDS)

    def data(self, refused: Container[str]) -> list[DataRequest]:
        """The requests for data, and the scripts and stylesheets that their server has failed to give."""
        noted = (replace(one, refused=one.resource.url in refused) for one in self._noted.values())
        return [one for one in noted if one.resource.kind == "data" or one.may_pass]

    def _began(self, request: Request) -> None:
        if not (kind := KINDS.get(request.resource_type)) or is_tracker(request.url, self._network.url):
            return
        self.requests += 1
        self._deadlines[request] = monotonic() + DOWNLOAD_SECONDS
        if kind != "document":
            resource = ResourceRequest(request.url, kind, method=request.method, body=request.post_data_buffer or b"")
            self._noted[request] = DataRequest(resource, used=request.resource_type not in ("xhr", "fetch"))

    def _answered(self, response: Response) -> None:
        request = response.request
        if request in self._noted:
            answer = self._noted[request].answer = ResourceResponse(response.status, list(response.headers.items()))
            self._network.heed(self._noted[request].resource, answer)
            if request.resource_type == "fetch":  # it never finishes unless a script reads it, and watch.js sees that
                self._ended(request)
        elif request.is_navigation_request() and request.frame is self._tab.main_frame and response.status != 204:
            self.status = response.status

    def _ended(self, request: Request) -> None:
        self._deadlines.pop(request, None)
