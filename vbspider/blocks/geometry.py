"""Rectangles as (left, top, right, bottom) in page pixels."""

from __future__ import annotations

Box = tuple[int, int, int, int]


def area(box: Box) -> int:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def is_empty(box: Box) -> bool:
    return box[2] <= box[0] or box[3] <= box[1]


def union(a: Box, b: Box) -> Box:
    """The least box around both. An empty box adds nothing."""
    if b[2] <= b[0] or b[3] <= b[1] or (a[0] <= b[0] and a[1] <= b[1] and a[2] >= b[2] and a[3] >= b[3]):
        return a
    if is_empty(a):
        return b
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def overlaps(a: Box, b: Box) -> bool:
    """Whether the boxes share some area.

    >>> overlaps((0, 0, 10, 10), (10, 0, 20, 10)), overlaps((0, 0, 10, 10), (9, 9, 20, 20))
    (False, True)
    """
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] and not is_empty(a) and not is_empty(b)


def clamp(box: Box, outer: Box) -> Box:
    """The part of `box` inside `outer`: an empty box on its edge when there is none."""
    left, top, right, bottom = outer
    if left <= box[0] <= box[2] <= right and top <= box[1] <= box[3] <= bottom:
        return box
    x, y = min(max(box[0], left), right), min(max(box[1], top), bottom)
    return x, y, min(max(box[2], x), right), min(max(box[3], y), bottom)


def subtract(box: Box, other: Box) -> Box:
    """The largest rectangle of `box` that is clear of `other`.

    >>> subtract((0, 0, 100, 100), (70, 0, 100, 50))
    (0, 0, 70, 100)
    """
    left, top, right, bottom = box
    x0, y0, x1, y1 = clamp(other, box)
    return max(
        (left, top, x0, bottom), (x1, top, right, bottom), (left, top, right, y0), (left, y1, right, bottom), key=area
    )
