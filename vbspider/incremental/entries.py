"""Which entries of a listing are new or changed.

An entry is known by its address throughout its site, so one that moves to another page or category stays the same.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from time import time
from typing import TYPE_CHECKING

from vbspider.fetch.addresses import address_key, parameters, untracked, without_password
from vbspider.incremental.records import PageRecord
from vbspider.runtime.incomplete import FAILED_REQUEST
from vbspider.schema.types.listing import Entry, ListingItem

if TYPE_CHECKING:
    from vbspider.incremental.crawl_state import CrawlState

WATCHED = ("name", "price", "regular_price", "currency")
GONE = "gone"  # among a record's `pending`: its removal may have been exported
MOST_PAGES = 20  # that are noted of one entry: a promoted one may stand on every page
# Parameters that say where on which listing a link stood.
POSITION = re.compile(
    r"_\w+|pos(ition)?|rank|index|offset|page|ref_?|from|sort\w*|order\w*|qid|sr|(search|query|request)_?id",
    re.IGNORECASE,
)
PAGE_NUMBER = re.compile(r"(?:/page)?[\W_]?\d+|\?.*")

Values = dict[str, str | None]  # of the watched fields


@dataclass
class EntryHistory:
    """What the state holds of an entry, in a record whose `url` is the page that last showed it."""

    url: str | None
    values: Values  # as last given out
    stored_price: str | None = None  # while that export may not have been stored: the price of the one before
    is_stored: bool = False  # some export of it was stored
    # Listings may show it differently, as with a shortened name. For each, what it showed and in which run.
    shown: dict[str, tuple[Values, float]] = field(default_factory=dict)
    missed_at: float | None = None
    # The pages that showed it, where those were several: in its latest run, and in the one before.
    pages: list[str] = field(default_factory=list)
    earlier_pages: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, record: PageRecord) -> EntryHistory:
        return cls(**(record.entry or {}))


def entry_key(entry: Entry, kept: str = "") -> str:
    """
    >>> entry_key(Entry(url="https://www.shop.example/kettle?variant=2&_pos=7#reviews"))
    'shop.example/kettle?variant=2'
    """
    if not entry.url:
        return " ".join((entry.name or "").casefold().split())
    return address_key(untracked(entry.url, set(filter(POSITION.fullmatch, parameters(entry.url))) - {kept}))


def record_key(state: CrawlState, site: str, entry: Entry) -> str:
    """Where one address has shown many entries, the key keeps the parameter that tells them apart."""
    key = entry_key(entry)
    if entry.url and key != address_key(entry.url) and (note := state.get_by_key(f"parameter {key}")):
        key = entry_key(entry, (note.entry or {})["name"])
    return f"entry {site} {key}"


def _identifying_parameters(entries: list[Entry]) -> dict[str, str]:
    """For a key that different entries share, as those at /show.php?ref=N do, the parameter that names them."""
    groups, found = defaultdict(list), {}
    for entry in entries:
        if entry.url:
            groups[entry_key(entry)].append(entry)
    for key, group in groups.items():
        # A promoted entry may stand on a page twice, under another name.
        if len({(one.name, one.price) for one in group}) >= max(2, min(3, len(entries))):
            names = sorted({name for one in group for name in parameters(one.url or "") if POSITION.fullmatch(name)})
            keys = {name: {entry_key(one, name) for one in group} for name in names}
            # Of two that tell as many apart, the one with the shorter values is a place in the list.
            ranks = {name: (len(own), sum(len(one) - len(name) for one in own)) for name, own in keys.items()}
            if names and len(keys[best := max(names, key=ranks.__getitem__)]) > 1:
                found[key] = best
    return found


def _learn_parameters(state: CrawlState, site: str, item: ListingItem) -> None:
    for key, name in _identifying_parameters(item.entries).items():
        if not state.get_by_key(f"parameter {key}"):
            state.put(PageRecord(item.url, site, "alias", entry={"name": name}), key=f"parameter {key}")
            if known := state.get_by_key(f"entry {site} {key}"):  # its values are those of one of the entries
                known_name = EntryHistory.of(known).values["name"]
                for entry in [one for one in item.entries if entry_key(one) == key and one.name == known_name][:1]:
                    state.put(known, key=record_key(state, site, entry))
                state.forget_key(f"entry {site} {key}", shelf_of(site))


def shelf_of(site: str) -> str:
    """What a site's entries have as their `site`, so that they are not among the pages to fetch again."""
    return f"entries of {site}"


def _values(entry: Entry) -> Values:
    values = ((name, getattr(entry, name)) for name in WATCHED)
    return {name: f"{value:f}" if isinstance(value, Decimal) else value for name, value in values}


