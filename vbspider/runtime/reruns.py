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
    FAILED_REQUEST,
    OFFER,
    cut_reason,
    doubtful_offer,
    failures,
    fed_fields,
    lacks_price_script,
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
    reason = cut_reason(page.analysis, activity)
    withheld: tuple[str, ...] = ()
    if not page.analysis.rejection and (failed := failures(item, activity)):
        run = replace(run, landmarks=landmarks(item.content), earlier=activity.requests)
        if isinstance(item, ProductItem):
            withheld = await _placeholders(page, failed, rerun, run)
        if withheld or (not isinstance(item, ProductItem) and await _lacks_text(rerun, run)):
            reason = FAILED_REQUEST
    return page._replace(rendering=replace(page.rendering, activity=None, incomplete=reason, withheld=withheld))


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


async def _placeholders(page: AnalysedPage, failed: list[DataRequest], rerun: Rerun, run: Run) -> tuple[str, ...]:
    """The fields of a product that its failed requests should have set."""
    item = page.analysis.item
    if lacks_price_script(item, failed):
        return OFFER
    if not any(request.resource.kind == "data" for request in failed):
        return ()
    other = await _attempt(rerun, run)
    if not other:
        return doubtful_offer(failed)
    fills_main = other.activity.acted_on_stand_in and other.activity.writes_main
    if not isinstance(other.analysis.item, ProductItem) or (fills_main and getattr(item, "price", None) is None):
        return OFFER
    if fed := fed_fields(item, page.activity, other.analysis.item, other.activity):
        return fed
    # A script may look at a stand-in and turn it down, which leaves open what it would have done with the real thing.
    had_effect = other.activity.acted_on_stand_in or shown(other) != shown(page)
    return doubtful_offer(failed) if other.activity.consulted_stand_in and not had_effect else ()


async def _lacks_text(rerun: Rerun, run: Run) -> bool:
    other = await _attempt(rerun, run)
    return not other or (other.activity.acted_on_stand_in and other.activity.writes_main)
