"""What a run made of one site, in counts."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from vbspider.schema.fields import Kind, fields_of
from vbspider.schema.items import Item
from vbspider.schema.page_types import FIELDS, type_named

# With the title first. Other fields, such as an old price, come and go.
EXPECTED = sorted((name for name in FIELDS if FIELDS[name].expected), key=lambda name: FIELDS[name].label != "title")
LOW_CONFIDENCE = 0.5
# A page that is skipped for one of these reasons shows that the site has something to give.
KNOWN, UNWANTED = ("known", "not_modified", "unchanged"), ("too_old", "empty_index", "denied")
# By what became of most pages of a site that gave no item: the likely cause, and what to try.
ADVICE = {
    "empty": "its pages are empty. If scripts fill them, try --render scripted, a longer VB_WAIT, or VB_WAIT_FOR",
    "bot_check": "it answers with a bot check. Ask its owner for access",
    "login_wall": "it asks for a login. Give the crawl the cookies of a session",
    "not_allowed": "robots.txt or the address guard forbids its pages",
    "error_page": "it answers with errors. Check the address in a browser",
    "download": "its pages could not be downloaded. Check the address and the network",
    "timeout": "its pages take too long. Raise VB_TIMEOUT",
    "trap": "its links were given up as traps. Start from a category or a sitemap",
    "over_budget": "max_pages was spent first. Raise it, or start nearer to the items",
    "other_type": "no page was of the wanted type. Check --type, start nearer to the items, or try --render scripted",
}


@dataclass
class SiteTally:
    for_listings: bool = False  # the crawl is for them, so that they count as its yield
    pages: int = 0
    items: Counter[str] = field(default_factory=Counter)  # exported, by `change`
    entries: Counter[str] = field(default_factory=Counter)  # of the listings that were read, by `change`
    skipped: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    incomplete: Counter[str] = field(default_factory=Counter)  # pages that were read, by what they lack
    low_confidence: int = 0
    hits: int = 0  # pages that gave an item, exported or unchanged
    misses: int = 0  # pages that should have
    given_up: int = 0  # links that looked like headlines, and were left out as a trap
    filled: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    alerts: list[str] = field(default_factory=list)

    def read(self, item: Item) -> None:
        read = (name for name, one in fields_of(item).items() if one.kind is not Kind.NOTE)
        fields = {name: getattr(item, name) not in (None, []) for name in read}
        self.filled[item.page_type].update({"of": 1} | {name: int(filled) for name, filled in fields.items()})
        self.low_confidence += any(item.confidence.get(name, 1) < LOW_CONFIDENCE for name in EXPECTED)
        self.hits += self.for_listings or not type_named(item.page_type).is_index

    @property
    def has_yielded(self) -> bool:
        return bool(self.hits or self.items or any(self.skipped[reason] for reason in (*KNOWN, *UNWANTED)))

    @property
    def has_given_up(self) -> bool:
        """Whether a first crawl has left out more promising links than it has read pages."""
        return self.given_up > self.pages and not any(self.skipped[reason] for reason in KNOWN)

    @property
    def likely_cause(self) -> str:
        """Of a crawl without items."""
        outcomes = self.dropped + self.skipped
        advised = (ADVICE[reason] for reason, _ in outcomes.most_common() if reason in ADVICE)
        return next(advised, "see the reasons of the dropped pages, and try `vbspider inspect` on one")

    @property
    def coverage(self) -> dict[str, dict[str, float]]:
        return {
            kind: {name: round(count / counts["of"], 3) for name, count in counts.items() if name != "of"}
            for kind, counts in self.filled.items()
        }

    @property
    def entry_counts(self) -> dict[str, int]:
        read = self.entries.total() - self.entries["gone"]
        return {"read": read} | {change: count for change, count in sorted(self.entries.items()) if change}

    def as_json(self) -> dict[str, Any]:
        return {
            "pages": self.pages,
            "items": self.items.total(),
            "changes": {change: count for change, count in self.items.items() if change},
            **({"entries": self.entry_counts} if self.entries else {}),
            "skipped": dict(self.skipped),
            "dropped": dict(self.dropped),
            **({"incomplete": dict(self.incomplete)} if self.incomplete else {}),
            "low_confidence": self.low_confidence,
            "coverage": self.coverage,
            "alerts": self.alerts,
        }
