"""Typed items from news, shop, journal and forum pages, with no selectors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vbspider.version import __version__

if TYPE_CHECKING:
    from vbspider.api import Extractor
    from vbspider.errors import PageError, VbspiderError
    from vbspider.one_page import extract, read
    from vbspider.schema.types.listing import ListingItem
    from vbspider.schema.types.news import NewsItem
    from vbspider.schema.types.other import PageItem
    from vbspider.schema.types.paper import PaperItem
    from vbspider.schema.types.product import ProductItem
    from vbspider.schema.types.thread import ThreadItem
    from vbspider.scrapy_ext.addon import Addon
    from vbspider.scrapy_ext.page import Page

__all__ = [
    "Addon",
    "Extractor",
    "ListingItem",
    "NewsItem",
    "Page",
    "PageError",
    "PageItem",
    "PaperItem",
    "ProductItem",
    "ThreadItem",
    "VbspiderError",
    "__version__",
    "extract",
    "read",
]

# Every `scrapy` command of a project that lists the add-on imports this package, so each name is loaded on first use.
_MODULES = {
    "api": ("Extractor",),
    "errors": ("PageError", "VbspiderError"),
    "one_page": ("extract", "read"),
    "schema.types.listing": ("ListingItem",),
    "schema.types.news": ("NewsItem",),
    "schema.types.other": ("PageItem",),
    "schema.types.paper": ("PaperItem",),
    "schema.types.product": ("ProductItem",),
    "schema.types.thread": ("ThreadItem",),
    "scrapy_ext.addon": ("Addon",),
    "scrapy_ext.page": ("Page",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
