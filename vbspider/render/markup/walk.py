"""The walk over a page's elements, which sorts each into a box, a span of a line, or nothing."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from vbspider.blocks.layout import Rows
from vbspider.blocks.snapshot import AFTER_RULE, ANCHORED, CLIPS, HIDDEN, HIDES, TRANSPARENT
from vbspider.errors import PageError
from vbspider.render.limits import LIMITS
from vbspider.render.markup import rules
from vbspider.render.markup.dom import BRIEF, DEEPEST, Attributes, Dom, Node, flattened, names, text_start
from vbspider.render.markup.flow import Flow
from vbspider.render.markup.formulas import add_formula
from vbspider.render.markup.lines import INK, Inline, Lines
from vbspider.render.markup.parts import TELLING, Parts, input_type
from vbspider.render.markup.rules import BLOCKS
from vbspider.render.markup.styles import STYLING, Style, computed, own_css
from vbspider.render.vocabulary import PATTERNS, SELECTORS, WORDS

SKIPPED = frozenset((*WORDS["skipped"], "iframe", "frame"))
NEVER_INLINE, KEPT_EMPTY = frozenset(WORDS["never_inline"]), frozenset(WORDS["kept_empty"])
LEAVES = SKIPPED | {"br", "img", "input", "select"}  # what is in them is never walked
ANCHOR_MARK = re.compile(r"\s*[¶#§🔗◆\ue000-\uf8ff]\s*")
INNER_NEWLINE = re.compile(r"\S[^\S\n]*\n\s*\S")
ANCHORING = ("h1", "h2", "h3", "h4", "h5", "h6", "dt")
RULE_HEIGHT = 18  # of an <hr>, with its margins
MOST_ELEMENTS = LIMITS["elements"]


class Walk:
    """A style of None stands for an element that is hidden."""

    def __init__(self, dom: Dom) -> None:
        self.flow = Flow()
        self.lines = Lines(self.flow)
        self.parts = Parts(dom, self.lines)
        self.boxes: Rows = []
        self.elements = 0
        self._shown = dom.shown
        self._formulas, self._raters = dom.matches(SELECTORS["formulas"]), dom.matches(SELECTORS["raters"])
        self._marked = self._formulas | self._raters | set(dom.shown)
        self._spans_rows = False  # a rowspan counts empty rows too

    def element(self, node: Node, around: Style | None, box: int, pre: bool, depth: int, folded: bool = False) -> None:
        tag = node.tag
        if tag is None or tag == "-comment":
            return
        self.elements += 1
        if self.elements > MOST_ELEMENTS:
            raise PageError(f"the page has more than {MOST_ELEMENTS} elements", "too_large")
        is_marked = self._marked and node.mem_id in self._marked
        if tag in SKIPPED and not is_marked and tag != "textarea":
            return
        lines, given = self.lines, node.attributes
        href = given.get("href") if tag == "a" else None
        style = None
        if around:
            css = "" if STYLING.isdisjoint(given) else own_css(tag, given)
            style = computed(around.text, tag if href is None else "a:link", css)
        if (is_marked or tag == "math") and depth < DEEPEST and self._is_formula(node, tag, given, style, box, pre):
            return
        if tag in LEAVES:
            self._leaf(node, tag, given, style, box, pre, folded)
            return
        if node.first_child is None and not self._is_kept_empty(tag):
            self._empty(node, tag, given, href, style, box, pre)
            return

        display = style.display if style else "block" if tag in BLOCKS else "inline"
        # Text may stand straight in a closed <details>, so what is folded there keeps its place in or between lines.
        folded = folded and style is not None and tag != "summary"
        hides = display == "none" or (folded and not display.startswith("inline"))
        if hides or folded:
            if pre:
                return
            if hides and display != "none":
                lines.end_run()
            style = None
        arranged = around.arranges if around and style else ""
        inline = pre or (display in ("inline", "contents") and not arranged and tag not in NEVER_INLINE)
        spaced = False
        if not inline and style and tag not in BLOCKS:
            inline, spaced = rules.place_in_line(node, style, arranged, lines.run is not None)
        if href and href[0] == "#" and not pre and ANCHOR_MARK.fullmatch(text_start(node, BRIEF)):
            self._mark_anchored(href, box)
            return

        run, ink = lines.run, lines.ink
        before = len(lines.passages) - (run is not None)
        if href:
            lines.hrefs.append(href)
        if inline:
            spaced = spaced or (tag == "button" and not pre)
            if run and not run.space and (spaced or (style and not pre and rules.stands_apart(node, tag, style, run))):
                lines.add_gap()
            span = Inline(tag, given, style, around, run.length if run else 0)
            lines.open.append(span)
            self._children(node, tag, given, style, box, pre, depth)
            if pre and lines.run and rules.ends_line(node, tag, style, lines.run, span.start):
                lines.run.add("\n")
            lines.open.pop()
            lines.add_span(span)
            if spaced:
                lines.add_gap()
        else:
            self._block(node, tag, given, style, box, hides, depth)
        if href:
            lines.hrefs.pop()
            ink = lines.ink - ink
            if href[0] != "#":
                self.parts.links.append([href, before if len(lines.passages) > before else -1])
                if ink <= 2 or (ink < 30 and "aria-label" in given):
                    self.parts.add_icon_link(node, given, href)
            elif not ink:
                self._mark_anchored(href, box)

    def _children(
        self, node: Node, tag: str, given: Attributes, style: Style | None, box: int, pre: bool, depth: int
    ) -> None:
        lines, folded = self.lines, tag == "details" and "open" not in given
        children: Iterable[Node] = node.iter(True)
        if depth >= DEEPEST - 1:
            children = flattened(node, depth)
        elif self._shown:
            children = self._shown.get(node.mem_id, children)
        for child in children:
            text = child.text_content
            if text is None:
                self.element(child, style, box, pre, depth + 1, folded)
            elif pre:
                lines.add_text(text, style, box, True)
            elif lines.run is None and (text.isspace() or not (text.isascii() or INK.search(text))):
                continue
            elif style and style.text.keeps_lines and INNER_NEWLINE.search(text):
                for number, line in enumerate(text.split("\n")):
                    if number:
                        lines.line_break(style)
                    lines.add_text(line, style, box, False)
            else:
                lines.add_text(text, style, box, False)

    def _block(
        self, node: Node, tag: str, given: Attributes, style: Style | None, parent: int, hides: bool, depth: int
    ) -> None:
        lines, flow, parts, boxes, passages = self.lines, self.flow, self.parts, self.boxes, self.lines.passages
        placed = style.placed if style else 0
        apart = hides or placed  # what is hidden or out of the flow does not break the line that it stands in
        if lines.run and not apart:
            lines.end_run()
        outer_run, outer_open, ink, link_ink = lines.run, lines.open, lines.ink, lines.link_ink
        index, first, spans, marks = len(boxes), len(passages), len(lines.spans), parts.marks()
        is_cell = tag == "td" or tag == "th"
        if is_cell and given.get("rowspan") not in (None, "", "1"):
            self._spans_rows = True
        lines.run, lines.indent, lines.after_break = None, "", False
        lines.open = [] if apart else outer_open[-4:]
        if tag in ("a", "time", "button"):
            lines.open.append(Inline(tag, given, style, None, 0))
        row: list[Any] = [parent, tag, "", 0, 0, 0, 0, placed | (0 if style else HIDDEN) | (HIDES if hides else 0), ""]
        boxes.append(row)
        if style:
            outer = flow.enter_cell(rules.is_last_cell(node)) if is_cell else flow.enter(style)
            outer_row = flow.begin_row() if tag == "tr" else None
        pre = tag in ("pre", "xmp") or (
            style is not None and style.text.keeps_lines and rules.is_code(tag, given, style)
        )
        self._children(node, tag, given, style, index, pre, depth)
        if lines.run:
            lines.end_run()
        if style:
            if outer_row:
                flow.end_row(outer_row)
            rect = flow.leave_cell(outer) if is_cell else flow.leave(style, outer)
        lines.run, lines.open, lines.after_break = outer_run, outer_open, False
        count, has_images = len(passages) - first, len(parts.images) > marks[0]
        is_empty = not count and not has_images
        is_menu = hides and 2 * (lines.link_ink - link_ink) > lines.ink - ink and not rules.is_folded_text(node, given)
        if parent >= 0 and (is_menu or (is_empty and not self._is_kept_empty(tag))):
            # Nothing to read, or a closed menu: only its links are of use.
            del boxes[index:], passages[first:], lines.spans[spans:]
            parts.forget_box(marks, parent, first)
            lines.ink, lines.link_ink = ink, link_ink
            return
        clear = bool(style and style.text.clear and count and passages[first][7] & TRANSPARENT)
        closed = hides or clear or (style is not None and not is_empty and rect[3] - rect[1] < 2)
        if given or tag == "pre":
            row[2] = names(tag, given)
            found = (
                parts.facts(node, tag, given, closed) if closed or tag == "pre" or not TELLING.isdisjoint(given) else {}
            )
            if style and clear and (style.moved or any(map(PATTERNS["animating"].search, given))):
                found["animated"] = ""
            if not (style or hides) and "style" in given and rules.is_hidden_notice(tag, given, row[2]):
                found.setdefault("hidden", "")
            if found:
                row.append(found)
        if not style or is_empty:
            return
        row[3:7] = rect
        if count == 1 and not has_images and passages[first][0] == index and not passages[first][7] & HIDDEN:
            passages[first][2:6] = rect  # the passage is all of its box
        if style.clips:
            row[7] |= CLIPS
        row[8] = style.background
        if (style.struck or style.ruled) and 0 < count <= 4 and lines.ink - ink > lines.link_ink - link_ink:
            for at in range(first, len(passages)) if style.struck else ():
                lines.strike(at)
            if style.ruled and tag == "div" and not placed:
                passages[first][7] |= AFTER_RULE

    def _is_formula(self, node: Node, tag: str, given: Attributes, style: Style | None, box: int, pre: bool) -> bool:
        """Adds it if it is one, and otherwise its stars if it has any."""
        is_listed = not pre and (tag == "math" or node.mem_id in self._formulas)
        if is_listed and add_formula(self.lines, node, tag, given, style, box):
            return True
        if style and node.mem_id in self._raters:
            self.parts.add_stars(tag, given)
        return False

    def _leaf(
        self, node: Node, tag: str, given: Attributes, style: Style | None, box: int, pre: bool, folded: bool
    ) -> None:
        lines = self.lines
        if tag == "img":
            self.parts.add_image(given, style, box)
        elif tag == "br" and pre:
            lines.add_text("\n", style, box, True)
        elif tag == "br":
            lines.line_break(style)
        elif style and tag in ("input", "select", "textarea"):
            kind = input_type(given) if tag == "input" else tag
            if kind != "hidden" and style.display != "none" and not folded:
                self.parts.add_control(node, tag, given, box)
            if kind in ("submit", "button") and (label := given.get("value")):
                lines.add_gap()
                span = Inline("button", given, None, None, lines.run.length if lines.run else 0)
                lines.add_text(label, style, box, False)
                lines.add_span(span)
                lines.add_gap()

    def _empty(
        self, node: Node, tag: str, given: Attributes, href: str | None, style: Style | None, box: int, pre: bool
    ) -> None:
        if href and href[0] == "#":
            self._mark_anchored(href, box)
        elif href:
            self.parts.add_icon_link(node, given, href)
        if tag == "hr" and style:
            self.lines.after_rule = True
        if tag in BLOCKS and not pre:
            self.lines.end_run()
            if tag == "hr" and style:
                self.flow.skip(RULE_HEIGHT)

    def _is_kept_empty(self, tag: str) -> bool:
        return tag in KEPT_EMPTY or (self._spans_rows and tag == "tr")

    def _mark_anchored(self, href: str, box: int) -> None:
        """A heading's link to itself."""
        if len(href) > 1 and self.boxes[box][1] in ANCHORING:
            self.boxes[box][7] |= ANCHORED
