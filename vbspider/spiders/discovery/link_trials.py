"""Links that may be mere variants of a page: sort orders, filters, permalinks, print views, actions.

They wait in families until the rest of the crawl is done. Then a few of each family are tried, and what those give
decides about the others. A family that has given an item is never held again.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from enum import Enum
from math import ceil
from typing import Any, NamedTuple

from vbspider.fetch.addresses import (
    added_parameters,
    added_path,
    address_key,
    is_home,
    shorter_addresses,
    site_name,
)
from vbspider.schema.links import LIKELY, Link
from vbspider.spiders.discovery.duplicates import FingerprintIndex
from vbspider.spiders.discovery.traps import NUMBER, fine_shape

FIRST_TRIES = 2  # and up to twice as many in each later round
PATIENCE = 32  # the waste in a row at which a family is given up


class Outcome(Enum):
    """What a link of a family gave."""

    ITEM = "item"
    PAGE = "page"  # a page of its own, such as an index or a profile
    REPEAT = "repeat"  # a page that is known already, a login or an action
    DEAD_END = "dead_end"  # nothing new, though it is not plainly a repeat
    MISS = "miss"  # what says little about the others: an error, or a colour at the usual price


WASTE = {Outcome.REPEAT: 16, Outcome.DEAD_END: 6, Outcome.MISS: 1}


class Family(NamedTuple):
    site: str
    # "query", "path": it adds that to a known address. "slug": it ends as another does.
    # "own", "shape": it has a number, and is on an item's page, or on an index.
    # "entry": in a crawl for listings, it may lead to a product or an article.
    kind: str
    name: str


class Held(NamedTuple):
    url: str
    meta: dict[str, Any]


@dataclass
class _Trial:
    waiting: deque[Held] = field(default_factory=deque)
    tries: int = FIRST_TRIES
    waste: int = 0
    latest: int = 0  # the waste of the latest link
    is_open: bool = False
    has_items: bool = False

    def next_tries(self) -> int:
        """No more than it takes to give the family up, if they all turn out as the latest did."""
        tries, self.tries = self.tries, self.tries * 2
        return min(tries, ceil((PATIENCE - self.waste) / self.latest)) if self.latest else tries


class LinkTrials:
    queries_last = False  # sort orders and filters wait for all other families

    def __init__(self) -> None:
        self._trials: dict[Family, _Trial] = {}

    def holds(self, family: Family, link: Held) -> bool:
        trial = self._trials.setdefault(family, _Trial())
        if not trial.is_open:
            trial.waiting.append(link)
        return not trial.is_open

    def has_items(self, family: Family) -> bool:
        return family in self._trials and self._trials[family].has_items

    def is_given_up(self, family: Family) -> bool:
        """A filter that is given up takes its combinations with it."""
        names = family.name.split("&") if family.kind == "query" else ()
        trials = map(self._trials.get, (family, *(family._replace(name=name) for name in names)))
        return not self.has_items(family) and any(trial and trial.waste >= PATIENCE for trial in trials)

    def note(self, family: Family, outcome: Outcome) -> None:
        trial = self._trials.setdefault(family, _Trial())
        trial.has_items |= outcome == Outcome.ITEM
        trial.is_open = trial.has_items or outcome == Outcome.PAGE
        trial.latest = 0 if trial.is_open else WASTE[outcome]
        trial.waste = 0 if trial.is_open else trial.waste + trial.latest

    def next_round(self) -> Iterator[Held]:
        """Those of a family that is given up come too, for the crawl to count them as it leaves them out."""
        waiting = {family: trial for family, trial in self._trials.items() if trial.waiting}
        if self.queries_last:
            waiting = {family: trial for family, trial in waiting.items() if family.kind != "query"} or waiting
        fewest = min((family.name.count("&") for family in waiting), default=0)
        for family, trial in waiting.items():
            is_decided = trial.is_open or self.is_given_up(family)
            if is_decided or family.name.count("&") == fewest:  # single filters go before their combinations
                count = len(trial.waiting) if is_decided else min(trial.next_tries(), len(trial.waiting))
                yield from (trial.waiting.popleft() for _ in range(count))

    @property
    def has_more(self) -> bool:
        return any(trial.waiting for trial in self._trials.values())


def base_of(url: str, source: str, known: Container[str]) -> str | None:
    """The key of a known page to whose query `url` only adds. `source` is the key of the page that links to it."""
    if "?" not in url:
        return None
    key = address_key(url)
    bases = (source, *map(address_key, shorter_addresses(url)))
    # The home page with a query may be any page at all.
    found = (base for base in bases if base in known and added_parameters(key, base) and not is_home(f"//{base}"))
    return next(found, None)


def family_of(
    link: Link, source: str, known: Container[str], fingerprints: FingerprintIndex, *, from_item: bool
) -> tuple[Family, str] | None:
    """With the key of the page that the link may repeat. None for a link that is to be followed at once."""
    site, key, base = site_name(link.url), address_key(link.url), base_of(link.url, source, known)
    added = added_parameters(key, base) if base else set()
    if link.in_pager and len(added) <= 1:
        # "?page=1" is its base once more, as a rule.
        return (Family(site, "query", "page=1"), base) if base and link.role == "first_page" else None
    is_headline = link.score >= LIKELY and link.role in ("", "headline")
    if base and (fingerprints.at(base) or not is_headline):
        return Family(site, "query", "&".join(sorted(added))), base
    if is_headline:
        return None
    parents = [source] if from_item else []
    parents += [one for one in map(address_key, shorter_addresses(link.url)) if one in known and one != source]
    for parent in parents:
        # /news/123 lies below its section, which is no item.
        if (below := added_path(key, parent)) and (
            parent == source or fingerprints.at(parent) or not below[1].isdecimal()
        ):
            return Family(site, "path", NUMBER.sub("#", below)), parent
    shape = fine_shape(link.url)
    return (Family(site, "own" if from_item else "shape", shape), source) if "#" in shape else None
