"""A screenshot made ready for measuring, and the patches of it that the blocks at the tree's leaves cover."""

from __future__ import annotations

import base64
import io
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage.filters import gaussian

from vbspider.blocks.geometry import Box
from vbspider.blocks.model import BlockTree, Passage, Picture
from vbspider.blocks.screenshot import Screenshot
from vbspider.blocks.snapshot import INVISIBLE, SMALL

Pixels = NDArray[np.uint8]
SHRINK = 2  # text keeps its texture at half size, for a quarter of the work
PATCH = (48, 320)  # the most rows and columns taken of a block, from its top left: it looks much the same further on
LEAST = 3  # rows and columns; an edge filter needs them
MOST_BLOCKS = 2000  # each costs about two milliseconds


class Patch(NamedTuple):
    part: Passage | Picture
    colour: Pixels
    grey: Pixels


def _halved(tile: str) -> Image.Image:
    return Image.open(io.BytesIO(base64.b64decode(tile))).convert("RGB").reduce(SHRINK)


def _normalised(grey: Pixels) -> Pixels:
    """Denoised, and stretched so that the ground is 0 and the strongest ink 255, on dark pages as on light ones."""
    ground = np.float32(np.bincount(grey.ravel()).argmax())
    ink = np.abs(gaussian(grey.astype(np.float32), 0.5, preserve_range=True, truncate=2) - ground)
    return np.asarray(ink * (255 / max(float(ink.max()), 32)), np.uint8)  # a blank patch's noise is not ink


def _window(box: Box) -> tuple[slice, slice]:
    left, top, right, bottom = (max(int(edge), 0) // SHRINK for edge in box)
    return slice(top, min(bottom, top + PATCH[0])), slice(left, min(right, left + PATCH[1]))


def patches(tree: BlockTree, screenshot: Screenshot) -> list[Patch]:
    """Of the passages and pictures that the screenshot shows, those nearest the top."""
    page = np.vstack([np.asarray(_halved(tile)) for tile in screenshot.tiles])
    parts: list[Passage | Picture] = [one for one in tree.passages if one.font and not one.flags & INVISIBLE]
    parts += [one for one in tree.pictures if not one.flags & (INVISIBLE | SMALL)]
    shown = [(part, colour) for part in parts if min((colour := page[_window(part.box)]).shape[:2]) >= LEAST]
    shown.sort(key=lambda pair: pair[0].box[1])
    return [
        Patch(part, colour, _normalised(np.asarray(Image.fromarray(colour).convert("L"))))
        for part, colour in shown[:MOST_BLOCKS]
    ]
