"""Only what is new: which pages are fetched, and which items are exported. This works in any spider."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from time import time
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.exceptions import DropItem
from scrapy.http import Response

from vbspider.errors import PageError
from vbspider.fetch.addresses import address_key
from vbspider.incremental.comparison import NAMES, Comparison, Difference
from vbspider.incremental.component import StatefulComponent
from vbspider.incremental.crawl_state import Validators, receipt
from vbspider.incremental.entries import EntryComparison
from vbspider.incremental.gone_entries import forget_entries
from vbspider.incremental.records import PageRecord
from vbspider.incremental.removals import is_page, removals_of
from vbspider.schema.items import Item
from vbspider.schema.page_types import type_named, usual_value
from vbspider.schema.types.listing import ListingItem
from vbspider.schema.types.product import ProductItem
from vbspider.scrapy_ext.outcomes import Skipped, skip
from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.processor import PageProcessor

if TYPE_CHECKING:
    from vbspider.analysis import Analysis

CONDITIONS = ("If-None-Match", "If-Modified-Since")
GONE = (404, 410)
MAX_VALIDATORS = 20_000  # those of pages without an item are never taken out
MAX_DOUBTS = 2  # runs in which the last item stands against a lesser one


class ChangeMiddleware(StatefulComponent):
    """Skips settled pages, asks for the others only if they have changed, and notes those that are missing."""

    def process_request(self, request: Request) -> None:
        if request.meta.pop("vb_conditional", False):  # a redirect or a retry has copied them
            for name in CONDITIONS:
                request.headers.pop(name, None)
        if not is_page(request) or request.meta.get("vb_always") or request.meta.get("redirect_urls"):
            return
        if not (record := self.state.get(request.url)):
            return
        if self.state.settled(record) and not request.meta.get("vb_updated"):
            skip(self.crawler, request.url, "known")
            raise Skipped("it was exported before")
        wants_body = self.state.everything or self.crawler.settings.getbool("HTTPCACHE_ENABLED")
        if not wants_body and not any(name in request.headers for name in CONDITIONS):
            for name, value in zip(CONDITIONS, (record.etag, record.last_modified), strict=True):
                if value:
                    request.headers[name] = value.encode("latin-1")
                    request.meta["vb_conditional"] = True

    def process_response(self, request: Request, response: Response) -> Response:
        if not is_page(request):
            return response
        if response.status == 200:
            etag, date = (response.headers.get(name, b"") or b"" for name in ("ETag", "Last-Modified"))
            if date == response.headers.get("Date"):  # the time of the answer, or too recent to tell changes by
                date = b""
            self.state.validators[response.url] = Validators(
                etag.decode("latin-1") or None, date.decode("latin-1") or None, request.meta.get("vb_lastmod")
            )
            if len(self.state.validators) > MAX_VALIDATORS:
                self.state.validators.popitem(last=False)
        elif response.status == 304 and request.meta.get("vb_conditional"):
            if record := self.state.get(request.url):
                lastmod = _latest(record.lastmod, request.meta.get("vb_lastmod"))
                fruitless_fetches = record.fruitless_fetches + self.state.settled(record)
                self.state.put(
                    replace(
                        record,
                        checked=time(),
                        fruitless_fetches=fruitless_fetches,
                        lastmod=lastmod,
                        missing=0,
                        doubts=0,
                    )
                )
                removals_of(self.crawler).alive(record.site)
            skip(self.crawler, request.url, "not_modified")
            raise Skipped("it has not changed")
        elif response.status in GONE:
            request.meta["vb_gone"] = removals_of(self.crawler).not_found(request)
        return response


class ChangePipeline(StatefulComponent):
    """Sets `change`, drops what is unchanged, and leaves the receipt for what goes on."""

    async def process_item(self, item: Any) -> Any:
        receipt.set(None)
        if isinstance(item, Page):
            analysis = await PageProcessor.of(self.crawler).analysis(item)
            if not isinstance(analysis, PageError):
                removals_of(self.crawler).read(
                    item.url, analysis
                )  # in a spider of the user's own, nothing else tells it
                self._compare(item, analysis)
        elif isinstance(item, ListingItem) and item.has_only_gone_entries:
            receipt.set(lambda: forget_entries(self.state, item))
        elif isinstance(item, Item) and item.change == "gone" and (record := self.state.get(item.url)):
            self.state.announce(record, [])
            gone = PageRecord(record.url, record.site, "gone", record.follow, record.page_type, checked=time())
            receipt.set(lambda: self.state.put(gone))
        return item

    def _compare(self, page: Page, analysis: Analysis) -> None:
        state, item = self.state, analysis.item
        known = state.get(item.url)
        comparison, record = Comparison(item, known, analysis.unloaded, analysis.site), self._record(page, item, known)
        if analysis.has_chosen_variants:
            comparison.adopt_chosen_variants()
        if known and known.status in ("item", "gone"):
            renamed = known.status == "gone" or comparison.differs_in(NAMES)
            if removals_of(self.crawler).leads_away(known, record.target, renamed=renamed):
                raise DropItem("it now leads to a page without an item (moved)", "DEBUG")
        entries = EntryComparison(state, item) if isinstance(item, ListingItem) else None
        item.change = "new"
        if known and known.status == "item":
            self._refuse_lesser(known, record, comparison, analysis, entries)
            difference = comparison.difference(state.watched)
            if entries and entries.mark(adopt="entries" not in (known.fields or ())):
                difference = Difference(True, list(dict.fromkeys([*difference.fields, "entries"])))
            record.first_seen = known.first_seen
            item.change = "changed" if difference.changed else "unchanged"
            item.changed_fields = difference.fields if difference.changed or state.everything else []
            if difference.changed:
                price = usual_value(item, "price")
                if isinstance(item, ProductItem) and not _is_successor(known, record, comparison):
                    item.previous_price = _previous_price(known, price)
                state.announce(known, difference.fields, None if price is None else f"{price:f}")
            else:  # a change to a field that is not watched shows that the sitemap was right
                record.fruitless_fetches = (
                    0 if comparison.differs_in(["content"]) else known.fruitless_fetches + state.settled(known)
                )
            removals_of(self.crawler).alive(record.site)
        elif entries and entries.mark(adopt=False):
            state.flush()
        exported = item.change != "unchanged" or state.everything
        comparison.remember(record, exported=exported)
        if entries:
            removals_of(self.crawler).listings.read[address_key(item.url)] = record
        later = [following.url for following in page.following]

        def delivered() -> None:
            state.put(record)
            if entries:
                entries.delivered()
            for url in later:
                if address_key(url) != address_key(record.url):
                    state.enter(url, "alias", target=record.url)

        self.crawler.stats.inc_value(f"vb/changes/{item.change}")
        if not exported:
            state.after_delivery(delivered)
            raise DropItem("it has not changed (unchanged)", "DEBUG")
        receipt.set(delivered)

    def _refuse_lesser(
        self,
        known: PageRecord,
        record: PageRecord,
        comparison: Comparison,
        analysis: Analysis,
        entries: EntryComparison | None,
    ) -> None:
        """Let the last item stand against one that a fault may have made. One sign that lasts is no fault."""
        another_page = type_named(analysis.detected).is_index and not type_named(known.page_type).is_index
        another_page &= comparison.differs_in((*NAMES, "page_type"))
        lesser = comparison.has_lost_something(record.parts)
        if entries:  # a notice has lines too, which pass for entries where a listing was asked for
            is_notice = analysis.detected != "listing" and entries.knows_none and comparison.differs_in(NAMES)
            another_page = is_notice
            lesser |= is_notice or entries.has_lost_prices or (comparison.has_newly_failed and entries.differ)
        if (another_page and lesser) or ((another_page or lesser) and known.doubts < MAX_DOUBTS):
            self.state.put(replace(known, doubts=known.doubts + 1))
            self.crawler.stats.inc_value("vb/dropped/incomplete")
            raise DropItem("less was read than last time, so the item of an earlier run stands (incomplete)")

    def _record(self, page: Page, item: Item, known: PageRecord | None) -> PageRecord:
        validators = self.state.validators.pop(page.url, Validators())
        record = PageRecord(item.url, self.state.site(item.url), "item", not known or known.follow, item.page_type)
        record.first_seen, record.checked = self.state.started, time()
        record.parts, record.target = len(page.following), item.extra.get("final_url")
        if isinstance(item, ListingItem):
            record.next_url, record.last_next = item.next_url, item.next_url or (known.last_next if known else None)
        record.lastmod = _latest(known.lastmod if known else None, validators.lastmod)
        # They stand for one document. A script, a later page or a redirect can change the item behind its back,
        # and an index is read for its links.
        is_index = type_named(item.page_type).is_index
        alone = not (page.following or item.next_url or item.incomplete or record.target or is_index)
        if alone and page.path in ("static", "markup"):
            record.etag, record.last_modified = validators.etag, validators.last_modified
        return record


def _latest(*dates: float | None) -> float | None:
    return max(filter(None, dates), default=None)


def _previous_price(known: PageRecord, price: Decimal | None) -> Decimal | None:
    """A price that is back where it was follows the one that a killed run was exporting."""
    back = known.pending_price and known.price and price == Decimal(known.price)
    previous = known.pending_price if back else known.price
    return Decimal(previous) if previous else None


def _is_successor(known: PageRecord, record: PageRecord, comparison: Comparison) -> bool:
    """The address now leads to another product, whose price has no past here."""
    return record.target != known.target and comparison.differs_in(NAMES) and comparison.differs_in(["sku", "gtin"])
