"""A site's address patterns, and what the pages of each have yielded.

A pattern is an address key in which `#` stands for a number, `*` for a name, and `**` for anything:
`shop.example/item/*`, `shop.example/index.php?do=shelf&id=#`, `shop.example/**?sort=**`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from vbspider.fetch.addresses import PAGE_ENDING, address_key, split_key
from vbspider.values.address_patterns import address_pattern

# "thing": a new item. "index": a page that is read for its links. "other": an item that the crawl does not want.
# "repeat": what the crawl has at another address. "dead_end": an error, a wall, or a redirect away.
Outcome = Literal["thing", "index", "other", "repeat", "dead_end"]

MOST_PATTERNS = 200  # of a site
MOST_EXAMPLES = 3
WILDCARDS = {"/**": "(/[^?]*)?", "**": "[^&]*", "*": "[^/?]*", "#": r"(\d+|[a-zA-Z\d]{16,})"}


def pattern_of(key: str) -> str:
    return split_key(key)[0].partition("/")[0].partition("#")[0] + address_pattern(key)


def outline_of(pattern: str) -> str:
    """The broader pattern that keeps only the script or first folder, the depth, and the names of the parameters.

    >>> outline_of("shop.example/c/pans/page-#?sort=price")
    'shop.example/c/*/*?sort=**'
    """
    if is_view(pattern):
        return pattern
    path, _, query = pattern.partition("?")
    host, *parts = path.split("/")
    is_named = parts and "#" not in parts[0] and (len(parts) > 1 or PAGE_ENDING.search(parts[0]))
    parts = [part if is_named and not at else "*" for at, part in enumerate(parts)]
    names = (pair.partition("=") for pair in query.split("&") if pair)
    return "/".join([host, *parts]) + "?" * bool(query) + "&".join(f"{n}=**" if eq else "**" for n, eq, _ in names)


def outline_at(url: str) -> str:
    return outline_of(pattern_of(address_key(url)))


def is_view(pattern: str) -> bool:
    """Whether its addresses add parameters to that of another page, as sort orders and filters do."""
    return pattern.partition("/")[2].startswith("**?")


def spelt(text: str, wildcards: dict[str, str] = WILDCARDS) -> str:
    """A part of a pattern as a regular expression."""
    pieces = re.split(r"(/\*\*|\*\*|\*|#)", text)
    return "".join(wildcards.get(piece) or re.escape(piece) for piece in pieces)


def query_regex(pairs: list[str]) -> str:
    """It matches a query that has these parameters, in any order."""
    wildcards = WILDCARDS | {"/**": "(/|%2F)[^&]*", "*": "[^&]*"}
    return r"\?" + "".join(f"(?=(.*&)?{spelt(pair, wildcards)}(&|$))" for pair in pairs)


def regex_of(pattern: str) -> str:
    """It matches the addresses of the pattern."""
    path, _, query = pattern.partition("?")
    host, slash, path = path.partition("/")
    start = rf"^https?://(?i:(www\.)?{re.escape(host)})(:80|:443)?" + spelt(slash + path) + r"(/|/index\.html?)?"
    if not (pairs := list(filter(None, query.split("&")))):
        return start + "$"
    return start + query_regex(pairs) + ("" if is_view(pattern) else "&".join("[^&]*" for _ in pairs) + "$")


@dataclass(slots=True)
class Yields:
    """What the pages of one pattern have given."""

    counts: Counter[Outcome] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)
    has_things: bool = False  # a link of this pattern has led to one, at whatever address
    barren: int = 0  # indexes in a row that led to nothing new
    waste: int = 0  # of the links on trial, since the last useful one
    latest_waste: int | None = None  # of the latest of them
    idle: dict[str, int] = field(default_factory=dict)  # for each parameter, the pages on which it changed nothing
    has_offers: bool = False  # those pages were products

    def count(self, counts: Counter[Outcome], examples: list[str]) -> None:
        self.counts.update(counts)
        self.examples = list(dict.fromkeys(self.examples + examples))[:MOST_EXAMPLES]


class AddressPattern(NamedTuple):
    """A pattern as it is shown to the user."""

    form: str
    regex: str  # for `allow` or `deny`
    counts: dict[Outcome, int]
    examples: list[str]


class AddressPatterns:
    """When a site has too many, the rarest are merged into their outlines, or failing that into one for the rest."""

    def __init__(self, site_of: Callable[[str], str]) -> None:
        self._site_of = site_of
        self.sites: dict[str, dict[str, Yields]] = {}

    def __contains__(self, pattern: str) -> bool:
        return pattern in self.sites.get(self._site(pattern), ())

    def get(self, pattern: str) -> Yields:
        """For reading."""
        return self.sites.get(self._site(pattern), {}).get(pattern) or Yields()

    def enter(self, pattern: str) -> Yields:
        """For writing."""
        site, rare = self._site(pattern), 1
        table = self.sites.setdefault(site, {})
        if pattern not in table and len(table) >= MOST_PATTERNS:
            table = _merged(table, rare, outline_of)
            while len(table) > MOST_PATTERNS * 3 // 4:
                table, rare = _merged(table, rare, lambda _: f"{site}/**"), rare * 2
            self.sites[site] = table
        return table.setdefault(pattern, Yields())

    def uncount(self, pattern: str, outcome: Outcome) -> None:
        """Take back one page's count, from the pattern or from the one that it was merged into."""
        for yields in map(self.get, (pattern, outline_of(pattern), f"{self._site(pattern)}/**")):
            if yields.counts[outcome]:
                yields.counts -= Counter([outcome])
                return

    def listed(self, site: str) -> list[AddressPattern]:
        """The patterns of the pages that were fetched, the commonest first.

        The expression of one without things leaves out those with things, so that denying it loses none.
        """
        table = _merged(self.sites.get(site, {}), 1, outline_of)
        things = {regex_of(form): one.examples for form, one in table.items() if one.counts["thing"]}
        found = []
        for form, one in table.items():
            regex = regex_of(form)
            if not one.counts["thing"]:
                overlaps = [other for other, urls in things.items() if any(re.search(regex, url) for url in urls)]
                regex = "".join(f"(?!{other})" for other in overlaps) + regex
            if one.counts:
                found.append(AddressPattern(form, regex, dict(one.counts), list(one.examples)))
        return sorted(found, key=lambda one: (-sum(one.counts.values()), one.form))

    def _site(self, pattern: str) -> str:
        return self._site_of("//" + re.split("[/?]", pattern, maxsplit=1)[0])


def _merged(table: dict[str, Yields], rare: int, broader: Callable[[str], str]) -> dict[str, Yields]:
    """A copy in which the patterns of `rare` pages or fewer have given their counts to broader ones."""
    merged = {form: deepcopy(one) for form, one in table.items() if max(one.counts.total(), one.barren) > rare}
    for form, one in table.items():
        if one.counts and max(one.counts.total(), one.barren) <= rare:
            merged.setdefault(broader(form), Yields()).count(one.counts, one.examples)
    return merged
