"""Segment a page: five rules turn the snapshot's elements into a tree of visual blocks.

1. A block is wider and taller than the root font size.
2. An element with one child merges with it.
3. An element with no text is no block. (The layout script leaves most out; pictures become image blocks.)
4. An invisible element is no block.
5. An element out of the flow is no block, unless it holds much of the page.

The rules decide what is a block, not what is text: a passage of an element that is no block belongs to the block
around it. Only a wall loses its text.
"""

from __future__ import annotations

import re

import orjson

from vbspider.blocks.geometry import union
from vbspider.blocks.laws import normalise
from vbspider.blocks.layout import Layout
from vbspider.blocks.model import Block, BlockTree, Control, Element, Font, IconLink, Passage, Picture, Span, Stars
from vbspider.blocks.reach import mark_unreachable
from vbspider.blocks.snapshot import ABSOLUTE, FIXED, HIDDEN, INVISIBLE, SMALL, Snapshot
from vbspider.blocks.visibility import find_walls, mark_clipped, reveal

OUT_OF_FLOW = ABSOLUTE | FIXED
HOLDS_THE_PAGE = 0.3  # the share of the text that keeps an element out of the flow as a block
LARGEST_ROOT_FONT = 20  # pages that scale by `rem` set 100 px, a size that no text has
ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def build_tree(snapshot: Snapshot) -> BlockTree:
    return tree_from_layout(orjson.loads(snapshot.layout))


def tree_from_layout(layout: Layout) -> BlockTree:
    page = layout["page"]
    elements, passages = _read(layout)
    mark_clipped(elements, passages, page["width"], page["viewport_height"])
    reveal(passages)
    links = [(href, passages[at] if 0 <= at < len(passages) else None) for href, at in layout["links"]]
    pictures = [
        Picture(elements[box], position, source, alt, names, (left, top, right, bottom), *rest)
        for box, position, source, alt, names, left, top, right, bottom, *rest in layout["images"]
    ]
    walls = find_walls(elements, passages, (0, 0, page["width"], page["viewport_height"]))
    tree = BlockTree([], elements, passages, pictures, links, layout["head"], page, [("wall", wall) for wall in walls])
    tree.controls = [Control(elements[box], *rest) for box, *rest in layout.get("controls", ())]
    tree.icon_links = list(map(IconLink._make, layout.get("icon_links", ())))
    tree.stars = list(map(Stars._make, layout.get("stars", ())))
    if walls:
        _remove(tree, walls)
    least = min(page["root_font_size"], LARGEST_ROOT_FONT)
    _measure(tree, least)
    mark_unreachable(tree)
    _apply_rules(tree, least)
    normalise(tree.blocks)
    return tree


def _read(layout: Layout) -> tuple[list[Element], list[Passage]]:
    elements: list[Element] = []
    for index, (parent, tag, names, left, top, right, bottom, flags, background, *rest) in enumerate(layout["boxes"]):
        box = (left, top, right, bottom)
        around = elements[parent] if index else None
        elements.append(Element(index, around, tag, names, box, flags, background, box, *rest))
    if not elements:
        elements.append(Element(0, None, "html", "", (0, 0, 0, 0), 0, "", (0, 0, 0, 0)))
    fonts: list[Font | None] = [*map(Font._make, layout["fonts"]), None]  # so that -1 is no font
    passages = [
        Passage(index, elements[box], text, (left, top, right, bottom), fonts[font], flags, [])
        for index, (box, text, left, top, right, bottom, font, flags) in enumerate(layout["passages"])
    ]
    for row in layout["spans"]:
        passages[row[0]].spans.append(Span(*row[1:]))
    for passage in passages:
        if passage.spans and not passage.text.isascii() and ASTRAL.search(passage.text):
            _count_characters(passage)
    return elements, passages


def _count_characters(passage: Passage) -> None:
    """The browser counts an emoji as two units, Python as one."""
    offsets = [index for index, char in enumerate(passage.text) for _ in range(1 + (char > "\uffff"))]
    offsets.append(len(passage.text))
    last = len(offsets) - 1
    passage.spans = [
        span._replace(start=offsets[min(span.start, last)], end=offsets[min(span.end, last)]) for span in passage.spans
    ]


