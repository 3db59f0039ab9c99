"""The scripted path: a warm tab is handed the downloaded page and runs its scripts, and we answer their requests."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from time import monotonic

import orjson

from vbspider.errors import PageError
from vbspider.fetch.network import Network
from vbspider.render.activity import Activity, DataRequest
from vbspider.render.chromium.devtools import Message, Session
from vbspider.render.chromium.exploring import choose_options, read_to_the_end
from vbspider.render.chromium.interceptor import RequestInterceptor, StandInInterceptor
from vbspider.render.chromium.live_layout import IsolatedWorld, layout_expression, rendering
from vbspider.render.chromium.manager import BrowserManager
from vbspider.render.chromium.paused import respond
from vbspider.render.chromium.settling import REPORT, WAIT_SHARE, Settler, Waiting
from vbspider.render.chromium.static import source
from vbspider.render.chromium.tab import ScriptFailed, Tab
from vbspider.render.chromium.tab_cookies import TabCookies, lend_cookies, return_cookies, tab_cookies
from vbspider.render.chromium.tabs import TabPool
from vbspider.render.limits import check_size
from vbspider.render.renderer import Document, Rendering

# The page is laid out for the whole viewport, but only this corner of it is drawn. Nobody sees it.
SURFACE = {"width": 64, "height": 64}
STORAGE = "indexeddb,cache_storage,file_systems,storage_buckets"  # watch.js clears the other kinds
TAB_USES = 200  # pages leave more behind than on the static path
TAB_SECONDS = 0.4  # that a page waits before one more tab is opened: the few samples of "auto" need only one


@dataclass(frozen=True)
class Run:
    """What one run of a page's scripts is to find out, beside its layout."""

    to_the_end: bool = False  # scroll and press for more, for as long as the deadline allows
    options: Sequence[str] | None = None  # choose a product's options: those of these names, or any if it is empty
    earlier: Sequence[DataRequest] = ()  # of a run to repeat, with stand-ins for the answers that it lacked


@dataclass
class _ScriptedTab:
    opened: Tab
    frame: str
    interceptor: RequestInterceptor | None = None
    address: str = "about:blank"
    moved: asyncio.Event = field(default_factory=asyncio.Event)
    origins: set[str] = field(default_factory=set)  # that the present page has been at
    agent: tuple[str, str] | None = None

    @property
    def session(self) -> Session:
        return self.opened.session

    async def go(self, url: str) -> None:
        """From the blank page's own script: a navigation by the browser would start a new process for each site."""
        code = f"name = 'vb-new-page'; location.replace({orjson.dumps(url).decode()})"  # the name is for watch.js
        await self.session.send("Runtime.evaluate", {"expression": code})
        await self.arrival("http")

    async def arrival(self, scheme: str) -> None:
        while not self.address.startswith(scheme):
            if self.address.startswith("chrome-error:") and scheme == "http":
                raise PageError("the browser would not open the page's address", "layout")
            self.moved.clear()
            await self.moved.wait()

    def navigated(self, event: Message) -> None:
        if event["frame"]["id"] == self.frame:
            self.address = event["frame"]["url"]
            self.moved.set()
            if self.address.startswith("http"):
                self.origins.add(event["frame"]["securityOrigin"])

    def paused(self, event: Message) -> None:
        if self.interceptor:
            self.interceptor.paused(event)
        else:
            self.opened.reply(respond(self.session, event, None))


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
            async with tab.opened.within(self._deadline):
                given = await _prepare(tab, network)
                parts = tab.session, tab.frame, document, network
                interceptor = tab.interceptor = (
                    StandInInterceptor(*parts, run.earlier) if run.earlier else RequestInterceptor(*parts)
                )
                try:
                    read = layout_expression("scripted", ignore, markup)
                    result = await self._load(tab, interceptor, waiting, run, read, fetched_at)
                finally:
                    tab.interceptor = None
                    interceptor.close()
                await _leave(tab, network if run == Run() else None, given)  # what a press sets is not for other pages
            return result

        return await self._pool.retrying(visit, self._deadline, await network.identity(), network.scope)

    async def _open(self, opened: Tab) -> _ScriptedTab:
        def dismiss(dialog: Message) -> None:
            self.counts["blocked/dialog"] += 1
            opened.reply(session.send("Page.handleJavaScriptDialog", {"accept": dialog["type"] == "beforeunload"}))

        session = opened.session
        tab = _ScriptedTab(opened, (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"])
        session.on("Fetch.requestPaused", tab.paused)
        session.on("Page.frameNavigated", tab.navigated)
        session.on("Page.javascriptDialogOpening", dismiss)
        opened.on_pop_up = lambda: self.counts.update(["blocked/pop_up"])  # a script can still click a link
        await session.send("Page.enable")
        await session.send("Fetch.enable")
        watch = f"({source('watch.js')})({source('activity.js')})"
        await session.send("Page.addScriptToEvaluateOnNewDocument", {"source": watch})
        await session.send("Emulation.setFocusEmulationEnabled", {"enabled": True})
        await session.send("Emulation.setVisibleSize", SURFACE)
        await opened.emulate_screen(dontSetVisibleSize=True)
        return tab

    async def _load(
        self, tab: _ScriptedTab, interceptor: RequestInterceptor, waiting: Waiting, run: Run, read: str, now: datetime
    ) -> Rendering:
        end = monotonic() + self._deadline * WAIT_SHARE
        await tab.go(interceptor.url)
        followed = 0
        while True:
            try:
                world = await IsolatedWorld.open(tab.session, tab.frame)
                page = Settler(world, interceptor, waiting, end)
                growth = await page.settle(self.counts)
                if run.to_the_end:
                    growth = await read_to_the_end(page, interceptor)
                choices = None if run.options is None else await choose_options(page, interceptor, run.options, read)
                # Copies, since a later answer comes too late for the layout.
                requests = [replace(request) for request in interceptor.data]
                report, answer = await world.run(f"[{REPORT}, {read}]")
                activity = Activity.of(report, requests, growth)
                result = rendering(answer, interceptor.url, now, activity)
                return replace(result, is_explored=run.to_the_end, choices=choices)
            except ScriptFailed as error:
                raise PageError(f"the page could not be waited for: {error}", "layout") from None
            except Exception:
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
    """End the page's scripts, clear what they stored, and move its cookies to the jar, if it has one."""
    await tab.session.send("Page.navigate", {"url": "about:blank"})
    await tab.arrival("about:")
    while tab.origins:
        await tab.session.send("Storage.clearDataForOrigin", {"origin": tab.origins.pop(), "storageTypes": STORAGE})
    now = await tab_cookies(tab.session)
    if network:
        await return_cookies(network, given, now)
    if now:
        await tab.session.send("Network.clearBrowserCookies")
