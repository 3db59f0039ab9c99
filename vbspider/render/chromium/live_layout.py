"""Reading the layout of a page whose scripts have run, out of their reach."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

import orjson

from vbspider.blocks.snapshot import Snapshot
from vbspider.render.activity import Activity
from vbspider.render.chromium.devtools import Session
from vbspider.render.chromium.static import layout_source, source
from vbspider.render.chromium.tab import evaluate
from vbspider.render.limits import LIMITS, layout_fault
from vbspider.render.renderer import Rendering

if TYPE_CHECKING:
    from playwright.async_api import Page


class IsolatedWorld:
    """An isolated world of one document: the page can redefine `JSON`, `Map` or `getComputedStyle`, but not here."""

    def __init__(self, session: Session, context: int) -> None:
        self._session = session
        self._context = context

    @classmethod
    async def open(cls, session: Session, frame: str) -> IsolatedWorld:
        made = await session.send("Page.createIsolatedWorld", {"frameId": frame, "worldName": "vbspider"})
        return cls(session, made["executionContextId"])

    async def run(self, expression: str) -> Any:
        return await evaluate(self._session, expression, self._context)


def layout_expression(tab: Literal["scripted", "navigated", "lent"], ignore: Sequence[str], markup: bool) -> str:
    """The expression that gives a page's layout, and its HTML if `markup`. A tab that is lent stays as it is."""
    options = {"ours": tab == "scripted", "unroutes": tab != "lent", "ignore": ignore, "markup": markup}
    data = (orjson.dumps(value).decode() for value in (LIMITS, options))
    return f"({source('read.js')})(({layout_source()}), ({source('ignore.js')}), {', '.join(data)})"


def rendering(answer: list[str], url: str, fetched_at: datetime, activity: Activity | None = None) -> Rendering:
    layout, html = answer
    if layout.startswith("!"):
        raise layout_fault(layout[1:])
    return Rendering(Snapshot(url, fetched_at, layout), "scripted", html, activity)


async def read_page(page: Page, fetched_at: datetime, ignore: Sequence[str], markup: bool) -> Rendering:
    """The layout of a tab that is someone else's, as it is now."""
    expression = layout_expression("lent", ignore, markup)
    if (browser := page.context.browser) and browser.browser_type.name != "chromium":
        return rendering(await page.evaluate(expression), page.url, fetched_at)  # only Chromium lends us a world
    session = await page.context.new_cdp_session(page)
    frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    answer = await (await IsolatedWorld.open(session, frame)).run(expression)
    await session.detach()
    return rendering(answer, page.url, fetched_at)
