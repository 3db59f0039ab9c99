"""All page types and their fields, gathered from the modules in `types/`."""

from __future__ import annotations

from importlib import import_module
from pkgutil import iter_modules

from vbspider.errors import InputError
from vbspider.schema import types
from vbspider.schema.fields import Field, Kind
from vbspider.schema.page_type import PageType

_declared = (import_module(f"{types.__name__}.{module.name}").TYPE for module in iter_modules(types.__path__))
TYPES: dict[str, PageType] = {one.name: one for one in sorted(_declared, key=lambda one: one.place)}
FIELDS: dict[str, Field] = {name: one for page_type in TYPES.values() for name, one in page_type.fields.items()}
LABELS: dict[str, Field] = {one.label: one for one in FIELDS.values() if one.kind is not Kind.NOTE}
ITEM_CLASSES = tuple(dict.fromkeys(page_type.item for page_type in TYPES.values()))
INDEX_TYPES = tuple(name for name, page_type in TYPES.items() if page_type.is_index)
CHOICES = ("auto", *(name for name in TYPES if name != "other"))  # for --type
UNTYPED = "news"  # how a labelled page without a type is read


def type_named(name: str | None) -> PageType:
    """A name that this release does not know, as from a later one's state, counts as "other"."""
    return TYPES.get(name or "other", TYPES["other"])


def checked(page_type: str) -> str:
    if page_type not in CHOICES:
        raise InputError(f"{page_type!r} is not a page type: use one of {', '.join(CHOICES)}")
    return page_type
