"""The types that a page can be taken as: one for each item class, and "auto" to detect it."""

from vbspider.errors import InputError
from vbspider.schema.items import Item, PageItem

PAGE_TYPES = ("auto", *(vars(kind)["page_type"] for kind in Item.__subclasses__() if kind is not PageItem))


def checked(page_type: str) -> str:
    if page_type not in PAGE_TYPES:
        raise InputError(f"{page_type!r} is not a page type: use one of {', '.join(PAGE_TYPES)}")
    return page_type
