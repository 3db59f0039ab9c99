"""Telling the user, the summary and the state of a page that could not be had."""

from __future__ import annotations

import logging
import re
from typing import TYPE_CHECKING

from scrapy.exceptions import IgnoreRequest
from scrapy.spidermiddlewares.httperror import HttpError

from vbspider.errors import PageError
from vbspider.scrapy_ext.outcomes import drop
from vbspider.scrapy_ext.politeness import Postponed

if TYPE_CHECKING:
    from scrapy import Request, Spider

    from vbspider.spiders.frontier import Frontier


def report(
    spider: Spider, frontier: Frontier, url: str, error: BaseException | None, *, given: bool, expected: bool
) -> None:
    """`given`: the user named this address. `expected`: it should have given an item."""
    reason = _reason(error)
    refused = reason == "not_allowed"
    for_good = refused or status_of(error) in (404, 410)
    postponed = isinstance(error, Postponed)  # which is the site's doing, and is logged once for it
    if not postponed:
        frontier.failed(url, for_good=for_good)
    drop(spider.crawler, url, reason, missed=expected and not for_good)
    level = logging.DEBUG if postponed or (refused and not given) else logging.WARNING if given else logging.INFO
    spider.logger.log(level, "Dropped %s: %s (%s)", url, cause_of(error), reason)


def first_url(request: Request) -> str:
    """The address before any redirect."""
    url: str = request.meta.get("redirect_urls", [request.url])[0]
    return url


def status_of(error: BaseException | None) -> int | None:
    return error.response.status if isinstance(error, HttpError) else None


def cause_of(error: BaseException | None) -> str:
    if status := status_of(error):
        return f"the server answered {status}"
    return str(error) or type(error).__name__


def _reason(error: BaseException | None) -> str:
    """Scrapy raises IgnoreRequest for many things, and only its message tells them apart."""
    if isinstance(error, PageError):
        return error.reason
    if isinstance(error, HttpError):
        return "error_page"
    if re.search("DOWNLOAD_MAXSIZE|download max size", str(error)):
        return "too_large"
    failed = isinstance(error, Postponed) or "max redirections" in str(error)
    return "not_allowed" if isinstance(error, IgnoreRequest) and not failed else "download"
