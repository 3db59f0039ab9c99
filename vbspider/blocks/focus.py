"""Region focusing: the main region is the smallest block that is central, large and holds much of the text."""

from __future__ import annotations

import math
from typing import NamedTuple

from vbspider.blocks.geometry import Box, area
from vbspider.blocks.model import Block, BlockTree


class Thresholds(NamedTuple):
    offset: float  # To: VP1 must be below it
    area: float  # Ta: VP2 must be above it
    text: float  # Tc: VP3 must be above it


GENERAL = Thresholds(0.3, 0.2, 0.25)


class Region(NamedTuple):
    block: int  # its index in the tree; 0, the whole page, when no block passes
    box: Box
    vp1: float
    vp2: float
    vp3: float


def vp1(block_centre: tuple[float, float], page_centre: tuple[float, float], page_width: float) -> float:
    """
    >>> round(vp1((300, 200), (500, 300), 1000), 4)
    0.2236
    """
    return math.dist(block_centre, page_centre) / page_width


def vp2(block: Box, page: Box) -> float:
    """
    >>> vp2((0, 0, 400, 300), (0, 0, 800, 600))
    0.25
    """
    return area(block) / max(area(page), 1)


def vp3(block_length: int, page_length: int) -> float:
    """
    >>> vp3(1500, 5000)
    0.3
    """
    return block_length / max(page_length, 1)


def measure(block: Block, page: Block) -> Region:
    """VP1 to VP3 of one block.

    On a page ten screens tall the centre is a band, not a point: it runs from the middle of the first screenful
    (taken as square) to the middle of the page. Otherwise long comments would push every article off centre.
    """
    left, top, right, bottom = block.box
    width, height = page.box[2:]
    y = (top + bottom) / 2
    centre_y = min(max(y, min(width, height) / 2), height / 2)
    offset = vp1(((left + right) / 2, y), (width / 2, centre_y), width)
    return Region(
        block.index, block.box, offset, vp2(block.box, page.box), vp3(block.element.length, page.element.length)
    )


def contenders(tree: BlockTree, share: float = 0.1) -> list[Region]:
    """The blocks that hold more than that share of the text, least text first."""
    least = tree.root.element.length * share
    large = (block for block in tree.blocks if block.element.length > least and not block.picture)
    return sorted((measure(block, tree.root) for block in large), key=lambda region: (region.vp3, region.vp2))


def passes(region: Region, thresholds: Thresholds) -> bool:
    return region.vp1 < thresholds.offset and region.vp2 > thresholds.area and region.vp3 > thresholds.text


def find_region(tree: BlockTree, thresholds: Thresholds = GENERAL) -> Region:
    regions = contenders(tree, thresholds.text)
    return next((region for region in regions if passes(region, thresholds)), measure(tree.root, tree.root))
