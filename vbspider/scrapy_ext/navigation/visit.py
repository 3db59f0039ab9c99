"""One page in scrapy-playwright's tab: set up before it navigates, then waited for, clicked and read."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import TYPE_CHECKING

from playwright.async_api import Error
from playwright.async_api import TimeoutError as ActionTimeout
from scrapy.utils.misc import load_object

from vbspider.errors import InputError, PageError
from vbspider.render.activity import Activity
from vbspider.render.chromium.live_layout import IsolatedWorld, layout_expression, rendering
from vbspider.render.chromium.settling import REPORT, WAIT_SHARE, Settler, Waiting
from vbspider.render.chromium.static import source
from vbspider.render.chromium.tab import ScriptFailed
from vbspider.render.chromium.tab_cookies import lend_cookies, return_cookies, tab_cookies
from vbspider.scrapy_ext.navigation.gate import RequestGate
from vbspider.scrapy_ext.navigation.traffic import TabTraffic
from vbspider.scrapy_ext.responses import fetch_time

if TYPE_CHECKING:
    from playwright.async_api import Page, Route
    from scrapy import Request

    from vbspider.fetch.network import Network
    from vbspider.render.activity import Growth
    from vbspider.render.chromium.driven import DrivenTab
    from vbspider.render.renderer import Rendering
    from vbspider.scrapy_ext.options import RenderOptions

CLICK_SECONDS = 2  # for a shown element to come to rest and be uncovered
MOST_DOCUMENTS = 4  # that may replace one another during one wait


class TabVisit:
    deadline: asyncio.Timeout  # the request's download timeout, and once the site has answered, `seconds`

    def __init__(
        self, request: Request, network: Network, options: RenderOptions, tab: DrivenTab, seconds: float
    ) -> None:
        self.gate: RequestGate | None = None
        self.tab, self._session = tab.page, tab.session
        self._request, self._network, self._options, self._seconds = request, network, options, seconds
        self.tab.set_default_navigation_timeout(0)
        self._counts = network.shared.counts

    async def prepare(self, tab: Page, sent: Request) -> None:
        """As `playwright_page_init_callback`. Its faults are only logged, so they must not leave an unguarded tab."""
        try:
            await self._guard(tab, sent)
        except Exception:
            await tab.close()
            raise
        if own := self._request.meta.get("playwright_page_init_callback"):
            await load_object(own)(tab, self._request)

    async def read(self) -> Rendering | PageError:
        """Raises InputError for a bad selector."""
        assert self.gate
        options, request = self._options, self._request
        end = monotonic() + ((self.deadline.when() or 0) - asyncio.get_running_loop().time()) * WAIT_SHARE
        try:
            for selector in options.clicks(request):
                await self._settle(Waiting(options.seconds, scrolls=0), end)
                await self._click(selector)
            world, growth = await self._settle(options.waiting(request), end)
            override, requests = options.overrides.of(self.tab.url), self.traffic.data(self.gate.refused)
            layout = layout_expression(
                "navigated", override.ignore, bool(override.fields or request.meta.get("vb_keep_html"))
            )
            report, answer = await world.run(f"[{REPORT}, {layout}]")
            read = rendering(answer, self.tab.url, fetch_time(), Activity.of(report, requests, growth))
        except ScriptFailed as error:
            return PageError(f"the page could not be waited for: {error}", "layout")
        except PageError as error:
            return PageError(str(error), error.reason)
        return replace(read, path="playwright")

    async def keep_cookies(self) -> None:
        await return_cookies(self._network, self._given, await tab_cookies(self._session))

    async def _guard(self, tab: Page, sent: Request) -> None:
        def answered() -> None:
            if not self.deadline.expired():
                self.deadline.reschedule(asyncio.get_running_loop().time() + self._seconds)
            if not gate.is_page:  # they are for the page that a redirect leads to
                sent.meta.pop("playwright_page_methods", None)

        self.traffic = TabTraffic(tab, self._network)
        self._frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self.gate = gate = RequestGate(self._session, self._frame, sent, self._network, answered)
        self._session.on("Fetch.requestPaused", gate.paused)
        await self._session.send("Fetch.enable")
        await tab.add_init_script(f"({source('watch.js')})({source('activity.js')}, false)")
        await tab.context.route("**", self._refuse_pop_up)  # the tab's own requests take scrapy-playwright's route
        self._given = await lend_cookies(self._session, self._network)

    async def _refuse_pop_up(self, route: Route) -> None:
        self._counts["blocked/pop_up"] += 1
        with suppress(Error):
            await route.abort()

    async def _settle(self, waiting: Waiting, end: float) -> tuple[IsolatedWorld, Growth | None]:
        for _ in range(MOST_DOCUMENTS):
            try:
                world = await IsolatedWorld.open(self._session, self._frame)
                return world, await Settler(world, self.traffic, waiting, end).settle(self._counts)
            except Error:  # the world has gone with its document
                if self.tab.is_closed():
                    raise
        raise PageError("the page kept moving on to another", "layout")

    async def _click(self, selector: str) -> None:
        """A crawl meets pages without the element too, such as the index of those that have it."""
        shown = self.tab.locator(selector).filter(visible=True).first
        try:
            if not await shown.count():
                self._counts["clicks/absent"] += 1
                return
            try:
                await shown.click(timeout=CLICK_SECONDS * 1000, trial=True)
            except ActionTimeout:  # something lies over it
                await shown.dispatch_event("click")
            else:
                await shown.click()
        except Error as error:
            if "selector" in error.message.splitlines()[0] or "SyntaxError" in error.message:
                raise InputError(f"{selector!r} cannot be clicked: write it as a CSS selector") from None
            raise
        self._counts["clicks/done"] += 1
