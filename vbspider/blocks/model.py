"""The parts of a segmented page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vbspider.blocks.geometry import Box
from vbspider.blocks.layout import Viewport
from vbspider.values.head import Head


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
    source: str = ""  # of a formula, whose tag is `math`: TeX or MathML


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
    # Some of its attributes, such as `colspan`. Four are the layout script's own: `toggle` (a click does something),
    # `opener` (the words of the control that points at it), `after_pointer` (the box before it looks clickable) and
    # `animated` (it is transparent, and set to move in).
    attributes: Mapping[str, str] = field(default_factory=dict)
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
    offset: int = -1  # where it stands in the passage before `position`; -1 if no text precedes it in its line
    width: int = 0  # as its attributes declare
    height: int = 0
    href: str = ""  # of the link around it


class Control(NamedTuple):
    """A form field that is shown."""

    element: Element
    position: int  # of the next passage
    kind: str  # an input's type, "textarea" or "select"
    names: str = ""  # of a menu
    options: Sequence[tuple[str, bool]] = ()  # a menu's texts, and whether each is disabled


class Stars(NamedTuple):
    """A drawn rating that says in an attribute what it shows."""

    position: int  # of the passage that it stands in, or else the next
    names: str
    label: str  # such as "4.5 out of 5 stars"


class IconLink(NamedTuple):
    """A link with at most two characters of text, or a short one that has an `aria-label`."""

    href: str
    position: int  # of the next passage
    names: str  # its own and its first child's
    label: str  # its `aria-label`, tooltip, picture's `alt` or text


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
    head: Head
    page: Viewport
    removed: list[tuple[str, Element]]  # the rule's name, and an element that it kept from being a block
    controls: list[Control] = field(default_factory=list)
    icon_links: list[IconLink] = field(default_factory=list)
    stars: list[Stars] = field(default_factory=list)

    @property
    def root(self) -> Block:
        return self.blocks[0]

    def __repr__(self) -> str:
        return f"<BlockTree of {len(self.blocks)} blocks, {len(self.passages)} passages>"
