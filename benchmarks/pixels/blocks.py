"""A photographed page's blocks as the classifiers learn from them."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vbspider.blocks.model import Picture
from vbspider.blocks.tree import build_tree
from vbspider.datasets.labels import LabelledPage
from vbspider.labelling.text import squash
from vbspider.pixels.canvas import Patch, patches
from vbspider.pixels.classifier import KINDS
from vbspider.pixels.features import measure
from vbspider.training.examples import Example, examples
from vbspider.training.targets import passage_targets

from ..comparison_store import Store

UNKNOWN = -1
MOST_OF_A_KIND = 25  # blocks that one page teaches
THUMBNAIL = (24, 96)  # the top left of a patch, which is all that the CNN sees


class Blocks(NamedTuple):
    features: np.ndarray
    thumbnails: np.ndarray
    kinds: np.ndarray  # places in KINDS
    seconds: np.ndarray  # of CPU, for each page: cutting its patches, and measuring them


def kind_of(patch: Patch, example: Example) -> int:
    """Title and body come from the labels, image and link from the tree."""
    if isinstance(patch.part, Picture):
        return KINDS.index("image")
    at, title = patch.part.index, squash(example.page.labels.get("title", ""))
    if title and example.squashed[at] == title:
        sizes = example.reading.features["font_size"]
        twins = [number for number, text in enumerate(example.squashed) if text == title]
        if sizes[at] == np.nanmax(sizes[twins]):  # a breadcrumb repeats the headline in small
            return KINDS.index("title")
    if (body := passage_targets(example)[at]) == 1:
        return KINDS.index("body")
    if example.reading.features["link_share"][at] > 0.5:
        return KINDS.index("link")
    return KINDS.index("other") if body == 0 else UNKNOWN


def thumbnails(found: Sequence[Patch]) -> np.ndarray:
    """Red, green, blue and normalised grey, padded and not scaled: the size of the type is the best clue."""
    result = np.zeros((len(found), 4, *THUMBNAIL), np.uint8)
    for thumbnail, patch in zip(result, found, strict=True):
        corner = np.dstack([patch.colour, patch.grey])[: THUMBNAIL[0], : THUMBNAIL[1]]
        thumbnail[:, : corner.shape[0], : corner.shape[1]] = corner.transpose(2, 0, 1)
    return result


def page_blocks(store: Store, page: LabelledPage) -> Blocks | None:
    """A row for each of the page's patches, in their order."""
    if not (path := store.path("blocks", page).with_suffix(".npz")).exists():
        photographed = store.photographed(page)
        if not photographed or not (example := next(examples(page, photographed[0], copies=False), None)):
            return None
        tree, start = build_tree(photographed[0]), time.process_time()
        found, cut = patches(tree, photographed[1]), time.process_time()
        features, seconds = measure(found), [[cut - start, time.process_time() - cut]]
        kinds = np.array([kind_of(patch, example) for patch in found], np.intp)
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(path, **Blocks(features, thumbnails(found), kinds, np.array(seconds))._asdict())
    with np.load(path) as stored:
        return Blocks(**stored)


def labelled_blocks(store: Store, pages: Sequence[LabelledPage], most: int | None = None) -> Blocks:
    """The blocks of known kind; with `most`, no more of one kind from one page, so that long menus do not rule."""
    random, parts = np.random.default_rng(0), []
    store.photograph(pages)
    for blocks in filter(None, (page_blocks(store, page) for page in pages)):
        rows = np.concatenate(
            [random.permutation(np.flatnonzero(blocks.kinds == kind))[:most] for kind in range(len(KINDS))]
        )
        parts.append([*(column[rows] for column in blocks[:3]), blocks.seconds])
    return Blocks(*map(np.concatenate, zip(*parts, strict=True)))
