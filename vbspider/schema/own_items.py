"""Item classes for a user's fields. They are made at run time, so an item is pickled with its class's description."""

from __future__ import annotations

import dataclasses
from decimal import Decimal
from functools import cache
from typing import Any

from vbspider.schema.fields import Kind, declare, fields_of
from vbspider.schema.items import Item
from vbspider.schema.page_types import TYPES

# The kinds that a schema may name, each with the type of its values.
VALUE_TYPES: dict[Kind, Any] = {
    Kind.TEXT: str | None,
    Kind.LONG_TEXT: str | None,
    Kind.LIST: list[str],
    Kind.INTEGER: int | None,
    Kind.NUMBER: float | None,
    Kind.MONEY: Decimal | None,
    Kind.DATE: str | None,
    Kind.URL: str | None,
    Kind.IMAGE: str | None,
    Kind.DURATION: int | None,
}
TRAITS: dict[Kind, dict[str, Any]] = {
    Kind.TEXT: {"spellings": True},
    Kind.LONG_TEXT: {"overlap": 0.85},
    Kind.LIST: {"ordered": True},
}

OwnFields = tuple[tuple[str, Kind], ...]


def base_of(page_type: str) -> type[Item]:
    """A new type has every item's fields and a title."""
    return TYPES.get(page_type, TYPES["other"]).item


@cache
def item_class(page_type: str, own: OwnFields) -> type[Item]:
    """The same class for the same description. Its methods are not generated, as a field may be named `yield`."""
    base = base_of(page_type)
    names = [name for name, _ in own]

    def initialise(self: Item, **values: Any) -> None:
        given = {name: values.pop(name) for name in names if name in values}
        values.setdefault("page_type", page_type)
        base.__init__(self, **values)
        for name, kind in own:
            setattr(self, name, given.get(name, [] if kind is Kind.LIST else None))

    def equals(self: Item, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def describe(self: Item) -> str:
        shown = (f"{one.name}={getattr(self, one.name)!r}" for one in dataclasses.fields(self) if one.repr)
        return f"{type(self).__name__}({', '.join(shown)})"

    namespace = {name: _declaration(base, name, kind) for name, kind in own} | {
        "__annotations__": {name: VALUE_TYPES[kind] for name, kind in own},
        "__module__": __name__,
        "__doc__": f"A page of the type {page_type}, with the fields of a user's schema.",
        "__init__": initialise,
        "__eq__": equals,
        "__repr__": describe,
        "__reduce__": lambda self: (_blank_item, (page_type, own), vars(self)),
    }
    name = base.__name__ if page_type in TYPES else page_type.title().replace("_", "") + "Item"
    return dataclasses.dataclass(init=False, repr=False, eq=False, kw_only=True)(type(name, (base,), namespace))


def is_made(item: type) -> bool:
    return item.__module__ == __name__


def _declaration(base: type[Item], name: str, kind: Kind) -> Any:
    """A common field that is taught anew, such as `title`, keeps what the crawl knows of it."""
    common = fields_of(base).get(name)
    kept = {trait: getattr(common, trait) for trait in ("key", "watched", "expected", "essential")} if common else {}
    return declare(kind, taught=True, **TRAITS.get(kind, {}), **kept)


def _blank_item(page_type: str, own: OwnFields) -> Item:
    return object.__new__(item_class(page_type, own))
