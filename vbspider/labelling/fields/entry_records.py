"""The lines that could each name an entry of a listing, and the record that each would stand in.

Such a line is an anchor. Its record is the largest box that holds no other anchor of its kind, so a grid's rows, a
list without boxes and a front page with several kinds of teaser all need no rules of their own.
"""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from vbspider.blocks.model import Passage, Span
from vbspider.labelling.cards import NOWHERE
from vbspider.labelling.features import numbered
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Ints

MOST_PASSAGES = 80  # of one record
LONGEST_TAIL = 12  # passages that follow an anchor's box and still belong to it
LONGEST_NAME = 400
LETTER = re.compile(r"[^\W\d_]")


class EntryAnchor(NamedTuple):
    at: int  # its passage
    url: str | None
    first: int  # its record holds the passages `first` to `last` - 1
    last: int
    group: int  # the record's box in the outline
    slot: int  # the same for anchors that are set alike


def main_link(passage: Passage) -> Span | None:
    """The longest link of a passage that leads to a page."""
    links = (span for span in passage.spans if span.href and not span.href.startswith(NOWHERE))
    return max(links, key=lambda span: span.end - span.start, default=None)


def neighbours(slots: Ints, keys: Ints, at: Ints, end: int) -> tuple[Ints, Ints]:
    """For each anchor, the passages of the nearest ones before and after it that share its slot and not its key."""
    order = np.argsort(slots, kind="stable")
    slots, keys, at = slots[order], keys[order], at[order]
    opens = np.append(True, (slots[1:] != slots[:-1]) | (keys[1:] != keys[:-1]))
    starts, run = np.flatnonzero(opens), opens.cumsum() - 1
    earlier, later = starts[run] - 1, np.append(starts[1:], len(at))[run]
    before, after = np.empty_like(at), np.empty_like(at)
    before[order] = np.where((earlier >= 0) & (slots[earlier] == slots), at[earlier], -1)
    after[order] = np.where(np.append(slots, -1)[later] == slots, np.append(at, end)[later], end)
    return before, after


def boxes_between(reading: Reading, at: Ints, before: Ints, after: Ints) -> tuple[Ints, Ints, Ints]:
    """The first passage, the end and the group of the largest box around each passage that stays within its bounds."""
    outline = reading.outline
    first: Ints = at
    last: Ints = at + 1
    groups = above = outline.own[at]
    growing = np.ones(len(at), bool)
    while growing.any():
        low, high = outline.first[above], outline.last[above]
        growing &= (above > 0) & (low > before) & (high <= after) & (high - low <= MOST_PASSAGES)
        growing &= (at == reading.headline) | (reading.headline < low) | (reading.headline >= high) | (high - low < 4)
        first, last = np.where(growing, low, first), np.where(growing, high, last)
        groups = np.where(growing, above, groups)
        above = outline.parent[above]
    return first, last, groups


def with_tails(reading: Reading, slots: Ints, first: Ints, last: Ints, groups: Ints) -> Ints:
    """The records' ends, where a list has no box for each: the lines between two names belong to the first."""
    outline, order = reading.outline, np.argsort(slots, kind="stable")
    holders = np.where(outline.last[groups] - outline.first[groups] > last - first, groups, outline.parent[groups])
    slots, holders, first, ends = slots[order], holders[order], first[order], last[order]
    follows = np.append((slots[1:] == slots[:-1]) & (holders[1:] == holders[:-1]), False)
    gaps = np.where(follows, np.roll(first, -1) - ends, 0)
    has_tail = (gaps > 0) & (gaps <= LONGEST_TAIL)
    is_flat = (np.bincount(slots, has_tail) > 0.6 * np.bincount(slots, follows))[slots]
    closing = np.minimum(np.roll(gaps * has_tail, 1), outline.last[holders] - ends)  # as long as the tail before it
    extended = np.empty_like(last)
    extended[order] = ends + is_flat * np.where(follows, gaps * has_tail, closing)
    return extended


def _setting(reading: Reading, passage: Passage, link: Span | None, columns: Counter[int]) -> tuple[object, ...]:
    """What anchors that came from one line of a template have in common."""
    outline, column = reading.outline, 0
    own = int(outline.own[passage.index])
    for group in (own, int(outline.parent[own])):
        if outline.outermost[group].tag == "td":
            column = columns[group]
            break
    font = passage.font and (passage.font.size, passage.font.weight)
    return reading.slots[own], passage.element.tag, outline.depth[own], font, link is None, column


def _table_columns(reading: Reading) -> Counter[int]:
    """For each cell's group, its place in its row."""
    columns, filled = Counter[int](), Counter[int]()
    for group, box in enumerate(reading.outline.outermost):
        if box.tag == "td":
            filled[row := int(reading.outline.parent[group])] += 1
            columns[group] = filled[row]
    return columns


def find_anchors(reading: Reading) -> list[EntryAnchor]:
    """Each link, each heading, and each other line that is set like lines with other words."""
    features, columns = reading.features, _table_columns(reading)
    possible = (features["size"] > 1) & ((features["size"] < LONGEST_NAME) | (features["links"] > 0))
    possible &= (
        (features["repeats"] < 4) | (features["links"] > 0) | (features["heading"] < 7) | (features["size"] > 20)
    )
    passages = [one for at in np.flatnonzero(possible).tolist() if LETTER.search((one := reading.passages[at]).text)]
    if not passages:
        return []
    links = list(map(main_link, passages))
    urls = [reading.address(link.href) if link else None for link in links]
    at = np.array([one.index for one in passages], np.intp)
    slots = numbered([_setting(reading, *pair, columns) for pair in zip(passages, links, strict=True)])
    keys = numbered([url or one.index for url, one in zip(urls, passages, strict=True)])
    first, last, groups = boxes_between(reading, at, *neighbours(slots, keys, at, len(reading.passages)))
    last = with_tails(reading, slots, first, last, groups)
    kept = (features["links"][at] > 0) | (features["heading"][at] < 7) | (np.bincount(slots)[slots] > 1)
    rows = zip(at.tolist(), urls, first.tolist(), last.tolist(), groups.tolist(), slots.tolist(), strict=True)
    return [EntryAnchor(*row) for row, keep in zip(rows, kept.tolist(), strict=True) if keep]


def records_of(reading: Reading, chosen: list[EntryAnchor]) -> list[EntryAnchor]:
    """The chosen anchors, in the page's order, with records that hold no other chosen anchor."""
    if not chosen:
        return []
    at, low, high, slots = (
        np.array(one) for one in zip(*((a.at, a.first, a.last, a.slot) for a in chosen), strict=True)
    )
    before, after = np.append(-1, at[:-1]), np.append(at[1:], len(reading.passages))
    first, last, groups = boxes_between(reading, at, before, after)
    # An entry beside one that was passed over must not take that one's lines.
    inner = boxes_between(reading, at, np.maximum(before, low - 1), np.minimum(after, high))
    is_bare = (inner[1] - inner[0] == 1) & (last - first <= LONGEST_TAIL) & (high - low == 1)
    first, last, groups = (np.where(is_bare, *pair) for pair in zip((first, last, groups), inner, strict=True))
    last = np.maximum(
        last, np.minimum(with_tails(reading, slots, first, last, groups), np.append(first[1:], after[-1]))
    )
    bounds = zip(chosen, first.tolist(), last.tolist(), groups.tolist(), strict=True)
    return [one._replace(first=start, last=end, group=group) for one, start, end, group in bounds]
