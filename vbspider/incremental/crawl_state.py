"""A crawl's state, as a Scrapy extension. A page enters it as delivered only once the feeds have stored its item."""

from __future__ import annotations

import asyncio
import logging
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from math import inf
from pathlib import Path
from time import time
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self, runtime_checkable

from scrapy import signals
from scrapy.exceptions import CloseSpider
from scrapy.utils.asyncio import create_looping_call

from vbspider.errors import InputError, VbspiderError
from vbspider.fetch.addresses import address_key, without_password
from vbspider.incremental.comparison import read_watch
from vbspider.incremental.format1 import rekey
from vbspider.incremental.records import ALWAYS, FORMAT, MAX_FAILURES, PageRecord, StateError, Store
from vbspider.incremental.sqlite import SqliteStore
from vbspider.scrapy_ext.options import schema_of
from vbspider.scrapy_ext.outcomes import site_of
from vbspider.scrapy_ext.processor import PageProcessor
from vbspider.scrapy_ext.scheduling import has_state

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)

COMMIT_SECONDS = 1.0
FOREIGN_SECONDS = 30 * 86400  # after which a page of another type gets a second look
Action = Callable[[], object]

# What to enter in the state for the item that is now in the pipelines. A project's pipeline may replace the item,
# but it runs in the same task, as do the signals that follow it.
receipt: ContextVar[Action | None] = ContextVar("receipt", default=None)


class Validators(NamedTuple):
    """What a later run may go by to leave a page unread."""

    etag: str | None = None
    last_modified: str | None = None
    lastmod: float | None = None  # by the sitemap or feed that prompted the request


@runtime_checkable
class Delivery(Protocol):
    """The extension that writes the feeds."""

    def first_unsafe(self) -> float:
        """The number of the first item that a crash could still lose."""


