"""A page laid out by the static path and then left in its tab, so that what is seen is what the snapshot measured."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any, TypeVar

import orjson

from vbspider.blocks.screenshot import TILE, Screenshot
from vbspider.blocks.snapshot import Snapshot
from vbspider.blocks.tree import build_tree
from vbspider.errors import PageError
from vbspider.render.chromium.static import StaticRenderer
from vbspider.render.chromium.tab import VIEWPORT, Tab
from vbspider.render.renderer import DEADLINE
from vbspider.saved import SavedPage

T = TypeVar("T")

TALLEST = 100_000  # past this the report draws the text itself
LOOK_SECONDS = 180


class ScreenshotRenderer(StaticRenderer):
    """One offline tab without page scripts, which shows one page at a time."""

    wrapper = files(__package__).joinpath("stage.js").read_text("utf-8")
    slims = False

    def __init__(self, *, browser_path: str | None = None, deadline: float = DEADLINE) -> None:
        super().__init__(1, browser_path=browser_path, deadline=deadline)
        self._turn = asyncio.Lock()

    async def visit(self, page: SavedPage, look: Callable[[Tab, Snapshot], Awaitable[T | None]]) -> tuple[Snapshot, T]:
        """The page's snapshot, and what `look` finds after it has called `show` in the tab. Raises PageError."""
        async with self._turn:
            for _ in range(2):  # a tab may be replaced between the two steps
                snapshot = await self.render(page.html, page.url, page.styles, page.fetched_at)
                try:
                    async with self._pool.tab() as tab, tab.within(LOOK_SECONDS):
                        if (found := await look(tab, snapshot)) is not None:
                            return snapshot, found
                except Exception as error:  # a dead driver raises a bare Exception
                    cause = str(error).partition("\n")[0] or "it took too long"
                    raise PageError(f"the browser could not show the page: {cause}", "crash") from error
        raise PageError("the browser lost the page twice", "crash")

    async def photograph(self, page: SavedPage) -> tuple[Snapshot, Screenshot]:
        return await self.visit(page, _screenshot)

    async def photograph_with_words(self, page: SavedPage) -> tuple[Snapshot, tuple[Screenshot, list[Any]]]:
        """Also each text node's words with their boxes."""

        async def look(tab: Tab, snapshot: Snapshot) -> tuple[Screenshot, list[Any]] | None:
            screenshot = await _screenshot(tab, snapshot)
            return screenshot and (screenshot, orjson.loads(await tab.call("wordBoxes")))

        return await self.visit(page, look)


Stage = ScreenshotRenderer  # its name in docs/pixels.md


async def _screenshot(tab: Tab, snapshot: Snapshot) -> Screenshot | None:
    tree = await asyncio.to_thread(build_tree, snapshot)
    walls = [list(element.raw) for rule, element in tree.removed if rule == "wall"]
    if not (height := min(await tab.call("show", walls), TALLEST)):
        return None
    tiles = []
    for top in range(0, height, TILE):
        clip = {"x": 0, "y": top, "width": VIEWPORT["width"], "height": min(TILE, height - top), "scale": 1}
        # A taller window would move whatever is sized in `vh`. This paints past the window and leaves it as it is.
        options = {"format": "webp", "quality": 70, "clip": clip, "captureBeyondViewport": True}
        tiles.append((await tab.session.send("Page.captureScreenshot", options))["data"])
    await tab.emulate_screen()
    return Screenshot(height, tiles)
