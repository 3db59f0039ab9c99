"""Only what is new: which pages are fetched, and which items are exported. This works in any spider."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from time import time
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request
from scrapy.exceptions import DropItem
from scrapy.http import Response

from vbspider.discovery.addresses import address_key
from vbspider.errors import PageError
from vbspider.items import Item, PageItem, ProductItem
from vbspider.scrapy_ext.ledger import Ledger, receipt
from vbspider.scrapy_ext.outcomes import Skipped, skip
from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.reader import Reader
from vbspider.state.digest import digest
from vbspider.state.records import Record

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

CONDITIONS = ("If-None-Match", "If-Modified-Since")
GONE = (404, 410)
MAX_VALIDATORS = 20_000  # those of pages without an item are never taken out
ITEM_CLASSES = {vars(kind)["page_type"]: kind for kind in Item.__subclasses__() if kind is not PageItem}


class _Component:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        ledger = crawler.get_extension(Ledger)
        assert ledger
        self.ledger = ledger

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class ChangeMiddleware(_Component):
    """Skips settled pages, asks for the others only if they have changed, and exports those that are gone."""

    def process_request(self, request: Request) -> None:
        if request.meta.pop("vb_conditional", False):  # a redirect or a retry has copied them
            for name in CONDITIONS:
                request.headers.pop(name, None)
        if not _is_page(request) or request.meta.get("vb_always") or request.meta.get("redirect_urls"):
            return
        if not (record := self.ledger.get(request.url)):
            return
        if self.ledger.settled(record) and not request.meta.get("vb_updated"):
            skip(self.crawler, request.url, "known")
            raise Skipped("it was exported before")
        wants_body = self.ledger.everything or self.crawler.settings.getbool("HTTPCACHE_ENABLED")
        if not wants_body and not any(name in request.headers for name in CONDITIONS):
            for name, value in zip(CONDITIONS, (record.etag, record.last_modified), strict=True):
                if value:
                    request.headers[name] = value.encode("latin-1")
                    request.meta["vb_conditional"] = True

    async def process_response(self, request: Request, response: Response) -> Response:
        if not _is_page(request):
            return response
        if response.status == 200:
            etag, date = (response.headers.get(name, b"") or b"" for name in ("ETag", "Last-Modified"))
            if date == response.headers.get("Date"):  # the time of the answer, or too recent to tell changes by
                date = b""
            self.ledger.validators[response.url] = etag.decode("latin-1") or None, date.decode("latin-1") or None
            if len(self.ledger.validators) > MAX_VALIDATORS:
                self.ledger.validators.popitem(last=False)
        elif response.status == 304 and request.meta.get("vb_conditional"):
            if record := self.ledger.get(request.url):
                self.ledger.put(_unchanged(self.ledger, record))
            skip(self.crawler, request.url, "not_modified")
            raise Skipped("it has not changed")
        elif response.status in GONE:
            record = self.ledger.get(request.meta.get("redirect_urls", [request.url])[0])
            if record and record.status == "item":
                await self.crawler.engine.scraper.start_itemproc_async(_gone(record), response=response)
                self.crawler.stats.inc_value("vb/changes/gone")
                request.meta["vb_gone"] = True
        return response


class ChangePipeline(_Component):
    """Sets `change`, drops what is unchanged, and leaves the receipt for what goes on."""

    async def process_item(self, item: Any) -> Any:
        receipt.set(None)
        if isinstance(item, Page):
            analysis = await Reader.of(self.crawler).analysis(item)
            if not isinstance(analysis, PageError):
                self._compare(item, analysis.item)
        elif isinstance(item, Item) and item.change == "gone" and (record := self.ledger.get(item.url)):
            receipt.set(partial(self.ledger.forget, record))
        return item

    def _compare(self, page: Page, item: Item) -> None:
        ledger, known = self.ledger, self.ledger.get(item.url)
        record = self._record(page, item, follow=known.follow if known else True)
        item.change = "new"
        if known and known.status == "item":
            if item.next_url and record.parts < known.parts:
                self.crawler.stats.inc_value("vb/dropped/incomplete")
                raise DropItem("a later page failed, so the item of an earlier run stands (incomplete)")
            record.first_seen = known.first_seen
            item.change = "unchanged" if known.digest == record.digest else "changed"
            if item.change == "unchanged":
                record.vain = _unchanged(ledger, known).vain
            elif isinstance(item, ProductItem) and known.price:
                item.previous_price = Decimal(known.price)
        later = [following.url for following in page.following]

        def delivered() -> None:
            ledger.put(record)
            for url in later:
                if address_key(url) != address_key(record.url):
                    ledger.enter(url, "alias", target=record.url)

        self.crawler.stats.inc_value(f"vb/changes/{item.change}")
        if item.change == "unchanged" and not ledger.everything:
            ledger.after_delivery(delivered)
            raise DropItem("it has not changed (unchanged)", "DEBUG")
        receipt.set(delivered)

    def _record(self, page: Page, item: Item, *, follow: bool) -> Record:
        now, price = time(), getattr(item, "price", None)
        record = Record(item.url, self.ledger.site(item.url), "item", follow, item.page_type, digest(item), now, now)
        record.price, record.parts = None if price is None else f"{price:f}", len(page.following)
        validators = self.ledger.validators.pop(page.url, (None, None))
        # They vouch for one document. A script, a later page or a redirect can change the item behind its back,
        # and an index is read for its links.
        alone = not (page.following or item.next_url or "final_url" in item.extra or isinstance(item, PageItem))
        if alone and page.path == "static":
            record.etag, record.last_modified = validators
        return record


def _is_page(request: Request) -> bool:
    others = ("vb_index", "vb_resource", "is_robotstxt_request")
    return request.method == "GET" and not any(request.meta.get(key) for key in others)


def _unchanged(ledger: Ledger, record: Record) -> Record:
    return replace(record, checked=time(), vain=record.vain + ledger.settled(record))


def _gone(record: Record) -> Item:
    page_type = record.page_type or "other"
    item = ITEM_CLASSES.get(page_type, PageItem)(url=record.url, page_type=page_type, change="gone")
    item.fetched_at = datetime.now(UTC).isoformat(timespec="seconds")
    if isinstance(item, ProductItem) and record.price:
        item.previous_price = Decimal(record.price)
    return item
