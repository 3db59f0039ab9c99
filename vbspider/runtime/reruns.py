"""Running a page's scripts a second time: to scroll to its end, or to see what a failed request would have changed."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from vbspider.errors import PageError
from vbspider.render.activity import DataRequest, landmarks
from vbspider.render.chromium.scripted import Run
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
    lacks_price_script,
    offers,
)
from vbspider.schema.page_types import INDEX_TYPES
from vbspider.schema.types.product import ProductItem

Rerun = Callable[[Run], Awaitable[AnalysedPage]]


async def complete(page: AnalysedPage, rerun: Rerun) -> AnalysedPage:
    """The page as whole as it can be had, with a rendering that says what is still missing."""
    run = Run(to_the_end=_is_worth_scrolling(page))
    if run.to_the_end:
        page = await _attempt(rerun, run) or page
    item, activity = page.analysis.item, page.activity
    reason = page.rendering.incomplete or cut_reason(page.analysis, activity)
    withheld: tuple[str, ...] = ()
    unloaded = failed_files(activity)
    if not page.analysis.rejection:
        failed = [one for one in failures(item, activity) if one.resource.kind == "data"]
        run = replace(run, landmarks=landmarks(item.content), earlier=activity.requests)
        other = await _attempt(rerun, run) if failed else None
        withheld = _placeholders(page, failed, other) if offers(item) else ()
        if withheld or _lacks_text(page, failed, other):
            reason, unloaded = FAILED_REQUEST, unloaded + failed
        elif other and _is_undecided(page, other):
            unloaded += [one for one in failed if one.forbidden]
    rendering = replace(
        page.rendering,
        activity=None,
        incomplete=reason or (FAILED_FILE if unloaded else None),
        withheld=withheld,
        unloaded=tuple(one.resource.url for one in unloaded),
    )
    return page._replace(rendering=rendering)


def _is_worth_scrolling(page: AnalysedPage) -> bool:
    """A thread is read for its last posts, and an index without a next page has no other way to its last links."""
    analysis, growth = page.analysis, page.activity.growth
    if not growth or growth.reason != "scroll_limit" or not growth.texts:
        return False
    if analysis.detected in INDEX_TYPES and analysis.links and not analysis.item.next_url:
        return True
    return analysis.item.page_type == "thread" and bool(cut_reason(analysis, page.activity))


async def _attempt(rerun: Rerun, run: Run) -> AnalysedPage | None:
    with suppress(PageError):
        page = await rerun(run)
        return None if page.analysis.rejection else page
    return None


def _placeholders(page: AnalysedPage, failed: list[DataRequest], other: AnalysedPage | None) -> tuple[str, ...]:
    """The fields of the page's offers that its failed requests should have set. `other` had stand-ins for them."""
    item = page.analysis.item
    if lacks_price_script(item, page.activity):
        return OFFER
    if not other:
        return doubtful_offer(failed)
    is_unpriced = any(offer.price is None for offer in offers(item).values())
    if not offers(other.analysis.item) or (is_unpriced and _fills_main(other)):
        return OFFER
    if fed := fed_fields(item, page.activity, other.analysis.item, other.activity):
        return fed
    return doubtful_offer(failed) if _is_undecided(page, other) else ()


def _is_undecided(page: AnalysedPage, other: AnalysedPage) -> bool:
    """Whether the scripts looked at a stand-in and did nothing. They might have acted on the real answer."""
    return other.activity.consulted_stand_in and not other.activity.acted_on_stand_in and shown(other) == shown(page)


def _lacks_text(page: AnalysedPage, failed: list[DataRequest], other: AnalysedPage | None) -> bool:
    if isinstance(page.analysis.item, ProductItem) or not any(request.may_pass for request in failed):
        return False
    return not other or _fills_main(other)


def _fills_main(other: AnalysedPage) -> bool:
    return other.activity.acted_on_stand_in and other.activity.writes_main
