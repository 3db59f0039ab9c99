"""What a spider asks of the state about an address, and what it tells the state of a page without an item."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from vbspider.fetch.addresses import address_key, is_home
from vbspider.incremental.comparison import Comparison
from vbspider.incremental.removals import Removals, is_permanent
from vbspider.schema.page_types import type_named
from vbspider.schema.types.product import ProductItem

if TYPE_CHECKING:
    from datetime import datetime

    from scrapy import Request

    from vbspider.analysis import Analysis
    from vbspider.incremental.crawl_state import CrawlState
    from vbspider.incremental.records import PageRecord


@dataclass
class RevisitPlan:
    """Whether and how to request an address."""

    skip: str | None = None  # the reason not to
    known_url: str | None = None  # of a page that has given an item, which keeps its address
    meta: dict[str, Any] = field(default_factory=dict)


class Revisits:
    def __init__(self, state: CrawlState, removals: Removals, too_old: Callable[[str | None], bool]) -> None:
        self._state, self._removals, self._too_old = state, removals, too_old

    def found(self, url: str, date: datetime | None, *, follow: bool, expected: bool) -> RevisitPlan:
        """A link, or an entry that a sitemap or feed gives this date. `expected`: it looks like an item's."""
        state, plan = self._state, RevisitPlan()
        # A date after the start of the run is the time of the answer, or else is left to the next run.
        lastmod = date.timestamp() if date and date.timestamp() <= state.started else None
        if not (record := state.get(url)):
            state.queue(url, follow=follow)
        elif record.may_part and state.settled(record):  # it is due later, once its twin has been read
            return RevisitPlan("known")
        else:
            updated = lastmod is not None and record.may_have_changed(lastmod, state.started)
            if record.status == "old" and self._too_old(record.date) and not updated:
                return RevisitPlan("too_old")
            if state.settled(record) and not (updated and record.status == "item"):
                if lastmod and record.status == "item" and record.lastmod is None and lastmod <= record.checked:
                    state.put(replace(record, lastmod=lastmod))
                return RevisitPlan("known")
            meta = self.meta_of(record, expected=expected) | {"vb_updated": updated}
            plan = RevisitPlan(None, record.url if record.status == "item" else None, meta)
        if lastmod:
            plan.meta["vb_lastmod"] = lastmod
        return plan

    def meta_of(self, record: PageRecord, *, expected: bool = False) -> dict[str, Any]:
        """For the request of a known page."""
        if record.status == "item":
            # Format 1 comes from a release that took many other pages for items. Losing those is no collapse.
            return {"vb_listed": True, "vb_expected": record.fields is not None}
        if record.may_part or record.status == "gone":
            return {"vb_listed": True, "vb_expected": False, "vb_updated": True}
        return {"vb_expected": expected and record.status == "queued"}

    def read(self, url: str, analysis: Analysis) -> None:
        """A page was analysed at this address, after any redirects. Corrects its type if the state knows better."""
        if self._has_sold_out(url, analysis):
            analysis.detected = "product"
        self._removals.read(url, analysis)

    def redirected(self, request: Request, *, to_item: bool = False) -> None:
        """Note where the request's first address led, so that later runs need not ask."""
        state, urls = self._state, request.meta.get("redirect_urls")
        record = state.get(urls[0]) if urls else None
        if not record or address_key(record.url) == address_key(request.url):
            return
        if record.status in ("item", "gone"):
            target = state.get(request.url)
            if is_home(request.url) or not (is_permanent(request) and (to_item or _is_exported(target))):
                state.failed(record.url, for_good=False)  # whether it is gone is for Removals to say
                return
            if target and _is_exported(target) and (record.status == "gone" or target.first_seen <= record.checked):
                self._removals.replaced(record)  # the two were there side by side, so this is no new address
                return
        state.queue(request.url, follow=record.follow)
        if is_permanent(request):
            state.enter(record.url, "alias", target=request.url)
        else:
            state.forget(record)

    def _has_sold_out(self, url: str, analysis: Analysis) -> bool:
        """Without its price and its button, a product above a grid of others passes for a listing."""
        item = analysis.item
        if not type_named(analysis.detected).is_index or not isinstance(item, ProductItem) or item.price:
            return False
        known = self._state.get(url)
        if not (known and known.status == "item" and known.price and known.fields):
            return False
        return bool(item.name) and not Comparison(item, known).differs_in(["name"])


def _is_exported(record: PageRecord | None) -> bool:
    return record is not None and record.status == "item"
