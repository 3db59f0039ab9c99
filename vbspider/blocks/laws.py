"""Floats and overflow make raw boxes stick out and overlap. This trims them, so that the tree's laws hold."""

from __future__ import annotations

from vbspider.blocks.geometry import area, clamp, is_empty, overlaps, subtract
from vbspider.blocks.model import Block

MOST_ABREAST = 64  # more siblings than this at one height share out the rest, which keeps the cost linear


def normalise(blocks: list[Block]) -> None:
    """Put each child inside its parent and clear of its siblings. Then no two blocks of one depth overlap."""
    for block in blocks:
        bottom, stacked = block.box[1], True
        for child in block.children:
            child.box = box = clamp(child.box, block.box)
            stacked = stacked and box[1] >= bottom
            bottom = box[3]
        if not stacked:
            _separate(block.children)


def _separate(siblings: list[Block]) -> None:
    """Sweep from the top. Of two overlapping blocks the larger gives way, as text does to a float."""
    abreast: list[Block] = []
    for top, _, block in sorted((block.box[1], block.index, block) for block in siblings):
        abreast = [other for other in abreast if other.box[3] > top]
        if len(abreast) >= MOST_ABREAST:
            block.box = (*block.box[:2], *block.box[:2])
        for other in abreast:
            if overlaps(block.box, other.box):
                large, small = (block, other) if area(block.box) >= area(other.box) else (other, block)
                large.box = subtract(large.box, small.box)
        if not is_empty(block.box):
            abreast.append(block)
