"""The focus and label steps. Whatever is not a `Page` passes through untouched."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scrapy.exceptions import DropItem

from vbspider.errors import PageError
from vbspider.scrapy_ext.middlewares import Component
from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.processor import STOPPED

if TYPE_CHECKING:
    from vbspider.analysis import Analysis


class _Pipeline(Component):
    async def content(self, page: Page) -> Analysis:
        """The page's analysis. Drops a page that failed or is not content."""
        from vbspider.runtime.engine import rejection

        await self.processor.settle(page)
        result = await self.processor.analysis(page)
        if isinstance(result, PageError):
            raise self._dropped(result)
        if error := rejection(result):
            raise self._dropped(error)
        return result

    def _dropped(self, error: PageError) -> DropItem:
        self.crawler.stats.inc_value(f"vb/dropped/{error.reason}")
        return DropItem(f"{error} ({error.reason})", "DEBUG" if error.reason == STOPPED else None)


class FocusPipeline(_Pipeline):
    """Waits for a page's type and main region, and drops bot checks, login walls, error pages and empty shells."""

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Page):
            analysis = await self.content(item)
            item.found_type, item.region = analysis.item.page_type, analysis.region
        return item


class LabelPipeline(_Pipeline):
    """Replaces a page with the typed item that its labelled blocks give."""

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Page):
            return item
        typed = (await self.content(item)).item
        typed.extra.update(item.extra)
        self.crawler.stats.inc_value(f"vb/items/{typed.page_type}")
        return typed
