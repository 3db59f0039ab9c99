"""What is known of a page, and what a store of that must do."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import orjson

from vbspider.errors import InputError
from vbspider.schema.page_types import type_named

FORMAT = 3  # format 2 is the same without a record's `unloaded`, `alone`, `profile` and `wording`
ALWAYS = 1e10  # seconds: later than any date
MAX_FAILURES = 5  # runs, after which a page without an item is fetched only where it is linked
DAY = 86400
ZONE = 12 * 3600  # the most that a site's clock is behind UTC
IDLE_DATES = 4  # fetches in a row that a sitemap may prompt for nothing
STORED_AS = {"fruitless_fetches": "vain"}  # the keys that differ from their attributes


class StateError(InputError):
    """The state cannot be used."""


@dataclass
class PageRecord:
    """`queued`: found, and not yet delivered. `index`: read for its links. `item`: delivered.

    `alias`: a later page, duplicate or redirect of `target`. `old`: published on `date`, before `since`.
    `foreign`: an item of a type that the spider does not export. `gone`: delivered as gone.
    `entry`: no page, but an entry of the listing at `url`.
    """

    url: str
    site: str
    status: Literal["queued", "index", "item", "alias", "old", "foreign", "gone", "entry"]
    follow: bool = True  # whether its links are followed
    page_type: str | None = None
    digest: str | None = None  # of the whole item, in a record of format 1
    first_seen: float = 0
    checked: float = 0
    etag: str | None = None
    last_modified: str | None = None
    price: str | None = None  # as last exported
    parts: int = 0  # the later pages that were joined to it
    target: str | None = None
    date: str | None = None
    fruitless_fetches: int = 0  # fetches in a row that failed, or that a sitemap prompted for nothing
    fields: dict[str, str] | None = None  # the digest of each field, as last seen
    exported: dict[str, str] | None = None  # the digests at the last export, of the fields that have moved since
    alone: dict[str, str] | None = None  # for the fields that its site's profile mended: their digests without that
    profile: int = 0  # the version of that profile
    wording: int = 0  # a checksum of the page's text
    chooses: bool = False  # it was written by a release that chooses a product's options
    size: int = 0  # of its text, or its number of posts
    incomplete: str | None = None
    unloaded: list[str] | None = None  # digests of the addresses that it failed to load
    lastmod: float | None = None  # the latest date from a sitemap or feed that was acted on
    doubts: int = 0  # runs in a row in which less was read than before
    missing: int = 0  # runs in a row in which the page was not there
    pending: list[str] | None = None  # the changed fields of an export that may or may not have been stored
    pending_price: str | None = None
    next_url: str | None = None  # of a listing
    last_next: str | None = None  # the next page that it had when it last had one
    entry: dict[str, Any] | None = None  # see entries.py

    @property
    def settles(self) -> bool:
        in_doubt = self.doubts or self.missing or self.pending is not None
        return self.status == "item" and type_named(self.page_type).settles and not in_doubt

    @property
    def may_part(self) -> bool:
        """Two colours of a product are duplicates only while their prices are the same."""
        return self.status == "alias" and type_named(self.page_type).has_offer

    @property
    def rank(self) -> float | None:
        """One range of ranks holds all that a run must fetch again: recent articles, then the longest unchecked."""
        if self.settles:
            return self.first_seen
        given_up = self.status != "item" and self.fruitless_fetches >= MAX_FAILURES
        at_rest = self.status in ("alias", "old", "foreign") and not self.may_part
        return None if given_up or at_rest else ALWAYS + self.checked

    def may_have_changed(self, lastmod: float, now: float) -> bool:
        """Whether a date from a sitemap or feed calls for a fetch."""
        # A sitemap that keeps announcing changes that are none is believed ever more seldom.
        if (
            self.fruitless_fetches >= IDLE_DATES
            and now - self.checked < min(2 ** min(self.fruitless_fetches - IDLE_DATES, 5), 30) * DAY
        ):
            return False
        if lastmod % 900 == 0:  # midnight somewhere: the change may have come at any time of that day
            return self.checked < lastmod + DAY + ZONE
        # A time without a zone may be hours behind, so a date that has moved counts for more than the clock.
        return self.checked < lastmod + (ZONE if self.lastmod and lastmod > self.lastmod else 0)

    def dumps(self) -> bytes:
        values = ((name, value) for name, value in vars(self).items() if value != getattr(PageRecord, name, None))
        return orjson.dumps({STORED_AS.get(name, name): value for name, value in values})

    @classmethod
    def loads(cls, data: bytes) -> PageRecord:
        names = {key: name for name, key in STORED_AS.items()}
        return cls(**{names.get(key, key): value for key, value in dict(orjson.loads(data)).items()})


class Store(Protocol):
    """Each method raises StateError. What is written is safe after `commit` at the latest."""

    format: int  # as it was found

    def get(self, key: str) -> PageRecord | None: ...

    def put(self, key: str, record: PageRecord, *, replace: bool = True) -> None: ...

    def forget(self, key: str, site: str) -> None: ...

    def ranked(self, site: str, low: float, high: float) -> Iterator[PageRecord]: ...

    def scan(self) -> Iterator[tuple[str, PageRecord]]:
        """Every key and record. Nothing may be written meanwhile."""

    def mark_upgraded(self) -> None:
        """From now on, earlier releases refuse this state."""

    def notes(self, topic: str) -> dict[str, Any]: ...

    def note(self, topic: str, name: str, value: Any) -> None:
        """None removes the note."""

    def commit(self) -> None: ...

    def close(self) -> None: ...


def check_format(found: int, place: object) -> int:
    if found > FORMAT:
        raise StateError(f"the state {place} has format {found}, and this release reads {FORMAT}: upgrade vbspider")
    return found
