"""Pages of no other type."""

from dataclasses import dataclass

from vbspider.schema.items import Item, title_field
from vbspider.schema.page_type import PageType


@dataclass(kw_only=True)
class PageItem(Item):
    """A page of no other type."""

    page_type: str = "other"
    title: str | None = title_field()


TYPE = PageType("other", PageItem, place=6, reads=("content",), is_index=True)
