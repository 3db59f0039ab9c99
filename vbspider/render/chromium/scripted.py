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
from vbspider.fetch.network import Cookie, Network
from vbspider.render.activity import Activity, DataRequest, Growth
from vbspider.render.chromium.interceptor import RequestInterceptor, StandInInterceptor, fail
from vbspider.render.chromium.live_layout import IsolatedWorld, ScriptFailed, layout_expression, rendering
from vbspider.render.chromium.manager import BrowserManager
from vbspider.render.chromium.static import source
from vbspider.render.chromium.tabs import VIEWPORT, TabPool
from vbspider.render.limits import check_size
from vbspider.render.renderer import Document, Rendering

if TYPE_CHECKING:
    from playwright.async_api import Browser, CDPSession, Dialog, Page, ProxySettings, ViewportSize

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
WAIT_SHARE = 0.7  # of the deadline, after which a page is read as it is
SCROLL_FACTOR = 20  # times the usual scrolls, for a page whose item is known to grow by them
SCROLL_SHARE = 0.3  # of the wait for a quiet DOM, which is kept for scrolling
RESTLESS_SECONDS = 0.7  # after each of those scrolls, on a page that never goes quiet


@dataclass(frozen=True)
class Waiting:
    """How long a page's scripts are waited for."""

    seconds: float = 5.0  # for the DOM to go quiet, once it is parsed
    scrolls: int = 5  # times that the end of a growing page is sought
    selector: str | None = None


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

    def navigated(self, event: dict[str, Any]) -> None:
        if event["frame"]["id"] == self.frame:
            self.address = event["frame"]["url"]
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
        session.on("Page.frameNavigated", tab.navigated)
        page.on("crash", tab.lost)
        page.on("close", tab.lost)
        page.on("dialog", self._dialog)
        page.context.on("page", self._pop_up)
        await asyncio.gather(session.send("Fetch.enable"), session.send("Page.enable"))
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
                growth = await self._settle(world, interceptor, waiting, end, run.to_the_end)
                # Copies, since a later answer comes too late for the layout.
                requests = [replace(request) for request in interceptor.data]
                reach, answer = await world.run(f"[{_reach(run.landmarks)}, {read}]")
                return answer, Activity.of(reach, requests, growth)
            except ScriptFailed as error:
                raise PageError(f"the page could not be waited for: {error}", "layout") from None
            except Error:
                if followed == interceptor.navigations:  # so the world did not go with its document
                    raise
                followed += 1

    async def _settle(
        self, world: IsolatedWorld, interceptor: RequestInterceptor, waiting: Waiting, end: float, to_the_end: bool
    ) -> Growth | None:
        async def step(name: str, *arguments: object, until: float = end) -> Any:
            listed = orjson.dumps([*arguments, (until - monotonic()) * 1000]).decode()
            return await world.run(f"(globalThis.steps ??= ({source('settle.js')})()).{name}(...{listed})")

        async def quiet(until: float) -> bool:
            while monotonic() < until:
                await interceptor.drain(until - monotonic())
                asked = interceptor.requests
                if await step("quiet", until=until) and asked == interceptor.requests and not interceptor.busy:
                    return True
            return False

        await step("parsed")
        if waiting.selector and not await step("found", waiting.selector):
            raise PageError(f"nothing matched {waiting.selector} in time", "wait_for")
        # Downloading the scripts may take longer than the wait for their work.
        await interceptor.drain(end - monotonic())
        last = min(end, monotonic() + waiting.seconds)
        # A page that never rests must still be scrolled, so the first wait leaves time for that.
        settled = rests = await quiet(last - (last - monotonic()) * SCROLL_SHARE)
        for _ in range(waiting.scrolls * (SCROLL_FACTOR if to_the_end else 1)):
            if not await step("scroll", until=end if to_the_end else last):
                break
            if to_the_end:
                await interceptor.drain(end - monotonic())
                last = min(end, monotonic() + (waiting.seconds if rests else RESTLESS_SECONDS))
            settled = await quiet(last)
        if not (settled := settled or await quiet(last)):
            self.counts["never_quiet"] += 1
        growth = await step("growth", settled)
        return Growth(*growth) if growth else None


def _reach(landmarks: Sequence[str]) -> str:
    """The expression that says what scripts touched. A page that trips it up must still be read."""
    return f"(() => {{ try {{ return ({source('reach.js')})({orjson.dumps(landmarks).decode()}) }} catch {{}} }})()"


def _key(cookie: Cookie) -> tuple[str, str, str]:
    return cookie["domain"], cookie["path"], cookie["name"]


async def _cookies(tab: _ScriptedTab) -> dict[tuple[str, str, str], Cookie]:
    return {_key(cookie): cookie for cookie in (await tab.session.send("Network.getAllCookies"))["cookies"]}


async def _prepare(tab: _ScriptedTab, network: Network) -> dict[tuple[str, str, str], Cookie]:
    """Give the tab the user agent, languages and cookies of the page's request. Returns those cookies."""
    agent = network.headers.get("user-agent", ""), network.headers.get("accept-language", "")
    if agent != tab.agent:
        languages = ",".join(part.partition(";")[0].strip() for part in agent[1].split(","))
        await tab.session.send("Emulation.setUserAgentOverride", {"userAgent": agent[0], "acceptLanguage": languages})
        tab.agent = agent
    if not (cookies := await network.lend_cookies()):
        return {}
    # One by one, because the browser refuses a whole list for one cookie that it finds malformed.
    await asyncio.gather(*(tab.session.send("Network.setCookie", one) for one in cookies), return_exceptions=True)
    return await _cookies(tab)


async def _leave(tab: _ScriptedTab, network: Network | None, given: dict[tuple[str, str, str], Cookie]) -> None:
    """End the page's scripts, and move its cookies to the jar, if it has one."""
    await tab.session.send("Page.navigate", {"url": "about:blank"})
    await tab.arrival("about:")
    now = await _cookies(tab)
    changed = [cookie for key, cookie in now.items() if key not in given or given[key]["value"] != cookie["value"]]
    if network:
        await network.return_cookies(changed, [cookie for key, cookie in given.items() if key not in now])
    if now:
        await tab.session.send("Network.clearBrowserCookies")
