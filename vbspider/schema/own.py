"""A schema: the built-in page types, together with the fields and types that a user has added."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property

from vbspider.errors import InputError
from vbspider.schema.fields import Field, Kind, fields_of
from vbspider.schema.own_items import VALUE_TYPES, OwnFields, base_of, item_class
from vbspider.schema.page_type import PageType
from vbspider.schema.page_types import CHOICES, FIELDS, TYPES, type_named

OWN_KINDS = tuple(VALUE_TYPES)
LONGEST_NAME = 60
# Besides the fields of an item: a key of VB_OVERRIDES, and the labels that are no field.
RESERVED = ("ignore", "main_text", "must_have", "must_not_have")


@dataclass(frozen=True)
class Schema:
    """A value, which belongs to a model or a label file. Nothing is registered, so several can be in use at once."""

    tables: tuple[tuple[str, OwnFields], ...] = ()  # each type that the user names, with the fields that it gains

    def __bool__(self) -> bool:
        return bool(self.tables)

    def __reduce__(self) -> tuple[type[Schema], tuple[object]]:
        return Schema, (self.tables,)

    @cached_property
    def types(self) -> dict[str, PageType]:
        """The built-in ones, and then the new."""
        types = dict(TYPES)
        for name, own in self.tables:
            item, taught = item_class(name, own), dict(own)
            known = TYPES.get(name) or PageType(name, item, reads=() if "content" in taught else ("content",))
            types[name] = replace(known, item=item, taught=name not in TYPES)
        return types

    @cached_property
    def fields(self) -> dict[str, Field]:
        """Of all types. A name that has two kinds is given with its built-in or first one: ask the type instead."""
        found = dict(FIELDS)
        for page_type in self.types.values():
            found |= {one.name: one for one in page_type.taught_fields if one.name not in found}
        return found

    @property
    def new_types(self) -> list[str]:
        return [name for name, _ in self.tables if name not in TYPES]

    def type_named(self, name: str | None) -> PageType:
        return self.types.get(name or "other") or type_named(name)

    def checked(self, page_type: str) -> str:
        """A type to read pages as, or "auto". Raises InputError."""
        choices = list(dict.fromkeys((*CHOICES, *(name for name, _ in self.tables))))
        if page_type not in choices:
            own = "" if self.new_types else ", or give the model that was taught it"
            raise InputError(f"{page_type!r} is not a page type: use one of {', '.join(choices)}{own}")
        return page_type

    def with_type(self, page_type: str) -> Schema:
        """Raises InputError for a bad name."""
        name = checked_name(page_type, "type")
        return self if name in dict(self.tables) else Schema((*self.tables, (name, ())))

    def with_field(self, page_type: str, name: str, kind: object) -> Schema:
        """A field that the schema has already takes the new kind. Raises InputError."""
        page_type, name = checked_name(page_type, "type"), checked_name(name, "field")
        wanted = _checked_kind(name, kind)
        _check_free(page_type, name, wanted)
        tables = dict(self.tables)
        tables[page_type] = tuple((dict(tables.get(page_type, ())) | {name: wanted}).items())
        return Schema(tuple(tables.items()))

    def __or__(self, other: Schema) -> Schema:
        """With all of both. Where they differ on a field's kind, the second counts."""
        tables = dict(self.tables)
        for name, own in other.tables:
            tables[name] = tuple((dict(tables.get(name, ())) | dict(own)).items())
        return Schema(tuple(tables.items()))


BUILT_IN = Schema()


def checked_name(text: str, what: str) -> str:
    """In lower case, as label files are read. `what` is "field" or "type"."""
    name = unicodedata.normalize("NFKC", text).strip().lower()
    if not name.isidentifier() or name.startswith("_") or len(name) > LONGEST_NAME:
        mended = re.sub(r"\W+", "_", name).strip("_")
        advice = f", such as {mended}" if mended.isidentifier() and mended != name else ""
        raise InputError(
            f"{text!r} cannot name a {what}: begin with a letter, and use up to {LONGEST_NAME} letters, digits "
            f"and underscores{advice}"
        )
    return name


def _checked_kind(name: str, kind: object) -> Kind:
    spelled = re.sub("[ -]", "_", kind.strip().lower()) if isinstance(kind, str) else ""
    if spelled not in OWN_KINDS:
        close = get_close_matches(spelled, OWN_KINDS, 1)
        guess = f'did you mean "{close[0]}"? ' if close else ""
        raise InputError(f"{name} has the kind {kind!r}: {guess}Choose from {', '.join(OWN_KINDS)}")
    return Kind(spelled)


def _check_free(page_type: str, name: str, kind: Kind) -> None:
    """A new type may teach a common field anew, such as `title`, with values of the same form."""
    fields = fields_of(base_of(page_type))
    taken = fields.get(name) or next((one for one in fields.values() if one.label == name), None)
    if name in RESERVED or (taken and taken.kind in (Kind.NOTE, Kind.MARKDOWN)):
        raise InputError(f"vbspider uses the name {name} itself: choose another, such as {page_type}_{name}")
    if taken and page_type in TYPES:
        raise InputError(
            f"{page_type} items have {name} already: label it without declaring it, or choose another name"
        )
    if taken and taken.kind is not kind and {taken.kind, kind} != {Kind.TEXT, Kind.LONG_TEXT}:
        raise InputError(f'every item has {name}, of the kind "{taken.kind}": give it that kind, or another name')
