"""Links that may lead to nothing new: sort orders, filters, permalinks, print views, calendars.

They wait by address pattern until the rest of the crawl is done. Then a few of each pattern are tried, and what those
give decides about the others. A pattern that has given an item is never held again.

The meta of a link has its pattern in `vb_pattern`. That of a link on trial also has `vb_base`, the key of the page
that it may repeat.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from math import ceil
from typing import Any, NamedTuple

from vbspider.fetch.addresses import (
    added_parameters,
    added_path,
    address_key,
    is_home,
    shorter_addresses,
    site_name,
    slug_of,
    split_key,
)
from vbspider.schema.links import LIKELY, Link
from vbspider.spiders.discovery.duplicates import FingerprintIndex
from vbspider.spiders.discovery.patterns import AddressPatterns, is_view, outline_of, pattern_of
from vbspider.values.address_patterns import NUMBER

FIRST_TRIES = 2  # and up to twice as many in each later round
PATIENCE = 32  # the waste in a row at which a pattern is given up
# The waste of a plain repeat, a login or an action; of another page with nothing new; and of one that says little
# about its pattern, as an error or a colour at the usual price does.
PLAIN_WASTE, SOME_WASTE, SLIGHT_WASTE = 16, 6, 1
BARREN = 20  # indexes in a row that make a pattern a trap
BENEFIT = 5  # times as many for headlines, as a run of articles may have been taken for indexes, and for an outline
MANY_LINKS = 3  # of one pattern on an item's page: these may be permalinks, though they look like headlines
MAX_REPEATS = 3  # of one folder name in a path
MAX_DEPTH = 15
Meta = dict[str, Any]


class Held(NamedTuple):
    url: str
    meta: dict[str, Any]


@dataclass
class _HeldLinks:
    links: deque[Held] = field(default_factory=deque)
    tries: int = FIRST_TRIES


class LinkTrials:
    views_last = False  # sort orders and filters wait for all other patterns

    def __init__(self, patterns: AddressPatterns, fingerprints: FingerprintIndex, requested: Container[str]) -> None:
        self._patterns, self._fingerprints, self._requested = patterns, fingerprints, requested
        self.waiting: dict[str, _HeldLinks] = {}
        self._slugs: dict[str, str] = {}  # the shortest address that ends in each

    def meta_of(self, link: Link, source: str, siblings: int = 0) -> dict[str, Any]:
        """`source` is the key of the link's page. If that is an item's, it has `siblings` links of this pattern."""
        key, site = address_key(link.url), site_name(link.url)
        own, base = pattern_of(key), self.base_of(link.url, source)
        added = sorted(added_parameters(key, base)) if base else []
        if link.listed == "next" or (link.in_pager and len(added) <= 1):
            if base and link.role == "first_page":  # its base once more, as a rule
                return {"vb_pattern": f"{site}/**?{min(split_key(key)[1] - split_key(base)[1])}", "vb_base": base}
            return {"vb_pattern": own}
        is_headline = link.score >= LIKELY and link.role in ("", "headline")
        if base and (self._fingerprints.at(base) or not is_headline):
            return {"vb_pattern": f"{site}/**?" + "&".join(f"{name}=**" for name in added), "vb_base": base}
        if link.score >= LIKELY and (namesake := self._note_slug(link.url, key)):
            return {"vb_pattern": site + "/*" * key.count("/"), "vb_base": namesake, "vb_namesake": True}
        is_entry = link.listed == "entry" and link.role != "nofollow"
        if is_entry or (is_headline and siblings < MANY_LINKS):
            return {"vb_pattern": own}
        if not is_headline and (parent := self._parent_of(link.url, source, from_item=bool(siblings))):
            return {"vb_pattern": f"{site}/**{NUMBER.sub('#', added_path(key, parent))}", "vb_base": parent}
        is_series = "#" in own or "*" in own.partition("?")[2]
        return {"vb_pattern": own} | ({"vb_base": source} if is_series and not self.has_things(own) else {})

    def base_of(self, url: str, source: str) -> str | None:
        """The key of a known page to whose query `url` only adds."""
        if "?" not in url:
            return None
        key = address_key(url)
        bases = (one for one in (source, *map(address_key, shorter_addresses(url))) if one in self._requested)
        # The home page with a query may be any page at all.
        return next((base for base in bases if added_parameters(key, base) and not is_home(f"//{base}")), None)

    def namesake(self, url: str) -> str | None:
        """The shortest linked address that ends as this one does."""
        return self._slugs.get(f"{site_name(url)} {slug_of(address_key(url))}")

    def has_things(self, pattern: str) -> bool:
        return self._patterns.get(pattern).has_things

    def holds(self, link: Held) -> bool:
        if is_held := not self._is_open(pattern := link.meta["vb_pattern"]):
            self.waiting.setdefault(pattern, _HeldLinks()).links.append(link)
        return is_held

    def next_round(self) -> Iterator[Held]:
        """Those of a pattern that is given up come too, for the crawl to count them as it leaves them out."""

        def turn(pattern: str) -> int:  # single filters go before their combinations
            return pattern.count("&") + self.views_last if is_view(pattern) else 0

        first = min(map(turn, self.waiting), default=0)
        for pattern, waiting in list(self.waiting.items()):
            count, yields = len(waiting.links), self._patterns.get(pattern)
            if turn(pattern) > first:
                continue
            if not (self._is_open(pattern) or self._is_wasteful(pattern)):
                # No more than it takes to give the pattern up, if they all turn out as the latest did.
                enough = ceil((PATIENCE - yields.waste) / (yields.latest_waste or 1))
                count, waiting.tries = min(count, waiting.tries, enough), waiting.tries * 2
            yield from (waiting.links.popleft() for _ in range(count))
            if not waiting.links:
                del self.waiting[pattern]

    def is_given_up(self, meta: Meta) -> bool:
        """A namesake, or an address below another, is spared only if the crawl has the item that it would repeat."""
        if "vb_base" not in meta or not self._is_wasteful(pattern := meta["vb_pattern"]):
            return False
        needs_item = "vb_namesake" in meta or "/**/" in pattern
        return not needs_item or self._fingerprints.at(meta["vb_base"]) is not None

    def is_trap(self, url: str, meta: Meta) -> bool:
        """Only numbers, queries and relative links that nest can go on for ever."""
        folders = [name for name in url.partition("?")[0].split("/")[3:] if name and not name.isdecimal()]
        if len(folders) > MAX_DEPTH or max(Counter(folders).values(), default=0) > MAX_REPEATS:
            return True
        pattern = meta.get("vb_pattern", "")
        if not ("#" in pattern or "?" in pattern) or self.has_things(pattern):
            return False
        limit = BARREN * (BENEFIT if meta["vb_score"] >= LIKELY else 1)
        return self._patterns.get(pattern).barren >= limit or (
            "?" in pattern and self._patterns.get(outline_of(pattern)).barren >= BARREN * BENEFIT
        )

    def _is_open(self, pattern: str) -> bool:
        yields = self._patterns.get(pattern)
        return yields.has_things or yields.latest_waste == 0

    def _is_wasteful(self, pattern: str) -> bool:
        """A filter that is given up takes its combinations with it."""
        start, _, query = pattern.partition("?")
        singles = [f"{start}?{pair}" for pair in query.split("&")] if is_view(pattern) else []
        wastes = (self._patterns.get(one).waste for one in (pattern, *singles) if not self.has_things(one))
        return not self.has_things(pattern) and max(wastes, default=0) >= PATIENCE

    def _parent_of(self, url: str, source: str, *, from_item: bool) -> str | None:
        """The key of a known page below whose address `url` lies."""
        key, above = address_key(url), map(address_key, shorter_addresses(url))
        for parent in [source] * from_item + [one for one in above if one in self._requested and one != source]:
            is_item = parent == source or self._fingerprints.at(parent)
            # /news/123 lies below its section, which is no item.
            if (below := added_path(key, parent)) and (is_item or not below[1].isdecimal()):
                return parent
        return None

    def _note_slug(self, url: str, key: str) -> str | None:
        """Gives the key of an earlier address that ends in the same slug."""
        if not (slug := slug_of(key)):
            return None
        earlier = self._slugs.setdefault(name := f"{site_name(url)} {slug}", url)
        self._slugs[name] = min(earlier, url, key=lambda one: (len(one), one))
        return address_key(earlier) if address_key(earlier) != key else None
