"""What a callback yields to have a response extracted."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from scrapy.http import Response

from vbspider.errors import InputError, PageError
from vbspider.scrapy_ext.compat import is_from_parse_command

if TYPE_CHECKING:
    from vbspider.analysis import Analysis
    from vbspider.render.renderer import Rendering

PARSED = "vb_parsed"  # the meta key for the pages that were made of a response under `scrapy parse`


class Page:
    """A response on its way to becoming a typed item. `extra` is copied to the item's field of that name."""

    def __init__(self, response: Response, page_type: str = "auto", extra: Mapping[str, Any] | None = None) -> None:
        if not isinstance(response, Response):
            raise InputError(f"Page takes the callback's response, not a {type(response).__name__}")
        self.url = response.url
        self.page_type = page_type  # checked by the crawl, whose model may know types of its own
        self.extra = dict(extra or {})
        # The reader takes the response out, because Scrapy holds downloads back while responses are alive.
        self.response: Response | None = response
        self.path: str | None = None  # "markup", "static" or "scripted", once it is analysed
        self.html = ""  # as downloaded; it and the rendering are kept only for a recording
        self.rendering: Rendering | None = None
        self.following: list[Page] = []  # the later pages that were joined to it
        self.result: asyncio.Task[Analysis | PageError] | None = None
        if response.request and is_from_parse_command(response.request):
            response.meta.setdefault(PARSED, []).append(self)

    def __repr__(self) -> str:
        return f"<Page {self.url}>"
