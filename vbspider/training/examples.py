"""A labelled page as the scorers learn from it, and the altered copies that stretch a thin corpus."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import orjson

from vbspider.blocks.layout import Layout
from vbspider.blocks.snapshot import Snapshot
from vbspider.blocks.tree import tree_from_layout
from vbspider.datasets.altered_copies import make_bare, make_nameless, make_plain
from vbspider.datasets.declared_labels import declared_labels
from vbspider.datasets.labels import LabelledPage
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Floats
from vbspider.labelling.text import squash
from vbspider.render.markup.renderer import lay_out
from vbspider.saved import read_page
from vbspider.schema.fields import Kind
from vbspider.schema.page_types import LABELS, UNTYPED
from vbspider.training.declared_trails import declared_trail
from vbspider.training.marked_comments import marked_comments

FOLDS = 4


@dataclass(eq=False)
class Example:
    page: LabelledPage
    reading: Reading
    copy: str = ""  # "bare", "nameless", "plain" or "markup"; empty for the page as it is
    weak: dict[str, Any] = field(default_factory=dict)  # labels taken from what the page declared
    targets: dict[str, Floats] = field(default_factory=dict)  # for each task, each row's: 1, 0 or NaN for unknown

    @property
    def page_type(self) -> str:
        return self.page.page_type or UNTYPED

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


def _weak_labels(reading: Reading) -> dict[str, Any]:
    """What the page declares stands in for missing labels. Declared titles and authors are too often wrong."""
    labels: dict[str, Any] = {}
    for name, values in declared_labels(reading.declared, reading.now, reading.locale).items():
        field = LABELS[name]
        if field.kind is Kind.IMAGE:
            labels[name] = reading.address(values[0])
        elif field.kind is not Kind.NAMES and name != "title":
            labels[name] = values if field.spellings or field.kind is Kind.AVAILABILITY else values[:1]
    return {name: value for name, value in labels.items() if value}


def examples(page: LabelledPage, snapshot: Snapshot, *, copies: bool = True) -> Iterator[Example]:
    """The page, and copies of it: bare, without class names, and laid out from its markup alone.

    News is plentiful, so only some of it is copied.
    """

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
    shared: dict[str, Any] = {} if marked is None else {"comments": marked}
    if copies and real and page.page_type != "product" and (trail := declared_trail(reading)) is not None:
        shared["breadcrumbs"] = trail  # only products have this label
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
    # A page without stylesheets lays out much the same with no browser, so it needs no such copy.
    if copies and (page.record.get("styled") if real else lot % 6 == 0):
        tree = tree_from_layout(lay_out(read_page(page.path, page.url, root=page.root).html))
        if tree.passages:
            yield Example(page, Reading(tree, page.url, snapshot.fetched_at), "markup", shared)
