"""A page's HTML in, its snapshot out, in the calling process."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from importlib.resources import files

import orjson

from vbspider.blocks.layout import Layout
from vbspider.blocks.snapshot import Snapshot
from vbspider.fetch.styles import Styles
from vbspider.render.markup.dom import DEEPEST, Dom
from vbspider.render.markup.flow import HEIGHT, WIDTH
from vbspider.render.markup.head import Metadata
from vbspider.render.markup.styles import ROOT
from vbspider.render.markup.walk import Walk
from vbspider.render.vocabulary import VOCABULARY

FRAMES = 3 * DEEPEST + 1000  # the walk takes three calls for each level of nesting


def lay_out(html: str, ignore: Sequence[str] = ()) -> Layout:
    """Raises PageError for a page past the limits. `ignore` is the XPaths of elements to leave out."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), FRAMES))
    dom = Dom(html, ignore)
    walk, metadata = Walk(dom), Metadata(dom)
    walk.element(dom.root, ROOT, -1, False, 0)
    lines, parts = walk.lines, walk.parts
    lines.count_code_units(parts.images)
    return {
        "page": {
            "width": WIDTH,
            "viewport_height": HEIGHT,
            "root_font_size": ROOT.text.size,
            "elements": walk.elements,
            "stylesheets": 0,
            "typesetter": metadata.typesetter(),
        },
        "head": metadata.head(),
        "boxes": walk.boxes,
        "passages": lines.passages,
        "spans": lines.spans,
        "links": parts.links,
        "images": parts.images,
        "controls": parts.controls,
        "icon_links": parts.icon_links,
        "stars": parts.stars,
        "fonts": [list(font) for font in lines.fonts],
    }


def snapshot_of(html: str, url: str, fetched_at: datetime, ignore: Sequence[str] = ()) -> Snapshot:
    return Snapshot(url, fetched_at, orjson.dumps(lay_out(html, ignore)).decode())


@cache
def _version() -> bytes:
    modules = sorted((one for one in files(__package__).iterdir() if one.is_file()), key=lambda one: one.name)
    return b"".join(module.read_bytes() for module in modules) + orjson.dumps(VOCABULARY)


class MarkupRenderer:
    """The `Renderer` that needs no browser. It works on the event loop, so a crawl calls `lay_out` in its workers."""

    tabs = 1

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    @property
    def version(self) -> bytes:
        return _version()

    async def start(self) -> None:
        """There is nothing to start."""

    async def render(
        self, html: str, url: str, styles: Styles, fetched_at: datetime, ignore: Sequence[str] = ()
    ) -> Snapshot:
        """`styles` is never asked for a sheet."""
        return snapshot_of(html, url, fetched_at, ignore)

    async def close(self) -> None:
        """There is nothing to end."""
