"""The walk's rarer decisions: which boxes belong to a line, where words part, and what is code or a menu."""

from __future__ import annotations

import re

from vbspider.render.markup.css import declarations
from vbspider.render.markup.dom import Attributes, Node, ancestors, element_from, text_start
from vbspider.render.markup.lines import DIGIT, NUMBERS, OpenPassage
from vbspider.render.markup.styles import Style, own_css
from vbspider.render.vocabulary import PATTERNS, SELECTORS, WORDS

BLOCKS = frozenset(WORDS["blocks"])
LINE_BOXES = ("block", "flex", "grid", "table-row", "list-item")
CENTS = re.compile(r"\s*[.,]?[0-9]{2}\s*")
CLOCK = re.compile(r"[0-9]{1,2}:[0-9]{2}")
LONGEST_ROW_ITEM = 200  # characters of a box that is only a part of its line


def place_in_line(node: Node, style: Style, arranged: str, in_run: bool) -> tuple[bool, bool]:
    """Whether a box is still part of its line, as a flex item or a drop cap is, and whether spaces set it apart."""
    if style.placed:
        are_cents = in_run and CENTS.fullmatch(text_start(node, LONGEST_ROW_ITEM)) is not None
        return are_cents, are_cents
    if style.display.startswith("inline") and not arranged:
        return True, False
    if arranged or style.floats:
        length = len(text_start(node, LONGEST_ROW_ITEM))
        return arranged != "column" and length < LONGEST_ROW_ITEM, bool(arranged) or length > 2
    return False, False


def stands_apart(node: Node, tag: str, style: Style, run: OpenPassage) -> bool:
    """Two inline elements that touch in the markup may be set apart by their styles, as a name and a surname are."""
    last, other = run.parts[-1][-1], node.prev
    if not (last.isalnum() or last == ".") or other is None or not other.is_element_node or tag in ("sup", "sub"):
        return False
    text = text_start(node, 5)
    if not text[:1].isalnum():
        return False
    # Text meets like this, at the bar, only where a style had parted it: "Ann|Lee", "J|Lee", "oak|90 cm", "2019|12:44".
    if text[0].isupper():
        is_seam = last.islower() or last.isdigit() or text[1:2].islower()
    else:
        before = run.since(run.length - 3)
        ends_word = len(before) == 3 and all(map(str.islower, before))
        is_seam = bool(CLOCK.match(text) or (ends_word and DIGIT.match(text)))
    return is_seam or style.before > 2


def ends_line(node: Node, tag: str, style: Style | None, run: OpenPassage, start: int) -> bool:
    """Highlighters set each line of code in a box, with or without a line feed, and its number in a box beside it."""
    if tag == "td" or (style and style.placed) or not (tag in BLOCKS or (style and style.display in LINE_BOXES)):
        return False
    following = node.next
    if run.parts[-1].endswith("\n") or (following is not None and (following.text_content or "").startswith("\n")):
        return False
    beside = element_from(following)
    if beside is None or tag == "li" or element_from(node.prev, backwards=True) is not None:
        return True
    text = run.since(start)
    is_pair = (beside.attributes.get("class") or "") != (node.attributes.get("class") or "")
    return not (is_pair and DIGIT.search(text) and NUMBERS.fullmatch(text))


def is_code(tag: str, given: Attributes, style: Style) -> bool:
    """For a box that keeps its line breaks: code is not always in a <pre>."""
    white_space = style.text.white_space
    if tag == "code":
        return white_space in ("pre", "pre-wrap")
    name = given.get("class")
    if tag not in ("div", "td") or not name or not PATTERNS["code_name"].search(name):
        return False
    return white_space == "pre" or (name == "line" and white_space == "pre-wrap")


def is_folded_text(node: Node, given: Attributes) -> bool:
    """A folded part of a reference manual may be mostly links too."""
    if node.tag == "tr":
        return True
    parent = node.parent
    if not ((parent is not None and parent.tag == "details") or given.get("role") == "tabpanel"):
        return False
    if any(one.tag in ("nav", "header", "footer", "aside") for one in (node, *ancestors(node))):
        return False
    return node.tag == "p" or node.css_first(SELECTORS["structured"]) is not None


def is_hidden_notice(tag: str, given: Attributes, names: str) -> bool:
    """For a box within a hidden one, whose style is otherwise not read."""
    return bool(PATTERNS["notice"].search(names)) and declarations(own_css(tag, given)).get("display") == "none"


def is_last_cell(node: Node) -> bool:
    return element_from(node.next) is None
