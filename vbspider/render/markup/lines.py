"""Collecting text into passages, with the spans of the inline elements within them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from vbspider.blocks import snapshot
from vbspider.blocks.layout import Rows
from vbspider.blocks.snapshot import AFTER_BREAK, AFTER_RULE, HIDDEN, LOWERED, PREFORMATTED, RAISED, STRUCK, TRANSPARENT
from vbspider.blocks.tree import ASTRAL
from vbspider.render.markup.dom import SPACE, Attributes, names
from vbspider.render.markup.flow import Flow
from vbspider.render.markup.styles import Font, Style
from vbspider.render.vocabulary import WORDS

INK = re.compile(r"[^\s\u200b-\u200d\ufeff]")
DIGIT, NUMBERS = re.compile(r"[0-9]"), re.compile(r"[0-9\s.:|]+")
TOGGLING = frozenset(WORDS["toggling"])
TAG_FLAGS = {"del": STRUCK, "s": STRUCK, "strike": STRUCK, "sup": RAISED, "sub": LOWERED}
MOST_OPEN = 24  # spans around the end of a passage: old pages leave hundreds of <font> open
SHORT = 40  # characters of a span that may be a price or a date


@dataclass(slots=True)
class Inline:
    """An inline element that is open."""

    tag: str
    given: Attributes
    style: Style | None  # None where it is hidden
    around: Style | None
    start: int


class OpenPassage:
    """The passage that is being collected."""

    __slots__ = ("index", "inline", "length", "most", "parts", "row", "space", "style", "unseen")

    def __init__(self, row: list[Any], index: int) -> None:
        self.row, self.index = row, index
        self.parts: list[str] = []
        self.length = self.most = 0
        self.space = self.inline = False
        self.style: Style | None = None  # of its longest text
        self.unseen: tuple[Style, int] | None = None  # the style around that text, if it is unseen, and its length

    def add(self, text: str) -> None:
        self.parts.append(text)
        self.length += len(text)

    def since(self, start: int) -> str:
        tail, wanted = [], self.length - start
        if wanted == len(self.parts[-1]):
            return self.parts[-1]
        for part in reversed(self.parts):
            if wanted <= 0:
                break
            tail.append(part[-wanted:])
            wanted -= len(part)
        return "".join(reversed(tail))


class Lines:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.passages: Rows = []
        self.spans: Rows = []
        self.fonts: dict[Font, int] = {}
        self.run: OpenPassage | None = None
        self.open: list[Inline] = []  # outermost first
        self.hrefs: list[str] = []  # of the links that are open
        self.ink = self.link_ink = 0  # characters of text, and of those in links
        self.after_break = self.after_rule = False
        self.indent = ""  # of the first line of code, until its passage begins

    def add_text(self, text: str, style: Style | None, box: int, pre: bool) -> None:
        """`style` is None for hidden text."""
        run = self.run
        if not text.isprintable() or "  " in text:  # any space but the plain one is unprintable
            text = text.replace("\xad", "")  # a soft hyphen is no part of its word
            if not pre:
                text = _collapsed(text)
        if not pre and text[:1] == " " and (run is None or run.space):
            text = text[1:]
        if not text:
            return
        if run is None:
            if pre and not INK.search(text):
                self.indent = (self.indent + text).rpartition("\n")[2]
                return
            flags = (0 if style else HIDDEN) | (PREFORMATTED if pre else 0)
            flags |= (AFTER_BREAK if self.after_break else 0) | (AFTER_RULE if self.after_rule else 0)
            run = self.run = OpenPassage([box, "", 0, 0, 0, 0, -1, flags], len(self.passages))
            self.passages.append(run.row)
            if pre and self.indent:
                run.add(self.indent)
            for inline in self.open:
                inline.start = 0
            self.indent, self.after_break, self.after_rule = "", False, False
        length = len(text)
        run.parts.append(text)
        run.length += length
        run.space = text[-1] == " "
        self.ink += length
        if self.hrefs:
            self.link_ink += length
        if length > run.most:
            run.most, run.style = length, style
            run.inline = bool(self.open) and self.open[-1].style is style  # then its span says whether it is struck

    def add_gap(self) -> None:
        if self.run and not self.run.space:
            self.run.add(" ")
            self.run.space = True

    def add_span(self, inline: Inline) -> None:
        if (run := self.run) is None:
            return
        pre, start = run.row[7] & PREFORMATTED, inline.start
        end = run.length - 1 if run.space and not pre else run.length
        if end <= start:
            return
        tag, given, style, length = inline.tag, inline.given, inline.style, end - start
        flags, size = TAG_FLAGS.get(tag, 0), 0.0
        if not TOGGLING.isdisjoint(given):
            flags |= snapshot.TOGGLE
        if style and pre:
            flags |= snapshot.PLACED if style.placed else 0
            if style.unselectable and NUMBERS.fullmatch(run.since(start)) and run.since(start - 1)[0] in "\n0123456789":
                flags |= snapshot.UNSELECTABLE
        elif style:
            numeric = length < SHORT and DIGIT.search(run.since(start)) is not None
            if "style" in given or style.struck:
                flags = self._styled(inline, style, flags, length, numeric)
            if numeric or flags & snapshot.NUDGED:
                size = style.text.size
        href = (tag == "a" and given.get("href")) or ""
        hint = given.get("datetime") or (length < SHORT and given.get("title")) or ""
        self.spans.append([run.index, start, end, tag, names(tag, given), href, hint[:80], size, flags])

    def end_run(self) -> None:
        if (run := self.run) is None:
            return
        for inline in reversed(self.open[-MOST_OPEN:]) if self.open else ():
            self.add_span(inline)
        row, style = run.row, run.style
        text = row[1] = "".join(run.parts).rstrip()
        if style:
            if style.text.clear and run.unseen and run.unseen[1] < len(text):
                style = run.unseen[0]  # a long tooltip does not speak for the sentence that it is hidden in
            looks = style.text
            row[2:6] = self.flow.text(text, looks, bool(row[7] & PREFORMATTED))
            row[6] = self.fonts.setdefault(looks.font, len(self.fonts))
            if looks.clear:
                row[7] |= TRANSPARENT
            if style.struck and len(text) < SHORT and not run.inline and DIGIT.search(text):
                self.strike(run.index)
        self.run = None

    def line_break(self, style: Style | None) -> None:
        self.after_break = self.run is not None  # a second break in a row starts a paragraph
        if self.run:
            self.end_run()
        elif style:
            self.flow.skip(style.text.line)

    def strike(self, index: int) -> None:
        self.spans.append([index, 0, len(self.passages[index][1]), "s", "", "", "", 0, STRUCK])

    def count_code_units(self, images: Rows) -> None:
        """Turn offsets into a browser's, which counts an emoji as two."""
        units = {
            index: list(accumulate((1 + (char > "\uffff") for char in row[1]), initial=0))
            for index, row in enumerate(self.passages)
            if not row[1].isascii() and ASTRAL.search(row[1])
        }

        def counted(index: int, offset: int) -> int:
            before = units[index]
            return before[offset] if offset < len(before) else before[-1] + offset - len(before) + 1

        for span in self.spans if units else ():
            if span[0] in units:
                span[1:3] = counted(span[0], span[1]), counted(span[0], span[2])
        for image in images if units else ():
            if image[10] > 0 and image[1] - 1 in units:
                image[10] = counted(image[1] - 1, image[10])

    def _styled(self, inline: Inline, style: Style, flags: int, length: int, numeric: bool) -> int:
        """A span's flags, with those that its `style` attribute gives."""
        styled = "style" in inline.given and not self.hrefs and inline.tag != "a"
        if inline.tag == "s" and not style.struck:
            flags &= ~STRUCK  # it only holds a style
        elif (numeric or styled) and style.struck:
            flags |= STRUCK
        is_short = (numeric and length <= 3) or (inline.start and length <= 12 and (numeric or styled))
        if is_short and not flags & (RAISED | LOWERED):
            flags |= style.shift
        around = inline.around
        if styled and around and not around.text.clear and (style.text.clear or not style.text.size):
            flags |= snapshot.UNSEEN
            if self.run:
                self.run.unseen = around, length
        return flags


def _collapsed(text: str) -> str:
    """With one space for each run of them. Splitting is several times faster than a pattern."""
    if "\u200b" in text or "\ufeff" in text or not (words := text.split()):
        return SPACE.sub(" ", text)
    return f"{' ' if text[0].isspace() else ''}{' '.join(words)}{' ' if text[-1].isspace() else ''}"
