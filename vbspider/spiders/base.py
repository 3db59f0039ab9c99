"""What the spiders share: their arguments, and the way of a page from its response to its item and links."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, Spider, signals
from scrapy.exceptions import CloseSpider, DontCloseSpider
from scrapy.http import HtmlResponse, Response
from scrapy.settings import SETTINGS_PRIORITIES

from vbspider.errors import InputError
from vbspider.fetch.addresses import address_key
from vbspider.fetch.urls import keep_url, read_url_list, split_urls, web_url
from vbspider.incremental.removals import removals_of
from vbspider.scrapy_ext.addon import Addon
from vbspider.scrapy_ext.host_queue import wait_for_room
from vbspider.scrapy_ext.outcomes import Skipped, drop, skip
from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.processor import PageProcessor
from vbspider.spiders.admission import AdmissionMiddleware
from vbspider.spiders.cookies import CookieIsolationMiddleware
from vbspider.spiders.defaults import DEFAULTS, QUIET_LOGGERS, add_web_components, complete_feeds
from vbspider.spiders.discovery.link_trials import SOME_WASTE
from vbspider.spiders.failures import cause_of, first_url, report, status_of
from vbspider.spiders.frontier import Frontier
from vbspider.spiders.indexes import INDEX_SIZES, Indexes
from vbspider.spiders.joiner import Joiner
from vbspider.spiders.limits import Limits, Patterns, date_of, is_before, read_max_pages, read_patterns, read_since
from vbspider.spiders.link_outcomes import LinkOutcomes
from vbspider.spiders.originals import Originals
from vbspider.spiders.samples import FolderServer, serve_samples
from vbspider.spiders.second_look import FirstLook, SecondLook
from vbspider.spiders.starts import Logins, StartCookies
from vbspider.spiders.visitor import Visitor
from vbspider.spiders.visits import Visit

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings
    from twisted.python.failure import Failure

START_BATCH = 10_000  # requests scheduled at a time: a request takes far more memory than its line in the list
SURE = 0.9  # of a page's type, to leave the page alone in later runs
SIGNS_OF_LIFE = (
    "vb/pages",
    "vb/changes/gone",
    "vb/missing",
    *(f"vb/skipped/{why}" for why in ("known", "not_modified", "too_old", "empty_index", "denied")),
)


class VbSpider(Spider):
    """`start`: addresses to follow links from. `urls`: a file that lists exactly the pages to read."""

    page_type: str
    samples: str  # which sample sites to crawl without either
    reads_sitemaps = True  # and feeds, where a start page names them
    since: str | None = None
    max_pages: str | int | None = None  # for each site
    allow: Patterns = None  # the addresses to export
    deny: Patterns = None  # those never to fetch
    vb_frontier: Frontier
    vb_joiner: Joiner
    vb_outcomes: LinkOutcomes
    vb_start_cookies: StartCookies
    _indexes: Indexes
    _visitor: Visitor
    _originals: Originals
    _second_look: SecondLook

    def __init__(self, *args: Any, start: str | list[str] | None = None, urls: str | None = None, **kwargs: Any):
        super().__init__(*args, **kwargs)  # which would have put `start` in place of the method of that name
        self._start, self._list = start, urls
        self.urls: list[str] = []
        self.follows = urls is None
        self._refusal: InputError | None = None
        self._servers: list[FolderServer] = []
        self.vb_logins = Logins()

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
        add("DOWNLOADER_MIDDLEWARES", AdmissionMiddleware, 46)  # before Offsite (50)
        add("DOWNLOADER_MIDDLEWARES", CookieIsolationMiddleware, 650)
        add_web_components(crawler.settings)
        limits = Limits()
        try:
            complete_feeds(crawler.settings)
            patterns = read_patterns("allow", spider.allow), read_patterns("deny", spider.deny)
            limits = Limits(read_since(spider.since), read_max_pages(spider.max_pages), *patterns)
            spider.urls = list(dict.fromkeys(map(spider.vb_logins.take, spider._read_arguments())))
        except InputError as error:
            spider._refusal = error
            crawler.settings.set("FEEDS", {}, "cmdline")  # a crawl that never began must not empty a feed
            crawler.settings.set("STATS_DUMP", False, "cmdline")
        spider.vb_frontier = frontier = Frontier(crawler, spider._request, limits, follows=spider.follows)
        spider.vb_outcomes = LinkOutcomes(frontier)
        spider._indexes = Indexes(
            crawler, frontier, partial(Request, callback=spider.parse_index, errback=spider.index_failed)
        )
        if spider.follows or spider.page_type == "listing":  # whose next pages may be listed too
            frontier.requested.update(map(address_key, spider.urls))
        if spider.follows:
            for url in spider.urls:
                frontier.sites.add(url)
            spider.allowed_domains = frontier.sites.domains
        is_worker = spider.follows and crawler.settings.get("VB_REDIS_URL")
        spider.vb_start_cookies = StartCookies(crawler, frontier.sites, spider.urls if is_worker else [])
        limit = crawler.settings.getint("VB_MAX_JOINED_PAGES")
        spider._visitor = Visitor(crawler, frontier, spider.vb_outcomes, spider.page_type, follows=spider.follows)
        spider.vb_joiner = Joiner(spider._visitor.fetch, limit, [] if spider.follows else spider.urls)
        spider._originals = Originals(frontier, spider._fetch_original, joins=limit > 1, follows=spider.follows)
        spider._second_look = SecondLook(spider._visitor, spider.vb_joiner, frontier.fingerprints)
        crawler.signals.connect(spider._resume, signals.spider_state_loaded)
        crawler.signals.connect(spider._filtered, signals.request_dropped)
        return spider

    async def start(self) -> AsyncIterator[Request]:
        try:
            if self._refusal:
                raise self._refusal
            engine = PageProcessor.of(self.crawler).engine
        except InputError as error:
            self.logger.error("%s", error)
            raise CloseSpider("vb_bad_input", error=True) from None
        # Only now, because the last handler's reason for closing wins, and Scrapy's for robots.txt is no error.
        self.crawler.signals.connect(self._idle, signals.spider_idle)
        engine.warm_up(1 if self.follows else len(self.urls))
        # What a start address sets is for the whole crawl.
        meta: dict[str, Any] = {"vb_always": True, "vb_trust": None} if self.follows else {}
        meta["is_start_request"] = True  # Scrapy does not mark one that has waited for its turn
        if self.follows and (self.settings.getpriority("DOWNLOAD_MAXSIZE") or 0) <= SETTINGS_PRIORITIES["addon"]:
            meta |= INDEX_SIZES  # a start address may be a sitemap
        for number, url in enumerate(self.urls, 1):
            if not (self.follows or self.vb_frontier.limits.allows(url)):
                skip(self.crawler, url, "denied")
            elif request := self._request(url, meta, dont_filter=True, cb_kwargs={"given": url}):
                for ready in [request] if self.follows else self.vb_frontier.in_turn(request):
                    yield ready
            if number % START_BATCH == 0:
                await wait_for_room(self.crawler, START_BATCH)

    async def parse(self, response: Response, given: str | None = None) -> AsyncIterator[Page | Request]:
        """`given` is the user's address that led here, perhaps through redirects."""
        frontier, request = self.vb_frontier, response.request or Request(response.url)
        if self.follows and given:
            frontier.sites.add(response.url)
            if index := self._indexes.read(response):
                if index.home:
                    frontier.sites.add(index.home, response.url)
                for request in self._indexes.of_index(index, response.url, follow=False):
                    yield request
                return
            if self.reads_sitemaps and isinstance(response, HtmlResponse):
                for request in self._indexes.of_start_page(response, given):
                    yield request
        elif self.follows and not (isinstance(response, HtmlResponse) and frontier.sites.has_page(response.url)):
            frontier.failed(first_url(request), for_good=True)
            self.vb_outcomes.note(response.url, request.meta, "dead_end", SOME_WASTE)
            skip(self.crawler, response.url, "not_a_page")
            return
        page = Page(response, self.page_type)
        visit = await self._visitor.visit(page, given)
        if visit and visit.analysis.rejection and (again := self._visitor.cookies.retry(request)):
            yield again
            return
        if self.follows:
            frontier.redirected(request, to_item=bool(visit and not visit.is_index))
        if not visit:
            frontier.failed(page.url, for_good=False)
            yield page  # for the pipelines to drop, with its reason
        elif not (self.follows or visit.analysis.rejection) and visit.was_replaced:
            self.logger.warning("Dropped %s: it now leads to a listing or the home page (other_page)", visit.url)
            drop(self.crawler, visit.url, "other_page", missed=False)
        else:
            async for output in self._outputs(visit, request.meta, bool(given)):
                yield output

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
            self.logger.info("Could not read %s: %s", request.url, cause_of(failure.value))

    def failed(self, failure: Failure) -> None:
        request: Request = failure.request  # type: ignore[attr-defined]
        if not (isinstance(failure.value, Skipped) or request.meta.get("vb_gone")):
            given = request.cb_kwargs.get("given")
            expected = request.meta.get("vb_expected", not self.follows)
            report(
                self, self.vb_frontier, given or first_url(request), failure.value, given=bool(given), expected=expected
            )
            if self.follows:
                self.vb_outcomes.note_failure(request, status_of(failure.value))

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
            self._servers = serve_samples(self.samples)
            urls = [server.url for server in self._servers]
            self.settings.set("AUTOTHROTTLE_ENABLED", False, "addon")  # there is nobody to be polite to
        if not urls:
            raise InputError("nothing to crawl: add -a start=https://example.org/ or -a urls=FILE")
        return urls

    def _request(self, url: str, meta: dict[str, Any], **kwargs: Any) -> Request | None:
        meta = {"vb_render": True, "vb_gate": True, "vb_trust": "page"} | meta
        try:
            return Request(url, self.parse, errback=self.failed, meta=meta, **kwargs)
        except ValueError as error:
            report(self, self.vb_frontier, url, error, given="cb_kwargs" in kwargs, expected=False)
            return None

    async def _fetch_original(self, url: str, source: str) -> Visit | None:
        if self.vb_joiner.covers(url) or self.vb_frontier.limits.denies(url) or not self.vb_frontier.spend(url):
            return None
        visit = await self._visitor.fetch(url, None, source)
        return visit if visit and not visit.analysis.rejection else None

    async def _outputs(self, visit: Visit, meta: dict[str, Any], is_given: bool) -> AsyncIterator[Page | Request]:
        """The links of the page and of those that are read on its behalf, and then those that give items."""
        looks: list[FirstLook] = []
        try:
            async for read in self._originals.in_order(visit):
                async for request in self._first_looks(read, meta if read is visit else {}, is_given, looks):
                    yield request
            for look in sorted(looks, key=lambda look: look.is_copy):  # a copy waits for its original
                settled, is_new = await self._second_look.take(look)
                if self.follows and settled is not look.visit and not (is_new or look.is_copy):
                    self.vb_outcomes.note_again(settled, look.meta)
                if is_new:
                    async for output in self._outputs(settled, look.meta, is_given):
                        yield output
                elif look.is_copy:
                    skip(self.crawler, settled.url, "duplicate")
                elif self._finish(settled, look.meta):
                    yield settled.page
        finally:
            for look in looks:
                self._second_look.abandon(look)

    async def _first_looks(
        self, visit: Visit, meta: dict[str, Any], is_given: bool, looks: list[FirstLook]
    ) -> AsyncIterator[Request]:
        """Adds the pages that begin an item to `looks`. `meta` is that of the request for `visit`, if it had one."""
        began = False
        async for first in self.vb_joiner.first_pages(visit):
            began |= first is visit
            own_meta = meta if first is visit else {}
            is_copy = self.follows and self.vb_outcomes.is_repeat(first, own_meta, self._originals)
            looks.append(FirstLook(first, own_meta, is_copy))
            self._second_look.expect(looks[-1])
            # The links go first: once the item is delivered, no later run may come back for them.
            if self.follows and not visit.is_leaf and (is_given or not self._too_old(first)):
                for request in self._links(first, is_copy):
                    yield request
        if not began:
            self.vb_frontier.failed(visit.page.url, for_good=False)
            if self.follows:
                self.vb_outcomes.note_known(visit.url, meta)
            skip(self.crawler, visit.page.url, "already_read")

    def _too_old(self, visit: Visit) -> bool:
        since = self.vb_frontier.since
        is_item = not self.follows or visit.analysis.detected == visit.analysis.item.page_type
        return bool(since) and is_item and is_before(date_of(visit.analysis.item), since)

    def _finish(self, visit: Visit, meta: dict[str, Any]) -> bool:
        """Whether the page goes to the pipelines."""
        analysis, frontier = visit.analysis, self.vb_frontier
        state, follow = frontier.state, not visit.is_leaf
        if analysis.rejection:
            frontier.failed(visit.url, for_good=False)
        elif not visit.wanted:
            is_index = visit.is_index
            if state:
                foreign = not is_index and analysis.probabilities[analysis.detected] > SURE
                state.enter(visit.url, "foreign" if foreign else "index", follow=follow)
            skip(self.crawler, visit.url, "other_type", missed=is_index and meta.get("vb_expected", False))
            return False
        elif self._too_old(visit):
            if state:
                state.enter(visit.url, "old", date=date_of(analysis.item), follow=follow)
            skip(self.crawler, visit.url, "too_old")
            return False
        elif not frontier.limits.allows(visit.url):
            if state:  # it may lead to pages that are allowed, and a later run may allow it
                state.enter(visit.url, "index", follow=follow)
            skip(self.crawler, visit.url, "denied")
            return False
        keep_url(analysis.item, visit.url)
        if visit.following:
            visit.page.extra["joined_urls"] = [following.url for following in visit.following]
        return True

    def _links(self, visit: Visit, is_copy: bool) -> Iterator[Request]:
        for read in (visit, *visit.following):
            links = (link for link in read.analysis.links if not self.vb_joiner.has_read(link.url))
            yield from self.vb_frontier.links(links, read.url, is_index=visit.is_index, is_copy=is_copy)

    def _filtered(self, request: Request) -> None:
        if self.follows and "redirect_urls" in request.meta:  # to a page that was requested already
            self.vb_outcomes.note_redirect_to_known(request)

    def _resume(self, state: dict[str, Any]) -> None:
        self.vb_joiner.keep_in(state)
        frontier = self.vb_frontier
        frontier.patterns.sites = state.setdefault("vb_patterns/1", frontier.patterns.sites)
        frontier.trials.waiting = state.setdefault("vb_held/2", frontier.trials.waiting)
        frontier.spent = state.setdefault("vb_spent/1", frontier.spent)

    def _idle(self) -> None:
        while self.vb_frontier.has_more:
            if requests := self.vb_frontier.again():
                for request in requests:
                    self.crawler.engine.crawl(request)
                raise DontCloseSpider
        if self.vb_frontier.state and self.page_type in ("listing", "auto"):
            removals_of(self.crawler).finish_listings(self.vb_frontier.sites.names, None if self.follows else self.urls)
        stats = self.crawler.stats.get_stats()
        if any(map(stats.get, SIGNS_OF_LIFE)):
            return
        if self.settings.get("VB_REDIS_URL") and not any(key.startswith("vb/dropped/") for key in stats):
            return  # the other workers did it all
        self.logger.error("No page could be read")
        raise CloseSpider("vb_nothing_read", error=True)
