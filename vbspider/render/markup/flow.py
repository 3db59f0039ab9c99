"""Where things would stand on an unstyled page: blocks are stacked, lines wrap, and a row's cells stand side by side.

Text is measured by its length, so a box is near to a browser's, and seldom the same.
"""

from __future__ import annotations

from vbspider.blocks.geometry import Box
from vbspider.render.markup.styles import Style, TextStyle

WIDTH, HEIGHT = 1280, 900  # of the window
NARROWEST = 40  # pixels that a box keeps, however deeply it is indented
CELL_ROOM = 120  # pixels that a cell leaves for the next
CELL_SPACING = 4
WIDE_SHARE = 0.6  # of a letter's width, for each byte that UTF-8 adds: an ideograph is as wide as its font is large

Outer = tuple[int, int, int, int, int, int]  # the flow around a box: its edges, height, gap, reach and count of tops


class Flow:
    __slots__ = ("cell_left", "gap", "left", "line", "reach", "right", "row_bottom", "tops", "x", "y")

    def __init__(self) -> None:
        self.left, self.right = 0, WIDTH  # of the current box
        self.y = 0  # the bottom of what is placed
        self.gap = 0  # the margin that is owed below it: margins that meet collapse into the largest
        self.x = self.line = 0  # the width and height of the pictures on the open line
        self.reach = 0  # how far to the right the current box is filled
        self.tops: list[int] = []  # of each line, so that a box begins where its first does
        self.cell_left = self.row_bottom = 0

    def text(self, text: str, style: TextStyle, pre: bool) -> Box:
        top = self._open_line()
        left, room = self.left, self.right - self.left
        if pre:
            rows = text.split("\n")
            lines, width = len(rows), min(int(max(map(len, rows)) * style.letter), room)
        else:
            letters = len(text) if text.isascii() else len(text) + _wide_bytes(text) * WIDE_SHARE
            lines, width = 1, int(letters * style.letter) + 1
            if width > room:
                lines, width = width // room + 1, room
            elif "center" in style.alignment:
                left += (room - width) // 2
            elif self.x + width <= room:
                left += self.x
        if self.line > style.line:  # it stands on the baseline of the pictures beside it
            top += self.line - style.line
        self.y = bottom = top + lines * style.line
        self.x = self.line = 0
        if self.left + width > self.reach:
            self.reach = self.left + width
        return left, top, left + width, bottom

    def picture(self, width: int, height: int) -> Box:
        if self.x and self.left + self.x + width > self.right:
            self.end_line()
        top, left = self._open_line(), self.left + self.x
        self.x, self.line = self.x + width, max(self.line, height)
        self.reach = max(self.reach, left + width)
        return left, top, left + width, top + height

    def skip(self, height: int) -> None:
        """An empty line, or a rule."""
        self.y += self.gap + max(height, self.line)
        self.gap = self.x = self.line = 0

    def end_line(self) -> None:
        self.y += self.line
        self.x = self.line = 0

    def enter(self, style: Style) -> Outer:
        if self.line:
            self.end_line()
        outer = self.left, self.right, self.y, self.gap, self.reach, len(self.tops)
        if style.above > self.gap:
            self.gap = style.above
        if style.before or style.after or style.width is not None:
            self.left = min(self.left + style.before, self.right - NARROWEST)
            right = self.right - style.after if style.width is None else self.left + style.width
            self.right = max(right, self.left + (NARROWEST if style.width is None else 1))
        self.reach = self.left
        return outer

    def leave(self, style: Style, outer: Outer) -> Box:
        if self.line:
            self.end_line()
        left, right = self.left, self.right
        self.left, self.right, y, gap, reach, count = outer
        top = self.tops[count] if len(self.tops) > count else self.y
        if style.height is not None and (style.clips or top + style.height > self.y):
            self.y = top + max(style.height, 0)
        if style.placed or style.display == "table":  # as wide as what it holds
            right = max(self.reach, left) if style.width is None else right
        box = left, top, right, self.y
        if style.placed:
            self.y, self.gap, self.reach = y, gap, reach
            del self.tops[count:]
        else:
            if style.below > self.gap:
                self.gap = style.below
            if reach > self.reach:
                self.reach = reach
        return box

    def begin_row(self) -> tuple[int, int]:
        """Gives the state of the row around, for `end_row`."""
        outer = self.cell_left, self.row_bottom
        self.cell_left, self.row_bottom = self.left, self._open_line()
        return outer

    def end_row(self, outer: tuple[int, int]) -> None:
        self.y = max(self.y, self.row_bottom) + CELL_SPACING
        self.cell_left, self.row_bottom = outer

    def enter_cell(self, is_last: bool) -> Outer:
        outer = self.left, self.right, self.y, self.gap, self.reach, len(self.tops)
        self.reach = self.left = max(min(self.cell_left, self.right - NARROWEST), self.left)
        self.right = max(self.right - (0 if is_last else CELL_ROOM), self.left + NARROWEST)
        return outer

    def leave_cell(self, outer: Outer) -> Box:
        self.end_line()
        box = self.left, outer[2], self.reach, self.y
        self.cell_left, self.row_bottom = self.reach + CELL_SPACING, max(self.row_bottom, self.y)
        self.left, self.right, self.y, self.gap, reach, _ = outer
        self.reach = max(self.reach, reach)
        return box

    def _open_line(self) -> int:
        self.y = top = self.y + self.gap
        self.gap = 0
        self.tops.append(top)
        return top


def _wide_bytes(text: str) -> int:
    """The bytes that UTF-8 adds, unless most letters take two or fewer: those scripts are no wider than Latin."""
    added = len(text.encode(errors="replace")) - len(text)
    return added if added > len(text) else 0
