"""The static path: a warm tab without network or page scripts lays out HTML that is already downloaded."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any, Self
from weakref import WeakKeyDictionary

import orjson
from loky import cpu_count

from vbspider.blocks.snapshot import Snapshot
from vbspider.fetch.styles import DataStyles, Sheet, Styles
from vbspider.render.chromium.manager import BrowserManager
from vbspider.render.chromium.programs import RemoteBrowser
from vbspider.render.chromium.slimming import slim_css, slim_html
from vbspider.render.chromium.tab import Tab, evaluate
from vbspider.render.chromium.tabs import TabPool
from vbspider.render.limits import LIMITS, MAX_CSS_CHARACTERS, check_size, layout_fault
from vbspider.render.renderer import DEADLINE
from vbspider.render.vocabulary import VOCABULARY
from vbspider.render.xhtml import as_html

MAX_TABS = 8  # by default: one Python process cannot feed more
SHEET_SHARE = 0.5  # of the deadline, after which a page is laid out without its late stylesheets
CACHED_SHEET_SECONDS = 0.002  # a stylesheet that takes longer is being downloaded, so the tab goes to another page
# Characters of pages and layouts, after which a tab collects its garbage: about 120 MB of dead trees. Left to itself it
# would hold several times as much, because it counts only the small part that scripts can see.
COLLECTED_AFTER = 12_000_000

RENDER = "job => (globalThis.ignored = job.ignore, render(job))"


@cache
def source(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


@cache
def layout_source() -> str:
    """The layout script, with its tables."""
    return f"(VOCABULARY => ({source('layout.js')}))({orjson.dumps(VOCABULARY).decode()})"


def _script(wrapper: str) -> str:
    layout = f"({source('ignore.js')})(({wrapper})({layout_source()}), () => ignored)"
    return f"void (globalThis.render = ({source('static.js')})({layout}, {orjson.dumps(LIMITS).decode()}))"


@dataclass
class _LayoutJob:
    html: str
    url: str
    styles: Styles
    ignore: list[str]
    seconds: float  # what is left of the deadline
    reserve: float  # the end of it, which is not spent on waiting for stylesheets
    css_room: int
    sheets: dict[str, asyncio.Task[Sheet | None]] = field(default_factory=dict)

    def request(self, urls: list[str]) -> None:
        for url in urls:
            if url not in self.sheets:
                self.sheets[url] = asyncio.create_task(self._get(url))

    async def _get(self, url: str) -> Sheet | None:
        try:
            sheet = await (DataStyles() if url.startswith("data:") else self.styles).get(url)
        except Exception:  # whatever went wrong, the page is laid out without it
            return None
        self.css_room -= len(sheet.text) if sheet else 0
        return sheet if self.css_room >= 0 else None

    async def wait(self, seconds: float) -> bool:
        """Whether every sheet has arrived within that time."""
        pending = {task for task in self.sheets.values() if not task.done()}
        return not pending or not (await asyncio.wait(pending, timeout=seconds))[1]

    def sheet(self, url: str, *, slim: bool) -> list[str] | None:
        task = self.sheets[url]
        sheet = task.result() if task.done() and not task.cancelled() else None
        return [sheet.url, slim_css(sheet.text) if slim else sheet.text] if sheet else None


class StaticRenderer:
    """The `Renderer` that uses Chromium. The browser starts with the first page.

    A page has `deadline` seconds, of which its stylesheets may take half. Waiting for a free tab does not count.
    """

    wrapper = "layout => layout"  # a subclass's JavaScript may do more around the layout script
    slims = True  # false for a tab that is looked at

    def __init__(
        self, tabs: int | None = None, *, browser_path: str | RemoteBrowser | None = None, deadline: float = DEADLINE
    ) -> None:
        self.tabs: int = tabs or min(cpu_count(), MAX_TABS)
        self._deadline = deadline
        self.manager = BrowserManager(browser_path)
        self.counts = self.manager.counts
        self._pool = TabPool(self.tabs, self._prepare, self.manager)
        self._garbage: WeakKeyDictionary[Tab, int] = WeakKeyDictionary()  # each tab's characters since it collected

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def version(self) -> bytes:
        return (layout_source() + source("static.js")).encode()

    async def start(self) -> None:
        """Start the browser now rather than with the first page. Raises BrowserError."""
        with suppress(ConnectionError):  # the first page will try again, and report it
            async with self._pool.tab():
                pass

    async def close(self) -> None:
        await self.manager.close()

    async def render(
        self, html: str, url: str, styles: Styles, fetched_at: datetime, ignore: Sequence[str] = ()
    ) -> Snapshot:
        """Raises PageError for this page's faults, and BrowserError if no browser starts. `ignore` is XPaths."""
        check_size(html)
        job = _LayoutJob(
            slim_html(as_html(html)) if self.slims and not ignore else as_html(html),  # an XPath may ask for anything
            url,
            styles,
            list(ignore),
            self._deadline,
            self._deadline * (1 - SHEET_SHARE),
            MAX_CSS_CHARACTERS,
        )
        clock = asyncio.get_running_loop().time
        try:
            while (layout := await self._try(job)) is None:
                started = clock()
                await job.wait(job.seconds - job.reserve)
                job.seconds -= clock() - started
        finally:
            for task in job.sheets.values():
                if task.cancel():
                    self.counts["stylesheets/late"] += 1
        if job.css_room < 0:
            self.counts["stylesheets/over_budget"] += 1
        return Snapshot(url, fetched_at, layout)

    async def _prepare(self, tab: Tab) -> Tab:
        await tab.session.send("Emulation.setScriptExecutionDisabled", {"value": True})
        await tab.emulate_screen()
        await evaluate(tab.session, _script(self.wrapper))
        return tab

    async def _try(self, job: _LayoutJob) -> str | None:
        answer = await self._pool.retrying(lambda tab: self._lay_out(tab, job), self._deadline, site=job.styles.scope)
        if answer and answer.startswith("!"):
            raise layout_fault(answer[1:])
        return answer

    async def _lay_out(self, tab: Tab, job: _LayoutJob) -> str | None:
        """The tab's answer, or None if stylesheets must be downloaded first."""
        clock = asyncio.get_running_loop().time
        started = clock()
        message: dict[str, Any] = {"html": job.html, "url": job.url, "scope": job.styles.scope, "sheets": []}
        async with tab.within(job.seconds):
            answer: str | None = await tab.call(RENDER, message | {"ignore": job.ignore})
            while answer and answer.startswith("["):
                needed = orjson.loads(answer)
                job.request(needed)
                if await job.wait(CACHED_SHEET_SECONDS) or job.seconds <= job.reserve:
                    message = {"sheets": [[url, job.sheet(url, slim=self.slims)] for url in needed]}
                    answer = await tab.call(RENDER, message | {"ignore": job.ignore})
                else:
                    answer = None
            self._garbage[tab] = self._garbage.get(tab, 0) + len(job.html) + len(answer or "")
            if self._garbage[tab] > COLLECTED_AFTER:
                del self._garbage[tab]
                self.counts["garbage_collections"] += 1
                await tab.session.send("HeapProfiler.collectGarbage")
        job.seconds -= clock() - started
        return answer
