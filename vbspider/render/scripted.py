"""The scripted path: a warm tab is handed the downloaded page and runs its scripts, and we answer their requests."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from time import monotonic
from typing import TYPE_CHECKING, Any

import orjson

from vbspider.errors import PageError
from vbspider.render.keeper import Keeper
from vbspider.render.limits import check_size
from vbspider.render.network import Cookie, Network
from vbspider.render.reading import Rendering, ScriptFailed, World, reading, rendering
from vbspider.render.relay import Document, Relay, fail
from vbspider.render.static import source
from vbspider.render.tabs import VIEWPORT, TabPool

if TYPE_CHECKING:
    from playwright.async_api import Browser, CDPSession, Dialog, Page, ProxySettings, ViewportSize

# What the relay is not asked for, such as a WebSocket, goes to a proxy that cannot exist.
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
PATIENCE = 0.7  # of the deadline, after which a page is read as it is


@dataclass(frozen=True)
class Waiting:
    """How long a page's scripts are waited for."""

    seconds: float = 5.0  # for the DOM to go quiet, once it is parsed
    scrolls: int = 5  # times that the end of a growing page is sought
    selector: str | None = None


@dataclass
class _Tab:
    session: CDPSession
    frame: str
    relay: Relay | None = None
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
        if self.relay:
            self.relay.paused(event)
        else:
            await fail(self.session, event)


class ScriptedRenderer:
    """Its tabs open as pages call for them, and end with the keeper's browser."""

    def __init__(self, tabs: int, keeper: Keeper, deadline: float) -> None:
        self.counts = keeper.counts
        self._deadline = deadline
        self._pool = TabPool(tabs, self._open, keeper, TAB_USES, TAB_SECONDS)

    async def render(
        self,
        document: Document,
        network: Network,
        fetched_at: datetime,
        waiting: Waiting,
        ignore: Sequence[str] = (),
        markup: bool = False,
    ) -> Rendering:
        """Raises PageError for this page's faults, and BrowserError if no browser starts."""
        check_size(document.html)

        async def visit(tab: _Tab) -> Rendering:
            async with tab.within(self._deadline):
                given = await _prepare(tab, network)
                relay = tab.relay = Relay(tab.session, tab.frame, document, network)
                try:
                    answer = await self._load(tab, relay, waiting, reading(True, ignore, markup))
                    missed = list(relay.missed)
                finally:
                    tab.relay = None
                    relay.close()
                await _leave(tab, network, given)
            return rendering(answer, relay.url, fetched_at, missed, relay.asked_for_data)

        return await self._pool.retrying(visit, self._deadline, await network.identity(), network.scope)

    async def _open(self, browser: Browser) -> tuple[Page, _Tab]:
        page = await browser.new_page(viewport=SURFACE, proxy=NOWHERE, service_workers="block", accept_downloads=False)
        await page.add_init_script(source("watch.js"))
        session = await page.context.new_cdp_session(page)
        tab = _Tab(session, (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"])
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

    async def _load(self, tab: _Tab, relay: Relay, waiting: Waiting, read: str) -> list[str]:
        from playwright.async_api import Error

        end = monotonic() + self._deadline * PATIENCE
        await tab.go(relay.url)
        followed = 0
        while True:
            try:
                world = await World.open(tab.session, tab.frame)
                await self._settle(world, relay, waiting, end)
                answer: list[str] = await world.run(read)
                return answer
            except ScriptFailed as error:
                raise PageError(f"the page could not be waited for: {error}", "layout") from None
            except Error:
                if followed == relay.navigations:  # so the world did not go with its document
                    raise
                followed += 1

    async def _settle(self, world: World, relay: Relay, waiting: Waiting, end: float) -> None:
        async def step(name: str, *arguments: str) -> bool:
            listed = orjson.dumps([*arguments, (end - monotonic()) * 1000]).decode()
            return bool(await world.run(f"(globalThis.steps ??= ({source('settle.js')})()).{name}(...{listed})"))

        async def quiet() -> bool:
            while monotonic() < end:
                await relay.drain(end - monotonic())
                asked = relay.requests
                if await step("quiet") and asked == relay.requests and not relay.busy:
                    return True
            return False

        await step("parsed")
        if waiting.selector and not await step("found", waiting.selector):
            raise PageError(f"nothing matched {waiting.selector} in time", "wait_for")
        await relay.drain(end - monotonic())  # the scripts themselves may take longer than the wait for their work
        end = min(end, monotonic() + waiting.seconds)
        # A page that never rests must still be scrolled, so the first wait leaves time for that.
        last, end = end, end - (end - monotonic()) * 0.3
        settled, end = await quiet(), last
        for _ in range(waiting.scrolls):
            if not await step("scroll"):
                break
            settled = await quiet()
        if not (settled or await quiet()):
            self.counts["never_quiet"] += 1


def _key(cookie: Cookie) -> tuple[str, str, str]:
    return cookie["domain"], cookie["path"], cookie["name"]


async def _cookies(tab: _Tab) -> dict[tuple[str, str, str], Cookie]:
    return {_key(cookie): cookie for cookie in (await tab.session.send("Network.getAllCookies"))["cookies"]}


async def _prepare(tab: _Tab, network: Network) -> dict[tuple[str, str, str], Cookie]:
    """Make the tab the one who asked for the page. Gives the cookies that it starts with."""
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


async def _leave(tab: _Tab, network: Network, given: dict[tuple[str, str, str], Cookie]) -> None:
    """End the page's scripts, and move its cookies to the jar."""
    await tab.session.send("Page.navigate", {"url": "about:blank"})
    await tab.arrival("about:")
    now = await _cookies(tab)
    changed = [cookie for key, cookie in now.items() if key not in given or given[key]["value"] != cookie["value"]]
    await network.return_cookies(changed, [cookie for key, cookie in given.items() if key not in now])
    if now:
        await tab.session.send("Network.clearBrowserCookies")
