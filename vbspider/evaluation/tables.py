"""An evaluation's figures as tables, for the terminal and for the HTML page alike."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote

from vbspider.evaluation.results import BANDS, GROUPS
from vbspider.report import values
from vbspider.report.document import document

Figures = Mapping[str, Any]
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a page's text must not steer the terminal
BRIEF = 60  # characters of a value in the list of the worst pages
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
    failing: Mapping[str, int] = field(default_factory=dict)  # for each field of its rows, on how many pages it fails
    failures_of: str | None = None  # the field whose failing pages it lists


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


def _side(fault: Figures, side: str) -> str:
    value = fault[side]
    return "\n".join(value) if fault.get("differences_only") else values.as_text(value) or "nothing"


def _brief(text: str) -> str:
    return text if len(text) <= BRIEF else text[:BRIEF] + "…"


def _fault(fault: Figures) -> str:
    if fault.get("differences_only"):
        return f"{fault['field']} {fault['f1']:.2f}"
    answer, label = (_brief(_side(fault, side)) for side in ("answer", "label"))
    return f"{fault['field']} “{answer}” for “{label}”"


def _failures(name: str, faults: Sequence[Figures]) -> FigureTable:
    is_partial = any(fault.get("differences_only") for fault in faults)
    return FigureTable(
        f"{name}: {len(faults)} failing page{'s' * (len(faults) != 1)}" + (", only what differs" * is_partial),
        ["F1", "page", "expected", "got"],
        [[f"{one['f1']:.2f}", one["url"], _side(one, "label"), _side(one, "answer")] for one in faults],
        links=[one["report"] for one in faults],
        failures_of=name,
    )


def tables(figures: Figures, by: Collection[str]) -> Iterator[FigureTable]:
    counts = f"{figures['pages']} pages of {figures['sites']} sites, {figures['without_item']} without an item"
    overall = _scores(counts + (", without declared metadata" if figures["bare"] else ""), {"": figures["fields"]})
    yield replace(overall, failing={name: len(faults) for name, faults in figures["failures"].items()})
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
    for name, faults in figures["failures"].items():
        yield _failures(name, faults)


def _lines(table: FigureTable) -> Iterator[str]:
    if not table.links:
        rows = [table.head, *table.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    for (score, url, *cells), link in zip(table.rows, table.links, strict=False):  # too wide for columns
        yield f"{score}  {url}"
        for head, cell in zip(table.head[2:], cells, strict=True):
            for number, line in enumerate(cell.splitlines()):
                yield f"      {'' if number else head:<10}{line}" if table.failures_of else f"      {line}"
        if link:
            yield f"      {link}"


def as_text(figures: Figures, by: Collection[str], fields: Collection[str] = ()) -> str:
    """With the failing pages of `fields`."""
    shown = [table for table in tables(figures, by) if table.rows and table.failures_of in (None, *fields)]
    parts = ["".join(CONTROL.sub(" ", line) + "\n" for line in [table.title, *_lines(table)]) for table in shown]
    if figures["failures"] and not fields:
        parts.append("To list a field's failing pages, with expected beside got, add --field NAME.\n")
    return "\n".join(parts)


def as_html(figures: Figures, folder: Path) -> str:
    """For a file in `folder`, from which the links to reports lead."""
    shown = [table for table in tables(figures, GROUPS) if table.rows]
    for table in shown:
        table.links = [link and "./" + quote(Path(os.path.relpath(link, folder)).as_posix()) for link in table.links]
    return document("evaluation.html", ["evaluation.js"], shown)
