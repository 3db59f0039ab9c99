"""A response's item for whoever cannot wait for the pipelines: a callback, a provider, or the shell."""

from __future__ import annotations

import asyncio
import logging
from copy import deepcopy
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from vbspider.errors import InputError, PageError, VbspiderError
from vbspider.scrapy_ext.outcomes import NO_MISS, drop
from vbspider.scrapy_ext.processor import PageProcessor

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from vbspider.analysis import Analysis
    from vbspider.schema.items import Item

logger = logging.getLogger(__name__)


async def read_item(response: Response, page_type: str) -> Item:
    if not isinstance(response, Response):
        raise InputError(f"read takes the callback's response, not a {type(response).__name__}")
    if not (processor := PageProcessor.behind(response)):
        raise VbspiderError(
            'no running crawl with ADDONS = {"vbspider.Addon": 500} has downloaded this response: '
            "add that setting, or use vbspider.extract(response) outside a crawl"
        )
    request = response.request or Request(response.url)
    work = read_analysis(processor.crawler, request, response, page_type)
    if processor.loop and processor.loop is not asyncio.get_running_loop():  # `await` in the shell
        return (await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, processor.loop))).item
    return (await work).item


def read_in_shell(response: Response, page_type: str) -> Item | None:
    """The item by the crawl that runs in another thread, as the shell's does. None if there is no such crawl."""
    if not (processor := PageProcessor.behind(response)) or not processor.loop:
        return None
    if processor.is_on_own_thread:
        logger.warning("vbspider.extract holds up the whole crawl: in a callback, use `await vbspider.read(response)`")
        return None
    return asyncio.run_coroutine_threadsafe(read_item(response, page_type), processor.loop).result()


async def read_analysis(
    crawler: Crawler, request: Request, response: Response, page_type: str = "auto", *, links: bool = False
) -> Analysis:
    """A copy that the caller may change. Raises PageError if the page cannot be read or is not content."""
    from vbspider.runtime.engine import rejection

    result = await PageProcessor.of(crawler).read(request, response, page_type, links=links)
    if not isinstance(result, PageError):
        if not (error := rejection(result)):
            return deepcopy(result)
        result = error
    drop(crawler, response.url, result.reason, missed=result.reason not in NO_MISS)
    raise PageError(str(result), result.reason)  # a copy, since the stored one must not hold the callback's frame
