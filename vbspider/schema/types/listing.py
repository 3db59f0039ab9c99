"""Category pages, search results and indexes."""

from vbspider.schema.page_type import PageType
from vbspider.schema.types.other import PageItem

TYPE = PageType("listing", PageItem, place=5, is_index=True)
