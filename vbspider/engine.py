"""The browser and the workers together. The crawl, the command line and the API each drive one of these."""

from __future__ import annotations

import asyncio
from collections import Counter
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from vbspider.blocks.snapshot import Snapshot
from vbspider.errors import BrowserError, InputError, PageError
from vbspider.render.static import DEADLINE, StaticRenderer
from vbspider.render.styles import Styles
from vbspider.workers import Workers

if TYPE_CHECKING:
    from vbspider.analysis import Analysis

REJECTIONS = {
    "bot_check": "it is a bot check",
    "login_wall": "it is a login wall",
    "error_page": "it is an error page",
    "empty": "it has no content",
}


def rejection(analysis: Analysis) -> PageError | None:
    """Why the page must not be exported, if it is not content."""
    reason = analysis.rejection
    return PageError(REJECTIONS.get(reason, "it is not content"), reason) if reason else None


class Engine:
    """Belongs to one event loop. No process starts until a page or `warm_up` calls for it."""

    def __init__(
        self,
        *,
        model_dir: str | None = None,
        locale: str | None = None,
        browser_path: str | None = None,
        tabs: int | None = None,
        workers: int | None = None,
        timeout: float | None = None,
    ) -> None:
        for name, value in {"tabs": tabs, "workers": workers, "timeout": timeout}.items():
            if value and value < 0:
                raise InputError(f"{name} is {value}: give a number above 0")
        self.renderer = StaticRenderer(tabs, browser_path=browser_path, deadline=timeout or DEADLINE)
        self.workers = Workers(workers, model_dir, locale, timeout or DEADLINE)
        self._rendering = 0
        self._starting: asyncio.Task[None] | None = None

    @property
    def counts(self) -> Counter[str]:
        return self.renderer.counts + self.workers.counts

    def warm_up(self, pages: int) -> None:
        """Start the browser, and the workers for that many pages, while the first page is still on its way."""
        self.workers.expect(pages)
        self._starting = self._starting or asyncio.create_task(self._start_browser())

    async def render(self, html: str, url: str, styles: Styles, fetched_at: datetime) -> Snapshot:
        self._rendering += 1
        try:
            self.workers.expect(self._rendering)  # they load the model while the browser starts
            await self.workers.room()
            return await self.renderer.render(html, url, styles, fetched_at)
        finally:
            self._rendering -= 1

    async def analyse(self, snapshot: Snapshot, page_type: str = "auto", *, links: bool = False) -> Analysis:
        return await self.workers.analyse(snapshot, page_type, links)

    async def close(self) -> None:
        self.workers.close()
        if self._starting:
            await self._starting
        await self.renderer.close()

    async def _start_browser(self) -> None:
        with suppress(BrowserError):  # the first page meets it again, and reports it
            await self.renderer.start()
