"""A patch's edges, texture and colour, and its place in the screenshot. Nothing here reads text or markup."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from skimage.feature import canny, graycomatrix, local_binary_pattern
from skimage.filters import sobel

from vbspider.labelling.table import Floats
from vbspider.pixels.canvas import Patch, Pixels

LEVELS = 8  # of grey, in a co-occurrence matrix
NEIGHBOURS = 8  # in a local binary pattern
BINS = 4  # for each colour channel
GAPS = np.abs(np.subtract.outer(np.arange(LEVELS), np.arange(LEVELS)))[:, :, None, None]

GROUPS = {
    "edge": ["sobel_down", "sobel_across", "sobel_spread", "canny", "canny_rows", "canny_columns"],
    "texture": [
        *(
            f"glcm_{name}_{step}_{way}"
            for name in ("contrast", "homogeneity", "energy")
            for step in (1, 3)
            for way in ("across", "down")
        ),
        *(f"lbp_{pattern}" for pattern in range(NEIGHBOURS + 2)),
    ],
    "colour": [
        *(f"{channel}_{number}" for channel in "rgb" for number in range(BINS)),
        *(f"{channel}_{moment}" for moment in ("mean", "spread", "skew") for channel in "rgb"),
        "ink_blueness",
        "ink_colourfulness",
        "ink_lightness",
    ],
    "place": ["left", "top", "width", "height"],
}
NAMES = [name for names in GROUPS.values() for name in names]


def _edges(grey: Pixels) -> list[float]:
    image = grey.astype(np.float32) / 255
    down, across, found = sobel(image, axis=0), sobel(image, axis=1), canny(image)
    strength = [np.abs(down).mean(), np.abs(across).mean(), np.hypot(down, across).std()]
    return [*strength, found.mean(), found.any(axis=1).mean(), found.any(axis=0).mean()]


def _texture(grey: Pixels) -> list[float]:
    coarse = grey // (256 // LEVELS)
    pairs = graycomatrix(coarse, [1, 3], [0, np.pi / 2], LEVELS, symmetric=True, normed=True)
    # `graycoprops` checks and normalises the matrix again for each property, which costs more than all the rest.
    properties = np.sum([pairs * GAPS**2, pairs / (1 + GAPS**2), pairs**2], axis=(1, 2))
    patterns = local_binary_pattern(coarse, NEIGHBOURS, 1, "uniform").astype(np.intp)
    return [*properties.ravel(), *np.bincount(patterns.ravel(), minlength=NEIGHBOURS + 2) / patterns.size]


def _colour(patch: Patch) -> list[float]:
    channels = np.ascontiguousarray(patch.colour.reshape(-1, 3).T)
    histogram = [np.bincount(channel // (256 // BINS), minlength=BINS) / len(channel) for channel in channels]
    values = channels.astype(np.float32)
    mean = values.mean(axis=1)
    off = values - mean[:, None]
    moments = [mean, np.sqrt((off * off).mean(axis=1)), np.cbrt((off * off * off).mean(axis=1))]
    ink = values[:, patch.grey.ravel() >= patch.grey.max() * 0.6].mean(axis=1)
    return [*np.concatenate([*histogram, *moments]), ink[2] - ink[0], np.ptp(ink), ink.mean()]


def place(patch: Patch) -> list[float]:
    left, top, right, bottom = patch.part.box
    return [left, top, right - left, bottom - top]


def measure(patches: Sequence[Patch]) -> Floats:
    """A row for each patch, and a column for each of NAMES."""
    rows = [[*_edges(one.grey), *_texture(one.grey), *_colour(one), *place(one)] for one in patches]
    return np.array(rows, np.float32).reshape(len(rows), len(NAMES))
