"""How a page type is declared."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from vbspider.schema.fields import Field, Kind, fields_of
from vbspider.schema.items import Item


@dataclass(frozen=True)
class PageType:
    name: str
    item: type[Item]
    place: int = 9  # in lists of the types, and so its key on the label page
    taught: bool = False  # a user's schema adds it

    # Reading it
    reads: tuple[str, ...] = ()  # the fields of every item that this type finds on the page, and a user may label
    sequence: tuple[str, ...] = ("body", "title")  # the tasks whose answers the CRF puts in order
    learnt: tuple[str, ...] = ()  # the tasks whose answers a site's profile may mend
    region: tuple[float, float, float] = (0.3, 0.2, 0.25)  # the thresholds of VP1 to VP3, from which training starts
    strict_text: bool = False  # its main text has no bylines, captions or calls to action

    # Crawling it
    is_index: bool = False  # a crawl reads it for its links
    has_parts: bool = False  # its next pages are joined to it
    settles: bool = False  # it stops changing after some days
    unwatched: tuple[str, ...] = ()  # fields that move without an edit on such pages

    @property
    def fields(self) -> Mapping[str, Field]:
        return fields_of(self.item)

    @cached_property
    def own_fields(self) -> list[Field]:
        """Those that this type adds to every item's, and then those of `reads`."""
        added = [one for name, one in self.fields.items() if name not in fields_of(Item) and one.kind is not Kind.NOTE]
        return [*added, *(self.fields[name] for name in self.reads)]

    @cached_property
    def taught_fields(self) -> list[Field]:
        """Those that a user's schema declares."""
        return [one for one in self.fields.values() if one.taught]

    @cached_property
    def labels(self) -> dict[str, Field]:
        """Its fields by their names in label files."""
        return {one.label: one for one in self.fields.values() if one.kind is not Kind.NOTE}

    @cached_property
    def posts_field(self) -> str | None:
        return next((one.name for one in self.own_fields if one.kind is Kind.POSTS), None)

    @property
    def has_offer(self) -> bool:
        """Whether its page sells one thing at a price."""
        return "price" in self.fields and not self.fields["price"].taught

    def new_item(self, url: str) -> Item:
        return self.item(url=url, page_type=self.name)
