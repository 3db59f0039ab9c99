"""The parts of a segmented page."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vbspider.blocks.geometry import Box


class Font(NamedTuple):
    size: float
    weight: int
    italic: bool
    colour: str
    alignment: str


class Span(NamedTuple):
    """An inline element within a passage: a link, a `time`, a struck price."""

    start: int
    end: int
    tag: str
    names: str
    href: str
    hint: str  # its `datetime` or tooltip
    size: float  # its font size, known only for short spans with digits
    flags: int


@dataclass(slots=True, eq=False)
class Element:
    """A box as the browser laid it out. It holds the passages `first` to `last` - 1."""

    index: int
    parent: Element | None = field(repr=False)
    tag: str
    names: str
    raw: Box
    flags: int
    background: str
    box: Box  # grown to hold its visible content
    first: int = 0
    last: int = 0
    length: int = 0  # of its visible text
    parts: int = 0  # visible children, passages and pictures
    block: Block = field(init=False, repr=False)  # the block that it is, or is part of


@dataclass(slots=True, eq=False)
class Passage:
    """A paragraph, heading, cell or line: the unit of text that gets a label."""

    index: int
    element: Element = field(repr=False)
    text: str
    box: Box
    font: Font | None  # None for text that was not laid out
    flags: int
    spans: list[Span] = field(repr=False)


@dataclass(slots=True, eq=False)
class Picture:
    element: Element = field(repr=False)
    position: int  # of the next passage
    source: str
    alt: str
    names: str
    box: Box
    flags: int


@dataclass(slots=True, eq=False)
class Block:
    """A node of the tree. `box` obeys the four laws; `element.raw` is where the browser put it."""

    index: int
    parent: Block | None = field(repr=False)
    element: Element  # the outermost of the elements merged into it
    depth: int
    box: Box
    picture: Picture | None = None  # set on image blocks
    children: list[Block] = field(default_factory=list, repr=False)


@dataclass(slots=True, eq=False, repr=False)
class BlockTree:
    """Blocks in reading order, root first, with all of the page's text. Text that is not in view is flagged."""

    blocks: list[Block]
    elements: list[Element]
    passages: list[Passage]
    pictures: list[Picture]
    links: list[tuple[str, Passage | None]]
    head: dict[str, Any]  # what the publisher declares
    page: dict[str, Any]  # width, viewport_height, root_font_size, elements, stylesheets
    removed: list[tuple[str, Element]]  # the rule's name, and an element that it kept from being a block

    @property
    def root(self) -> Block:
        return self.blocks[0]

    def __repr__(self) -> str:
        return f"<BlockTree of {len(self.blocks)} blocks, {len(self.passages)} passages>"