class CrawlState:
    """A fault of the store or of a feed ends the crawl, and nothing more is entered as delivered."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, settings = crawler, crawler.settings
        self.started = time()
        self.failure: str | None = None
        self.delivery: Delivery | None = None
        self.validators: OrderedDict[str, Validators] = OrderedDict()  # of the latest responses
        self.exported = 0  # items so far
        self._outbox: deque[tuple[int, Action]] = deque()
        self._closing: asyncio.Task[None] | None = None
        self._timer = create_looping_call(self.commit)
        self._store: Store | None = None
        try:
            self.everything = settings.getbool("VB_EXPORT_UNCHANGED")
            self._recent = 0 if self.everything else self.started - settings.getfloat("VB_RECHECK_DAYS", 3) * 86400
        except ValueError:
            self.failure = "VB_RECHECK_DAYS must be a number, and VB_EXPORT_UNCHANGED True or False"
        try:
            self.watched = read_watch(settings.getlist("VB_WATCH"), schema_of(settings))
            self._store = None if self.failure else _open_store(crawler)
            if self._store and self._store.format < FORMAT:
                if self._store.format == 1:
                    rekey(self._store)
                self._store.mark_upgraded()
                self._store.commit()
        except VbspiderError as error:
            self.failure = str(error)
        if self.failure:  # a crawl that never began must not touch a feed
            settings.set("FEEDS", {}, "cmdline")
            settings.set("STATS_DUMP", False, "cmdline")
            settings.set("SCHEDULER", "scrapy.core.scheduler.Scheduler", "cmdline")
        if settings.get("VB_REDIS_URL") and not self.failure:
            PageProcessor.of(crawler).profile_store = SharedProfiles(self)
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._scraped, signals.item_scraped)
        crawler.signals.connect(self._close, signals.engine_stopped)

    def get(self, url: str) -> PageRecord | None:
        return self.get_by_key(address_key(url))

    def get_by_key(self, key: str) -> PageRecord | None:
        with self._using() as store:
            return store.get(key)
        return None

    def put(self, record: PageRecord, *, replace: bool = True, key: str | None = None) -> None:
        record.url = without_password(record.url)
        for name in ("target", "next_url", "last_next"):
            setattr(record, name, (url := getattr(record, name)) and without_password(url))
        with self._using() as store:
            store.put(key or address_key(record.url), record, replace=replace)

    def queue(self, url: str, *, follow: bool) -> None:
        """Note a page that was found. A later run may not read the page that led to it."""
        self.put(PageRecord(url, self.site(url), "queued", follow), replace=False)

    def enter(self, url: str, status: Any, **fields: Any) -> None:
        """Note a page that has no item of its own. What is known of a delivered page stays."""
        known = self.get(url)
        if known and known.status == "gone" and status == "index":  # a notice in its place, which is not worth reading
            self.failed(url, for_good=False)
        elif known and known.status == "item" and status != "alias":
            if known.fields is None and status != "old":  # of format 1, whose release took many other pages for items
                if known.doubts + 1 < MAX_FAILURES:
                    self.put(replace(known, doubts=known.doubts + 1))
                else:
                    self.forget(known)
        else:
            self.put(PageRecord(url, self.site(url), status, checked=time(), **fields))

    def forget(self, record: PageRecord) -> None:
        self.forget_key(address_key(record.url), record.site)

    def forget_key(self, key: str, site: str) -> None:
        with self._using() as store:
            store.forget(key, site)

    def failed(self, url: str, *, for_good: bool) -> None:
        """A page gave nothing. Unless that is for good, the next run tries it again."""
        record = self.get(url) or PageRecord(url, self.site(url), "queued")
        if record.status in ("queued", "index", "gone") or record.may_part:
            record.fruitless_fetches += 1
            # A 404 is not for good: whole sites give it for a night.
            if for_good and not record.missing and record.status != "gone":
                self.forget(record)
            else:
                self.put(record)

    def claimant(self, name: str) -> PageRecord | None:
        """The page that claimed a name for its item, in any run, if it is still known."""
        with self._using() as store:
            claim = store.get(f"={name}")
            return self.get(claim.url) if claim else None
        return None

    def claim(self, name: str, url: str) -> None:
        self.put(PageRecord(url, self.site(url), "alias"), key=f"={name}")

    def announce(self, record: PageRecord, changed_fields: list[str], price: str | None = None) -> None:
        """Note for certain that a change is about to be exported.

        If the run dies, nobody knows which version the user holds, so the next run exports whichever it finds.
        """
        pending = list(dict.fromkeys([*(record.pending or ()), *changed_fields]))
        self.put(replace(record, pending=pending, pending_price=price, etag=None, last_modified=None))
        self.flush()

    def flush(self) -> None:
        """Make what was written so far survive a crash."""
        with self._using() as store:
            store.commit()

    def settled(self, record: PageRecord) -> bool:
        """Whether the page need not be fetched."""
        if record.status == "alias":
            target = self.get(record.target) if record.target else None
            return target is not None and target.status not in ("alias", "gone")
        if record.status == "foreign":
            return record.checked > self.started - FOREIGN_SECONDS
        return record.settles and record.first_seen < self._recent

    def due(self, site: str) -> Iterator[PageRecord]:
        """The site's pages that must be fetched in this run, and have not been."""
        return (one for one in self.ranked(site, self._recent, ALWAYS + self.started) if one.checked < self.started)

    def ranked(self, site: str, low: float, high: float) -> Iterator[PageRecord]:
        with self._using() as store:
            yield from store.ranked(site, low, high)

    def site(self, url: str) -> str:
        return site_of(self._crawler, url)

    def notes(self, topic: str) -> dict[str, Any]:
        with self._using() as store:
            return store.notes(topic)
        return {}

    def note(self, topic: str, name: str, value: Any) -> None:
        with self._using() as store:
            store.note(topic, name, value)
            store.commit()

    def after_delivery(self, action: Action | None) -> None:
        """Do this once every item so far is stored."""
        if action:
            self._outbox.append((self.exported, action))

    def commit(self) -> None:
        unsafe = self.delivery.first_unsafe() if self.delivery else inf
        while self._outbox and self._outbox[0][0] < unsafe and not self.failure:
            self._outbox.popleft()[1]()
        with self._using() as store:
            store.commit()

    def fail(self, message: str) -> None:
        if not self.failure:
            self.failure = message
            logger.error("%s", message)
            closing = self._crawler.engine.close_spider_async(reason="vb_cannot_store", error=True)
            self._closing = asyncio.ensure_future(closing)

    @contextmanager
    def _using(self) -> Iterator[Store]:
        assert self._store
        try:
            yield self._store
        except StateError as error:
            self.fail(str(error))

    def _opened(self) -> None:
        if not self.failure and self._crawler.settings.getdict("FEEDS"):
            extensions = self._crawler.extensions.middlewares
            self.delivery = next((one for one in extensions if isinstance(one, Delivery)), None)
            if not self.delivery:
                self.failure = "the feeds cannot be written, so no page could count as delivered: correct FEEDS"
        if self.failure:
            logger.error("%s", self.failure)
            raise CloseSpider("vb_bad_state", error=True)
        self._timer.start(COMMIT_SECONDS, now=False)

    def _scraped(self) -> None:
        if not self.delivery:  # the project's pipelines have stored it
            self.after_delivery(receipt.get())

    def _close(self) -> None:
        if self._timer.running:
            self._timer.stop()
        if self._store:
            self.commit()
            self._store.close()
        if self.failure:
            self._crawler.stats.set_value("finish_reason_error", True)


class SharedProfiles(NamedTuple):
    """Sites' profiles as notes of the state, which all its workers see."""

    state: CrawlState

    def get(self, site: str) -> bytes:
        return str(self.state.notes(f"profile {site}").get("profile", "")).encode()

    def put(self, site: str, profile: bytes) -> None:
        self.state.note(f"profile {site}", "profile", profile.decode())


def state_of(crawler: Crawler) -> CrawlState | None:
    """None for a crawl that keeps none."""
    return crawler.get_extension(CrawlState) if has_state(crawler.settings) else None


def _open_store(crawler: Crawler) -> Store:
    assert crawler.spider
    if not crawler.settings.get("VB_REDIS_URL"):
        return SqliteStore(Path(crawler.settings["VB_STATE_DIR"]).expanduser() / f"{crawler.spider.name}.sqlite")
    try:
        from vbspider.incremental.redis import RedisStore, connect, prefix  # an optional extra
    except ImportError as error:
        raise InputError("VB_REDIS_URL needs scrapy-redis: pip install 'vbspider[redis]'") from error
    return RedisStore(connect(crawler), prefix(crawler))
