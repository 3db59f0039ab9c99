"""One page's item in a single call. Scrapy is imported only for a response, whose caller has loaded it already."""

from __future__ import annotations

import os
import sys
from datetime import datetime
from typing import TYPE_CHECKING, TypeGuard, cast

if TYPE_CHECKING:
    from scrapy.http import Response

    from vbspider.api import Extractor
    from vbspider.schema.items import Item


async def read(response: Response, page_type: str = "auto") -> Item:
    """The item of a response, inside a callback, by the crawl's own browser and settings.

    Raises PageError if the page cannot be read or is not content.
    """
    from vbspider.scrapy_ext.reading import read_item

    return await read_item(response, page_type)


def extract(
    html: str | bytes | Response,
    url: str = "about:blank",
    *,
    page_type: str = "auto",
    fetch_styles: bool = False,
    fetched_at: datetime | None = None,
    model_dir: str | os.PathLike[str] | None = None,
    locale: str | None = None,
    render: str = "auto",
    schema_org: bool = False,
) -> Item:
    """The item of one page, as by `Extractor.extract`. It starts and ends a browser: for many pages, use that.

    In the `scrapy shell` of a project with the add-on, a response is read as its crawls would read it.
    """
    from vbspider.api import Extractor

    if _is_response(html) and not (model_dir or locale or schema_org or fetched_at or render != "auto"):
        from vbspider.scrapy_ext.reading import read_in_shell

        if item := read_in_shell(html, page_type):
            return item
    with Extractor(model_dir=model_dir, locale=locale, render=render, schema_org=schema_org) as extractor:
        if _is_response(html):
            return _without_crawl(extractor, html, page_type, fetched_at)
        text = cast("str | bytes", html)
        return extractor.extract(text, url, page_type=page_type, fetch_styles=fetch_styles, fetched_at=fetched_at)


def _is_response(value: object) -> TypeGuard[Response]:
    return "scrapy.http" in sys.modules and isinstance(value, sys.modules["scrapy.http"].Response)


def _without_crawl(extractor: Extractor, response: Response, page_type: str, fetched_at: datetime | None) -> Item:
    from scrapy import Request

    from vbspider.scrapy_ext.compat import has_own_proxy
    from vbspider.scrapy_ext.responses import check_readable, document_of, has_run

    check_readable(response)
    request, document = response.request or Request(response.url), document_of(response)
    # Our own client would go past the request's proxy, and a response that was made by hand has no site behind it.
    online = bool(response.request) and response.url.startswith(("http://", "https://")) and not has_own_proxy(request)
    if online and not has_run(request, response):
        return extractor.extract_downloaded(document, page_type=page_type, fetched_at=fetched_at)
    return extractor.extract(
        document.html, response.url, page_type=page_type, fetch_styles=online, fetched_at=fetched_at
    )
