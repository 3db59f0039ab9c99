"""How an item differs from what was last seen and exported of its page."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from difflib import get_close_matches
from typing import TYPE_CHECKING

from vbspider.errors import InputError
from vbspider.incremental.digest import EMPTY, Digests, field_digests, is_fact, short_hash
from vbspider.incremental.format1 import whole_digests
from vbspider.incremental.records import PageRecord
from vbspider.render.scripts import without_version
from vbspider.runtime.incomplete import FAILED_FILE
from vbspider.schema.items import Item
from vbspider.schema.own import BUILT_IN, Schema
from vbspider.schema.page_types import FIELDS, usual_value

if TYPE_CHECKING:
    from vbspider.analysis import SiteFit

NAMES = tuple(name for name, one in FIELDS.items() if one.label == "title")
ESSENTIAL = tuple(name for name, one in FIELDS.items() if one.essential)
LIMITS = ("page_limit", "scroll_limit", "load_more")  # the reasons for `incomplete` that last


def read_watch(names: Iterable[str], schema: Schema = BUILT_IN) -> frozenset[str]:
    """The fields of VB_WATCH. None means each type's usual ones."""
    known = {name for name, one in schema.fields.items() if one.compared}
    watched = frozenset(name if name in known else name.lower() for name in map(str.strip, map(str, names)) if name)
    for name in sorted(watched - known):
        close = [] if name in schema.fields else get_close_matches(name, known, 1)
        advice = f"did you mean {close[0]}?" if close else f"choose from {', '.join(sorted(known))}"
        raise InputError(f"VB_WATCH names {name!r}, which is not a field that can be watched: {advice}")
    return watched


@dataclass
class Difference:
    changed: bool
    fields: list[str] = field(default_factory=list)  # those that differ from the last export, as far as is known


