"""Whether a page was read whole, and what its item must then leave out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from vbspider.render.activity import Activity, DataRequest, squeezed
from vbspider.render.scripts import is_own
from vbspider.schema.items import Item
from vbspider.schema.page_types import INDEX_TYPES, usual_value
from vbspider.schema.types.listing import Entry, ListingItem
from vbspider.schema.types.product import ProductItem

if TYPE_CHECKING:
    from vbspider.analysis import Analysis

FAILED_REQUEST = "failed_request"
FAILED_FILE = "failed_file"  # a stylesheet or script is lacking, and nothing shows that the item needed it
STOCK = ("availability", "stock_count")
OFFER = ("price", "regular_price", "price_max", *STOCK)


def mark(item: Item, reason: str | None, withheld: Sequence[str] = ()) -> None:
    """Note why the item lacks a part, and empty the fields that show only what a script was meant to replace."""
    item.incomplete = reason if withheld else item.incomplete or reason
    priced = item.entries if isinstance(item, ListingItem) else list(offers(item).values())
    for name in set(withheld).intersection(OFFER):
        for offer in priced:
            if hasattr(offer, name):
                setattr(offer, name, None)
        if isinstance(item, ProductItem):
            item.confidence.pop(name, None)
            item.raw.pop(name, None)


def offers(item: Item) -> dict[str | None, ProductItem | Entry]:
    """What has a price on the page: the product, or a listing's entries by address or name."""
    if isinstance(item, ListingItem):
        return {entry.url or entry.name: entry for entry in item.entries if entry.price is not None}
    return {None: item} if isinstance(item, ProductItem) else {}


def is_index(analysis: Analysis) -> bool:
    """Whether the page is read for its entries or its links."""
    is_followed = analysis.detected in INDEX_TYPES and bool(analysis.links)
    return is_followed or "listing" in (analysis.detected, analysis.item.page_type)


def cut_reason(analysis: Analysis, activity: Activity) -> str | None:
    """Why the item was still growing when it was read. An endless strip of other stories is no part of it."""
    if not (growth := activity.growth):
        return None
    if not growth.texts:
        return growth.reason if growth.texts is None else None
    item = analysis.item
    text = squeezed("".join([item.content or "", *(post.content for post in (usual_value(item, "comments") or ()))]))
    return growth.reason if is_index(analysis) or any(piece in text for piece in growth.texts) else None


def failures(item: Item, activity: Activity) -> list[DataRequest]:
    """The scripts and data whose failure may have cost the item something. Any may for an offer: it is few words."""
    failed = [one for one in _failed(activity) if one.resource.kind != "stylesheet"]
    if offers(item):
        return failed
    return [one for one in failed if one.resource.kind != "document" and _is_own_fault(one, item)]


def failed_files(activity: Activity) -> list[DataRequest]:
    """The stylesheets and scripts that a visitor may have had, and we had not."""
    return [one for one in _failed(activity) if one.resource.shared and (one.may_pass or one.forbidden)]


def lacks_price_script(item: Item, activity: Activity) -> bool:
    """Nothing can stand in for a script, so its address has to tell whether it may be the one that sets the price."""
    scripts = (one for one in failed_files(activity) if one.resource.kind == "script")
    # Some servers answer 403 for a file that they lack.
    return any(
        _names_price(one) or (_is_own_fault(one, item) and not (one.answer and one.answer.status == 403))
        for one in scripts
    )


def doubtful_offer(failed: Sequence[DataRequest]) -> tuple[str, ...]:
    """The fields to withhold when nothing shows what the failed data requests were for."""
    data = (request for request in failed if request.resource.kind == "data")
    return OFFER if any(request.may_pass or _names_price(request) for request in data) else ()


def fed_fields(item: Item, activity: Activity, other: Item, other_activity: Activity) -> tuple[str, ...]:
    """The fields that the failed requests would have set, by the `other` item, for which stand-ins answered them."""
    from vbspider.values.availability import read_availability  # slow to load, and few crawls get here

    replaced = other_activity.overwritten - activity.overwritten

    fed = offers(other)

    def is_fed(name: str) -> bool:
        shown = squeezed(item.raw.get(name, ""))
        return bool(shown and any(shown in squeezed(text) for text in replaced)) or any(
            getattr(offer, name, None) != getattr(fed.get(key), name, None) for key, offer in offers(item).items()
        )

    if is_fed("price"):
        return OFFER  # a placeholder's stock is no more real than its price
    feeds_stock = any(map(is_fed, STOCK)) or any(map(read_availability, replaced))
    return tuple(name for name in OFFER if (feeds_stock if name in STOCK else is_fed(name)))


def _failed(activity: Activity) -> list[DataRequest]:
    answered = {request.key for request in activity.requests if not request.failed}  # at a second try
    return [one for one in activity.requests if one.failed and (one.used or not one.answer) and one.key not in answered]


def _is_own_fault(request: DataRequest, item: Item) -> bool:
    return request.may_pass and is_own(request.resource.url, item.url)


def _names_price(request: DataRequest) -> bool:
    return "pric" in request.resource.url.lower()
