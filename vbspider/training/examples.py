"""A labelled page as the scorers learn from it, and the altered copies that stretch a thin corpus."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import orjson

from vbspider.blocks.snapshot import Snapshot
from vbspider.blocks.tree import tree_from_layout
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Floats
from vbspider.labelling.text import squash
from vbspider.datasets.labels import LabelledPage
from vbspider.training.marked_comments import marked_comments
from vbspider.values.dates import read_date
from vbspider.values.prices import read_amount

FOLDS = 4
PART_TAGS = ("article", "main", "header", "footer", "aside", "nav", "section")
Layout = dict[str, Any]


@dataclass(eq=False)
class Example:
    page: LabelledPage
    reading: Reading
    copy: str = ""  # "bare", "nameless" or "plain"; empty for the page as it is
    weak: dict[str, Any] = field(default_factory=dict)  # labels taken from what the page declared
    targets: dict[str, Floats] = field(default_factory=dict)  # for each task, each row's: 1, 0 or NaN for unknown

    @property
    def page_type(self) -> str:
        return self.page.page_type or "news"

    @property
    def generated(self) -> bool:
        return bool(self.page.record.get("source") == "generated")

    @cached_property
    def fold(self) -> int:
        """By site, so that a held-out score is one on unseen sites."""
        return zlib.crc32(self.page.site.encode()) % FOLDS

    @cached_property
    def squashed(self) -> list[str]:
        return [squash(passage.text) for passage in self.reading.passages]


def _rename(layout: Layout, change: Callable[[str], str]) -> None:
    for table, column in (("boxes", 2), ("spans", 4), ("images", 4)):
        for row in layout[table]:
            row[column] = change(row[column])


def make_bare(layout: Layout) -> None:
    """Take away all that the publisher declares for machines."""
    layout["head"] = {"lang": layout["head"]["lang"], "base": layout["head"]["base"], "title": ""}
    _rename(layout, lambda names: names.partition(" @")[0])
    for span in layout["spans"]:
        if span[3] == "time" or re.match(r"\d{4}-\d\d-\d\dT", span[6]):
            span[6] = ""


def make_nameless(layout: Layout) -> None:
    """Turn class names and ids into digits, like a build tool's hashes, and the tags that name a part into `div`."""
    for box in layout["boxes"]:
        if box[1] in PART_TAGS:
            box[1] = "div"
    _rename(layout, lambda names: re.sub(r"(?<!\S)[^\s@]+", lambda found: f"{zlib.crc32(found[0].encode())}_", names))


def make_plain(layout: Layout) -> None:
    """Take away what a stylesheet says of prices, as on a page whose stylesheets did not load."""
    make_bare(layout)
    layout["fonts"] = [[16, 400, False, "rgb(0, 0, 0)", "start"] for _ in layout["fonts"]]
    for span in layout["spans"]:
        span[7:] = [span[7] and 16, span[8] if span[3] in ("del", "sup") else 0]


def _weak_labels(reading: Reading) -> dict[str, Any]:
    declared = reading.declared
    published = read_date(declared.first("published") or "", reading.now, reading.locale)
    found = {
        "publication_date": published and published.day and [published.day],
        "price": (price := read_amount(declared.first("price") or "")) and [str(price)],
        **{name: [claim.value for claim in declared.claims(name)] for name in ("sku", "brand", "availability")},
        "image": reading.address(declared.first("image")),
        **{name: declared.first(name) for name in ("journal", "doi")},
    }
    return {name: value for name, value in found.items() if value}


def examples(page: LabelledPage, snapshot: Snapshot, *, copies: bool = True) -> Iterator[Example]:
    """The page, a bare copy of it and one without class names. News is plentiful, so only some of it is copied."""

    def read(change: Callable[[Layout], None] | None) -> Reading | None:
        layout = orjson.loads(snapshot.layout)
        if change:
            change(layout)
        tree = tree_from_layout(layout)
        return Reading(tree, page.url, snapshot.fetched_at) if tree.passages else None

    if not (reading := read(None)):
        return
    real = page.record.get("source") != "generated"
    marked = marked_comments(reading) if copies and real else None
    shared = {} if marked is None else {"comments": marked}
    yield Example(page, reading, weak=shared)
    lot = zlib.crc32(page.url.encode()) % 100
    if copies and not real and page.page_type == "product" and (plain := read(make_plain)):
        yield Example(page, plain, "plain")
    thin = (
        page.page_type in ("product", "paper", "thread")
        or page.record.get("styled")
        or page.record.get("language") == "zh"
    )
    if copies and real and (thin or lot < 35) and (bare := read(make_bare)):
        yield Example(page, bare, "bare", shared | _weak_labels(reading))
    plenty = page.record.get("styled") or page.page_type in ("product", "thread") if real else lot < 40
    if copies and (plenty or marked or lot >= 85) and (nameless := read(make_nameless)):
        yield Example(page, nameless, "nameless", shared)
