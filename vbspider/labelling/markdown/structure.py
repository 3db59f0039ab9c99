"""What the boxes around a passage mean for its text: a list item, a quote, a table's cell, a heading."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from vbspider.blocks.model import BlockTree, Element, Passage
from vbspider.labelling.text import name_words

HEADINGS = {f"h{level}": level for level in range(1, 7)}
ADMONITION = re.compile(
    r"(?<!\S)(?:(?:theme-)?admonition(?:block)?|call-?out|notecard|markdown-alert|custom-block|starlight-aside|alert"
    r"|note|warning|tip|caution|important|danger)(?!\S)"
)
ADMONITION_TITLE = re.compile(r"title|heading|header|label", re.IGNORECASE)
EMBED = re.compile(r"(?<!\S)(?:[\w-]*-)?(?:tweet|toot|instagram-media|(?:bluesky|mastodon|twitter|social)-embed)(?!\S)")
MOST_IN_NOTE, MOST_IN_CARD = 30, 8  # passages
DEEPEST = 12  # containers; text inside more is written as if they were not there


class Role(Enum):
    ITEM = auto()
    QUOTE = auto()  # also an admonition or an embedded post
    TABLE = auto()
    HEADING = auto()
    TERM = auto()  # of a definition list; also a summary, a tab's label or an admonition's title


class Container(NamedTuple):
    role: Role
    element: Element


@dataclass(slots=True, eq=False)
class Leaf:
    """One unit to write: a passage, or text that stands in for one."""

    element: Element
    position: int  # of its passage, or of the next one
    passage: Passage | None = None
    text: str = ""
    markdown: str = ""
    is_caption: bool = False  # then it is in the Markdown only
    is_icon: bool = False  # its words are written only in a table of data, where a tick is an answer
    path: tuple[Container, ...] = ()


def ancestors(element: Element | None) -> Iterator[Element]:
    """The element, and those around it from the inside out."""
    while element:
        yield element
        element = element.parent


def holds(element: Element, first: int, last: int) -> bool:
    return element.first <= first and last < element.last


def whole_link(passage: Passage) -> str:
    """The address of a link that holds all of a passage."""
    return next((span.href for span in passage.spans if span.href and span.end - span.start == len(passage.text)), "")


class Structure:
    """The containers of one text. What holds all of that text is the page's layout, and no container."""

    def __init__(self, tree: BlockTree, passages: Sequence[Passage]) -> None:
        self._tree, self._first, self._last = tree, passages[0].index, passages[-1].index
        self._paths: dict[Element, tuple[Container, ...]] = {}
        self._children: dict[Element, list[Element]] = {}
        self._numbers: dict[Element, int] = {}
        self._sections: set[Element] = set()  # the boxes that hold a heading
        for passage in passages:
            if passage.element.tag in HEADINGS:
                for element in ancestors(passage.element):
                    if element in self._sections:
                        break
                    self._sections.add(element)

    def children(self, parent: Element) -> list[Element]:
        if parent not in self._children:
            elements, self._children[parent] = self._tree.elements, []
            for at in range(parent.index + 1, len(elements)):
                around = elements[at].parent
                if around is None or around.index < parent.index:
                    break
                self._children[around].append(elements[at])
                self._children[elements[at]] = []
        return self._children[parent]

    def holds_heading(self, element: Element) -> bool:
        return element in self._sections

    def number(self, item: Element) -> int | None:
        """An item's number in its ordered list."""
        if item.parent is None or item.parent.tag != "ol":
            return None
        if item not in self._numbers:
            items = [one for one in self.children(item.parent) if one.tag == "li"]
            step = -1 if "reversed" in item.parent.attributes else 1
            number = whole_number(item.parent, "start", len(items) if step < 0 else 1)
            for one in items:
                self._numbers[one] = number = whole_number(one, "value", number)
                number += step
        return max(self._numbers[item], 0)

    def path(self, element: Element) -> tuple[Container, ...]:
        """The containers around an element, from the outside in."""
        unknown = []
        path: tuple[Container, ...] = ()
        for one in ancestors(element):
            if one in self._paths:
                path = self._paths[one]
                break
            unknown.append(one)
        for one in reversed(unknown):
            if len(path) < DEEPEST and (container := self._container(one, path)):
                path = (*path, container)
            self._paths[one] = path
        return path

    def _container(self, element: Element, around: tuple[Container, ...]) -> Container | None:
        tag, parent, count = element.tag, element.parent, element.last - element.first
        if tag == "table":
            return Container(Role.TABLE, element)
        if parent is None or holds(element, self._first, self._last):
            return None
        if tag in HEADINGS:
            return Container(Role.HEADING, element)
        if tag == "li":
            is_section = parent.tag != "ol" and self.holds_heading(element)
            return None if is_section else Container(Role.ITEM, element)
        if tag in ("ul", "ol") and parent.tag in ("ul", "ol") and element.first:
            # A list set straight in a list belongs to the item before it.
            before = ancestors(self._tree.passages[element.first - 1].element)
            item = next((one for one in islice(before, DEEPEST) if one.parent is parent and one.tag == "li"), None)
            return Container(Role.ITEM, item) if item else None
        in_quote = bool(around) and around[-1].role is Role.QUOTE
        is_tab = tag == "label" and "tab" in name_words(tag, element.names)
        if (
            is_tab
            or tag in ("dt", "summary")
            or (
                in_quote
                and count == 1
                and element.first == around[-1].element.first
                and ADMONITION_TITLE.search(element.names)
            )
        ):
            return Container(Role.TERM, element)
        outer = around[-1].element if in_quote else None
        if (
            outer
            and (outer.first, outer.last) == (element.first, element.last)
            and not tag == outer.tag == "blockquote"
        ):
            return None  # one quote in two boxes
        is_note = tag in ("div", "aside", "details") and count <= MOST_IN_NOTE and ADMONITION.search(element.names)
        return Container(Role.QUOTE, element) if tag == "blockquote" or is_note or self.is_card(element) else None

    def is_card(self, element: Element) -> bool:
        """An embedded post: named as one, or several lines that are all one link."""
        if element.tag not in ("div", "a", "figure") or not 1 < element.last - element.first <= MOST_IN_CARD:
            return False
        first, *rest = self._tree.passages[element.first : element.last]
        href = whole_link(first)
        return bool(EMBED.search(element.names) or (href and all(whole_link(one) == href for one in rest)))


def whole_number(element: Element, attribute: str, default: int) -> int:
    found = re.match(r"\s*\+?([0-9]{1,8})", element.attributes.get(attribute, ""))
    return int(found[1]) if found else default