def _differing(values: Values, other: Values, names: Iterable[str] = WATCHED) -> list[str]:
    return [name for name in names if values.get(name) != other.get(name)]


class EntryComparison:
    """A listing's entries beside what the state holds of them."""

    def __init__(self, state: CrawlState, item: ListingItem) -> None:
        self._state, self._item, self._site = state, item, state.site(item.url)
        self._listing = PAGE_NUMBER.sub("", address_key(item.url))  # the same for its later pages, as a rule
        _learn_parameters(state, self._site, item)
        self._keys = [record_key(state, self._site, one) for one in item.entries]
        self._records = {key: state.get_by_key(key) for key in self._keys}
        self._watched = state.watched if state.watched and "entries" not in state.watched else WATCHED
        self._reported: list[str] = []

    @property
    def knows_none(self) -> bool:
        return not any(self._records.values())

    @property
    def has_lost_prices(self) -> bool:
        """Whether several entries had prices on this listing and none has now, as when a script has failed."""
        shown = (EntryHistory.of(one).shown.get(self._listing) for one in self._records.values() if one)
        had_prices = sum(bool(one and one[0].get("price")) for one in shown) > 1
        return had_prices and all(entry.price is None for entry in self._item.entries)

    @property
    def differ(self) -> bool:
        """Whether any entry is new, or is not as it was last given out."""
        records = zip(self._item.entries, map(self._records.get, self._keys), strict=True)
        return any(not known or _differing(_values(one), EntryHistory.of(known).values) for one, known in records)

    def mark(self, *, adopt: bool) -> bool:
        """Set each entry's `change`, and note that it was seen. Gives whether any is new or changed.

        `adopt`: an earlier release exported the page without its entries, so that they are no news.
        """
        for entry, key in zip(self._item.entries, self._keys, strict=True):
            record = self._records[key] = self._compared(entry, self._records[key], adopt)
            self._state.put(record, key=key)
            if entry.change != "unchanged":
                self._reported.append(key)
        return bool(self._reported)

    def delivered(self) -> None:
        for key in self._reported:
            if record := self._state.get_by_key(key):
                record.pending, record.entry = None, (record.entry or {}) | {"is_stored": True}
                self._state.put(record, key=key)

    def _compared(self, entry: Entry, known: PageRecord | None, adopt: bool) -> PageRecord:
        state, values = self._state, _values(entry)
        record = PageRecord(self._item.url, shelf_of(self._site), "entry", checked=time())
        history = EntryHistory.of(known) if known else EntryHistory(None, values, is_stored=adopt)
        if entry.price is None and self._item.incomplete == FAILED_REQUEST:  # what was withheld is not known
            values |= {name: history.values.get(name) for name in ("price", "regular_price", "currency")}
        is_first = not known or known.checked < state.started  # of its sightings in this run
        unsure = known.pending if known and is_first else None  # a run died with its change on the way
        moved = self._moved(history, values, is_first)
        record.pending, entry.change = known.pending if known else None, "unchanged"
        if is_first and (not history.is_stored or GONE in (unsure or ())):
            entry.change, record.pending, history.values, history.is_stored = "new", [], values, False
        elif unsure is not None or not set(moved).isdisjoint(self._watched):
            differing = {*_differing(values, history.values), *(unsure or ())}
            entry.change, entry.changed_fields = "changed", [name for name in WATCHED if name in differing]
            if unsure is None:
                history.stored_price = history.values["price"]
            # A price that is back where it was follows the one that a killed run was exporting.
            previous = history.values["price"] if values["price"] == history.stored_price else history.stored_price
            entry.previous_price = Decimal(previous) if previous else None
            record.pending, history.values = entry.changed_fields, values
        if is_first:
            history.pages, history.earlier_pages = [], history.pages
        elif known and known.url != record.url:
            history.pages = list(dict.fromkeys([*history.pages, known.url, record.url]))[:MOST_PAGES]
        history.url, history.missed_at = entry.url and without_password(entry.url), None
        record.entry = vars(history)
        return record

    def _moved(self, history: EntryHistory, values: Values, is_first: bool) -> list[str]:
        """The fields that this listing shows otherwise than before, and that no other listing has reported."""
        started = self._state.started
        if is_first:  # what a listing showed before the entry's last run says nothing of today
            latest = max((run for _, run in history.shown.values()), default=0)
            history.shown = {name: one for name, one in history.shown.items() if one[1] == latest}
        before, run = history.shown.get(self._listing, (None, 0))
        if run >= started:
            return []
        history.shown[self._listing] = values, started
        if before is None:  # this listing may give less than the others, or shorten the name
            prices = ("price", "currency") if is_first and values["price"] and history.values["price"] else ()
            return _differing(values, history.values, prices)
        return _differing(values, history.values, _differing(values, before))
