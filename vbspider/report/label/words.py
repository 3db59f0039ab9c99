"""The box of each word on the page, so that part of a line can be selected on its screenshot."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import INVISIBLE

Word = tuple[int, int, int, int, int, int]  # its start and end in its passage, and its box
BAND = 200  # pixels: passages are looked up by the bands of the page that they touch


def place_words(passages: Sequence[Passage], nodes: Sequence[Sequence[Sequence[Any]]]) -> list[list[Word]]:
    """For each passage, its words. `nodes` are the page's text nodes in order, each a list of a word and its box."""
    bands = defaultdict(list)
    for passage in passages:
        if not passage.flags & INVISIBLE:
            for band in range(max(int(passage.box[1]), 0) // BAND, int(passage.box[3]) // BAND + 1):
                bands[band].append(passage)
    words: list[list[Word]] = [[] for _ in passages]
    for node in nodes:
        _, left, top, right, bottom = node[0]
        x, y = (left + right) / 2, (top + bottom) / 2
        around = [
            one for one in bands[int(y) // BAND] if one.box[0] <= x <= one.box[2] and one.box[1] <= y <= one.box[3]
        ]
        for passage in sorted(around, key=lambda one: (one.box[2] - one.box[0]) * (one.box[3] - one.box[1])):
            own = words[passage.index]
            if found := _matched(node, passage.text, own[-1][1] if own else 0):
                own += found
                break
    return words


def _matched(node: Sequence[Sequence[Any]], text: str, position: int) -> list[Word]:
    found: list[Word] = []
    for word, left, top, right, bottom in node:
        start = text.find(word, position)
        if start < 0 or (found and text[position:start].strip(" \n\t\r\u200b\u200c\u200d")):
            return []
        position = start + len(word)
        found.append((start, position, left, top, right, bottom))
    return found
