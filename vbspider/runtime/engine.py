"""The browser and the workers together. The crawl, the command line and the API each drive one of these."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from math import ceil
from typing import TYPE_CHECKING

from loky import cpu_count

from vbspider.blocks.snapshot import Snapshot
from vbspider.errors import InputError, PageError
from vbspider.fetch.loops import BrowserLoop
from vbspider.fetch.network import Network
from vbspider.fetch.styles import Styles
from vbspider.render.activity import Activity, NotedStyles
from vbspider.render.chromium.programs import RemoteBrowser
from vbspider.render.chromium.scripted import Run, ScriptedRenderer
from vbspider.render.chromium.settling import Waiting
from vbspider.render.chromium.static import StaticRenderer
from vbspider.render.renderer import DEADLINE, Document, Renderer, Rendering
from vbspider.render.scripts import is_shell
from vbspider.runtime.auto_render import AnalysedPage, PathChooser
from vbspider.runtime.fast import browser_reason
from vbspider.runtime.incomplete import FAILED_FILE, mark
from vbspider.runtime.jobs import Job
from vbspider.runtime.modes import MARKUP_FIRST
from vbspider.runtime.overrides import Override
from vbspider.runtime.reruns import complete, with_whole_list
from vbspider.runtime.workers import Workers
from vbspider.schema.own_file import model_schema

if TYPE_CHECKING:
    from vbspider.analysis import Analysis
    from vbspider.saved import SavedPage

SCRIPTED_TABS = 3  # for each static one: a scripted tab spends most of its time waiting
REJECTIONS = {
    "bot_check": "it is a bot check",
    "login_wall": "it is a login wall",
    "consent_wall": "it asks for consent or the visitor's age",
    "error_page": "it is an error page",
    "empty": "it has no content",
}


def rejection(analysis: Analysis) -> PageError | None:
    """Why the page must not be exported, if it is not content."""
    reason = analysis.rejection
    return PageError(REJECTIONS.get(reason, "it is not content"), reason) if reason else None


@dataclass
class LivePage:
    """A downloaded page, with the means to load what it asks for."""

    document: Document
    network: Network
    fetched_at: datetime
    mode: str = "auto"
    waiting: Waiting = field(default_factory=Waiting)
    override: Override = field(default_factory=Override)
    incomplete: str | None = None  # why its download lacks a part
    can_run: bool = True  # its scripts
    is_product: bool = False  # it will be read as one
    is_recorded: bool = False  # so its snapshot is wanted, even one of its markup
    keeps_html: bool = False  # the caller wants the HTML that its scripts leave
    profile: bytes | None = None  # of its site; None to read it alone
    is_missing: bool = False  # its server answered 404, as some do for every route of an application

    def job(self, rendering: Rendering, page_type: str, links: bool = False) -> Job:
        return Job(rendering.snapshot, page_type, links, self.override, rendering.html, self.profile)


def _mark(analysis: Analysis, rendering: Rendering) -> None:
    mark(analysis.item, rendering.incomplete, rendering.withheld)
    analysis.unloaded = rendering.unloaded


def _chooses(page: LivePage) -> bool:
    """Whether it is left to us to run the page's scripts or not."""
    return page.can_run and page.mode in ("auto", "fast")


