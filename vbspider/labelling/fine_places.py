"""Each row's places from coarse to fine, so that labels can tell apart what is set alike.

Model folders store these numbers: a change to them, or to those of `places`, needs a new format.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain

from vbspider.labelling.candidate import Candidate
from vbspider.labelling.looks import NO_HEADING
from vbspider.labelling.memo import once_a_page
from vbspider.labelling.places import (
    DIGITS,
    LONGEST_LABEL,
    candidate_places,
    element_places,
    passage_places,
    place_from,
    text_places,
)
from vbspider.labelling.reading import Reading
from vbspider.labelling.task import Task, Unit

Places = tuple[int, ...]

LABELLED_LINES = place_from("labels")  # the place of the text that is made of them
MOST_BOXES = 24  # around a line
OPENING = 40  # characters, by which a line is known on another page
WAYS = ("way_", "says_", "is_", "struck")  # the features that say how a candidate was found


def _turns(keys: Sequence[Hashable]) -> list[tuple[int, int]]:
    """For each, its number among those with its key: from the first, and from the last."""
    totals, seen, turns = Counter(keys), Counter[Hashable](), []
    for key in keys:
        turns.append((seen[key], seen[key] - totals[key]))
        seen[key] += 1
    return turns


def _wording(reading: Reading, at: int) -> str:
    return DIGITS.sub("", reading.passages[at].text[:OPENING]) if 0 <= at < len(reading.passages) else ""


@once_a_page
def _box_places(reading: Reading) -> list[Places]:
    """For each element: its place, then also by all its classes, its path, the words around its start, and its turn."""
    elements, coarse, paths = reading.tree.elements, element_places(reading), list[int]()
    for one in elements:
        paths.append(place_from(paths[one.parent.index] if one.parent else 0, coarse[one.index]))
    return [
        (
            place,
            place_from(place, one.names),
            path,
            place_from(place, "after", _wording(reading, one.first - 1)),
            place_from(place, "opens", _wording(reading, one.first)),
            *(place_from(path, turn) for turn in turns),
        )
        for one, place, path, turns in zip(elements, coarse, paths, _turns(paths), strict=True)
    ]


@once_a_page
def line_places(reading: Reading) -> list[Places]:
    """For each passage: as for its element, and by the heading above it and its turn among the element's lines."""
    boxes, lines, section = _box_places(reading), [], ""
    is_heading = (reading.features["heading"] < NO_HEADING) | (
        (reading.features["bold_share"] > 0.9) & (reading.features["size"] < LONGEST_LABEL)
    )
    turns = _turns([one.element.index for one in reading.passages])
    for one, place, own_turns in zip(reading.passages, passage_places(reading), turns, strict=True):
        section = _wording(reading, one.index) if is_heading[one.index] else section
        _, names, path, _, _, *box_turns = boxes[one.element.index]
        details = (
            names,
            path,
            ("after", _wording(reading, one.index - 1)),
            ("opens", _wording(reading, one.index)),
            ("under", section),
            *zip(box_turns, own_turns, strict=True),
        )
        lines.append((place, *(place_from(place, detail) for detail in details)))
    return lines


@once_a_page
def text_line_places(reading: Reading) -> list[Places]:
    """The same with those of the boxes around each passage. Of equally fine ones, the outermost comes first."""
    boxes, lines = _box_places(reading), []
    for passage, own in zip(reading.passages, line_places(reading), strict=True):
        around, element = list[Places](), passage.element
        while element.parent and len(around) < MOST_BOXES:
            around.insert(0, boxes[element.index])
            element = element.parent
        finer = chain(*zip(*(box[1:] for box in around), strict=True))
        lines.append((*(box[0] for box in around), own[0], *finer, *own[1:]))
    return lines


def _candidate_places(reading: Reading, task: Task, one: Candidate) -> Places:
    if one.source == "labels":
        return (LABELLED_LINES,)
    place, labelled, anchor = (text_places if task.is_text and one.at >= 0 else candidate_places)(reading, one)
    ways = sorted(name for name, value in one.features.items() if value and name.startswith(WAYS))
    details = line_places(reading)[one.at][1:] if one.at >= 0 else ()
    line = anchor if anchor and not task.is_text else place
    return line, place, labelled, *(place_from(place, detail) for detail in (tuple(ways), *details))


def row_places(reading: Reading, task: Task) -> list[Places]:
    """For each candidate or entry of a task that has run."""
    rows = reading.tables[task.name].rows
    if task.unit is Unit.ENTRY:
        return [line_places(reading)[one.at] for one in rows]
    every = [_candidate_places(reading, task, one) for one in rows]
    turns = _turns([(one.post, places[:2]) for one, places in zip(rows, every, strict=True)])
    return [
        (*places, *(place_from(places[:2], turn) for turn in own)) for places, own in zip(every, turns, strict=True)
    ]
