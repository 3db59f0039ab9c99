"""Category pages, search results and indexes."""

from dataclasses import dataclass
from decimal import Decimal

from vbspider.schema.fields import Kind, declare, note
from vbspider.schema.page_type import PageType
from vbspider.schema.types.other import PageItem


@dataclass(kw_only=True)
class Entry:
    """One of the products, articles, threads or jobs that a listing shows."""

    url: str | None = declare(Kind.URL)
    name: str | None = declare(Kind.TEXT)
    price: Decimal | None = declare(Kind.MONEY)
    regular_price: Decimal | None = declare(Kind.MONEY)
    currency: str | None = declare(Kind.CURRENCY)
    image: str | None = declare(Kind.IMAGE)
    publication_date: str | None = declare(Kind.DATE)
    change: str | None = note(default=None)  # in a crawl with a state: "new", "changed", "gone" or "unchanged"
    changed_fields: list[str] = note(default_factory=list)
    previous_price: Decimal | None = note(default=None)


@dataclass(kw_only=True)
class ListingItem(PageItem):
    """A page that lists other pages."""

    page_type: str = "listing"
    entries: list[Entry] = declare(Kind.RECORDS, expected=True, essential=True)

    @property
    def has_only_gone_entries(self) -> bool:
        """Whether it is no page that was read, but the report of what a listing has lost, at the end of a run."""
        return bool(self.entries) and all(entry.change == "gone" for entry in self.entries)


TYPE = PageType(
    "listing",
    ListingItem,
    place=5,
    is_index=True,
    unwatched=("content", "description", "keywords", "image"),  # they follow whichever entries the page has today
)
