"""Labels against what a browser shows: a theme's stylesheet may hide the place where a value was put."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from vbspider.blocks.tree import build_tree
from vbspider.datasets.labels import read_labels
from vbspider.datasets.snapshots import render_all

TEXTS = ("title", "sku", "brand", "description", "specs", "breadcrumbs", "rating", "review_count")
AMOUNTS = ("price", "regular_price")


def _squashed(text: str) -> str:
    """Without what shops write in their own ways: letter case, spaces, and the marks between digits."""
    return re.sub(r"[\W_]", "", text.casefold())


def _wanted(labels: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for record in (labels, *labels.get("entries", ())):
        for field in (*TEXTS, *AMOUNTS, "name"):
            values = record.get(field) or []
            for value in values.split("\n") if isinstance(values, str) else values:
                yield field, value.removesuffix(".00") if field in AMOUNTS else value


def unseen_labels(path: Path) -> Iterator[str]:
    pages = read_labels(path)
    for page, snapshot in zip(pages, render_all(pages), strict=True):
        if snapshot is None:
            yield f"{page.path}: cannot be laid out"
            continue
        tree, labels = build_tree(snapshot), page.record["labels"]
        shown = _squashed("".join(passage.text for passage in tree.passages if passage.font))
        for field, value in _wanted(labels):
            if _squashed(value) not in shown:
                yield f"{page.path}: {field} {value!r} does not show"
        if "image" in labels and labels["image"] not in {urljoin(page.url, one.source) for one in tree.pictures}:
            yield f"{page.path}: the image does not show"
