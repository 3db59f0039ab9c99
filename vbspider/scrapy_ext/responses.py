"""A Scrapy response in the engine's terms."""

from __future__ import annotations

from datetime import UTC, datetime
from time import time

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from vbspider.errors import PageError
from vbspider.fetch.decoding import NOT_MARKUP, decode_page, lacks_ending
from vbspider.render.renderer import Document
from vbspider.scrapy_ext.network import header_list

ZYTE_KEYS = ("zyte_api", "zyte_api_automap")  # the meta keys of scrapy-zyte-api that hold a request's parameters


def check_readable(response: Response) -> None:
    if response.status >= 300:
        raise PageError(f"the server answered {response.status}", "error_page")
    if not isinstance(response, HtmlResponse) or NOT_MARKUP.match(response.body):
        raise PageError("it is not HTML", "not_html")


def document_of(response: Response) -> Document:
    assert isinstance(response, HtmlResponse)
    encoding, html = decode_page(response.body, f"charset={response.encoding}")
    return Document(response.url, html, header_list(response.headers), encoding)


def is_truncated(response: Response, document: Document) -> bool:
    flags = set(response.flags)
    return bool(flags & {"dataloss", "download_stopped"}) or ("partial" in flags and lacks_ending(document.html))


def fetch_time(stamp: float | None = None) -> datetime:
    return datetime.fromtimestamp(int(stamp or time()), UTC)


def has_run(request: Request, response: Response) -> bool:
    """Whether the body is what a browser made of the page, so that its scripts must not run again."""
    from_tab = "playwright" in response.flags or (request.meta.get("playwright") and "cached" in response.flags)
    return bool(from_tab) or is_from_service(request, response)


def is_from_service(request: Request, response: Response) -> bool:
    """Whether a service has rendered the page."""
    if "vb_prerendered" in request.meta:
        return bool(request.meta["vb_prerendered"])
    if answer := getattr(response, "raw_api_response", None):
        return bool(answer.get("browserHtml"))
    # A cache, or a middleware that replaces the response, may have lost Zyte's answer.
    return any(isinstance(asked := request.meta.get(key), dict) and asked.get("browserHtml") for key in ZYTE_KEYS)
