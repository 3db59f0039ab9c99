"""The scripted path: a warm tab is handed the downloaded page and runs its scripts, and we answer their requests."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from time import monotonic
from typing import TYPE_CHECKING, Any

import orjson

from vbspider.errors import PageError
from vbspider.fetch.network import Network
from vbspider.render.activity import Activity, DataRequest
from vbspider.render.chromium.interceptor import RequestInterceptor, StandInInterceptor, fail
from vbspider.render.chromium.live_layout import IsolatedWorld, ScriptFailed, layout_expression, rendering
from vbspider.render.chromium.manager import BrowserManager
from vbspider.render.chromium.settling import WAIT_SHARE, Waiting, reach_expression, settle
from vbspider.render.chromium.static import source
from vbspider.render.chromium.tab_cookies import TabCookies, lend_cookies, return_cookies, tab_cookies
from vbspider.render.chromium.tabs import VIEWPORT, TabPool
from vbspider.render.limits import check_size
from vbspider.render.renderer import Document, Rendering

if TYPE_CHECKING:
    from playwright.async_api import Browser, CDPSession, Dialog, Frame, Page, ProxySettings, ViewportSize

# What the interceptor is not asked for, such as a WebSocket, goes to a proxy that cannot exist.
NOWHERE: ProxySettings = {"server": "http://vbspider.invalid", "bypass": "<-loopback>"}
# The page is laid out for the whole viewport, but only this corner of it is drawn. Nobody sees it.
SURFACE: ViewportSize = {"width": 64, "height": 64}
METRICS = {
    **VIEWPORT,
    "screenWidth": VIEWPORT["width"],
    "screenHeight": VIEWPORT["height"],
    "deviceScaleFactor": 1,
    "mobile": False,
    "dontSetVisibleSize": True,
}
TAB_USES = 200  # pages leave more behind than on the static path
TAB_SECONDS = 1.5  # that a page waits before one more tab is opened: the few samples of "auto" need only one


@dataclass(frozen=True)
class Run:
    """What one run of a page's scripts is to find out, beside its layout."""

    landmarks: Sequence[str] = ()  # of its main text, to tell whether scripts go there
    to_the_end: bool = False  # scroll for as long as the deadline allows
    earlier: Sequence[DataRequest] = ()  # of a run to repeat, with stand-ins for the answers that it lacked


@dataclass
class _ScriptedTab:
    session: CDPSession
    frame: str
    interceptor: RequestInterceptor | None = None
    address: str = "about:blank"
    moved: asyncio.Event = field(default_factory=asyncio.Event)
    agent: tuple[str, str] | None = None
    deadline: asyncio.Timeout | None = None

    @asynccontextmanager
    async def within(self, seconds: float) -> AsyncIterator[None]:
        """A deadline that also ends when the tab dies, since Playwright then leaves DevTools calls unanswered."""
        try:
            async with asyncio.timeout(0 if self.address == "lost" else seconds) as self.deadline:
                yield
        except TimeoutError:
            if self.address == "lost":
                raise ConnectionError("the tab has died") from None
            raise
        finally:
            self.deadline = None

    async def go(self, url: str) -> None:
        """From the blank page's own script: a navigation by the browser would start a new process for each site."""
        await self.session.send("Runtime.evaluate", {"expression": f"location.replace({orjson.dumps(url).decode()})"})
        await self.arrival("http")

    async def arrival(self, scheme: str) -> None:
        while not self.address.startswith(scheme):
            if self.address.startswith("chrome-error:") and scheme == "http":
                raise PageError("the browser would not open the page's address", "layout")
            self.moved.clear()
            await self.moved.wait()

    def navigated(self, frame: Frame) -> None:
        if frame.parent_frame is None:
            self.address = frame.url
            self.moved.set()

    def lost(self, *_: object) -> None:
        self.address = "lost"
        if self.deadline and not self.deadline.expired():
            self.deadline.reschedule(0)

    async def paused(self, event: dict[str, Any]) -> None:
        if self.interceptor:
            self.interceptor.paused(event)
        else:
            await fail(self.session, event)