class Engine:
    """Belongs to one event loop. No process starts until a page or `warm_up` calls for it."""

    def __init__(
        self,
        *,
        model_dir: str | None = None,
        locale: str | None = None,
        browser_path: str | RemoteBrowser | None = None,
        tabs: int | None = None,
        workers: int | None = None,
        timeout: float | None = None,
        mode: str = "auto",
        renderer: Renderer | None = None,
        schema_org: bool = False,
    ) -> None:
        self.schema = model_schema(model_dir)
        self.mode = mode  # of the live pages that name none of their own
        for name, value in {"tabs": tabs, "workers": workers, "timeout": timeout}.items():
            if value and value < 0:
                raise InputError(f"{name} is {value}: give a number above 0")
        self._chromium = StaticRenderer(tabs, browser_path=browser_path, deadline=timeout or DEADLINE)
        self.renderer: Renderer = renderer or self._chromium  # for pages whose scripts do not run
        # A browser takes longer over a page than a worker does. More workers would only crowd it.
        workers = workers or (cpu_count() if mode in MARKUP_FIRST else ceil(cpu_count() / 2))
        self.workers = Workers(workers, model_dir, locale, timeout or DEADLINE, schema_org=schema_org)
        self.scripted_tabs = self._chromium.tabs * SCRIPTED_TABS
        self.scripted = ScriptedRenderer(self.scripted_tabs, self._chromium.manager, timeout or DEADLINE)
        self._counts: Counter[str] = Counter()
        self._chooser = PathChooser(self._counts)
        self._browser_loop = BrowserLoop()
        self._rendering = 0
        self._starting: asyncio.Task[None] | None = None

    @property
    def counts(self) -> Counter[str]:
        renderers = {self.renderer, self._chromium}
        return sum((renderer.counts for renderer in renderers), self.workers.counts + self._counts)

    def warm_up(self, pages: int) -> None:
        """Start the browser, and the workers for that many pages, while the first page is still on its way."""
        self.workers.expect(pages)
        if self.mode not in ("scripted", *MARKUP_FIRST):
            self._starting = self._starting or asyncio.create_task(self._start_browser())

    async def render(
        self, html: str, url: str, styles: Styles, fetched_at: datetime, ignore: Sequence[str] = ()
    ) -> Snapshot:
        self._rendering += 1
        try:
            self.workers.expect(self._rendering)  # they load the model while the browser starts
            await self.workers.room()
            return await self._browser_loop.run(self.renderer.render, html, url, styles, fetched_at, ignore)
        finally:
            self._rendering -= 1

    async def analyse(self, job: Job, rendering: Rendering | None = None) -> Analysis:
        """With the `rendering` that the job is of, the item says what that lacks."""
        analysis = await self.workers.analyse(job)
        if rendering:
            _mark(analysis, rendering)
        return analysis

    async def read_saved(self, page: SavedPage, job: Job) -> tuple[Analysis, Job]:
        """The analysis of a page whose scripts are not to run, in the engine's mode, with the job that gave it."""
        if job.snapshot.layout:
            return await self.analyse(job), job
        if self.mode in MARKUP_FIRST:
            analysis = await self.analyse(from_markup := job._replace(html=page.html))
            if self.mode == "markup" or not self._browser_reason(analysis, page.html, page.url):
                return analysis, from_markup
        job = job._replace(snapshot=await self.render(page.html, page.url, page.styles, page.fetched_at))
        return await self.analyse(job), job

    async def lay_out(self, page: LivePage) -> Rendering:
        """A live page's first rendering, which `read` may yet replace."""
        if page.mode == "scripted":
            return await self._run_scripts(page, Run())
        if page.mode == "markup" or (page.mode == "fast" and not page.is_product):
            return await self._markup(page)
        return await self._in_browser(page)

    async def read(
        self, page: LivePage, first: Rendering, page_type: str = "auto", *, links: bool = False
    ) -> AnalysedPage:
        """The page's analysis by the path that its mode calls for, with the rendering that gave it."""

        async def analysed(rendering: Rendering) -> AnalysedPage:
            return AnalysedPage(await self.analyse(page.job(rendering, page_type, links)), rendering)

        async def scripted(run: Run) -> AnalysedPage:
            if not page.can_run:
                raise PageError("its scripts have run already")
            return await analysed(await self._run_scripts(replace(page, fetched_at=first.snapshot.fetched_at), run))

        async def with_scripts() -> AnalysedPage:
            return await with_whole_list(await scripted(Run()), scripted)

        result = await analysed(first)
        document = page.document
        may_go_on = page.mode == "fast" and first.path == "markup"
        if may_go_on and self._browser_reason(result.analysis, document.html, document.url):
            known = replace(
                page, fetched_at=first.snapshot.fetched_at, is_product=result.analysis.item.page_type == "product"
            )
            result = await analysed(await self._in_browser(known))
        if _chooses(page) and result.rendering.path == "static" and not first.final:
            result = await self._chooser.choose(document, result, with_scripts)
        elif result.rendering.activity:
            result = await with_whole_list(result, scripted)
        if page.is_missing and not result.analysis.shows_a_thing:
            raise PageError("the server answered 404", "error_page")
        if result.analysis.rejection == "error_page" and not any(one.may_pass for one in result.activity.requests):
            result.analysis.is_not_found = result.rendering.path == "scripted" and is_shell(document.html, document.url)
        if result.rendering.activity:
            result = await complete(result, scripted, analysed)
        if page.incomplete and result.rendering.incomplete in (None, FAILED_FILE):
            result = result._replace(rendering=replace(result.rendering, incomplete=page.incomplete))
        rendering = result.rendering
        _mark(result.analysis, rendering)
        self._counts[f"path/{rendering.path}"] += 1
        if rendering.incomplete:
            self._counts[f"incomplete/{rendering.incomplete}"] += 1
        if "price" in rendering.withheld:
            self._counts["prices_withheld"] += 1
        return result

    async def close(self) -> None:
        self.workers.close()
        if self._starting:
            await self._starting
        for renderer in {self.renderer, self._chromium}:
            await self._browser_loop.run(renderer.close)
        await self._browser_loop.close()

    async def _markup(self, page: LivePage) -> Rendering:
        """Its layout is left to the worker that analyses it."""
        snapshot, html = Snapshot(page.document.url, page.fetched_at, ""), page.document.html
        await self.workers.room()
        if page.is_recorded:
            snapshot = await self.workers.lay_out(Job(snapshot, override=page.override, html=html))
        self._counts["rendered/markup"] += 1
        return Rendering(snapshot, "markup", html)

    def _browser_reason(self, analysis: Analysis, html: str, url: str) -> str | None:
        reason = browser_reason(analysis, html, url)
        self._counts[f"fast/{reason or 'kept'}"] += 1
        return reason

    async def _in_browser(self, page: LivePage) -> Rendering:
        document = page.document
        if page.is_product and _chooses(page) and self._chooser.runs_product(document):
            return await self._run_scripts(page, Run())
        styles = NotedStyles(page.network)
        snapshot = await self.render(document.html, document.url, styles, page.fetched_at, page.override.ignore)
        self._counts["rendered/static"] += 1
        return Rendering(snapshot, "static", document.html if page.override.fields else "", Activity(styles.failed))

    async def _run_scripts(self, page: LivePage, run: Run) -> Rendering:
        self.workers.expect(1)
        await self.workers.room()
        ignore, markup = page.override.ignore, page.keeps_html or bool(page.override.fields)
        rendering = await self._browser_loop.run(
            self.scripted.render, page.document, page.network, page.fetched_at, page.waiting, run, ignore, markup
        )
        self._counts["rendered/stand_in" if run.earlier else "rendered/scripted"] += 1
        return rendering

    async def _start_browser(self) -> None:
        with suppress(Exception):  # the first page meets it again, and reports it
            await self._browser_loop.run(self.renderer.start)
