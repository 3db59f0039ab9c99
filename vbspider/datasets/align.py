"""Find labelled text among a page's passages."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from vbspider.labelling.table import Floats
from vbspider.labelling.text import squash

PIECE = 12  # characters: a passage that differs in places is found by its pieces
LONG = 40  # a passage this long does not match by chance
MOST_PLACES = 12

Place = tuple[int, int]  # start and end in the squashed label


def _places(passage: str, label: str) -> list[Place]:
    places: list[Place] = []
    start = label.find(passage) if passage else -1
    while start >= 0 and len(places) < MOST_PLACES:
        places.append((start, start + len(passage)))
        start = label.find(passage, start + len(passage))
    if places or len(passage) < 2 * PIECE:
        return places
    offsets = range(0, len(passage) - PIECE + 1, max(PIECE, len(passage) // 16))
    found = [(at - offset) for offset in offsets if (at := label.find(passage[offset : offset + PIECE])) >= 0]
    if not found:
        return []
    start = sorted(found)[len(found) // 2]
    if 2 * sum(abs(at - start) < len(passage) for at in found) <= len(offsets):
        return []
    margin = len(passage) // 4  # its ends are uncertain, and must not shut out its neighbours
    return [(max(start + margin, 0), min(max(start + len(passage) - margin, 1), len(label)))]


def _in_order(places: Sequence[list[Place]], weights: Sequence[float], size: int) -> dict[int, Place]:
    """The heaviest choice of places that follows both the page's order and the label's (a Fenwick tree of maxima)."""
    best: list[tuple[float, int]] = [(0.0, -1)] * (size + 2)
    steps: list[tuple[int, Place, int]] = []

    def before(position: int) -> tuple[float, int]:
        found = (0.0, -1)
        while position > 0:
            found = max(found, best[position])
            position &= position - 1
        return found

    for index, options in enumerate(places):
        for place, (total, previous) in [(place, before(place[0])) for place in options]:
            adjacent = previous >= 0 and steps[previous][0] == index - 1
            entry = (total + weights[index] + adjacent, len(steps))
            steps.append((index, place, previous))
            position = place[1]
            while 0 < position <= size:
                best[position] = max(best[position], entry)
                position += position & -position
    chosen, step = {}, before(size)[1]
    while step >= 0:
        index, chosen[steps[step][0]], step = steps[step]
    return dict(sorted(chosen.items()))


def align(passages: Sequence[str], seen: Sequence[bool], text: str) -> Floats:
    """For each passage (squashed): 1 if it is part of `text`, 0 if not, NaN for a second copy of a part."""
    label, lines = squash(text), {squash(line) for line in text.splitlines()}
    places = [_places(passage, label) for passage in passages]
    weights = [len(passage) * (1 if visible else 0.8) for passage, visible in zip(passages, seen, strict=True)]
    chosen = _in_order(places, weights, len(label))
    targets = np.zeros(len(passages), np.float32)
    taken = np.zeros(len(label), bool)
    for index, (start, end) in chosen.items():
        beside = any(other in chosen for other in (index - 1, index + 1))
        if len(passages[index]) >= LONG or beside or passages[index] in lines:
            targets[index] = taken[start:end] = 1
    for index, options in enumerate(places):
        if options and not targets[index] and len(passages[index]) >= LONG:
            start, end = options[0]
            targets[index] = np.nan if taken[start:end].any() else 1  # else the label has it in another order
            taken[start:end] = True
    for index in range(1, len(passages) - 1):
        if not passages[index] and targets[index - 1] == targets[index + 1] == 1:
            targets[index] = np.nan  # only punctuation
    return targets
