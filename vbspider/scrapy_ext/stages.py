"""Opens the stages to a project's own components: they may look at a page's blocks, or have it read as another type.

A worker segments, focuses and labels a page in one trip, and sends back only the item. So the layout is kept, where
such a component exists, and the tree is built from it when one asks.
"""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Any

from scrapy.utils.misc import load_object

from vbspider.fetch.urls import keep_url

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

    from vbspider.analysis import Analysis
    from vbspider.blocks.model import BlockTree
    from vbspider.render.renderer import Rendering
    from vbspider.runtime.engine import Engine, LivePage
    from vbspider.schema.items import Item

KNOWN_PACKAGES = ("scrapy", "vbspider")  # their components never ask for a tree


def has_own_stages(settings: BaseSettings) -> bool:
    """Whether a component of the project meets pages between the segment and label steps."""
    pipelines, middlewares = _orders(settings, "ITEM_PIPELINES"), _orders(settings, "SPIDER_MIDDLEWARES")
    label = pipelines.get("vbspider.scrapy_ext.pipelines.LabelPipeline", inf)
    between = [*middlewares, *(name for name, order in pipelines.items() if order <= label)]
    return any(name.partition(".")[0] not in KNOWN_PACKAGES for name in between)


def _orders(settings: BaseSettings, name: str) -> dict[str, float]:
    listed: dict[Any, float] = {one: order for one, order in settings.getdict(name).items() if order is not None}
    return {f"{(kind := load_object(one)).__module__}.{kind.__name__}": order for one, order in listed.items()}


@dataclass
class KeptLayout:
    engine: Engine
    live: LivePage
    first: Rendering  # from which the page can be read again
    final: Rendering  # which gave its item
    _tree: asyncio.Task[BlockTree] | None = None

    async def tree(self) -> BlockTree:
        self._tree = self._tree or asyncio.create_task(self._build())
        return await asyncio.shield(self._tree)

    async def _build(self) -> BlockTree:
        from vbspider.blocks.tree import build_tree
        from vbspider.runtime.jobs import Job

        snapshot = self.final.snapshot
        if not snapshot.layout:
            snapshot = await self.engine.workers.lay_out(
                Job(snapshot, override=self.live.override, html=self.final.html)
            )
        return await asyncio.to_thread(build_tree, snapshot)


def take_over(analysis: Analysis, earlier: Item, following: list[Analysis]) -> None:
    """Give the item of a page that was read again what our spiders had made of its `earlier` one."""
    from vbspider.runtime.joining import join_pages

    item = analysis.item
    keep_url(item, earlier.url)
    item.canonical_url = earlier.canonical_url
    for part in following:
        join_pages(analysis, part)
    if following or item.page_type == earlier.page_type:
        item.next_url, item.incomplete = earlier.next_url, earlier.incomplete
    if not item.next_url:
        item.confidence.pop("next_url", None)
