"""What a callback yields to have a response extracted."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from scrapy.http import Response

from vbspider.errors import InputError, PageError, VbspiderError
from vbspider.scrapy_ext.compat import is_from_parse_command
from vbspider.scrapy_ext.outcomes import unwrapped

if TYPE_CHECKING:
    from vbspider.analysis import Analysis
    from vbspider.blocks.focus import Region
    from vbspider.blocks.model import BlockTree, Passage
    from vbspider.render.renderer import Rendering
    from vbspider.runtime.learning import SampledPage
    from vbspider.scrapy_ext.stages import KeptLayout

PARSED = "vb_parsed"  # the meta key for the pages that were made of a response under `scrapy parse`


class Page:
    """A response on its way to becoming a typed item. `extra` is copied to the item's field of that name."""

    def __init__(self, response: Response, page_type: str = "auto", extra: Mapping[str, Any] | None = None) -> None:
        if not isinstance(response, Response):
            raise InputError(f"Page takes the callback's response, not a {type(response).__name__}")
        self.url = response.url
        self.extra = dict(extra or {})
        self.region: Region | None = None  # the main one, after the focus pipeline
        self.path: str | None = None  # "markup", "static", "scripted" or "playwright", once it is analysed

        self.request = response.request
        # The processor takes the response out, because Scrapy holds downloads back while responses are alive.
        self.response: Response | None = response
        self.asked_type = page_type  # checked by the crawl, whose model may know types of its own
        self.found_type: str | None = None  # after the focus pipeline
        self.analyse: Callable[[Page], asyncio.Task[Analysis | PageError]] | None = None  # once a crawl has taken it
        self.result: asyncio.Task[Analysis | PageError] | None = None
        self.result_type = page_type  # what was asked for when `result` was begun
        self.has_links = False  # whether `result` collects them
        self.layout: KeptLayout | None = None  # while it may be read again, or a component may ask for its blocks
        self.profile: bytes | None = None  # of its site, as it was read with
        self.sampled: SampledPage | None = None  # while its site's profile may yet change its item
        self.html = ""  # as downloaded; it and the rendering are kept only for a recording
        self.rendering: Rendering | None = None
        self.following: list[Page] = []  # the later pages that were joined to it
        if response.request and is_from_parse_command(response.request):
            response.meta.setdefault(PARSED, []).append(self)

    def __repr__(self) -> str:
        return f"<Page {self.url}>"

    @property
    def page_type(self) -> str:
        """The type asked for, and after the focus pipeline the type of the item. Set it to read the page as another."""
        return self.found_type or self.asked_type

    @page_type.setter
    def page_type(self, page_type: str) -> None:
        if page_type != self.page_type:
            self.asked_type, self.found_type, self.region = page_type, None, None

    async def tree(self) -> BlockTree:
        """The page's visual blocks. Raises PageError if it could not be laid out."""
        return (await self._focused())[0]

    async def main_passages(self) -> list[Passage]:
        """The paragraphs, headings and cells of the main region, in reading order."""
        tree, region = await self._focused()
        element = tree.blocks[region.block].element
        return tree.passages[element.first : element.last]

    async def _focused(self) -> tuple[BlockTree, Region]:
        result = unwrapped(await asyncio.shield(self.analyse(self))) if self.analyse else None
        if not (result and self.layout):
            raise VbspiderError(
                "a Page has its blocks only in a spider middleware numbered below SegmentMiddleware (950), "
                "or in a pipeline numbered below LabelPipeline (-10)"
            )
        return await self.layout.tree(), result.region