class ScriptedRenderer:
    """Its tabs open as pages call for them, and end with the manager's browser."""

    def __init__(self, tabs: int, manager: BrowserManager, deadline: float) -> None:
        self.counts = manager.counts
        self._deadline = deadline
        self._pool = TabPool(tabs, self._open, manager, TAB_USES, TAB_SECONDS)

    async def render(
        self,
        document: Document,
        network: Network,
        fetched_at: datetime,
        waiting: Waiting,
        run: Run,
        ignore: Sequence[str] = (),
        markup: bool = False,
    ) -> Rendering:
        """Raises PageError for this page's faults, and BrowserError if no browser starts."""
        check_size(document.html)

        async def visit(tab: _ScriptedTab) -> Rendering:
            async with tab.within(self._deadline):
                given = await _prepare(tab, network)
                parts = tab.session, tab.frame, document, network
                interceptor = tab.interceptor = (
                    StandInInterceptor(*parts, run.earlier) if run.earlier else RequestInterceptor(*parts)
                )
                try:
                    answer, activity = await self._load(
                        tab, interceptor, waiting, run, layout_expression(True, ignore, markup)
                    )
                finally:
                    tab.interceptor = None
                    interceptor.close()
                await _leave(tab, None if run.earlier else network, given)
            return rendering(answer, interceptor.url, fetched_at, activity)

        return await self._pool.retrying(visit, self._deadline, await network.identity(), network.scope)

    async def _open(self, browser: Browser) -> tuple[Page, _ScriptedTab]:
        page = await browser.new_page(viewport=SURFACE, proxy=NOWHERE, service_workers="block", accept_downloads=False)
        await page.add_init_script(f"({source('watch.js')})({source('activity.js')})")
        session = await page.context.new_cdp_session(page)
        tab = _ScriptedTab(session, (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"])
        session.on("Fetch.requestPaused", tab.paused)
        page.on("framenavigated", tab.navigated)  # our session's own would come with twenty other events a page
        page.on("crash", tab.lost)
        page.on("close", tab.lost)
        page.on("dialog", self._dialog)
        page.context.on("page", self._pop_up)
        await session.send("Fetch.enable")
        await session.send("Emulation.setDeviceMetricsOverride", METRICS)
        return page, tab

    async def _dialog(self, dialog: Dialog) -> None:
        self.counts["blocked/dialog"] += 1
        with suppress(Exception):  # the tab may be gone
            await (dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())

    async def _pop_up(self, page: Page) -> None:
        """watch.js disables `window.open`, but a link can still be clicked. Its tab would outlive the page."""
        self.counts["blocked/pop_up"] += 1
        with suppress(Exception):
            await page.close()

    async def _load(
        self, tab: _ScriptedTab, interceptor: RequestInterceptor, waiting: Waiting, run: Run, read: str
    ) -> tuple[list[str], Activity]:
        from playwright.async_api import Error

        end = monotonic() + self._deadline * WAIT_SHARE
        await tab.go(interceptor.url)
        followed = 0
        while True:
            try:
                world = await IsolatedWorld.open(tab.session, tab.frame)
                growth = await settle(world, interceptor, waiting, end, self.counts, to_the_end=run.to_the_end)
                # Copies, since a later answer comes too late for the layout.
                requests = [replace(request) for request in interceptor.data]
                reach, answer = await world.run(f"[{reach_expression(run.landmarks)}, {read}]")
                return answer, Activity.of(reach, requests, growth)
            except ScriptFailed as error:
                raise PageError(f"the page could not be waited for: {error}", "layout") from None
            except Error:
                if followed == interceptor.navigations:  # so the world did not go with its document
                    raise
                followed += 1


async def _prepare(tab: _ScriptedTab, network: Network) -> TabCookies:
    """Give the tab the user agent, languages and cookies of the page's request. Returns those cookies."""
    agent = network.headers.get("user-agent", ""), network.headers.get("accept-language", "")
    if agent != tab.agent:
        languages = ",".join(part.partition(";")[0].strip() for part in agent[1].split(","))
        await tab.session.send("Emulation.setUserAgentOverride", {"userAgent": agent[0], "acceptLanguage": languages})
        tab.agent = agent
    return await lend_cookies(tab.session, network)


async def _leave(tab: _ScriptedTab, network: Network | None, given: TabCookies) -> None:
    """End the page's scripts, and move its cookies to the jar, if it has one."""
    await tab.session.send("Page.navigate", {"url": "about:blank"})
    await tab.arrival("about:")
    now = await tab_cookies(tab.session)
    if network:
        await return_cookies(network, given, now)
    if now:
        await tab.session.send("Network.clearBrowserCookies")
