"""What a run made of one site, and whether that has collapsed against the site's own past."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from vbspider.schema.items import Item

# The fields that a page of a type should have. Others, such as a sale's old price, come and go.
CORE = ("title", "content", "authors", "publication_date", "name", "price", "currency", "abstract", "doi", "posts")
NOT_READ = ("url", "page_type", "confidence", "raw", "extra", "fetched_at", "model_version", "change", "previous_price")
LOW_CONFIDENCE = 0.5
SAMPLE = 5  # fewer pages than this show nothing
COLLAPSE = 0.5  # of the usual share
USUAL = 0.6  # a field that a site gives less often than this is not missed
MEMORY = 500  # pages: the past counts for no more

Past = dict[str, dict[str, float]]  # for the yield and each page type: "of" many pages, how many had what


@dataclass
class SiteTally:
    pages: int = 0
    items: Counter[str] = field(default_factory=Counter)  # exported, by `change`
    skipped: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    low_confidence: int = 0
    hits: int = 0  # pages that gave an item, exported or unchanged
    misses: int = 0  # pages that should have
    filled: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    alerts: list[str] = field(default_factory=list)

    def read(self, item: Item) -> None:
        fields = {name: value not in (None, []) for name, value in vars(item).items() if name not in NOT_READ}
        self.filled[item.page_type].update({"of": 1} | {name: int(filled) for name, filled in fields.items()})
        self.low_confidence += any(item.confidence.get(name, 1) < LOW_CONFIDENCE for name in CORE)
        self.hits += item.page_type not in ("listing", "other")

    @property
    def coverage(self) -> dict[str, dict[str, float]]:
        return {
            kind: {name: round(count / counts["of"], 3) for name, count in counts.items() if name != "of"}
            for kind, counts in self.filled.items()
        }

    def as_json(self) -> dict[str, Any]:
        return {
            "pages": self.pages,
            "items": self.items.total(),
            "changes": {change: count for change, count in self.items.items() if change},
            "skipped": dict(self.skipped),
            "dropped": dict(self.dropped),
            "low_confidence": self.low_confidence,
            "coverage": self.coverage,
            "alerts": self.alerts,
        }

    def judge(self, past: Past, *, whole: bool) -> None:
        """`whole`: this process saw the site's crawl from start to end."""
        signs_of_life = self.hits + sum(self.skipped[reason] for reason in ("known", "too_old", "empty_index"))
        if whole and past.get("yield", {}).get("items") and not signs_of_life:
            self.alerts.append("no item was found, new or known")
        for kind, now in self._figures().items():
            then = past.get(kind, {})
            if min(now["of"], then.get("of", 0)) < SAMPLE or self.alerts:
                continue
            for name in ("items",) if kind == "yield" else CORE:
                share, usual = now.get(name, 0) / now["of"], then.get(name, 0) / then["of"]
                if share < COLLAPSE * usual and (kind == "yield" or usual >= USUAL):
                    what = "the yield" if kind == "yield" else f"the coverage of {name}"
                    self.alerts.append(f"{what} fell from {usual:.0%} to {share:.0%}")

    def added_to(self, past: Past) -> Past:
        merged = dict(past)
        for kind, now in self._figures().items():
            then = past.get(kind, {})
            weight = min(1, MEMORY / (then.get("of") or 1))
            merged[kind] = {name: then.get(name, 0) * weight + now.get(name, 0) for name in then | now}
        return merged

    def _figures(self) -> Past:
        figures: Past = {"yield": {"of": self.hits + self.misses, "items": self.hits}}
        return figures | {kind: {name: n[name] for name in ("of", *CORE)} for kind, n in self.filled.items()}
