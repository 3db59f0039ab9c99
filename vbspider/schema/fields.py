"""How a field is declared. Overrides, label files, measures, the label page and the crawl state all go by this."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from enum import StrEnum, auto
from functools import cache
from typing import Any


class Kind(StrEnum):
    """What a value is. This decides how it is parsed, matched with a label, and compared between runs."""

    TEXT = auto()  # one line
    LONG_TEXT = auto()
    MARKDOWN = auto()
    LIST = auto()  # of short texts
    NAMES = auto()  # of people
    OUTLET = auto()  # the name of a newspaper or an agency
    DOI = auto()
    INTEGER = auto()
    NUMBER = auto()
    MONEY = auto()
    CURRENCY = auto()
    AVAILABILITY = auto()
    DURATION = auto()  # in whole minutes
    DATE = auto()
    TIME = auto()  # ISO 8601, as exact as the page is
    URL = auto()  # of a page
    FILE = auto()  # the address of a download
    IMAGE = auto()
    IMAGES = auto()
    POSTS = auto()
    RECORDS = auto()  # a list of small dataclasses, such as a product's variants
    NOTE = auto()  # tells of the crawl or the model, and is not read from the page


LIST_KINDS = frozenset([Kind.LIST, Kind.NAMES, Kind.IMAGES, Kind.POSTS, Kind.RECORDS])
ADDRESS_KINDS = frozenset([Kind.URL, Kind.FILE, Kind.IMAGE, Kind.IMAGES])


@dataclasses.dataclass(frozen=True)
class Field:
    kind: Kind
    name: str = ""  # the attribute's, which `fields_of` fills in

    # Finding it
    cue: str = ""  # the entry of the word lists that announces it, such as "brand"
    claim: str = ""  # what values/declared.py calls it in a page's metadata
    part_of: str = ""  # the field with which it is found, as a currency is with its price
    taught: bool = False  # a user's schema declares it, and the user's labelled pages teach it

    # Labelling it
    label: str = ""  # its name in label files, which is by default its own
    key: str = ""  # its key on the label page, which offers only the fields that have one
    spellings: bool = False  # a label lists the spellings that count as right
    overlap: float = 0  # for a long text: the token F1 from which it matches its label

    # Comparing it between runs
    compared: bool = True
    watched: bool = True  # by default, its change makes an item "changed"
    ordered: bool = False  # a list changes with its order
    expected: bool = False  # a site that stops giving it has collapsed
    essential: bool = False  # a page that has lost it is more likely broken than edited

    @property
    def label_is_list(self) -> bool:
        return self.spellings or self.kind in (Kind.LIST, Kind.NAMES, Kind.DATE, Kind.MONEY, Kind.AVAILABILITY)

    @property
    def raw_name(self) -> str:
        """Its key in an item's `raw`. A time shares its day's."""
        return self.part_of if self.kind is Kind.TIME and self.part_of else self.name


def declare(kind: Kind, **traits: Any) -> Any:
    """A dataclass field that is empty by default. `traits` are attributes of `Field`."""
    shown = kind not in (Kind.MARKDOWN, Kind.POSTS) and (kind is not Kind.LONG_TEXT or "overlap" in traits)
    metadata = {"vbspider": Field(kind, **traits)}
    if kind in LIST_KINDS:
        return dataclasses.field(default_factory=list, repr=shown, metadata=metadata)
    return dataclasses.field(default=None, repr=shown, metadata=metadata)


def note(*, compared: bool = False, **options: Any) -> Any:
    """A dataclass field that tells of the crawl or the model. `options` go to `dataclasses.field`."""
    return dataclasses.field(metadata={"vbspider": Field(Kind.NOTE, compared=compared)}, **options)


def fields_of(item: object) -> Mapping[str, Field]:
    """Of an item or its class, in their order. What a user's subclass adds with no declaration counts as plain text."""
    return _fields_of(item if isinstance(item, type) else type(item))


@cache
def _fields_of(item_class: type) -> Mapping[str, Field]:
    found: dict[str, Field] = {}
    for one in dataclasses.fields(item_class):
        declared = one.metadata.get("vbspider") or _inherited(item_class, one.name)
        found[one.name] = dataclasses.replace(declared, name=one.name, label=declared.label or one.name)
    return found


def _inherited(item_class: type, name: str) -> Field:
    bases = (fields_of(base) for base in item_class.__mro__[1:] if dataclasses.is_dataclass(base))
    return next((fields[name] for fields in bases if name in fields), Field(Kind.TEXT))
