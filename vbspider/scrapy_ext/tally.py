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


@dataclass
class SiteTally:
    for_listings: bool = False  # the crawl is for them, so that they count as its yield
    pages: int = 0
    items: Counter[str] = field(default_factory=Counter)  # exported, by `change`
    entries: Counter[str] = field(default_factory=Counter)  # of the listings that were read, by `change`
    skipped: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    low_confidence: int = 0
    hits: int = 0  # pages that gave an item, exported or unchanged
    misses: int = 0  # pages that should have
    filled: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    alerts: list[str] = field(default_factory=list)

    def read(self, item: Item) -> None:
        read = (name for name, one in fields_of(item).items() if one.kind is not Kind.NOTE)
        fields = {name: getattr(item, name) not in (None, []) for name in read}
        self.filled[item.page_type].update({"of": 1} | {name: int(filled) for name, filled in fields.items()})
        self.low_confidence += any(item.confidence.get(name, 1) < LOW_CONFIDENCE for name in EXPECTED)
        self.hits += self.for_listings or not type_named(item.page_type).is_index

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
            "low_confidence": self.low_confidence,
            "coverage": self.coverage,
            "alerts": self.alerts,
        }
