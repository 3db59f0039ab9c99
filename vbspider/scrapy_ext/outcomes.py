"""What became of a page that gave no item: one stat, and one signal for the summary."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from scrapy.exceptions import IgnoreRequest

from vbspider.errors import PageError
from vbspider.fetch.addresses import site_name

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

T = TypeVar("T")

NO_MISS = ("not_html", "stopped")  # a page that is dropped for these was not expected to give an item

page_passed = object()  # url, reason, dropped, missed
page_incomplete = object()  # url, reason


class Skipped(IgnoreRequest):
    """There is no need to read this page, and that has been counted."""


def skip(crawler: Crawler, url: str, reason: str, *, missed: bool = False) -> None:
    """`missed`: the page was expected to give an item."""
    crawler.stats.inc_value(f"vb/skipped/{reason}")
    crawler.signals.send_catch_log(page_passed, url=url, reason=reason, dropped=False, missed=missed)


def drop(crawler: Crawler, url: str, reason: str, *, missed: bool) -> None:
    crawler.stats.inc_value(f"vb/dropped/{reason}")
    crawler.signals.send_catch_log(page_passed, url=url, reason=reason, dropped=True, missed=missed)


def unwrapped(result: T | PageError) -> T:
    if isinstance(result, PageError):
        # A copy: the stored one would keep the caller's frame, and so the response that it is stored under.
        raise PageError(str(result), result.reason)
    return result


def site_of(crawler: Crawler, url: str) -> str:
    """Our spiders count a subdomain to the site that they started from."""
    name: str = getattr(crawler.spider, "vb_site_of", site_name)(url)
    return name


def is_our_spider(spider: object) -> bool:
    """Whether it is one of `vbspider.spiders`, or a subclass."""
    return hasattr(spider, "vb_frontier")
