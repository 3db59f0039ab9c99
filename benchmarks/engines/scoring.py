"""Compares a crawl's items with what the site holds. It knows nothing of engines."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from difflib import SequenceMatcher
from typing import Any
from urllib.parse import unquote, urlsplit

Item = Mapping[str, Any]
Expected = Mapping[str, Mapping[str, object]]  # the main fields of each thing, by its path

TEXTS = {"content", "description", "posts.content"}
PRICES = {"price", "regular_price"}
MIN_OVERLAP = 0.9
TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
STRAIGHT_MARKS = str.maketrans("‘’“”–—", "''\"\"--")  # engines curl the quotes that they are given


@dataclass(frozen=True)
class Fault:
    kind: str  # missing, junk, duplicate, field, change, or a request that was not to be made
    address: str
    expected: object = None
    got: object = None
    field: str = ""


@dataclass
class Score:
    due: int  # things, or on a later night edits
    found: int = 0
    fields: int = 0
    faults: list[Fault] = field(default_factory=list)

    def count(self, kind: str) -> int:
        return sum(fault.kind == kind for fault in self.faults)

    @property
    def share_right(self) -> float:
        return 1 - self.count("field") / self.fields if self.fields else 0.0


def page_path(url: str) -> str:
    """The part of an address that tells which thing it shows.

    >>> page_path("http://127.0.0.1:8000/caf%C3%A9/index.html?post=3")
    '/café'
    """
    return unquote(urlsplit(url.replace("/#/", "/", 1)).path).removesuffix("index.html").rstrip("/")


def score_night(items: Iterable[Item], expected: Expected, changes: Mapping[str, str] | None = None) -> Score:
    """Score one night. `changes` has the `change` that is due at each path; without it, every thing is due as new."""
    due = dict.fromkeys(expected, "new") if changes is None else changes
    paths = {page_path(path): path for path in [*expected, *due]}
    score, seen = Score(len(due)), Counter[str]()
    for item in sorted(items, key=lambda item: len(item["url"])):  # of duplicates, the plainest address is judged
        url, path = item["url"], paths.get(page_path(item["url"]))
        if path is None:
            score.faults.append(Fault("junk", url, got=item.get("title") or item.get("name")))
            continue
        seen[path] += 1
        if seen[path] > 1:
            score.faults.append(Fault("duplicate", url, expected=path))
        elif item.get("change") != due.get(path):
            got = " ".join([str(item.get("change")), *(item.get("changed_fields") or [])])
            score.faults.append(Fault("change", url, due.get(path), got))
        else:
            score.found += 1
            if due[path] != "gone":
                _score_fields(score, item, path, expected[path])
    score.faults += [Fault("missing", path, change) for path, change in due.items() if not seen[path]]
    return score


def score_listings(items: Iterable[Item], now: Expected, earlier: Expected, requested: Iterable[str]) -> Score:
    """Score a crawl for listings by its entries. An edit is due if it shows in a listing."""
    changes = dict.fromkeys(earlier.keys() - now.keys(), "gone")
    changes |= {path: "changed" if path in earlier else "new" for path in now if now[path] != earlier.get(path)}
    entries = (entry | {"url": entry["url"] or item["url"]} for item in items for entry in item["entries"])
    score = score_night((entry for entry in entries if entry["change"] != "unchanged"), now, changes)
    own_pages = set(map(page_path, now))
    score.faults += [Fault("request", path) for path in requested if page_path(path) in own_pages]
    return score


def _score_fields(score: Score, item: Item, path: str, expected: Mapping[str, object]) -> None:
    if urlsplit(item["url"]).query:
        score.fields += 1
        score.faults.append(Fault("field", item["url"], path, item["url"], "url"))
    for name, wanted in expected.items():
        outer, _, inner = name.partition(".")
        got = [post.get(inner) for post in item.get(outer) or []] if inner else item.get(name)
        if wanted or got:  # a field that is rightly empty earns nothing
            score.fields += 1
            if not is_right(name, wanted, got):
                score.faults.append(Fault("field", item["url"], wanted, got, name))


def is_right(name: str, wanted: Any, got: Any) -> bool:
    if not wanted or not got:
        return False
    if isinstance(wanted, list):
        return len(wanted) == len(got) and all(is_right(name, *pair) for pair in zip(wanted, got, strict=True))
    if name in PRICES:
        return Decimal(wanted) == Decimal(got)
    wanted, got = _plain(wanted), _plain(got)
    if name in TEXTS:
        return SequenceMatcher(None, TOKEN.findall(wanted), TOKEN.findall(got), autojunk=False).ratio() >= MIN_OVERLAP
    return wanted == got


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(STRAIGHT_MARKS).split())
