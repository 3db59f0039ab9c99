"""Copies of a page's layout without its metadata, class names or styles, so that a model leans on none of them."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable

from vbspider.blocks.layout import Layout

PART_TAGS = ("article", "main", "header", "footer", "aside", "nav", "section")


def _rename(layout: Layout, change: Callable[[str], str]) -> None:
    for rows, column in (
        (layout["boxes"], 2),
        (layout["spans"], 4),
        (layout["images"], 4),
        (layout.get("stars", []), 1),
    ):
        for row in rows:
            row[column] = change(row[column])


def make_bare(layout: Layout) -> None:
    """Take away all that the publisher declares for machines."""
    layout["head"] = {"lang": layout["head"]["lang"], "base": layout["head"]["base"], "title": ""}
    _rename(layout, lambda names: names.partition(" @")[0])
    for span in layout["spans"]:
        if span[3] == "time" or re.match(r"\d{4}-\d\d-\d\dT", span[6]):
            span[6] = ""


def make_nameless(layout: Layout) -> None:
    """Turn class names and ids into digits, like a build tool's hashes, and the tags that name a part into `div`."""
    for box in layout["boxes"]:
        if box[1] in PART_TAGS:
            box[1] = "div"
    _rename(layout, lambda names: re.sub(r"(?<!\S)[^\s@]+", lambda found: f"{zlib.crc32(found[0].encode())}_", names))


def make_plain(layout: Layout) -> None:
    """Take away what a stylesheet says of prices, as on a page whose stylesheets did not load."""
    make_bare(layout)
    layout["fonts"] = [[16, 400, False, "rgb(0, 0, 0)", "start"] for _ in layout["fonts"]]
    for span in layout["spans"]:
        span[7:] = [span[7] and 16, span[8] if span[3] in ("del", "sup") else 0]
