"""What a server asks of a crawl: a pause (Retry-After), a pace (Crawl-delay), or absence while robots.txt fails."""

from __future__ import annotations

import logging
from time import monotonic
from typing import TYPE_CHECKING, Self

from scrapy import Request, signals
from scrapy.core.engine import EngineState
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.httpobj import urlparse_cached

from vbspider.fetch.addresses import site_name
from vbspider.fetch.pauses import retry_after
from vbspider.scrapy_ext.compat import fail_queued, release_reserved_size, requests_in_progress, wake_engine
from vbspider.scrapy_ext.network import data_paused, header_list
from vbspider.scrapy_ext.processor import PageProcessor

if TYPE_CHECKING:
    from scrapy.core.downloader import Slot
    from scrapy.crawler import Crawler
    from scrapy.robotstxt import RobotParser

logger = logging.getLogger(__name__)

MAX_WAITING = 1000  # requests that may wait for their hosts without counting towards CONCURRENT_REQUESTS
CHECK_SECONDS = 0.5


class Postponed(IgnoreRequest):
    """The request was not sent, because its site wants none now. That says nothing about the page."""


class _Unsent(Exception):
    """The crawl is ending while the request waits for its host."""


class _Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class RobotsFailureMiddleware(_Middleware):
    """Leaves a host alone if its robots.txt cannot be read (RFC 9309, 2.3.1.4), where Scrapy would allow everything.

    It comes just after Scrapy's robots.txt middleware, which holds a host's requests until that download has ended.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._failures: dict[str, str] = {}  # by host and port
        crawler.signals.connect(self._parsed, signals.robots_parsed)

    def process_request(self, request: Request) -> None:
        if request.meta.get("is_robotstxt_request"):
            request.meta["allow_offsite"] = True  # its redirects are followed even to another host (2.3.1.2)
        elif (cause := self._failures.get(_authority(request))) and not request.meta.get("dont_obey_robotstxt"):
            raise Postponed(f"its robots.txt cannot be read: {cause}")

    def process_exception(self, request: Request, exception: Exception) -> None:
        refused = isinstance(exception, IgnoreRequest) and not isinstance(exception, Postponed)
        if request.meta.get("is_robotstxt_request") and not refused:
            first = Request(request.meta.get("redirect_urls", [request.url])[0])
            self._fail(first, str(exception) or type(exception).__name__)

    def _parsed(self, request: Request, response: Response) -> None:
        if response.status >= 500 or response.status == 429:
            self._fail(request, f"the server answered {response.status}")

    def _fail(self, request: Request, cause: str) -> None:
        self._failures[_authority(request)] = cause
        self._crawler.stats.inc_value("vb/robots_unreadable")
        logger.warning("Leaving %s alone in this run: its robots.txt cannot be read: %s", _authority(request), cause)


class PauseMiddleware(_Middleware):
    """Keeps Retry-After and Crawl-delay by holding the host's download slot, so that other hosts go on.

    A wait of more than VB_MAX_RETRY_AFTER is not waited out: the site's requests are postponed until it is over.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._longest = settings.getfloat("VB_MAX_RETRY_AFTER", 300)
        self._concurrency = settings.getint("CONCURRENT_REQUESTS")
        self._delays: dict[str, float] = {}  # by host and port
        self._closed_until: dict[str, float] = {}  # by site
        self._next_page: dict[str, float] = {}  # by host and port, where the delay is too long to wait out
        self._held: set[Slot] = set()
        self._timer = create_looping_call(self._check)
        crawler.signals.connect(self._parsed, signals.robots_parsed)
        crawler.signals.connect(self._keep_delay, signals.request_reached_downloader)
        crawler.signals.connect(self._downloaded, signals.response_downloaded)  # before the slot's next request goes
        crawler.signals.connect(self._data_paused, data_paused)
        crawler.signals.connect(self._stop, signals.spider_closed)

    def process_request(self, request: Request) -> None:
        if self._closed_until and (error := self._refusal(request)):
            raise error
        if (delay := self._delay(request)) > self._longest:
            if self._next_page.get(_authority(request), 0) > monotonic():
                raise Postponed(f"its robots.txt asks for {delay:.0f} seconds between pages")
            self._next_page[_authority(request)] = monotonic() + delay

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, _Unsent):  # back to the scheduler, which may keep it for a resumed crawl
            return request.replace(meta=request.meta | {"skip_dupefilter_once": True})
        return None

    def _refusal(self, request: Request) -> Postponed | None:
        left = self._closed_until.get(site_name(request.url), 0) - monotonic()
        return Postponed(f"the server asked for a pause of {left:.0f} more seconds") if left > 0 else None

    def _delay(self, request: Request) -> float:
        """What a page loads comes at once, as in a browser."""
        if not self._delays or request.meta.get("vb_resource"):
            return 0
        return self._delays.get(_authority(request), 0)

    def _parsed(self, robotparser: RobotParser, request: Request) -> None:
        settings = self._crawler.settings
        agent = settings["ROBOTSTXT_USER_AGENT"] or request.headers.get("User-Agent") or settings["USER_AGENT"]
        if (delay := robotparser.crawl_delay(agent) or 0) > 0:
            self._delays[_authority(request)] = delay
            self._log(_authority(request), "%g seconds between pages", delay)

    def _keep_delay(self, request: Request) -> None:
        """At each request and response, because Scrapy forgets idle slots and AutoThrottle lowers delays."""
        if 0 < (delay := self._delay(request)) <= self._longest and (slot := self._slot(request)):
            slot.delay, slot.jitter = max(slot.delay, delay), 0
            self._hold(slot)

    def _downloaded(self, response: Response, request: Request) -> None:
        self._keep_delay(request)
        if request.meta.get("vb_resource"):  # these share one slot, and their `Network` keeps their pauses
            return
        if not (seconds := retry_after(response.status, header_list(response.headers))) or self._refusal(request):
            return
        PageProcessor.of(self._crawler).shared.pauses.begin(request.url, "data", seconds)
        self._pause(request, seconds)

    def _data_paused(self, page: Request, seconds: float) -> None:
        """The site's next pages would lack their data, so they wait too. A long pause costs them only that data."""
        if seconds <= self._longest:
            self._pause(page, seconds)

    def _pause(self, request: Request, seconds: float) -> None:
        self._crawler.stats.inc_value("vb/retry_after")
        self._log(site_name(request.url), "a pause of %.0f seconds", seconds)
        if seconds > self._longest:
            self._closed_until[site_name(request.url)] = monotonic() + seconds
            for each in list(self._crawler.engine.downloader.slots.values()):
                fail_queued(self._crawler, each, self._refusal)
        elif slot := self._slot(request):
            slot.delay = slot.delay or 0.001  # a slot without a delay never looks at the clock
            slot.lastseen = max(slot.lastseen, monotonic() + seconds)
            self._hold(slot)

    def _log(self, host: str, wish: str, seconds: float) -> None:
        if seconds > self._longest:
            logger.warning(f"%s asks for {wish}, more than VB_MAX_RETRY_AFTER: its pages are left out", host, seconds)
        else:
            logger.info(f"%s asks for {wish}", host, seconds)

    def _slot(self, request: Request) -> Slot | None:
        return self._crawler.engine.downloader.slots.get(request.meta.get("download_slot", ""))

    def _hold(self, slot: Slot) -> None:
        self._held.add(slot)
        if not self._timer.running:
            self._timer.start(CHECK_SECONDS, now=False)
        self._make_room()

    def _check(self) -> None:
        self._held = {slot for slot in self._held if slot.lastseen + slot.delay > monotonic()}
        for slot in self._held:
            release_reserved_size(self._crawler, slot)
        self._make_room()
        if self._crawler.engine.state is EngineState.SPIDER_CLOSING:  # Ctrl-C or a limit must not wait for a pause
            scheduled = requests_in_progress(self._crawler)
            for slot in self._held:
                fail_queued(self._crawler, slot, lambda request: _Unsent() if request in scheduled else None)

    def _make_room(self) -> None:
        """Requests that only wait for their host leave their share of CONCURRENT_REQUESTS to the other hosts."""
        if self._concurrency:
            waiting = sum(len(slot.active) - len(slot.transferring) for slot in self._held)
            self._crawler.engine.downloader.total_concurrency = self._concurrency + min(waiting, MAX_WAITING)
            wake_engine(self._crawler)

    def _stop(self) -> None:
        if self._timer.running:
            self._timer.stop()


def _authority(request: Request) -> str:
    """What a robots.txt applies to."""
    return urlparse_cached(request).netloc.rpartition("@")[2]
