"""From a page that was read alone to its summary."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from vbspider.labelling.candidate import Candidate
from vbspider.labelling.choice import Answers, best_of_each_record
from vbspider.labelling.looks import NO_HEADING
from vbspider.labelling.places import (
    DIGITS,
    candidate_places,
    element_places,
    number,
    page_shape,
    passage_places,
    stretch_place,
    text_places,
)
from vbspider.labelling.plans import all_tasks
from vbspider.labelling.reading import Reading
from vbspider.labelling.task import Task, Unit
from vbspider.profiles.conventions import read_conventions
from vbspider.profiles.summary import PageSummary, Row
from vbspider.schema.items import Item
from vbspider.schema.page_types import TYPES
from vbspider.values.address_patterns import address_pattern
from vbspider.values.addresses import route_as_path

AROUND_PATH = re.compile(r"^[^/]*//[^/]*|/?(?:index\.\w+)?(?:#(?![/!]).*)?$")
MOST_LINKS = 1000
MOST_OF_BOX = 0.6  # a text that fills so much of a box speaks for all of that box
SURE_POST = 0.3  # the score from which a post has a whole vote


def address_number(url: str) -> int:
    return number(AROUND_PATH.sub("", route_as_path(url)))


@cache
def learnt_tasks(page_type: str) -> list[Task]:
    """Those whose answers a profile may mend, in the order in which they run."""
    return [task for task in all_tasks(page_type) if task.name in TYPES[page_type].learnt]


def summarise(reading: Reading, odds: dict[str, float], item: Item, answers: Answers) -> PageSummary:
    shows, assumes = read_conventions(reading, item, answers)
    return PageSummary(
        url=reading.url,
        pattern=address_pattern(reading.url),
        address=address_number(reading.url),
        text=_gist(reading),
        shape=frozenset(page_shape(reading)),
        anchors=frozenset([*passage_places(reading), *element_places(reading)]),
        odds=odds,
        read_as=reading.page_type,
        rows={task.name: rows_of(task, answers) for task in learnt_tasks(reading.page_type)},
        taught=frozenset(reading.verdicts),
        shows=shows,
        assumes=assumes,
    )


def _gist(reading: Reading) -> int:
    """The same for copies of a page that differ in a counter, a price or an advertisement."""
    lines = [reading.headline, *np.flatnonzero(reading.per_passage("main") > 0.5).tolist()]
    return number(reading.passages[lines[0]].text + DIGITS.sub("", "".join(reading.passages[at].text for at in lines)))


def linked_addresses(reading: Reading) -> frozenset[int]:
    urls = (reading.address(href) for href, _ in reading.tree.links[:MOST_LINKS] if not href.startswith("#"))
    return frozenset(address_number(url) for url in set(urls) if url)


def rows_of(task: Task, answers: Answers) -> list[Row]:
    """In the order of the task's table; for the main text, one for each passage."""
    if task.unit is Unit.PASSAGE:
        return list(_lines(answers, task))
    return list(_stretches(answers, task) if task.unit is Unit.POST else _candidates(answers, task))


def _candidates(answers: Answers, task: Task) -> Iterator[Row]:
    reading = answers.reading
    chosen = best_of_each_record(reading, task).values() if task.unit is Unit.POST_PART else answers.chosen(task)
    values = {(one.post, one.key) for one in chosen}
    box = next((_box_of(text, reading.tables[task.name].rows) for text in chosen if task.is_text), None)
    for one, score in zip(reading.tables[task.name].rows, reading.scores[task.name].tolist(), strict=True):
        value = number(str(sorted(one.key) if isinstance(one.key, frozenset) else one.key))
        is_chosen, size = (one.post, one.key) in values, len(one.value) if task.is_text else 0
        vote = is_chosen or one is box
        place, labelled, anchor = (
            text_places(reading, one) if task.is_text and one.at >= 0 else candidate_places(reading, one)
        )
        yield Row(place, labelled, value, one.post, score, is_chosen, float(vote), anchor, size)


def _box_of(text: Candidate, rows: Sequence[Candidate]) -> Candidate | None:
    """The smallest box that holds the text, if the text is most of it."""
    boxes = (one for one in rows if one.features.get("is_group") and one.at <= text.at and text.end <= one.end)
    box = min(boxes, key=lambda one: len(one.value), default=None)
    return box if box and len(text.value) >= MOST_OF_BOX * len(box.value) else None


def _stretches(answers: Answers, task: Task) -> Iterator[Row]:
    reading, chosen = answers.reading, {(post.first, post.last) for post in answers.chosen(task)}
    rows, scores = reading.tables[task.name].rows, reading.scores[task.name].tolist()
    for record, (post, score) in enumerate(zip(rows, scores, strict=True)):
        place, is_chosen = stretch_place(reading, post), (post.first, post.last) in chosen
        yield Row(
            place,
            place,
            0,
            record,
            score,
            is_chosen,
            is_chosen * min(score / SURE_POST, 1),
            place,
            lines=range(post.first, post.last),
        )


def _lines(answers: Answers, task: Task) -> Iterator[Row]:
    reading, chosen = answers.reading, {one.index for one in answers.chosen(task)}
    is_heading = (reading.features["heading"] < NO_HEADING).tolist()
    for one, place, score in zip(reading.passages, passage_places(reading), reading.body_scores.tolist(), strict=True):
        is_chosen = one.index in chosen
        value = 0 if is_heading[one.index] else number(one.text)
        yield Row(place, place, value, one.index, score, is_chosen, float(is_chosen), place, len(one.text))
