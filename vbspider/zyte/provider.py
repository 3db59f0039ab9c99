"""The scrapy-poet provider that fills the arguments which Zyte API used to fill."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Set
from typing import Annotated, Any, get_args, get_origin

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy_poet.page_input_providers import PageObjectInputProvider
from web_poet import AnyResponse, BrowserHtml, BrowserResponse, HttpResponse, HttpResponseHeaders
from web_poet.annotated import AnnotatedInstance

from vbspider.errors import PageError
from vbspider.scrapy_ext.processor import PageProcessor
from vbspider.scrapy_ext.reading import read_analysis
from vbspider.spiders.discovery.session_ids import SessionIds
from vbspider.spiders.visits import clean_links
from vbspider.zyte.convert import CONVERSIONS, to_zyte

logger = logging.getLogger(__name__)

BROWSER_INPUTS = {BrowserHtml, BrowserResponse}
MODE_OF_SOURCE = {"browserHtml": "scripted", "httpResponseBody": "static"}  # by scrapy-zyte-api's `ExtractFrom`


class ZyteItemProvider(PageObjectInputProvider):
    """A page that cannot be read fails its request, as a ban does with Zyte API, and reaches the errback."""

    name = "vbspider"  # for SCRAPY_POET_CACHE

    def __init__(self, injector: Any) -> None:
        super().__init__(injector)  # type: ignore[no-untyped-call]
        self.provided_classes = lambda hint: _split(hint)[0] in {*CONVERSIONS, *BROWSER_INPUTS, AnyResponse}
        self._session_ids = SessionIds()

    async def __call__(
        self, to_provide: Set[Callable[..., Any]], request: Request, response: Response, crawler: Crawler
    ) -> list[Any]:
        wanted = [_split(hint) for hint in to_provide]
        if PageProcessor.of(crawler).options.mode_of(request) != "markup":  # which promises to start no browser
            _choose_mode(request, wanted)
        made: dict[Any, Any] = {}
        try:
            # Those that need links go first, so that one reading of a listing serves all.
            for item_class in sorted({one for one, _ in wanted} & set(CONVERSIONS), key=_needs_links, reverse=True):
                made[item_class] = await self._item(item_class, request, response, crawler)
            if any(one not in CONVERSIONS for one, _ in wanted):
                made |= await _responses(request, response, crawler)
        except PageError as error:
            logger.warning("Dropped %s: %s (%s)", response.url, error, error.reason)
            raise IgnoreRequest(f"{error} ({error.reason})") from error
        return [AnnotatedInstance(made[one], notes) if notes else made[one] for one, notes in wanted]

    async def _item(self, item_class: Any, request: Request, response: Response, crawler: Crawler) -> Any:
        if response.status >= 300:  # it is Scrapy's to say whether the callback gets this response
            return item_class.from_dict({"url": response.url, "metadata": {"probability": 0}})
        page_type, _, links = CONVERSIONS[item_class]
        analysis = await read_analysis(crawler, request, response, page_type, links=links)
        clean_links(analysis, request.url, getattr(response, "encoding", "utf-8"), self._session_ids)
        crawler.stats.inc_value(f"vb/zyte/{item_class.__name__}")
        return await asyncio.to_thread(to_zyte, analysis.item, item_class, links=analysis.links)


def _split(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """A class, and what it is annotated with."""
    return (get_args(hint)[0], get_args(hint)[1:]) if get_origin(hint) is Annotated else (hint, ())


def _needs_links(item_class: Any) -> bool:
    return CONVERSIONS[item_class].needs_links


def _choose_mode(request: Request, wanted: list[tuple[Any, tuple[Any, ...]]]) -> None:
    """A mode that the request names itself stays."""
    sources = [note for _, notes in wanted for note in notes]
    if any(one in BROWSER_INPUTS for one, _ in wanted):
        sources.append("browserHtml")
        request.meta["vb_keep_html"] = True
    mode = next((mode for source, mode in MODE_OF_SOURCE.items() if source in sources), None)
    if mode and not isinstance(request.meta.get("vb_render"), str):
        request.meta["vb_render"] = mode


async def _responses(request: Request, response: Response, crawler: Crawler) -> dict[Any, Any]:
    """The page after its scripts if that was asked for, and otherwise as it was downloaded."""
    if not request.meta.get("vb_keep_html"):
        headers = HttpResponseHeaders.from_bytes_dict(response.headers)
        downloaded = HttpResponse(response.url, response.body, status=response.status, headers=headers)
        return {AnyResponse: AnyResponse(downloaded)}
    html = response.text if isinstance(response, TextResponse) else ""
    if response.status < 300:
        rendering = await PageProcessor.of(crawler).render(request, response)
        if isinstance(rendering, PageError):
            raise PageError(str(rendering), rendering.reason)  # a copy: the stored one must not hold this frame
        html = rendering.html or html
    shown = BrowserResponse(response.url, html, status=response.status)
    return {BrowserHtml: shown.html, BrowserResponse: shown, AnyResponse: AnyResponse(shown)}
