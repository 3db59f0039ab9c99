"""The static path: a warm tab without network or page scripts lays out HTML that is already downloaded."""

from __future__ import annotations

import asyncio
import shutil
from datetime import datetime
from importlib.resources import files
from typing import NamedTuple, Protocol

import orjson
from playwright.async_api import Page, async_playwright

from vbspider.blocks.snapshot import Snapshot

VIEWPORT = {"width": 1280, "height": 900}
LIMITS = {"elements": 300_000, "depth": 600, "stylesheets": 200, "cached_css": 16_000_000}
ARGUMENTS = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND", "--blink-settings=imagesEnabled=false"]


class Sheet(NamedTuple):
    url: str  # after redirects: the base of its imports
    text: str


class Styles(Protocol):
    """Where a page's stylesheets come from. Tabs keep parsed sheets for as long as `scope` is the same."""

    scope: str

    async def get(self, url: str) -> Sheet | None: ...


def _script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


class StaticRenderer:
    def __init__(self, tabs: int = 2) -> None:
        self._count = tabs
        self._idle: asyncio.Queue[Page] = asyncio.Queue()

    async def __aenter__(self) -> StaticRenderer:
        self._playwright = await async_playwright().start()
        self._browser = await self._playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell"), args=ARGUMENTS
        )
        context = await self._browser.new_context(java_script_enabled=False, offline=True, viewport=VIEWPORT)
        limits = orjson.dumps(LIMITS).decode()
        for _ in range(self._count):
            tab = await context.new_page()
            await tab.evaluate(f"void (globalThis.render = ({_script('static.js')})({_script('layout.js')}, {limits}))")
            self._idle.put_nowait(tab)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._browser.close()
        await self._playwright.stop()

    async def render(self, html: str, url: str, styles: Styles, fetched_at: datetime) -> Snapshot:
        tab = await self._idle.get()
        try:
            job = {"html": html, "url": url, "scope": styles.scope, "sheets": []}
            while (answer := await tab.evaluate("job => render(job)", job)).startswith("["):
                needed = orjson.loads(answer)
                sheets = await asyncio.gather(*map(styles.get, needed))
                job = {"sheets": [[link, sheet and list(sheet)] for link, sheet in zip(needed, sheets, strict=True)]}
            return Snapshot(url, fetched_at, answer)
        finally:
            self._idle.put_nowait(tab)
