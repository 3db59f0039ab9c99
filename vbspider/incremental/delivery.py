"""Scrapy's feed exporter, keeping track of which items are not yet safely stored."""

from __future__ import annotations

import asyncio
import sys
from math import inf
from typing import TYPE_CHECKING, Any

from scrapy import Spider, signals
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, StdoutFeedStorage

from vbspider.fetch.addresses import without_password
from vbspider.incremental.crawl_state import CrawlState, receipt
from vbspider.incremental.storages import LineFile, tidy_feeds

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

NEXT_RUN = "The next run delivers what is missing"


class TrackingFeedExporter(FeedExporter):
    """Items are numbered. Each file that is being written knows the first item that it may still lose."""

    state: CrawlState

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._unsafe: dict[FeedSlot, int] = {}
        self._replaceable: list[FeedSlot] = []
        self._in_turn = asyncio.Lock()
        crawler.signals.connect(self._slot_closed, signals.feed_slot_closed)

    def open_spider(self, spider: Spider) -> None:
        state = self.crawler.get_extension(CrawlState)
        assert state
        self.state = state
        tidy_feeds(state)
        super().open_spider(spider)
        self._mark()
        if len(self.slots) < len(self.feeds):
            state.fail("a feed could not be opened: correct its name")

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        async with self._in_turn:
            self.state.exported += 1
            self._mark()
            try:
                await super().item_scraped(item, spider)
            except OSError as error:
                self.state.fail(f"cannot write to the feed: {error}. {NEXT_RUN}")
            except Exception:  # this item's own fault: the others go on, and the next run tries it again
                self.crawler.stats.inc_value("vb/export_errors")
                raise
            else:
                self._mark()  # a batch may have begun
                self.state.after_delivery(receipt.get())
            if any(key.startswith("feedexport/conflicts/") for key in self.crawler.stats.get_stats()):
                self.state.fail(f"a feed exists, and its mode is create. {NEXT_RUN}")

    async def close_spider(self, spider: Spider) -> None:
        await super().close_spider(spider)
        try:
            if any(isinstance(slot.storage, StdoutFeedStorage) for slot in self.slots):
                sys.stdout.buffer.flush()
        except OSError as error:
            self.state.fail(f"cannot write to standard output: {error}. {NEXT_RUN}")
        for slot in self._replaceable:
            self._unsafe.pop(slot, None)
        for slot in self._unsafe:
            if slot.itemcount:
                self._failed(slot)

    def first_unsafe(self) -> float:
        if not self._in_turn.locked():
            for slot in [slot for slot in self._unsafe if isinstance(slot.file, LineFile) and not slot.file.closed]:
                try:
                    slot.file.sync()  # type: ignore[union-attr]
                    del self._unsafe[slot]
                except OSError as error:
                    self.state.fail(f"cannot write to the feed: {error}. {NEXT_RUN}")
        return min((number for slot, number in self._unsafe.items() if slot.itemcount), default=inf)

    def _mark(self) -> None:
        for slot in self.slots:
            self._unsafe.setdefault(slot, self.state.exported)
            slot.uri = without_password(slot.uri)  # its storage has the password; this is for the log

    def _slot_closed(self, slot: FeedSlot) -> None:
        # The signal comes after a failure too, which only the stats tell.
        if any(key.startswith("feedexport/failed_count/") for key in self.crawler.stats.get_stats()):
            self._failed(slot)
        elif isinstance(slot.storage, StdoutFeedStorage) or _next_run_replaces(slot):
            self._replaceable.append(slot)
        else:
            self._unsafe.pop(slot, None)

    def _failed(self, slot: FeedSlot) -> None:
        self.state.fail(f"the feed {slot.uri} could not be stored. {NEXT_RUN}")


def _next_run_replaces(slot: FeedSlot) -> bool:
    """The batches of such a feed count only when the whole run has ended."""
    dated = "%(time)" in slot.uri_template or "%(batch_time)" in slot.uri_template
    return not dated and slot.feed_options.get("mode") not in ("append", "create")
