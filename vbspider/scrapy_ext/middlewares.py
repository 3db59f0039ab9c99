"""The render and segment steps."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request
from scrapy.http import Response

from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.reader import Reader

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class Component:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.reader = Reader.of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class RenderMiddleware(Component):
    """Lays out the responses whose requests have `meta["vb_render"]`, and leaves the response itself as it came.

    Such a page counts towards CONCURRENT_REQUESTS until it is laid out, so downloads keep pace with the browser.
    """

    async def process_response(self, request: Request, response: Response) -> Response:
        if request.meta.get("vb_render"):
            await self.reader.render(request, response)
        return response


class SegmentMiddleware(Component):
    """Sends each `Page` that a callback yields to be segmented, rendering it first if that is still to do."""

    async def process_spider_output(self, response: Response | None, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, Page):
                self.reader.analysis(output)  # not awaited: the callback's other output need not wait for it
            yield output
