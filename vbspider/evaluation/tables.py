"""An evaluation's figures as tables, for the terminal and for the HTML page alike."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote

from vbspider.evaluation.results import BANDS, GROUPS
from vbspider.report.document import document

Figures = Mapping[str, Any]
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a page's text must not steer the terminal
SCORE_HEAD = ["field", "n", "precision", "recall", "F1", "95% interval"]


@dataclass
class FigureTable:
    title: str
    head: list[str]
    rows: list[list[str]]
    bars: list[list[float]] = field(default_factory=list)  # for each row a share to plot, then its interval
    curves: Figures = field(default_factory=dict)
    links: list[str | None] = field(default_factory=list)  # for each row, its report
    folded: bool = False


def _share(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _scores(title: str, groups: Figures, by: str | None = None) -> FigureTable:
    table = FigureTable(title, [by, *SCORE_HEAD] if by else SCORE_HEAD, [], folded=by in ("language", "site"))
    for group, fields in groups.items():
        for name, row in fields.items():
            rates = [_share(row[rate]) for rate in ("precision", "recall", "f1")]
            table.rows.append(
                [group] * bool(by) + [name, str(row["n"]), *rates, "–".join(map(_share, row["interval"] or ()))]
            )
            table.bars.append([row["f1"], *(row["interval"] or ())])
    return table


def _agreement(title: str, fields: Figures) -> FigureTable:
    rows = [[name, str(row["n"]), _share(row["share"])] for name, row in fields.items()]
    return FigureTable(title, ["field", "n", "agree"], rows, [[row["share"]] for row in fields.values()])


def _calibration(fields: Figures) -> FigureTable:
    rows = []
    for name, bands in fields.items():
        cells = {band["band"][0]: f"{band['right']:.2f} ({band['n']})" for band in bands}
        rows.append([name, *(cells.get(low, "") for low in BANDS[:-1])])
    head = ["field", *(f"{low:g}–{high:g}" for low, high in pairwise(BANDS))]
    return FigureTable("Calibration: share right (answers) by confidence", head, rows, curves=fields)


def _redesign(before: Figures, redesign: Figures) -> Iterator[FigureTable]:
    rows = []
    for group, fields in {"all": before["fields"], **before["by"]["type"]}.items():
        after = redesign["by_type"].get(group, redesign["fields"])
        for name in (name for name in fields if name in after):
            old, new = fields[name]["f1"], after[name]["f1"]
            rows.append([group, name, str(fields[name]["n"]), _share(old), _share(new), f"{new - old:+.3f}"])
    title = f"F1 after a redesign ({redesign['looks_kept']:.1%} of the text kept its place and font)"
    yield FigureTable(title, ["type", "field", "n", "before", "after", "change"], rows)
    yield _agreement("Consistency across the redesign", redesign["agreement"])


def _completeness(found: Figures) -> FigureTable:
    rows = [
        [name, "" if found[key] is None else f"{found[key]:.4f}", ""]
        for name, key in (("visible text", "text"), ("labelled values", "values"))
    ]
    rows += [
        [f"lost: {one['cause']}", f"{one['share']:.4f}", f"{one['example'][:50]} ({one['url']})"]
        for one in found["lost"]
    ]
    return FigureTable("Visual-feature completeness", ["of", "share", "example"], rows)


def _fault(fault: Figures) -> str:
    if "label" not in fault:
        return f"{fault['field']} {fault['f1']:.2f}"
    answer, label = (
        "; ".join(map(str, one)) if isinstance(one, list) else str(one or "")
        for one in (fault["answer"], fault["label"])
    )
    return f"{fault['field']} “{answer[:30]}” for “{label[:30]}”"


def tables(figures: Figures, by: Collection[str]) -> Iterator[FigureTable]:
    counts = f"{figures['pages']} pages of {figures['sites']} sites, {figures['without_item']} without an item"
    yield _scores(counts + (", without declared metadata" if figures["bare"] else ""), {"": figures["fields"]})
    for name in by:
        yield _scores(f"By {name}", figures["by"][name], name)
    yield _calibration(figures["calibration"])
    yield _agreement("Consistency with declared values", figures.get("declared", {}))
    if "redesign" in figures:
        yield from _redesign(figures, figures["redesign"])
    if "completeness" in figures:
        yield _completeness(figures["completeness"])
    worst = figures["worst"]
    rows = [[f"{row['loss']:.2f}", row["url"], ", ".join(map(_fault, row["faults"]))] for row in worst]
    yield FigureTable("Worst pages", ["F1 lost", "page", "faults"], rows, links=[row["report"] for row in worst])


def as_text(figures: Figures, by: Collection[str]) -> str:
    parts = []
    for table in tables(figures, by):
        rows = [table.head, *table.rows]
        if table.links:  # too wide for columns
            lines = []
            for (loss, url, faults), link in zip(table.rows, table.links, strict=True):
                lines += [f"{loss}  {url}", *(f"      {part}" for part in (faults, link) if part)]
        else:
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        if table.rows:
            parts.append("".join(CONTROL.sub(" ", line) + "\n" for line in [table.title, *lines]))
    return "\n".join(parts)


def as_html(figures: Figures, folder: Path) -> str:
    """For a file in `folder`, from which the links to reports lead."""
    shown = [table for table in tables(figures, GROUPS) if table.rows]
    for table in shown:
        table.links = [link and "./" + quote(Path(os.path.relpath(link, folder)).as_posix()) for link in table.links]
    return document("evaluation.html", ["evaluation.js"], shown)
