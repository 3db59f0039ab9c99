"""Nests a text's passages and pictures in their lists, quotes and tables, and writes them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from vbspider.blocks.model import Element, Passage
from vbspider.blocks.snapshot import AFTER_BREAK, PREFORMATTED
from vbspider.labelling.markdown import code, tables
from vbspider.labelling.markdown.inline import as_markdown, as_paragraph, code_span, fence
from vbspider.labelling.markdown.notation import GAP, KIND_OF, Piece, PieceKind, as_text, read_pieces
from vbspider.labelling.markdown.pictures import picture_leaves
from vbspider.labelling.markdown.structure import HEADINGS, Leaf, Role, Structure, ancestors, whole_link
from vbspider.labelling.markdown.tabs import label_leaves
from vbspider.labelling.reading import Reading

MOST_IN_CELL = 4  # in a table without headers, a cell with more passages lays out the page, and holds no datum
SHORT_LINE = 100  # after a <br>, a longer line is a paragraph
HARD_BREAK = "  \n"  # without the spaces, Markdown runs the lines together


class Chunk(NamedTuple):
    """A block of the output."""

    text: str
    markdown: str
    gap: str = "\n\n"  # the Markdown between it and the block before


def _joined(chunks: Iterable[Chunk]) -> Chunk:
    chunks = list(chunks)
    marked = [part for one in chunks if one.markdown for part in (one.gap, one.markdown)]
    return Chunk("\n".join(one.text for one in chunks if one.text), "".join(marked[1:]))


def _prefixed(markdown: str, first: str, rest: str) -> str:
    top, *lines = markdown.split("\n")
    return "\n".join([first + top, *(rest + line if line else rest.rstrip() for line in lines)])


def _is_code(leaf: Leaf) -> bool:
    return bool(leaf.passage and leaf.passage.flags & PREFORMATTED)


class _Writer:
    def __init__(self, reading: Reading, structure: Structure) -> None:
        self._reading, self._structure = reading, structure
        self._unlinked: set[Passage] = set()  # the lines of a card that leave its link to the last

    def blocks(self, leaves: list[Leaf], depth: int = 0) -> Iterator[Chunk]:
        """`depth` containers of each leaf's path are already open."""
        last_list: Element | None = None
        for container, group in groupby(leaves, lambda leaf: leaf.path[depth] if depth < len(leaf.path) else None):
            run = list(group)
            role, element = container or (None, run[0].element)
            if role is Role.ITEM:
                number = self._structure.number(element)
                bullet = "- " if number is None else f"{number}. "
                text, markdown, _ = _joined(self.blocks(run, depth + 1))
                # Only a list that starts at 1 may interrupt a paragraph.
                is_nested = depth > 0 and run[0].path[depth - 1].role is Role.ITEM and last_list is None
                is_tight = element.parent is last_list or (is_nested and number in (None, 1))
                yield Chunk(
                    text, markdown and _prefixed(markdown, bullet, " " * len(bullet)), "\n" if is_tight else "\n\n"
                )
            elif role is Role.QUOTE:
                if self._structure.is_card(element):
                    self._unlinked.update(one.passage for one in run[:-1] if one.passage and whole_link(one.passage))
                text, markdown, _ = _joined(self.blocks(run, depth + 1))
                yield Chunk(text, markdown and _prefixed(markdown, "> ", "> "))
            elif role is Role.TABLE:
                yield from self._table(element, run, depth + 1)
            elif role is not None and not any(map(_is_code, run)):
                yield from self._title(role, element, run)
            else:
                yield from self._paragraphs(run)
            last_list = element.parent if role is Role.ITEM else None

    def _pieces(self, passage: Passage) -> list[Piece]:
        pieces = read_pieces(self._reading, passage)
        return [one._replace(href="") for one in pieces] if passage in self._unlinked else pieces

    def _title(self, role: Role, element: Element, leaves: list[Leaf]) -> Iterator[Chunk]:
        lines = [
            pieces for one in leaves if one.passage and not one.is_caption and (pieces := self._pieces(one.passage))
        ]
        pieces = [piece for line in lines for piece in (GAP, *line)][1:]
        marked = as_markdown(pieces, self._reading.address, emphasis=False)
        if role is Role.HEADING:
            marked = marked and "#" * HEADINGS[element.tag] + " " + re.sub(r"(?<!\S)#+$", r"\\\g<0>", marked)
        yield Chunk("\n".join(map(as_text, lines)), marked if role is Role.HEADING else marked and f"**{marked}**")
        yield from self._paragraphs([one for one in leaves if not one.passage or one.is_caption])

    def _paragraphs(self, leaves: list[Leaf]) -> Iterator[Chunk]:
        label, follows_text = "", False
        runs = _code_runs(leaves)
        for run, following in zip(runs, [*runs[1:], None], strict=False):
            leaf, passage = run[0], run[0].passage
            below = following[0].passage if following and _is_code(following[0]) else None
            if passage is None:
                if not leaf.is_icon:
                    yield Chunk(leaf.text, leaf.markdown)
            elif _is_code(leaf):
                lines = [one.passage for one in run if one.passage]
                text, language = code.joined_lines(lines), code.language(lines) or label
                ticks, label = fence(text, 3), ""
                yield Chunk(text, text and f"{ticks}{language}\n{text}\n{ticks}")
            elif below and (header := code.header_label(passage, below)) is not None:
                if code.LANGUAGE_NAME.fullmatch(header) and "." not in header:
                    label = header
                else:
                    yield Chunk(header, as_paragraph(as_markdown([Piece(header)], self._reading.address)))
            elif leaf.is_caption:
                marked = as_markdown(self._pieces(passage), self._reading.address, emphasis=False)
                yield Chunk("", marked and f"*{marked}*")
            else:
                pieces = self._pieces(passage)
                text = as_text(pieces)
                is_line = follows_text and bool(passage.flags & AFTER_BREAK) and len(text) < SHORT_LINE
                yield Chunk(text, self._paragraph(pieces), HARD_BREAK if is_line else "\n\n")
            follows_text = passage is not None and not _is_code(leaf) and not leaf.is_caption

    def _paragraph(self, pieces: list[Piece]) -> str:
        """A displayed formula stands in a paragraph of its own."""
        if PieceKind.FORMULA not in map(KIND_OF, pieces):
            return as_paragraph(as_markdown(pieces, self._reading.address))
        parts = []
        for _, group in groupby(pieces, lambda one: one.kind is PieceKind.FORMULA and one.text.startswith("$$")):
            run = list(group)
            run = run[run[0].text == " " : len(run) - (run[-1].text == " ")]
            parts.append(as_paragraph(as_markdown(run, self._reading.address)))
        return "\n\n".join(filter(None, parts))

    def _cell(self, leaves: list[Leaf], depth: int) -> Chunk:
        """A cell on one line. The items of a list are parted by <br>, the one tag that Markdown tables need."""
        texts, marked, begun = [], "", None
        for leaf in leaves:
            if leaf.passage is None:
                text, markdown = leaf.text, leaf.markdown
            elif _is_code(leaf):
                text = code.code_text(leaf.passage).strip()
                markdown = text and code_span(text).replace("|", "\\|")
            else:
                pieces = self._pieces(leaf.passage)
                text, markdown = as_text(pieces), as_markdown(pieces, self._reading.address, in_cell=True)
            item = next((one.element for one in reversed(leaf.path[depth:]) if one.role is Role.ITEM), None)
            if item and item is not begun:
                number = self._structure.number(item)
                markdown = ("- " if number is None else f"{number}. ") + markdown
            if text and not leaf.is_caption:
                texts.append(text)
            marked += ("<br>" if item is not begun else " ") * bool(marked and markdown) + markdown
            begun = item
        return Chunk(" ".join(texts), marked)

    def _table(self, table: Element, leaves: list[Leaf], depth: int) -> Iterator[Chunk]:
        cells: dict[Element, list[Leaf]] = defaultdict(list)
        outside: list[Leaf] = []
        for leaf in leaves:
            inside = [one for one in _up_to(leaf.element, table) if one.tag in tables.CELLS]
            (cells[inside[-1]] if inside else outside).append(leaf)
        is_note = depth > 1 and leaves[0].path[depth - 2].role is Role.QUOTE and len({one.parent for one in cells}) == 1
        rows = [] if is_note or self._lays_out(cells) else tables.grid(self._structure, table, cells)
        placed = {slot.cell for row in rows for slot in row if slot}
        headers = tables.header_rows(rows, cells)
        has_blocks = any(
            (one.passage and _is_code(one) and ("\n" in one.passage.text.strip() or code.is_line(one.passage)))
            or any(container.role is Role.TABLE for container in one.path[depth:])
            for one in leaves
        )
        if not rows or not placed.issuperset(cells) or (has_blocks and not headers):
            yield from self.blocks(leaves, depth)
            return
        yield from self.blocks(outside, depth)
        if has_blocks:
            yield from self._records(rows, headers, cells, depth)
            return
        for is_heading, group in groupby(rows, lambda row: self._is_heading(row, cells)):
            part = list(group)
            own = [slot.cell for row in part for slot in row if slot and slot.is_first and slot.cell in cells]
            if is_heading:
                yield from self.blocks([leaf for cell in own for leaf in cells[cell]], depth)
            else:
                written = {cell: self._cell(cells[cell], depth) for cell in own}
                text = tables.as_lines(part, {cell: one.text for cell, one in written.items()})
                yield Chunk(text, tables.as_pipe_table(part, {cell: one.markdown for cell, one in written.items()}))

    def _lays_out(self, cells: dict[Element, list[Leaf]]) -> bool:
        """Whether a table only puts things in their places: it has one column of text, or long cells and no header."""
        worded = [cell for cell, leaves in cells.items() if any(one.passage and not one.is_caption for one in leaves)]
        widths = Counter(cell.parent for cell in worded)
        if len(worded) == len(widths):
            return True
        return not any(cell.tag == "th" for cell in worded) and any(
            cell.last - cell.first > MOST_IN_CELL or (widths[cell.parent] > 1 and self._structure.holds_heading(cell))
            for cell in worded
        )

    def _is_heading(self, row: tables.Row, cells: dict[Element, list[Leaf]]) -> bool:
        filled = {slot.cell for slot in row if slot and slot.cell in cells}
        return len(filled) == 1 and self._structure.holds_heading(filled.pop())

    def _records(
        self, rows: list[tables.Row], headers: int, cells: dict[Element, list[Leaf]], depth: int
    ) -> Iterator[Chunk]:
        """A table whose cells hold blocks of code or tables: each cell in turn, under the name of its column."""
        top = {slot.cell: self._cell(cells.get(slot.cell, []), depth) for row in rows[:headers] for slot in row if slot}
        yield Chunk(tables.as_lines(rows[:headers], {cell: one.text for cell, one in top.items()}), "")
        plain = {cell: as_markdown([Piece(one.text)], self._reading.address) for cell, one in top.items()}
        names = tables.column_names(rows[:headers], max(map(len, rows)), plain)
        for row in rows[headers:]:
            for name, slot in zip(names, row, strict=False):
                if slot and slot.is_first and slot.cell in cells:
                    yield Chunk("", name and f"**{name}**")
                    yield from self.blocks(cells[slot.cell], depth)


