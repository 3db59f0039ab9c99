"""`scrapy parse` takes a callback's output before any component sees it, and prints it when the crawl has ended."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from itemadapter import ItemAdapter
from itemadapter.adapter import AdapterInterface

from vbspider.errors import PageError
from vbspider.scrapy_ext.page import PARSED, Page

if TYPE_CHECKING:
    from scrapy.http import Response

    from vbspider.scrapy_ext.processor import PageProcessor


async def prepare_pages(response: Response, processor: PageProcessor) -> None:
    """Analyse the pages that the command has taken, and make them printable. In a crawl a `Page` is no item."""
    for page in response.meta.pop(PARSED, ()) if response.request else ():
        await processor.analysis(page)
        if PageAdapter not in ItemAdapter.ADAPTER_CLASSES:
            ItemAdapter.ADAPTER_CLASSES = deque([*ItemAdapter.ADAPTER_CLASSES, PageAdapter])


class PageAdapter(AdapterInterface):
    """Shows a page as its typed item, or with the reason why a crawl would drop it."""

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self._fields = _fields(page)

    @classmethod
    def is_item_class(cls, item_class: type) -> bool:
        return issubclass(item_class, Page)

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._fields[name] = value

    def __delitem__(self, name: str) -> None:
        del self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)


def _fields(page: Page) -> dict[str, Any]:
    from vbspider.runtime.engine import rejection

    if not page.result or not page.result.done():
        return {"url": page.url, "page_type": page.page_type, "extra": page.extra}
    result = page.result.result()
    if isinstance(result, PageError):
        return _dropped(page, result)
    if error := rejection(result):
        return _dropped(page, error)
    return vars(result.item) | {"extra": result.item.extra | page.extra}


def _dropped(page: Page, error: PageError) -> dict[str, Any]:
    return {"url": page.url, "dropped": f"{error} ({error.reason})"}
