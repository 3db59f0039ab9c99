"""Every use of a name that Scrapy keeps private. tests/scrapy_ext/test_compat.py checks each."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

from scrapy.downloadermiddlewares import cookies
from tldextract import TLDExtract

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.core.downloader import Slot
    from scrapy.crawler import Crawler


def use_bundled_suffix_list() -> None:
    """At the first cookie, Scrapy's own extractor would download the public suffix list. No setting prevents that."""
    cookies._split_domain = TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


def requests_in_progress(crawler: Crawler) -> Collection[Request]:
    """The requests that have left the scheduler, until their callbacks and items are done with."""
    slot = crawler.engine._slot
    return slot.inprogress if slot else ()


def wake_engine(crawler: Crawler) -> None:
    """Have the engine ask the scheduler now. By itself it does so when a request is done, or every five seconds."""
    if (slot := crawler.engine._slot) and not slot.closing:
        slot.nextcall.schedule()


def is_stopping_fast(crawler: Crawler) -> bool:
    """Whether the requests in progress are being abandoned, as after a second Ctrl-C."""
    return crawler.engine._stop_mode == "fast"


def release_reserved_size(crawler: Crawler, slot: Slot) -> None:
    """Give back what the slot's queued requests hold of RESPONSE_MAX_ACTIVE_SIZE for their responses to come."""
    for request, _ in slot.queue:
        crawler.engine.downloader.middleware._discount_rough_size(request)


def fail_queued(crawler: Crawler, slot: Slot, error_of: Callable[[Request], Exception | None]) -> None:
    """End, unsent, each request in the slot's queue for which `error_of` gives an error."""
    scheduled = requests_in_progress(crawler)
    failed = [(entry, error) for entry in slot.queue if (error := error_of(entry[0]))]
    for entry, _ in failed:
        slot.queue.remove(entry)
        slot._scheduled_queued -= entry[0] in scheduled
    for (_, waiter), error in failed:
        waiter.errback(error)


def has_own_proxy(request: Request) -> bool:
    """Whether the request names its proxy, or none. Scrapy marks one that it took from the environment."""
    return "proxy" in request.meta and not request.meta.get("_scheme_proxy")


def proxy_meta(request: Request) -> dict[str, Any]:
    """The meta keys that send another request through the same proxy.

    Scrapy has moved the proxy's password into a header. By the second key it drops that if the proxy changes.
    """
    keys = ("proxy", "_auth_proxy") if has_own_proxy(request) else ()
    return {key: request.meta[key] for key in keys if key in request.meta}


def is_from_parse_command(request: Request) -> bool:
    return "_callback" in request.meta and "_depth" in request.meta


def is_for_sitemap_spider(request: Request) -> bool:
    """Whether Scrapy's SitemapSpider asks for a sitemap or a robots.txt."""
    return getattr(request.callback, "__name__", "") == "_parse_sitemap"
