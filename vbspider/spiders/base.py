"""What the five spiders share: their arguments, following links, and telling the user what became of each page."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, Spider, signals
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.spidermiddlewares.httperror import HttpError

from vbspider.errors import InputError, PageError
from vbspider.scrapy_ext.addon import Addon
from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.reader import Reader
from vbspider.spiders.defaults import DEFAULTS, QUIET_LOGGERS
from vbspider.spiders.joiner import Joiner, Visit
from vbspider.spiders.sites import Sites, same_site
from vbspider.urls import keep_url, read_url_list, split_urls, web_url

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings
    from twisted.python.failure import Failure

    from vbspider.spiders.samples import FolderServer

PRIORITIES = 10  # the scheduler keeps a queue for each
START_BATCH = 10_000  # requests scheduled at a time: a request takes far more memory than its line in the list


class VbSpider(Spider):
    """`start`: addresses to follow links from. `urls`: a file that lists exactly the pages to read."""

    page_type: str
    samples: str  # which sample sites to crawl without either
    _joiner: Joiner

    def __init__(self, *args: Any, start: str | list[str] | None = None, urls: str | None = None, **kwargs: Any):
        super().__init__(*args, **kwargs)  # which would have put `start` in place of the method of that name
        self._start, self._list = start, urls
        self.urls: list[str] = []
        self.follows = urls is None
        self._refusal: InputError | None = None
        self._servers: list[FolderServer] = []
        self._sites = Sites()
        self._linked: set[str] = set()

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        settings.setdict(DEFAULTS, "addon")
        super().update_settings(settings)
        if settings["LOG_LEVEL"] not in ("DEBUG", logging.DEBUG):
            settings.set("LOG_LEVELS", QUIET_LOGGERS, "addon")
        settings.setdefault_in_component_priority_dict("ADDONS", Addon, 500)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        from vbspider.scrapy_ext.feeds import check_feeds

        spider = super().from_crawler(crawler, *args, **kwargs)
        try:
            check_feeds(crawler.settings)
            spider.urls = spider._read_arguments()
        except InputError as error:
            spider._refusal = error
            crawler.settings.set("FEEDS", {}, "cmdline")  # a crawl that never began must not empty a feed
            crawler.settings.set("STATS_DUMP", False, "cmdline")
        if spider.follows:
            for url in spider.urls:
                spider._sites.add(url)
            spider.allowed_domains = spider._sites.domains
        limit = crawler.settings.getint("VB_MAX_JOINED_PAGES")
        spider._joiner = Joiner(spider._fetch, limit, [] if spider.follows else spider.urls)
        return spider

    async def start(self) -> AsyncIterator[Request]:
        try:
            if self._refusal:
                raise self._refusal
            engine = Reader.of(self.crawler).engine
        except InputError as error:
            self.logger.error("%s", error)
            raise CloseSpider("vb_bad_input", error=True) from None
        # Only now, because the last handler's reason for closing wins, and Scrapy's for robots.txt is no error.
        self.crawler.signals.connect(self._idle, signals.spider_idle)
        engine.warm_up(1 if self.follows else len(self.urls))
        for number, url in enumerate(self.urls, 1):
            if self.follows:
                self._linked.add(url)
            if request := self._request(url, dont_filter=True, cb_kwargs={"given": url}):
                yield request
            if number % START_BATCH == 0:
                await self.crawler.signals.wait_for(signals.scheduler_empty)

    async def parse(self, response: Response, given: str | None = None) -> AsyncIterator[Page | Request]:
        """`given` is the user's address that led here, perhaps through redirects."""
        if self.follows and given:
            self._sites.add(response.url)
        elif self.follows and not (isinstance(response, HtmlResponse) and self._sites.has_page(response.url)):
            self.crawler.stats.inc_value("vb/skipped/not_a_page")
            return
        page = Page(response, self.page_type)
        if not (visit := await self._visit(page, given)):
            yield page  # for the pipelines to drop, with its reason
            return
        began = False
        async for first in self._joiner.first_pages(visit):
            began |= first is visit
            if self._finish(first):
                yield first.page
            for read in (first, *first.following):
                for request in self._links(read):
                    yield request
        if not began:
            self.crawler.stats.inc_value("vb/skipped/already_read")

    def failed(self, failure: Failure) -> None:
        request: Request = failure.request  # type: ignore[attr-defined]
        self._report(request.cb_kwargs.get("given") or request.url, failure.value, "given" in request.cb_kwargs)

    def closed(self, reason: str) -> None:
        for server in self._servers:
            server.close()
        stats = self.crawler.stats.get_stats()
        if stats.get("vb/pages"):
            dropped = {key.rpartition("/")[2]: count for key, count in stats.items() if key.startswith("vb/dropped/")}
            causes = "".join(f"; {count} dropped ({cause})" for cause, count in sorted(dropped.items()))
            items = stats.get("item_scraped_count", 0)
            self.logger.info("Read %d pages and exported %d items%s", stats["vb/pages"], items, causes)

    def _read_arguments(self) -> list[str]:
        if self._start is not None and self._list is not None:
            raise InputError("give either start or urls, not both")
        if self._list is not None:
            return read_url_list(self._list, self.logger.warning)
        if self._start is not None:
            urls = split_urls(self._start) if isinstance(self._start, str) else list(map(web_url, self._start))
        elif self.start_urls:  # of a subclass
            urls = list(self.start_urls)
        else:
            from vbspider.spiders.samples import serve_samples

            self._servers = serve_samples(self.samples)
            urls = [server.url for server in self._servers]
            self.settings.set("AUTOTHROTTLE_ENABLED", False, "addon")  # there is nobody to be polite to
        if not urls:
            raise InputError("nothing to crawl: add -a start=https://example.org/ or -a urls=FILE")
        return urls

    def _request(self, url: str, **kwargs: Any) -> Request | None:
        try:
            return Request(url, self.parse, errback=self.failed, meta={"vb_render": True}, **kwargs)
        except ValueError as error:
            self._report(url, error, "cb_kwargs" in kwargs)
            return None

    async def _visit(self, page: Page, given: str | None) -> Visit | None:
        analysis = await Reader.of(self.crawler).analysis(page, links=self.follows)
        if isinstance(analysis, PageError):
            return None
        wanted = not self.follows or self.page_type in ("auto", analysis.detected)
        return Visit(page.url if self.follows else given or page.url, page, analysis, wanted)

    async def _fetch(self, url: str, page_type: str | None) -> Visit | None:
        """Read a page now, past the scheduler: the next page of an item, or what may be its first."""
        try:
            response = await self.crawler.engine.download_async(Request(url, meta={"vb_render": True}))
        except Exception as error:
            visit, cause = None, _cause(error)
        else:
            page = Page(response, page_type or self.page_type)
            visit = await self._visit(page, url) if same_site(url, response.url) else None
            cause = str(page.result.result()) if page.result else "it leads to another site"
        if page_type:
            joined = visit and not visit.analysis.rejection
            self.crawler.stats.inc_value("vb/next_pages/" + ("read" if joined else "failed"))
            if not joined:
                self.logger.info("An item ends before %s: %s", url, visit.analysis.rejection if visit else cause)
        return visit

    def _finish(self, visit: Visit) -> bool:
        """Whether the page goes to the pipelines."""
        if not visit.wanted and not visit.analysis.rejection:
            self.crawler.stats.inc_value("vb/skipped/other_type")
            return False
        keep_url(visit.analysis.item, visit.url)
        if visit.following:
            visit.page.extra["joined_urls"] = [following.url for following in visit.following]
        return True

    def _links(self, visit: Visit) -> Iterator[Request]:
        for link in sorted(visit.analysis.links, key=lambda link: -link.score):
            # Most links are on every page, and this set is far cheaper than a request for Scrapy to filter.
            if link.url in self._linked or not self._sites.has_page(link.url) or self._joiner.has_read(link.url):
                continue
            if not self.settings.getint("DEPTH_LIMIT"):  # or else a link that is too deep here may be allowed elsewhere
                self._linked.add(link.url)
            if request := self._request(link.url, priority=round(link.score * PRIORITIES) - PRIORITIES):
                yield request

    def _report(self, url: str, error: BaseException | None, given: bool) -> None:
        refused = isinstance(error, IgnoreRequest) and not isinstance(error, HttpError)
        reason = "not_allowed" if refused else "error_page" if isinstance(error, HttpError) else "download"
        self.crawler.stats.inc_value(f"vb/dropped/{reason}")
        level = logging.WARNING if given else logging.DEBUG if refused else logging.INFO
        self.logger.log(level, "Dropped %s: %s (%s)", url, _cause(error), reason)

    def _idle(self) -> None:
        if not self.crawler.stats.get_value("vb/pages"):
            self.logger.error("No page could be read")
            raise CloseSpider("vb_nothing_read", error=True)


def _cause(error: BaseException | None) -> str:
    if isinstance(error, HttpError):
        return f"the server answered {error.response.status}"
    return str(error) or type(error).__name__
