"""The downloader middleware through which a spider has the last word on a request."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, Self, cast

from vbspider.fetch.addresses import address_key
from vbspider.scrapy_ext.outcomes import Skipped, skip

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler

    from vbspider.spiders.frontier import Frontier
    from vbspider.spiders.joiner import Joiner
    from vbspider.spiders.link_outcomes import LinkOutcomes
    from vbspider.spiders.starts import Logins, StartCookies


class _Spider(Protocol):
    vb_frontier: Frontier
    vb_joiner: Joiner
    vb_outcomes: LinkOutcomes
    vb_logins: Logins
    vb_start_cookies: StartCookies


class AdmissionMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        spider, meta = cast("_Spider", self._crawler.spider), request.meta
        frontier, hops = spider.vb_frontier, meta.get("redirect_urls")
        if (meta.get("vb_render") or meta.get("vb_index")) and frontier.limits.denies(request.url):
            if hops:
                frontier.failed(hops[0], for_good=True)
            skip(self._crawler, request.url, "denied")
            raise Skipped("deny matches it")
        is_new = meta.pop("vb_gate", False)  # once: retries and redirects are the same page
        if "vb_score" in meta and spider.vb_joiner.covers(request.url):
            if hops and address_key(hops[0]) != address_key(request.url):
                spider.vb_outcomes.note_redirect_to_known(request)
                raise Skipped("it leads to a page that was read")
            if is_new:
                if "vb_base" in meta:
                    spider.vb_outcomes.note_known(request.url, meta)
                skip(self._crawler, request.url, "already_read")
                raise Skipped("it was read for another page")
        if is_new:
            frontier.admit(request)
            await spider.vb_start_cookies.fetch_for(request)
        spider.vb_logins.add_to(request)
