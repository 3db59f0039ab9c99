"""What the five spiders share: their arguments, following links, and telling the user what became of each page."""

from __future__ import annotations

import logging
import re
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, Spider, signals
from scrapy.exceptions import CloseSpider, DontCloseSpider, IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.settings import SETTINGS_PRIORITIES
from scrapy.spidermiddlewares.httperror import HttpError

from vbspider.discovery.addresses import address_key, without_password
from vbspider.errors import InputError, PageError
from vbspider.scrapy_ext.addon import Addon
from vbspider.scrapy_ext.host_queue import wait_for_room
from vbspider.scrapy_ext.outcomes import Skipped, drop, skip
from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.politeness import Postponed
from vbspider.scrapy_ext.reader import Reader
from vbspider.spiders.defaults import DEFAULTS, QUIET_LOGGERS, add_web_components, complete_feeds
from vbspider.spiders.frontier import Frontier, Gate
from vbspider.spiders.indexes import INDEX_SIZES, Indexes
from vbspider.spiders.joiner import Joiner, Visit
from vbspider.spiders.limits import date_of, is_before, read_max_pages, read_since
from vbspider.spiders.sites import same_site
from vbspider.urls import keep_url, read_url_list, split_urls, web_url

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings
    from twisted.python.failure import Failure

    from vbspider.spiders.samples import FolderServer

START_BATCH = 10_000  # requests scheduled at a time: a request takes far more memory than its line in the list
INDEX_TYPES = ("listing", "other")
SURE = 0.9  # of a page's type, to leave the page alone in later runs
SIGNS_OF_LIFE = (
    "vb/pages",
    "vb/changes/gone",
    "vb/missing",
    *(f"vb/skipped/{why}" for why in ("known", "not_modified", "too_old", "empty_index")),
)