def _up_to(element: Element, outer: Element) -> Iterator[Element]:
    for one in ancestors(element):
        if one is outer:
            return
        yield one


def _code_runs(leaves: list[Leaf]) -> list[list[Leaf]]:
    """Each leaf by itself, but the lines of one block of code together."""
    runs = [[leaf] for leaf in leaves[:1]]
    for before, leaf in pairwise(leaves):
        above, line = before.passage, leaf.passage
        if above and line and code.is_line(above) and code.is_line(line) and line.index - above.index <= 3:
            runs[-1].append(leaf)
        else:
            runs.append([leaf])
    return runs


def write(reading: Reading, passages: Sequence[Passage]) -> tuple[str, str]:
    """The text, a line to each paragraph, list item or table row; and the Markdown, which also has the pictures."""
    passages = [one for one in passages if not code.is_gutter(one, reading.passages)]
    if not passages:
        return "", ""
    structure = Structure(reading.tree, passages)
    labels, strips = label_leaves(reading.tree, structure, passages)
    chosen = [Leaf(one.element, one.index, one) for one in passages if one not in strips]
    leaves = [*labels, *picture_leaves(reading, passages), *chosen]
    leaves.sort(key=lambda leaf: (leaf.position, leaf.passage is not None))
    for leaf in leaves:
        leaf.path = structure.path(leaf.element)
    text, markdown, _ = _joined(_Writer(reading, structure).blocks(leaves))
    return text, markdown
