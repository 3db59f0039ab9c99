"""The requests for a site's robots.txt, sitemaps and feeds, and for the pages that they list."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin, urlsplit

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from vbspider.errors import PageError
from vbspider.fetch.addresses import HOME
from vbspider.scrapy_ext.outcomes import drop, skip
from vbspider.spiders.discovery.indexes import MAX_BYTES, Index, absolute, read_index, robots_sitemaps
from vbspider.spiders.limits import is_before

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from vbspider.spiders.frontier import Frontier

logger = logging.getLogger(__name__)

FEED_LINKS = "link[rel~=alternate][type*=rss]::attr(href), link[rel~=alternate][type*=atom]::attr(href)"
INDEX_SIZES = {"download_maxsize": MAX_BYTES, "download_warnsize": MAX_BYTES}
MAX_FEEDS = 10
MAX_NESTING = 3  # of sitemap indexes; the protocol allows one


class Indexes:
    def __init__(self, crawler: Crawler, frontier: Frontier, request: Callable[..., Request]) -> None:
        """`request` makes one that has the spider's callbacks for these files."""
        self._crawler, self._frontier, self._request = crawler, frontier, request

    def of_start_page(self, response: HtmlResponse, given: str) -> Iterator[Request]:
        """Sitemaps list the whole site, so only a home page calls for them."""
        if any(HOME.match(urlsplit(url).path) for url in (given, response.url)):
            yield from self._requests([urljoin(response.url, "/robots.txt")], robots=True)
        feeds = (absolute(response.urljoin(""), href) for href in response.css(FEED_LINKS).getall()[:MAX_FEEDS])
        yield from self._requests(url for url in feeds if url and "comments" not in url)

    def of_robots(self, body: bytes, url: str) -> Iterator[Request]:
        named = [entry.url for entry in robots_sitemaps(body, url)]
        return self._requests(named or [urljoin(url, "/sitemap.xml")], guessed=not named)

    def read(self, response: Response) -> Index | None:
        try:
            return read_index(
                response.body, response.url, (response.headers.get("Content-Type") or b"").decode("latin-1")
            )
        except PageError as error:
            logger.warning("Dropped %s: %s (%s)", response.url, error, error.reason)
            drop(self._crawler, response.url, error.reason, missed=False)
            return None

    def of_index(self, index: Index, url: str, *, follow: bool, nesting: int = 0) -> Iterator[Request]:
        frontier, crawler = self._frontier, self._crawler
        crawler.stats.inc_value("vb/indexes/" + ("feeds" if index.is_feed else "sitemaps"))
        recent = [
            entry.url
            for entry in index.sitemaps
            if not (entry.date and is_before(entry.date.date().isoformat(), frontier.since))
        ]
        if not (index.pages or recent or follow):  # a news sitemap on a quiet day
            skip(crawler, url, "empty_index")
        if nesting < MAX_NESTING:
            yield from self._requests(recent, follow=follow, nesting=nesting + 1)
        yield from frontier.entries(index.pages, is_feed=index.is_feed, follow=follow)

    def _requests(self, urls: Iterable[str], **arguments: Any) -> Iterator[Request]:
        for url in urls:
            meta = {"vb_index": True, "allow_offsite": True} | INDEX_SIZES  # they are often on another host
            try:
                yield self._request(url, meta=meta, cb_kwargs=arguments, priority=1)
            except ValueError as error:
                logger.info("Dropped %s: %s", url, error)