def _remove(tree: BlockTree, walls: list[Element]) -> None:
    gone = set(walls)
    for element in tree.elements:
        if element.parent in gone:
            gone.add(element)
    tree.elements = [element for element in tree.elements if element not in gone]
    kept_before = [0]
    for passage in tree.passages:
        kept_before.append(kept_before[-1] + (passage.element not in gone))
    tree.passages = [passage for passage in tree.passages if passage.element not in gone]
    tree.pictures = [picture for picture in tree.pictures if picture.element not in gone]
    tree.links = [(href, None if at and at.element in gone else at) for href, at in tree.links]
    tree.controls = [
        one._replace(position=kept_before[one.position]) for one in tree.controls if one.element not in gone
    ]
    tree.icon_links = [one._replace(position=kept_before[one.position]) for one in tree.icon_links]
    tree.stars = [one._replace(position=kept_before[one.position]) for one in tree.stars]
    for picture in tree.pictures:
        picture.position = kept_before[picture.position]
    for index, element in enumerate(tree.elements):
        element.index = index
    for index, passage in enumerate(tree.passages):
        passage.index = index


def _measure(tree: BlockTree, least: float) -> None:
    """Give each element its passages, its visible text length, and a box that holds what overflows it."""
    for passage in tree.passages:
        element = passage.element
        if not element.last:
            element.first = passage.index
        element.last = passage.index + 1
        if not passage.flags & INVISIBLE:
            element.length += len(passage.text)
            element.parts += 1
            element.box = union(element.box, passage.box)
    for picture in tree.pictures:
        left, top, right, bottom = picture.box
        if right - left > least < bottom - top:
            picture.element.parts += 1
        else:
            picture.flags |= SMALL
    total = sum(element.length for element in tree.elements)
    for element in reversed(tree.elements):
        if element.flags & OUT_OF_FLOW and element.length >= total * HOLDS_THE_PAGE > 0:
            element.flags &= ~OUT_OF_FLOW
        if (parent := element.parent) is None:
            continue
        if element.last:
            parent.first = min(parent.first, element.first) if parent.last else element.first
            parent.last = max(parent.last, element.last)
        if element.parts:
            parent.length += element.length
            parent.parts += 1
            if not element.flags & OUT_OF_FLOW:
                parent.box = union(parent.box, element.box)


def _apply_rules(tree: BlockTree, least: float) -> None:
    root = tree.elements[0]
    root.block = Block(0, None, root, 0, (0, 0, max(root.box[2], tree.page["width"]), max(root.box[3], 1)))
    blocks = tree.blocks = [root.block]
    dissolved = OUT_OF_FLOW | SMALL | HIDDEN
    for element in tree.elements:
        if (parent := element.parent) is None:
            continue
        element.block = around = parent.block
        left, top, right, bottom = element.box
        if parent.flags & dissolved:
            element.flags |= parent.flags & dissolved
        elif not element.parts:
            element.flags |= HIDDEN
            tree.removed.append(("invisible" if element.last else "no_text", element))
        elif element.flags & OUT_OF_FLOW:
            tree.removed.append(("out_of_flow", element))
        elif right - left <= least or bottom - top <= least:
            element.flags |= SMALL
            tree.removed.append(("small", element))
        elif parent.parts == 1:
            tree.removed.append(("merged", element))
            if around.parent:
                around.box = element.box  # the content, without the wrapper's margins
        else:
            element.block = Block(len(blocks), around, element, around.depth + 1, element.box)
            around.children.append(element.block)
            blocks.append(element.block)
    for passage in tree.passages:
        passage.flags |= passage.element.flags & (OUT_OF_FLOW | SMALL)
    for picture in tree.pictures:
        element, around = picture.element, picture.element.block
        if picture.flags & SMALL or element.flags & dissolved:
            continue
        if element.parts == 1:
            around.picture = picture
        else:
            blocks.append(Block(len(blocks), around, element, around.depth + 1, picture.box, picture))
            around.children.append(blocks[-1])
