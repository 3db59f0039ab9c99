"""Typed items from news, shop, journal and forum pages, with no selectors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vbspider.api import Extractor, extract
    from vbspider.errors import PageError, VbspiderError
    from vbspider.schema.items import NewsItem, PageItem, PaperItem, ProductItem, ThreadItem
    from vbspider.scrapy_ext.addon import Addon
    from vbspider.scrapy_ext.page import Page

__version__ = "0.1.0"
__all__ = [
    "Addon",
    "Extractor",
    "NewsItem",
    "Page",
    "PageError",
    "PageItem",
    "PaperItem",
    "ProductItem",
    "ThreadItem",
    "VbspiderError",
    "extract",
]

# Every `scrapy` command of a project that lists the add-on imports this package, so each name is loaded on first use.
_MODULES = {
    "api": ("Extractor", "extract"),
    "errors": ("PageError", "VbspiderError"),
    "items": ("NewsItem", "PageItem", "PaperItem", "ProductItem", "ThreadItem"),
    "scrapy_ext.addon": ("Addon",),
    "scrapy_ext.page": ("Page",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
