"""What a spider asks of the state about an address, and what it tells the state of a page without an item."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from vbspider.discovery.addresses import address_key

if TYPE_CHECKING:
    from datetime import datetime

    from scrapy import Request

    from vbspider.analysis import Analysis
    from vbspider.items import Item
    from vbspider.scrapy_ext.ledger import Ledger
    from vbspider.state.records import Record

PERMANENT = {301, 308}


@dataclass
class Plan:
    """Whether and how to request an address."""

    skip: str | None = None  # the reason not to
    known_url: str | None = None  # of a page that has given an item, which keeps its address
    meta: dict[str, Any] = field(default_factory=dict)


class Revisits:
    def __init__(self, ledger: Ledger, too_old: Callable[[str | None], bool]) -> None:
        self._ledger, self._too_old = ledger, too_old

    def found(self, url: str, date: datetime | None, *, follow: bool, expected: bool) -> Plan:
        """A link, or an entry that a sitemap or feed gives this date. `expected`: it looks like an item's."""
        ledger, changed = self._ledger, date.timestamp() if date else None
        if not (record := ledger.get(url)):
            ledger.queue(url, follow=follow)
            return Plan()
        updated = changed and record.checked < changed <= ledger.started and not record.vain
        if record.status == "old" and self._too_old(record.date) and not updated:
            return Plan("too_old")
        if ledger.settled(record) and not (updated and record.status == "item"):
            return Plan("known")
        meta = self.meta_of(record, expected=expected) | {"vb_updated": bool(updated)}
        return Plan(None, record.url if record.status == "item" else None, meta)

    def meta_of(self, record: Record, *, expected: bool = False) -> dict[str, Any]:
        """For the request of a known page."""
        if record.status == "item":
            return {"vb_listed": True, "vb_expected": True}
        return {"vb_expected": expected and record.status == "queued"}

    def read(self, url: str, analysis: Analysis) -> None:
        """A page was analysed at this address, after any redirects."""

    def twin(self, name: str, item: Item) -> str:
        """The first address, in any run, whose item had this name."""
        return self._ledger.twin(name, item.url)

    def duplicate(self, item: Item, first: str) -> bool:
        """Note that the item repeats the one at `first`. False if it has to go on all the same."""
        self._ledger.enter(item.url, "alias", target=first)
        return True

    def redirected(self, request: Request, *, to_item: bool = False) -> None:
        """Note where the request's first address led, so that later runs need not ask."""
        ledger, urls = self._ledger, request.meta.get("redirect_urls")
        record = ledger.get(urls[0]) if urls else None
        if record and address_key(record.url) != address_key(request.url) and (to_item or record.status != "item"):
            ledger.queue(request.url, follow=record.follow)
            if set(request.meta.get("redirect_reasons", ())) <= PERMANENT:
                ledger.enter(record.url, "alias", target=request.url)
            else:
                ledger.forget(record)