class VbSpider(Spider):
    """`start`: addresses to follow links from. `urls`: a file that lists exactly the pages to read."""

    page_type: str
    samples: str  # which sample sites to crawl without either
    since: str | None = None
    max_pages: str | int | None = None  # for each site
    vb_frontier: Frontier
    _joiner: Joiner

    def __init__(self, *args: Any, start: str | list[str] | None = None, urls: str | None = None, **kwargs: Any):
        super().__init__(*args, **kwargs)  # which would have put `start` in place of the method of that name
        self._start, self._list = start, urls
        self.urls: list[str] = []
        self.follows = urls is None
        self._refusal: InputError | None = None
        self._servers: list[FolderServer] = []
        self._indexes = Indexes(self)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        settings.setdict(DEFAULTS, "addon")
        super().update_settings(settings)
        if settings["LOG_LEVEL"] not in ("DEBUG", logging.DEBUG):
            settings.set("LOG_LEVELS", QUIET_LOGGERS, "addon")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        # Not in update_settings: Scrapy then puts the project's own values of these back.
        add = crawler.settings.setdefault_in_component_priority_dict
        add("ADDONS", Addon, 500)
        add("DOWNLOADER_MIDDLEWARES", Gate, 46)  # before Offsite (50)
        add_web_components(crawler.settings)
        since, max_pages = None, 0
        try:
            complete_feeds(crawler.settings)
            since, max_pages = read_since(spider.since), read_max_pages(spider.max_pages)
            spider.urls = spider._read_arguments()
        except InputError as error:
            spider._refusal = error
            crawler.settings.set("FEEDS", {}, "cmdline")  # a crawl that never began must not empty a feed
            crawler.settings.set("STATS_DUMP", False, "cmdline")
        spider.vb_frontier = frontier = Frontier(crawler, spider._request, since, max_pages)
        if spider.follows:
            for url in spider.urls:
                frontier.sites.add(url)
                frontier.requested.add(address_key(url))
            spider.allowed_domains = frontier.sites.domains
        limit = crawler.settings.getint("VB_MAX_JOINED_PAGES")
        spider._joiner = Joiner(spider._fetch, limit, [] if spider.follows else spider.urls)
        crawler.signals.connect(spider._resume, signals.spider_state_loaded)
        crawler.signals.connect(spider._filtered, signals.request_dropped)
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
        meta: dict[str, Any] = {"vb_always": self.follows}
        if self.follows and (self.settings.getpriority("DOWNLOAD_MAXSIZE") or 0) <= SETTINGS_PRIORITIES["addon"]:
            meta |= INDEX_SIZES  # a start address may be a sitemap
        for number, url in enumerate(self.urls, 1):
            if request := self._request(url, meta, dont_filter=True, cb_kwargs={"given": url}):
                yield request
            if number % START_BATCH == 0:
                await wait_for_room(self.crawler, START_BATCH)

    async def parse(self, response: Response, given: str | None = None) -> AsyncIterator[Page | Request]:
        """`given` is the user's address that led here, perhaps through redirects."""
        frontier = self.vb_frontier
        if self.follows and given:
            frontier.sites.add(response.url)
            if index := self._indexes.read(response):
                if index.home:
                    frontier.sites.add(index.home, response.url)
                for request in self._indexes.of_index(index, response.url, follow=False):
                    yield request
                return
            if isinstance(response, HtmlResponse):
                for request in self._indexes.of_start_page(response, given):
                    yield request
        elif self.follows and not (isinstance(response, HtmlResponse) and frontier.sites.has_page(response.url)):
            self._note_failure(_first_url(response.request or Request(response.url)), for_good=True)
            skip(self.crawler, response.url, "not_a_page")
            return
        page = Page(response, self.page_type)
        visit = await self._visit(page, given)
        if self.follows and response.request:
            frontier.redirected(response.request, to_item=bool(visit and visit.analysis.detected not in INDEX_TYPES))
        if not visit:
            self._note_failure(page.url, for_good=False)
            yield page  # for the pipelines to drop, with its reason
            return
        began = False
        async for first in self._joiner.first_pages(visit):
            began |= first is visit
            # The links go first: once the item is delivered, no later run may come back for them.
            if self.follows and not response.meta.get("vb_leaf") and (given or not self._too_old(first)):
                for request in self._links(first):
                    yield request
            if self._finish(first, response.meta if first is visit else {}):
                yield first.page
        if not began:
            self._note_failure(page.url, for_good=False)
            skip(self.crawler, page.url, "already_read")

    def parse_index(
        self, response: Response, robots: bool = False, guessed: bool = False, follow: bool = True, nesting: int = 0
    ) -> Iterator[Request]:
        if robots:
            yield from self._indexes.of_robots(response.body, response.url)
        elif index := self._indexes.read(response):
            yield from self._indexes.of_index(index, response.url, follow=follow, nesting=nesting)

    def index_failed(self, failure: Failure) -> Iterator[Request]:
        request: Request = failure.request  # type: ignore[attr-defined]
        if request.cb_kwargs.get("robots"):
            yield from self._indexes.of_robots(b"", request.url)
        elif not request.cb_kwargs.get("guessed"):
            self.crawler.stats.inc_value("vb/indexes/failed")
            self.logger.info("Could not read %s: %s", request.url, _cause(failure.value))

    def failed(self, failure: Failure) -> None:
        request: Request = failure.request  # type: ignore[attr-defined]
        if not (isinstance(failure.value, Skipped) or request.meta.get("vb_gone")):
            given = request.cb_kwargs.get("given")
            expected = request.meta.get("vb_expected", not self.follows)
            self._report(given or _first_url(request), failure.value, given=bool(given), expected=expected)

    def vb_site_of(self, url: str) -> str:
        return self.vb_frontier.sites.name_of(url)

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

    def _request(self, url: str, meta: dict[str, Any], **kwargs: Any) -> Request | None:
        try:
            return Request(
                url, self.parse, errback=self.failed, meta={"vb_render": True, "vb_gate": True} | meta, **kwargs
            )
        except ValueError as error:
            self._report(url, error, given="cb_kwargs" in kwargs, expected=False)
            return None

    async def _visit(self, page: Page, given: str | None) -> Visit | None:
        analysis = await Reader.of(self.crawler).analysis(page, links=self.follows)
        if isinstance(analysis, PageError):
            return None
        if self.vb_frontier.revisits:
            self.vb_frontier.revisits.read(page.url, analysis)
        wanted = not self.follows or self.page_type in ("auto", analysis.detected)
        return Visit(page.url if self.follows else given or page.url, page, analysis, wanted)

    async def _fetch(self, url: str, page_type: str | None, source: str) -> Visit | None:
        """Read a page now, past the scheduler: the next page of an item, or what may be its first."""
        try:
            response = await self.crawler.engine.download_async(
                Request(url, meta={"vb_render": True, "vb_always": True, "vb_source": source})
            )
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

    def _too_old(self, visit: Visit) -> bool:
        since = self.vb_frontier.since
        is_item = not self.follows or visit.analysis.detected == visit.analysis.item.page_type
        return bool(since) and is_item and is_before(date_of(visit.analysis.item), since)

    def _finish(self, visit: Visit, meta: dict[str, Any]) -> bool:
        """Whether the page goes to the pipelines."""
        analysis, frontier = visit.analysis, self.vb_frontier
        ledger, follow = frontier.ledger, not meta.get("vb_leaf")
        if analysis.rejection:
            self._note_failure(visit.url, for_good=False)
        elif not visit.wanted:
            is_index = analysis.detected in INDEX_TYPES
            if ledger:
                foreign = not is_index and analysis.probabilities[analysis.detected] > SURE
                ledger.enter(visit.url, "foreign" if foreign else "index", follow=follow)
            skip(self.crawler, visit.url, "other_type", missed=is_index and meta.get("vb_expected", False))
            return False
        elif self._too_old(visit):
            if ledger:
                ledger.enter(visit.url, "old", date=date_of(analysis.item), follow=follow)
            skip(self.crawler, visit.url, "too_old")
            return False
        elif self.follows and frontier.is_duplicate(analysis.item):
            skip(self.crawler, visit.url, "duplicate")
            return False
        keep_url(analysis.item, visit.url)
        if visit.following:
            visit.page.extra["joined_urls"] = [following.url for following in visit.following]
            visit.page.following = [following.page for following in visit.following]
        return True

    def _links(self, visit: Visit) -> Iterator[Request]:
        is_index = visit.analysis.detected in INDEX_TYPES
        if not is_index:
            self.vb_frontier.traps.saw_item(visit.url)
        for read in (visit, *visit.following):
            links = (link for link in read.analysis.links if not self._joiner.has_read(link.url))
            yield from self.vb_frontier.links(links, read.url, is_index and read is visit)

    def _report(self, url: str, error: BaseException | None, *, given: bool, expected: bool) -> None:
        reason = _reason(error)
        refused = reason == "not_allowed"
        for_good = refused or (isinstance(error, HttpError) and error.response.status in (404, 410))
        postponed = isinstance(error, Postponed)  # which is the site's doing, and is logged once for it
        if not postponed:
            self._note_failure(url, for_good=for_good)
        drop(self.crawler, url, reason, missed=expected and not for_good)
        level = logging.DEBUG if postponed or (refused and not given) else logging.WARNING if given else logging.INFO
        self.logger.log(level, "Dropped %s: %s (%s)", without_password(url), _cause(error), reason)

    def _note_failure(self, url: str, *, for_good: bool) -> None:
        if self.vb_frontier.ledger:
            self.vb_frontier.ledger.failed(url, for_good=for_good)

    def _filtered(self, request: Request) -> None:
        if self.follows:  # a redirect to a page that was requested already
            self.vb_frontier.redirected(request)

    def _resume(self, state: dict[str, Any]) -> None:
        self._joiner.keep_in(state)
        self.vb_frontier.spent = state.setdefault("vb_spent/1", self.vb_frontier.spent)

    def _idle(self) -> None:
        while self.follows and self.vb_frontier.has_more:
            if requests := self.vb_frontier.again():
                for request in requests:
                    self.crawler.engine.crawl(request)
                raise DontCloseSpider
        stats = self.crawler.stats.get_stats()
        if any(map(stats.get, SIGNS_OF_LIFE)):
            return
        if self.settings.get("VB_REDIS_URL") and not any(key.startswith("vb/dropped/") for key in stats):
            return  # the other workers did it all
        self.logger.error("No page could be read")
        raise CloseSpider("vb_nothing_read", error=True)


def _first_url(request: Request) -> str:
    url: str = request.meta.get("redirect_urls", [request.url])[0]
    return url


def _reason(error: BaseException | None) -> str:
    """Scrapy raises IgnoreRequest for many things, and only its message tells them apart."""
    if isinstance(error, HttpError):
        return "error_page"
    if re.search("DOWNLOAD_MAXSIZE|download max size", str(error)):
        return "too_large"
    failed = isinstance(error, Postponed) or "max redirections" in str(error)
    return "not_allowed" if isinstance(error, IgnoreRequest) and not failed else "download"


def _cause(error: BaseException | None) -> str:
    if isinstance(error, HttpError):
        return f"the server answered {error.response.status}"
    return str(error) or type(error).__name__
