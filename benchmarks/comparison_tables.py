"""Scores of items against labelled pages, as Markdown tables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from vbspider.datasets.labels import LabelledPage
from vbspider.datasets.measures import score, tally_page

Items = Mapping[str, Mapping[str, Any]]  # by the page's address


def table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Under a heading, with each float to three places."""
    lines = [
        " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row) for row in (head, *rows)
    ]
    head_line, *body = (f"| {line} |" for line in lines)
    return "\n".join([f"### {title}", "", head_line, "|" + "---|" * len(head), *body, ""])


def f1(pages: Sequence[LabelledPage], items: Items) -> dict[str, float]:
    """Each labelled field's F1. A page without an item is a miss."""
    scores = score(tally_page(page.labels, None, items.get(page.url, {})) for page in pages)
    return {field: float(one.f1) for field, one in scores.items()}


def heads(pages: Sequence[LabelledPage], fields: Sequence[str]) -> dict[str, str]:
    """For each of the fields that some page has labelled, its name with the number of those pages."""
    scores = score(tally_page(page.labels, None, {}) for page in pages)
    return {
        field: f"{field.removeprefix('publication_')} ({scores[field].pages})" for field in fields if field in scores
    }


def compare(
    title: str, pages: Sequence[LabelledPage], fields: Sequence[str], runs: Mapping[str, Sequence[Items]]
) -> str:
    """A row for each extractor. Where it has two runs, a cell has both."""
    columns, rows = heads(pages, fields), []
    for name, own in runs.items():
        scores = [f1(pages, items) for items in own]
        rows.append([name, *(" → ".join(f"{one[field]:.3f}" for one in scores) for field in columns)])
    return table(title, ["", *columns.values()], rows)
