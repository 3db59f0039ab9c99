"""The stretches of passages that could each be a post's text, and the part of a page where comments may stand."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from vbspider.labelling.cues import PARTS, any_named, pattern
from vbspider.labelling.features import numbered
from vbspider.labelling.fields.dates import may_hold_date
from vbspider.labelling.outline import Mask
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Floats, Ints

MOST_PASSAGES = 400  # of one post
WHOLE, RUN, HEADLESS, FOOTLESS, TRIMMED = range(5)


class PostStretches(NamedTuple):
    """Arrays with an entry for each stretch, in the page's order within a slot."""

    first: Ints
    last: Ints
    groups: Ints  # the group that it is, or is part of
    shapes: Ints
    slots: Ints


def comments_taken_for_text(reading: Reading) -> Mask:
    """The boxes of dated comments that lie within the likely text. Beside a brief, a comment looks like more of it."""
    outline, features, scores = reading.outline, reading.features, reading.body_scores
    is_named = features["named_comment_box"] <= 1
    if not (within := is_named & (scores > 0.1)).any():
        return np.asarray(within)
    text = np.flatnonzero(scores[reading.headline + 1 :] > 0.1) + reading.headline + 1
    boxes = (outline.first > text.min(initial=len(scores))) & (outline.totals(within * 1.0) > 0)
    boxes[boxes] = [not outline.names[group].isdisjoint(PARTS["comment"]) for group in np.flatnonzero(boxes).tolist()]
    zone = outline.spread(boxes)
    # An opinion piece may be classed "comment" too, but has no line that is named as a commenter's.
    signed = np.zeros(len(scores))
    for at in np.flatnonzero(zone & (features["size"] < 100)).tolist():
        signed[at] = reading.is_named("user", at) and reading.is_named("comments", at)
    stamps = find_stamps(reading, zone.astype(np.intp))
    return outline.spread(boxes & (outline.totals(signed) > 0) & (outline.totals(stamps) > 0))


def comment_zone(reading: Reading) -> Ints:
    """Whether each passage may belong to the comments: after the article, and in or after something called so."""
    outline, features, count = reading.outline, reading.features, len(reading.passages)
    inside, (_, last) = comments_taken_for_text(reading).astype(np.intp), reading.body_bounds()
    for group in np.flatnonzero(outline.first > max(last - 3, reading.headline)).tolist():
        element = outline.outermost[group]
        if not inside[element.first] and any_named("comments", outline.names[group]):
            inside[element.first : element.last] = 1
    label = pattern("text", "comments", r"(?<![^\W\u3400-\u9fff]){}(?![^\W\u3400-\u9fff])")
    stands_out = (features["heading"] < 7) | (features["font_weight"] > 500) | (features["font_ratio"] > 1.05)
    captions = stands_out & (features["size"] < 60) & (features["link_share"] < 0.5) & (np.arange(count) > last)
    for at in np.flatnonzero(captions).tolist():
        if not inside[at] and label.search(reading.passages[at].text):
            group = outline.around[0][at]
            inside[at : outline.last[group if outline.last[group] - at > 3 else outline.parent[group]]] = 1
    if pointed := reading.pointed("comments", most=None):
        inside[max(pointed[0] - 8, 0) : pointed[-1] + 8] = 1
    return inside


def find_stamps(reading: Reading, zone: Ints) -> Floats:
    """1 for each short passage of the zone that gives a time."""
    stamps = np.array((reading.features["time_share"] > 0) * zone, np.float32)
    for at in np.flatnonzero(may_hold_date(reading) & (reading.features["size"] < 100) & (zone > stamps)).tolist():
        stamps[at] = bool(reading.dates(reading.passages[at].text))
    return stamps


def find_stretches(reading: Reading, zone: Ints, stamps: Floats) -> PostStretches:
    """Each group; each run of a group's own lines; and each group without the name or date that opens or closes it."""
    outline, features = reading.outline, reading.features
    size, around, count = features["size"], outline.around[0], outline.last - outline.first
    linked = outline.totals(size * features["link_share"]) > outline.totals(size) * 0.95
    groups = np.flatnonzero(
        (count > 0) & (count <= MOST_PASSAGES) & (outline.totals(zone.astype(np.float32)) == count) & ~linked
    )
    first, last = outline.first[groups], outline.last[groups]
    found = [(first, last, groups, WHOLE)]

    is_line = ((outline.own == around) | (features["paragraph"] > 0)) & (zone > 0)
    starts = np.flatnonzero(np.diff(np.where(is_line, around, -1), prepend=-2))
    ends = np.append(starts[1:], len(size))
    runs = (
        is_line[starts]
        & (ends - starts < count[around[starts]])
        & ((ends - starts > 1) | (outline.own == around)[starts])
    )
    found.append((starts[runs], ends[runs], around[starts[runs]], RUN))

    trim = (stamps > 0) | ((features["link_share"] > 0.5) & (size < 40))
    inner = np.append(np.flatnonzero(~trim), len(size))
    after_head, before_foot = inner[np.searchsorted(inner, first)], inner[np.searchsorted(inner, last) - 1] + 1
    holds_text = (
        (outline.totals(stamps)[groups] > 0)
        & (after_head < last)
        & (around[np.minimum(after_head, len(size) - 1)] == groups)
    )
    for shape, low, high in (
        (HEADLESS, after_head, last),
        (FOOTLESS, first, before_foot),
        (TRIMMED, after_head, before_foot),
    ):
        keep = holds_text & ((low > first) == (shape != FOOTLESS)) & ((high < last) == (shape != HEADLESS))
        found.append((low[keep], high[keep], groups[keep], shape))

    firsts, lasts, holders, _ = zip(*found, strict=True)
    first, last, groups = map(np.concatenate, (firsts, lasts, holders))
    shapes = np.concatenate([np.full(len(part[0]), part[3]) for part in found])
    slots = numbered(list(zip(reading.slots[groups].tolist(), shapes.tolist(), strict=True)))
    return PostStretches(first, last, groups, shapes, slots)


def previous_in_slot(records: PostStretches) -> Ints:
    """For each stretch, the one before it in its slot; -1 for the first."""
    order = np.argsort(records.slots, kind="stable")
    previous = np.full(len(order), -1)
    follows = records.slots[order[1:]] == records.slots[order[:-1]]
    previous[order[1:][follows]] = order[:-1][follows]
    return previous