class Comparison:
    """An item beside the record of its page. `unloaded` is the addresses that the page failed to load."""

    def __init__(
        self, item: Item, known: PageRecord | None, unloaded: Iterable[str] = (), site: SiteFit | None = None
    ) -> None:
        self.item, self._known = item, known
        self._unloaded = {short_hash(without_version(url), 4) for url in unloaded}
        self._lacks_more = not self._unloaded.issubset((known and known.unloaded) or ())
        # A page that lacks the same files as last time is read as it was then, so its differences are real.
        self._gap = None if item.incomplete == FAILED_FILE and not (known and self._lacks_more) else item.incomplete
        self.digests = field_digests(item)
        self._seen: Digests = (known and known.fields) or {}
        self._exported = self._seen | ((known and known.exported) or {})
        self._profile = site.version if site and site.template is not None else 0
        self._wording = site.wording if site else 0
        self._alone = site.alone if site and site.alone else item
        alone = field_digests(self._alone) if self._alone is not item else {}
        self._mended = {name: digest for name, digest in alone.items() if digest != self.digests.get(name, digest)}
        if known:
            self._seen = self._seen | {name: self.digests[name] for name in self._learnt(known)}

    @property
    def size(self) -> int:
        """How much there is of a thread or text."""
        return len(usual_value(self.item, "posts") or self.item.content or "")

    @property
    def has_newly_failed(self) -> bool:
        """Whether a fault that the last run did not meet has cost the page a part."""
        return self._lacks_more or self._gap not in (None, *LIMITS, self._known and self._known.incomplete)

    def adopt_chosen_variants(self) -> None:
        """What choosing has shown of them is no change to a record from before that was done."""
        if self._known and not self._known.chooses and "variants" in self._seen:
            adopted = {"variants": self.digests["variants"]}
            self._seen, self._exported = self._seen | adopted, self._exported | adopted

    def has_lost_something(self, parts: int) -> bool:
        """Whether less was read than last time, in the way of a fault and not of an edit."""
        item, known = self.item, self._known
        assert known
        seen = self._seen or ({"price": known.price} if known.price else {})
        lost = {name for name, digest in seen.items() if digest and self.digests.get(name, EMPTY) == EMPTY}
        if item.next_url and parts < known.parts:
            return True
        if self._gap:
            shorter = self.size < known.size and is_fact(item, "content")
            newly_failed = self.has_newly_failed and self.difference(frozenset()).changed
            return shorter or newly_failed or any(is_fact(item, name) for name in lost & self.digests.keys())
        if usual_value(item, "availability") == "OutOfStock":  # many shops then take the price away
            lost.discard("price")
        return any(name in lost and is_fact(item, name) for name in ESSENTIAL)

    def differs_in(self, names: Iterable[str]) -> bool:
        return any(self._differs(name, self._seen) for name in names)

    def difference(self, watched: frozenset[str]) -> Difference:
        item, known = self.item, self._known
        assert known
        if known.fields is None:
            return self._from_format1(known, watched)
        listed = [name for name in self.digests if name in watched or is_fact(item, name)]
        differing = [name for name in listed if self._differs(name, self._exported) or name in (known.pending or ())]
        if "images" not in differing and "image" in differing and item.image in (usual_value(item, "images") or ()):
            differing.remove("image")  # a carousel shows any of its pictures first
        # What moved while it was not watched has been seen already, so watching it changes nothing.
        moved = [name for name in differing if (name in watched or not watched) and self._differs(name, self._seen)]
        changed = any(self.digests[name] or not self._gap for name in moved)  # what was withheld is not known
        if item.incomplete in LIMITS and not known.incomplete:  # what lies past the limit may have changed
            return Difference(True, [*differing, "incomplete"])
        return Difference(changed or known.pending is not None, differing)

    def remember(self, record: PageRecord, *, exported: bool) -> None:
        """Put the digests in the page's new record. A price that was withheld does not replace the last one."""
        item, known = self.item, self._known
        price = usual_value(item, "price")
        record.fields, record.price = self.digests, None if price is None else f"{price:f}"
        record.alone, record.profile, record.chooses = self._mended or None, self._profile, True
        record.wording = self._wording
        record.size, record.incomplete, record.unloaded = self.size, self._gap, sorted(self._unloaded) or None
        if not exported:
            moved = {name: digest for name, digest in self._exported.items() if self._differs(name, self._exported)}
            record.exported = moved or None
        if known and known.status == "item" and (not exported or (price is None and self._gap)):
            record.price = known.price

    def _learnt(self, known: PageRecord) -> list[str]:
        """The fields in which the page alone gives what it did, so that any difference is owed to its site's profile.

        Alone, a page may miss an edit. So unless it is the same word for word, the profile must have changed too, and
        have mended the field in just one of the two readings.
        """
        mended_before, names = known.alone or {}, set[str]()
        if known.wording == self._wording:
            names = mended_before.keys() | self._mended.keys()
        elif known.profile != self._profile:
            names = mended_before.keys() ^ self._mended.keys()
        before, now = self._seen | mended_before, self.digests | self._mended
        return [name for name in names & self.digests.keys() if before.get(name) == now[name]]

    def _differs(self, name: str, earlier: Digests) -> bool:
        """A field that the earlier release did not have, or that is not known now, does not differ."""
        return name in earlier and name in self.digests and earlier[name] != self.digests[name]

    def _from_format1(self, known: PageRecord, watched: frozenset[str]) -> Difference:
        """Only the price is known by itself. Another difference may be an edit, or a better reading."""
        item = self.item
        price, earlier = usual_value(item, "price"), Decimal(known.price) if known.price else None
        differing = ["price"] if price != earlier or "price" in (known.pending or ()) else []
        if known.pending is not None:
            return Difference(True, differing)
        if item.incomplete and price is None and earlier:
            return Difference(False)
        if watched and watched & self.digests.keys() <= {"price"}:
            return Difference(bool(differing) and "price" in watched, differing)
        return Difference(
            all(digest != known.digest for one in (item, self._alone) for digest in whole_digests(one)), differing
        )
