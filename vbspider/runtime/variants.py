"""A product's variants, read from its page with each of its options chosen."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import orjson

from vbspider.blocks.snapshot import HIDDEN, Snapshot
from vbspider.schema.types.product import ProductItem, Variant

if TYPE_CHECKING:
    from vbspider.render.activity import Activity, Combination
    from vbspider.schema.items import Item

OWN_FIELDS = ("price", "sku", "gtin", "availability")
ReadProduct = Callable[[Snapshot], Awaitable["Item"]]


def has_options(item: ProductItem, activity: Activity) -> bool:
    """Whether the page has options to choose, and its own data leaves the price or stock of a variant open."""
    if not item.variants:
        return "options" in activity.leads
    is_open = not all(one.price and one.availability for one in item.variants)
    return is_open and bool({"options", "button_rows"} & set(activity.leads))


def option_names(item: ProductItem) -> list[str]:
    """Without the label that a variant has if the page has several kinds of option."""
    return [one.name.split(": ", 1)[-1] for one in item.variants if one.name]


async def with_variants(
    snapshot: Snapshot, item: ProductItem, choices: Sequence[Combination], read: ReadProduct
) -> Snapshot | None:
    """The snapshot with the variants in it, so that caches and recordings have them. None if choosing did nothing."""
    known = sorted(option_names(item), key=len, reverse=True)
    listed = {one.name: one for one in item.variants}

    async def variant(choice: Combination) -> Variant:
        name = " / ".join(next((one for one in known if text.startswith(one)), text) for text in choice.names)
        found = replace(listed.get(name) or Variant(name=name))
        shown = await read(replace(snapshot, layout=_as_shown(choice.layout, item))) if choice.layout else None
        if isinstance(shown, ProductItem):
            if found.price is None and shown.price and not shown.price_max:
                found.price, found.currency = shown.price, shown.currency or item.currency
            found.sku, found.gtin = found.sku or shown.sku, found.gtin or shown.gtin
            found.availability = found.availability or shown.availability
        elif choice.is_disabled:
            found.availability = "OutOfStock"
        return found

    variants = await asyncio.gather(*map(variant, choices))
    shown = [one for one, choice in zip(variants, choices, strict=True) if choice.layout]
    if len({one.currency for one in shown} - {None}) > 1:  # it was a choice of currency
        return None
    varying = {name for name in OWN_FIELDS if len({getattr(one, name) for one in shown}) > 1}
    has_reacted = len({_text(choice.layout) for choice in choices if choice.layout}) > 1
    if not (varying or (known and has_reacted)):
        return None
    for one in variants:  # a code that stays the same is the product's
        own = listed.get(one.name) or Variant()
        one.sku, one.gtin = one.sku if "sku" in varying else own.sku, one.gtin if "gtin" in varying else own.gtin
    layout = orjson.loads(snapshot.layout)
    layout["head"]["chosen_variants"] = variants
    return replace(snapshot, layout=orjson.dumps(layout, default=str).decode())


def _as_shown(text: str, item: ProductItem) -> str:
    """Without what the page declares, and without its range of prices: neither follows the choice."""
    layout: dict[str, Any] = orjson.loads(text)
    layout["head"] |= {"meta": [], "jsonld": [], "microdata_items": []}
    if item.price_max and (low := item.raw.get("price")):
        for passage in layout["passages"]:
            before, found, after = passage[1].partition(low)
            if found and str(int(item.price_max)) in "".join(filter(str.isdigit, before + after)):
                passage[7] |= HIDDEN
    return orjson.dumps(layout).decode()


def _text(layout: str) -> tuple[str, ...]:
    return tuple(passage[1] for passage in orjson.loads(layout)["passages"])
