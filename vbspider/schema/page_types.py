"""The built-in page types and their fields, gathered from the modules in `types/`."""

from __future__ import annotations

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from vbspider.schema import types
from vbspider.schema.fields import Field, Kind, fields_of
from vbspider.schema.items import Item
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
    """A name that is not built in, such as a user's own type or one from a later release's state, is no index."""
    return TYPES.get(name or "other") or PageType(str(name), TYPES["other"].item, taught=True)


def usual_value(item: Item, name: str) -> Any:
    """The value of a field such as `price`, or None. A user's field of that name counts only if it is of that kind."""
    field = fields_of(item).get(name)
    return getattr(item, name) if field and (not field.taught or field.kind is FIELDS[name].kind) else None
