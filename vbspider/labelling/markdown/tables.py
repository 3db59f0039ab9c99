"""A table's cells on its grid, and the grid as text and as a Markdown table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from vbspider.blocks.model import Element
from vbspider.blocks.snapshot import HIDES
from vbspider.labelling.markdown.structure import Structure, whole_number

CELLS = ("td", "th")
WIDEST_SPAN = 50
LONGEST_REPEATED = 200  # characters of a cell that are written again in each row and column that it spans
SLOTS_PER_CELL = 20  # spans that would make a larger grid than this are ignored


class Slot(NamedTuple):
    cell: Element
    is_first: bool  # the top left of the places that its cell covers


Row = list[Slot | None]


def _rows(structure: Structure, parent: Element, depth: int = 0) -> Iterator[Element]:
    for child in structure.children(parent):
        if child.tag == "tr":
            yield child
        elif child.tag != "table" and depth < 3:
            yield from _rows(structure, child, depth + 1)


def _place(rows: Mapping[Element, list[Element]], most_slots: int) -> list[dict[int, Slot]] | None:
    """Each row's slots by column, as the HTML standard places them; None if there would be too many."""
    placed: list[dict[int, Slot]] = []
    for _, members in groupby(rows, lambda row: row.parent):
        group = list(members)
        slots: list[dict[int, Slot]] = [{} for _ in group]
        for at, row in enumerate(group):
            column = 0
            for cell in rows[row]:
                while column in slots[at]:
                    column += 1
                width = min(whole_number(cell, "colspan", 1) or 1, WIDEST_SPAN)
                height = min(whole_number(cell, "rowspan", 1) or len(group), len(group) - at)
                if (most_slots := most_slots - width * height) < 0:
                    return None
                for down in range(height):
                    for across in range(width):
                        slots[at + down].setdefault(column + across, Slot(cell, not down and not across))
                column += width
        placed += slots
    return placed


def grid(structure: Structure, table: Element, filled: Mapping[Element, object]) -> list[Row]:
    """The rows that have a filled cell, in the columns where some cell begins."""
    rows = {
        row: [one for one in structure.children(row) if one.tag in CELLS and (one in filled or not one.flags & HIDES)]
        for row in _rows(structure, table)
    }
    placed = _place(rows, SLOTS_PER_CELL * sum(map(len, rows.values())) + 1000)
    if placed is None:
        placed = [{at: Slot(cell, True) for at, cell in enumerate(cells)} for cells in rows.values()]
    placed = [row for row in placed if any(slot.is_first and slot.cell in filled for slot in row.values())]
    columns = sorted({column for row in placed for column, slot in row.items() if slot.is_first})
    ends = [max(row) + 1 for row in placed]
    return [[row.get(at) for at in columns[:end] if at < end] for row, end in zip(placed, ends, strict=True)]


def header_rows(rows: list[Row], filled: Mapping[Element, object]) -> int:
    """How many rows at the top are marked as headers. A row of one cell across the table ends them."""

    def is_header(row: Row) -> bool:
        cells = [slot.cell for slot in row if slot and slot.cell in filled]
        return all(
            one.tag == "th" or bool((tr := one.parent) and tr.parent and tr.parent.tag == "thead") for one in cells
        )

    count = 0
    for row in rows[:-1][:4]:
        if not is_header(row) or (count and len({slot.cell for slot in row if slot}) == 1):
            break
        count += 1
    return count


def column_names(headers: list[Row], width: int, texts: Mapping[Element, str]) -> list[str]:
    """Each column's headers from the top, as one name."""
    above = (dict.fromkeys(slot.cell for row in headers if at < len(row) and (slot := row[at])) for at in range(width))
    return [" ".join(filter(None, (texts.get(cell, "")[: 5 * LONGEST_REPEATED] for cell in cells))) for cells in above]


def as_lines(rows: list[Row], texts: Mapping[Element, str]) -> str:
    """A line for each row and a tab between columns. A cell is written once, in the first place that it covers."""
    lines = ("\t".join(texts.get(slot.cell, "") if slot and slot.is_first else "" for slot in row) for row in rows)
    return "\n".join(line.rstrip() for line in lines if line.strip())


def as_pipe_table(rows: list[Row], texts: Mapping[Element, str]) -> str:
    """Markdown has no spans, so a cell is repeated in each place that it covers, unless it fills its row."""

    def written(row: Row) -> list[str]:
        is_divider = len({slot.cell for slot in row if slot}) == 1
        shown = [(texts.get(slot.cell, ""), slot.is_first) if slot else ("", True) for slot in row]
        return [text if first or (not is_divider and len(text) <= LONGEST_REPEATED) else "" for text, first in shown]

    width, count = max(map(len, rows)), header_rows(rows, texts)
    top = [slot.cell.tag for slot in rows[0] if slot and slot.cell in texts]
    if count > 1:
        lines = [column_names(rows[:count], width, texts), *map(written, rows[count:])]
    elif not count and top[0] == "th" and "td" in top:  # its headers run down the side
        lines = [[], *map(written, rows)]
    else:
        lines = list(map(written, rows))
    lines[0] += [""] * (width - len(lines[0]))
    lines.insert(1, ["---"] * width)
    return "\n".join("| " + " | ".join(line + [""] * min(width - len(line), WIDEST_SPAN)) + " |" for line in lines)
