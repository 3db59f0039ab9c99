"""Running a page's scripts a second time: to reach a list's end, to choose options, or to judge a failed request."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

import orjson

from vbspider.blocks.snapshot import Snapshot
from vbspider.errors import PageError
from vbspider.render.activity import DataRequest
from vbspider.render.chromium.scripted import Run
from vbspider.render.renderer import Rendering
from vbspider.runtime.auto_render import AnalysedPage, shown
from vbspider.runtime.incomplete import (
    FAILED_FILE,
    FAILED_REQUEST,
    OFFER,
    cut_reason,
    doubtful_offer,
    failed_files,
    failures,
    fed_fields,
    is_index,
    lacks_price_script,
    offers,
)
from vbspider.runtime.variants import has_options, option_names, with_variants
from vbspider.schema.items import Item
from vbspider.schema.page_types import usual_value
from vbspider.schema.types.product import ProductItem

Rerun = Callable[[Run], Awaitable[AnalysedPage]]
Analyse = Callable[[Rendering], Awaitable[AnalysedPage]]


async def with_whole_list(page: AnalysedPage, rerun: Rerun) -> AnalysedPage:
    """The page read to the end of its list, if scrolling or pressing may bring more of what it is read for."""
    if not _has_more(page):
        return page
    if not (whole := await _attempt(page, rerun, Run(to_the_end=True))):
        return _lacking(page, "load_more") if "more" in page.activity.leads else page
    # A press that has brought nothing may have left a dialog open.
    return whole if whole.activity.growth or page.activity.growth or _findings(whole) - _findings(page) else page


async def complete(page: AnalysedPage, rerun: Rerun, analyse: Analyse) -> AnalysedPage:
    """The page with its variants, and with a rendering that says what is still missing."""
    item, activity = page.analysis.item, page.activity
    reason = page.rendering.incomplete or cut_reason(page.analysis, activity)
    withheld: tuple[str, ...] = ()
    unloaded = failed_files(activity)
    if not page.analysis.rejection:
        failed = [one for one in failures(item, activity) if one.resource.kind == "data"]
        is_offer = bool(offers(item))
        run = Run(to_the_end=page.rendering.is_explored, earlier=activity.requests)
        other = await _attempt(page, rerun, run) if failed and is_offer else None
        withheld = _placeholders(page, failed, other) if is_offer else ()
        if withheld or (failed and not is_offer):
            reason, unloaded = FAILED_REQUEST, unloaded + failed
        elif other and _is_undecided(page, other):
            unloaded += [one for one in failed if one.forbidden]
    if isinstance(item, ProductItem) and not reason and not page.analysis.rejection and has_options(item, activity):
        page = await _with_choices(page, item, rerun, analyse)
        reason = page.rendering.incomplete
    rendering = replace(
        page.rendering,
        activity=None,
        incomplete=reason or (FAILED_FILE if unloaded else None),
        withheld=withheld,
        unloaded=tuple(one.resource.url for one in unloaded),
    )
    return page._replace(rendering=rendering)


def _has_more(page: AnalysedPage) -> bool:
    """A discussion is read for its last posts, and an index without a next page has no other way to its last links."""
    analysis, growth, leads = page.analysis, page.activity.growth, set(page.activity.leads)
    is_cut = bool(growth and growth.reason == "scroll_limit" and cut_reason(analysis, page.activity))
    goes_on = not analysis.item.next_url and bool(is_cut or leads & {"more", "button"})
    if is_index(analysis):
        return goes_on or "cards" in leads
    is_thread = "thread" in (analysis.detected, analysis.item.page_type)
    return goes_on and (is_thread or bool(usual_value(analysis.item, "comments") and "more" in leads))


def _findings(page: AnalysedPage) -> set[str]:
    """Its links, entries and posts."""
    records = (one for name in ("entries", "posts", "comments") for one in usual_value(page.analysis.item, name) or ())
    return {*map(repr, records), *(href for href, _ in orjson.loads(page.rendering.snapshot.layout)["links"])}


def _lacking(page: AnalysedPage, reason: str) -> AnalysedPage:
    return page._replace(rendering=replace(page.rendering, incomplete=reason))


async def _with_choices(page: AnalysedPage, item: ProductItem, rerun: Rerun, analyse: Analyse) -> AnalysedPage:
    async def read(snapshot: Snapshot) -> Item:
        return (await analyse(replace(page.rendering, snapshot=snapshot))).analysis.item

    other = await _attempt(page, rerun, Run(options=option_names(item)))
    if not other or (choices := other.rendering.choices) is None:
        return _lacking(page, "variant_limit") if item.variants and page.rendering.path == "scripted" else page
    snapshot = await with_variants(page.rendering.snapshot, item, choices, read)
    page = await analyse(replace(page.rendering, snapshot=snapshot)) if snapshot else page
    has_failed = any(one.may_pass for one in other.activity.requests) and not all(
        one.layout or one.is_disabled for one in choices
    )
    return _lacking(page, "variant_limit") if has_failed else page


async def _attempt(page: AnalysedPage, rerun: Rerun, run: Run) -> AnalysedPage | None:
    """An index that is read as a product may count as empty, and is still of use for its links."""
    with suppress(PageError):
        other = await rerun(run)
        is_usable = other.analysis.shows_a_thing or other.analysis.rejection in (None, page.analysis.rejection)
        return other if is_usable else None
    return None


def _placeholders(page: AnalysedPage, failed: list[DataRequest], other: AnalysedPage | None) -> tuple[str, ...]:
    """The fields of the page's offers that its failed requests should have set. `other` had stand-ins for them."""
    item = page.analysis.item
    if lacks_price_script(item, page.activity):
        return OFFER
    if not other:
        return doubtful_offer(failed)
    if not offers(other.analysis.item):
        return OFFER
    if fed := fed_fields(item, page.activity, other.analysis.item, other.activity):
        return fed
    return doubtful_offer(failed) if _is_undecided(page, other) else ()


def _is_undecided(page: AnalysedPage, other: AnalysedPage) -> bool:
    """Whether the scripts looked at a stand-in and did nothing. They might have acted on the real answer."""
    return other.activity.consulted_stand_in and not other.activity.acted_on_stand_in and shown(other) == shown(page)
