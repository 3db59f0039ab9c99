"""Whether a page whose scripts ran was read whole, and what its item must then leave out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from vbspider.render.activity import Activity, DataRequest, squeezed
from vbspider.render.scripts import is_own
from vbspider.schema.items import Item
from vbspider.schema.page_types import usual_value
from vbspider.schema.types.product import ProductItem

if TYPE_CHECKING:
    from vbspider.analysis import Analysis

FAILED_REQUEST = "failed_request"
STOCK = ("availability", "stock_count")
OFFER = ("price", "regular_price", "price_max", *STOCK)


def mark(item: Item, reason: str | None, withheld: Iterable[str] = ()) -> None:
    """Note why the item lacks a part, and empty the fields that show only what a script was meant to replace."""
    item.incomplete = item.incomplete or reason
    if isinstance(item, ProductItem):
        for name in set(withheld).intersection(OFFER):
            setattr(item, name, None)
            item.confidence.pop(name, None)
            item.raw.pop(name, None)


def cut_reason(analysis: Analysis, activity: Activity) -> str | None:
    """Why the item was still growing when it was read. An endless strip of other stories is no part of it."""
    if not (growth := activity.growth) or not growth.texts:
        return None
    item = analysis.item
    text = squeezed("".join([item.content or "", *(post.content for post in (usual_value(item, "comments") or ()))]))
    return growth.reason if analysis.detected == "listing" or any(piece in text for piece in growth.texts) else None


def failures(item: Item, activity: Activity) -> list[DataRequest]:
    """The failed requests that may have cost the item something. Any may for a product, whose facts are few words."""
    answered = {request.key for request in activity.requests if not request.failed}  # at a second try
    failed = [one for one in activity.requests if one.failed and (one.used or not one.answer)]
    failed = [one for one in failed if one.key not in answered]
    if isinstance(item, ProductItem):
        return failed
    return [
        one for one in failed if one.resource.kind == "data" and one.may_pass and is_own(one.resource.url, item.url)
    ]


def lacks_price_script(item: Item, failed: Sequence[DataRequest]) -> bool:
    """Nothing can stand in for a script, so its address has to tell whether it may be the one that sets the price."""
    scripts = (request for request in failed if request.resource.kind == "script")
    return any(_names_price(one) or (one.may_pass and is_own(one.resource.url, item.url)) for one in scripts)


def doubtful_offer(failed: Sequence[DataRequest]) -> tuple[str, ...]:
    """The fields to withhold when nothing shows what the failed data requests were for."""
    data = (request for request in failed if request.resource.kind == "data")
    return OFFER if any(request.may_pass or _names_price(request) for request in data) else ()


def fed_fields(item: Item, activity: Activity, other: Item, other_activity: Activity) -> tuple[str, ...]:
    """The fields that the failed requests would have set, by the `other` item, for which stand-ins answered them."""
    from vbspider.values.availability import read_availability  # slow to load, and few crawls get here

    replaced = other_activity.overwritten - activity.overwritten

    def is_fed(name: str) -> bool:
        shown = squeezed(item.raw.get(name, ""))
        return getattr(item, name) != getattr(other, name) or bool(
            shown and any(shown in squeezed(text) for text in replaced)
        )

    if is_fed("price"):
        return OFFER  # a placeholder's stock is no more real than its price
    feeds_stock = any(map(is_fed, STOCK)) or any(map(read_availability, replaced))
    return tuple(name for name in OFFER if (feeds_stock if name in STOCK else is_fed(name)))


def _names_price(request: DataRequest) -> bool:
    return "pric" in request.resource.url.lower()
