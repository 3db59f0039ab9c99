"""What a user's labelled pages of one site teach: votes for the places of right and wrong answers.

They hold nothing of the model's own, so they work on any later model too.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vbspider.labelling.fields.posts import Stretch, find_posts, post_passages
from vbspider.labelling.fine_places import Places, line_places, row_places, text_line_places
from vbspider.labelling.places import page_shape
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Floats, Ints, Table
from vbspider.labelling.task import Task, Unit
from vbspider.labelling.text import likeness
from vbspider.values.address_patterns import address_pattern

SURE = 0.97  # the score of an answer that stands where the labelled pages have it
OVERRULED = 0.01  # of its score is left to a wrong one
NEAR_BEST = 0.25  # of the best score: overlapping texts share theirs
# The likeness to a labelled page from which another has its type; and the same if the model mistakes both alike.
SAME_TEMPLATE, SAME_MISTAKE = 0.97, 0.8


@dataclass
class LabelVotes:
    right: dict[int, float] = field(default_factory=dict)  # by how many labelled pages each place leads
    exceptions: set[int] = field(default_factory=set)  # wrong, although within a right place
    wrong: set[int] = field(default_factory=set)

    def verdicts(self, rows: Sequence[Places]) -> Floats:
        """For each row: its votes, or -1 in a wrong place, or 0 where the labelled pages do not say."""
        return np.array(list(map(self._verdict, rows)), float)

    def _verdict(self, places: Places) -> float:
        if not self.exceptions.isdisjoint(places):
            return -1
        return max(self.right.get(place, 0) for place in places) or -(not self.wrong.isdisjoint(places))


@dataclass
class TaskLabels:
    rows: LabelVotes = field(default_factory=LabelVotes)
    lines: LabelVotes = field(default_factory=LabelVotes)  # where to look for answers that are no candidates otherwise
    may_lack: bool = False  # whether a labelled page has no such value
    corrects: bool = True  # if not, the model was right on every labelled page, and is only shielded from the crawl

    def point(self, reading: Reading, task: Task) -> None:
        """Before the task lays out its rows."""
        if self.lines.right and task.unit is Unit.VALUE:
            verdicts = self.lines.verdicts(text_line_places(reading) if task.is_text else line_places(reading))
            lines = _text_lines(verdicts) if task.is_text else np.argsort(-verdicts, kind="stable")[: sum(verdicts > 0)]
            reading.labelled_lines[task.name] = lines.tolist()

    def overrule(self, reading: Reading, task: Task) -> None:
        """After the model has scored them. A page that has none of the labelled places is left to the model."""
        table, scores, weighed = task.result(reading)
        is_lines = task.unit in (Unit.PASSAGE, Unit.POST)
        votes, places = (self.lines, text_line_places(reading)) if is_lines else (self.rows, row_places(reading, task))
        verdicts = votes.verdicts(places)
        reading.verdicts.pop(task.name, None)
        if not self.corrects:
            if self._agrees(task, scores, verdicts[table.at] if is_lines else verdicts):
                reading.verdicts[task.name] = np.zeros(len(verdicts))
        elif (verdicts > 0).any() or (task.ranks and task.label != "title" and verdicts.any()):
            verdicts = reading.verdicts[task.name] = (
                _one_value_each(table, scores, verdicts) if task.ranks else verdicts
            )
            if task.unit is Unit.POST:
                reading.settled_posts = sorted(_posts(reading, verdicts), key=lambda pair: pair[0].first)
            else:
                own = verdicts[table.at] if is_lines else verdicts
                scores = np.select([own > 0, own < 0], [SURE + (1 - SURE) * scores, OVERRULED * scores], scores)
                task.record(reading, table, scores, weighed)

    def _agrees(self, task: Task, scores: Floats, verdicts: Floats) -> bool:
        """Whether the model answers as on the labelled pages: from their place, or with nothing."""
        best = scores.max(initial=0)
        if (verdicts > 0).any():
            return bool(scores[verdicts > 0].max() >= best * (NEAR_BEST if task.is_text else 1))
        return self.may_lack and best < task.least


def _text_lines(verdicts: Floats) -> Ints:
    """The right lines, and those of an unknown kind among them."""
    is_right = verdicts > 0
    return np.flatnonzero((verdicts >= 0) & (is_right.cumsum() > 0) & (is_right[::-1].cumsum()[::-1] > 0))


def _posts(reading: Reading, verdicts: Floats) -> Iterator[tuple[Stretch, float]]:
    """Each run of right lines, and the model's posts of a kind that no labelled page had."""
    outline, reading.settled_posts = reading.outline, []
    yield from (pair for pair in find_posts(reading) if _is_unknown(verdicts[pair[0].first : pair[0].last]))
    for first, last in np.flatnonzero(np.diff(verdicts > 0, prepend=False, append=False)).reshape(-1, 2).tolist():
        group = next((group for group in outline.outwards(first) if outline.last[group] >= last), 0)
        if post_passages(reading, post := Stretch(first, last, group, int(reading.slots[group]))):
            yield post, SURE


def _is_unknown(verdicts: Floats) -> bool:
    return bool(verdicts.max() <= 0 and verdicts.mean() > -0.5)


def _one_value_each(table: Table, scores: Floats, verdicts: Floats) -> Floats:
    """In each record, the value with the most votes makes all others wrong. The model decides among equals."""
    rows, best = table.rows, {}
    for at in np.lexsort((scores, verdicts)).tolist():
        if verdicts[at] > 0:
            best[rows[at].post] = rows[at].key
    return np.where([best.get(one.post, one.key) == one.key for one in rows], verdicts, -1)


def folder_of(url: str) -> str:
    return address_pattern(url).partition("?")[0].rpartition("/")[0]


@dataclass
class LabelledShape:
    """A labelled page, as far as it tells the type of others."""

    page_type: str
    read_as: str  # by the model alone
    folder: str  # the pattern of its address without the last part, or the whole address if it speaks only for itself
    shape: set[int]


@dataclass
class SiteLabels:
    tasks: dict[str, TaskLabels] = field(default_factory=dict)
    pages: list[LabelledShape] = field(default_factory=list)
    conventions: dict[str, str] = field(default_factory=dict)

    def overrule_type(self, reading: Reading, odds: dict[str, float]) -> None:
        """By the labelled page that is built most like this one, among those in the same folder."""
        shape, folder, read_as = page_shape(reading), folder_of(reading.url), max(odds, key=odds.__getitem__)
        alike = [(likeness(shape, one.shape), one) for one in self.pages if one.folder in (folder, reading.url)]
        best, page = max(alike, key=lambda pair: pair[0], default=(0, None))
        if page and best >= (SAME_MISTAKE if read_as == page.read_as != page.page_type else SAME_TEMPLATE):
            chances = [SURE * (name == page.page_type) + (1 - SURE) * chance for name, chance in odds.items()]
            reading.verdicts["page_type"] = np.array(chances)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> SiteLabels:
        def votes(one: dict[str, Any]) -> LabelVotes:
            right = {int(place): lead for place, lead in one["right"].items()}
            return LabelVotes(right, set(one["exceptions"]), set(one["wrong"]))

        tasks = {
            name: TaskLabels(votes(one["rows"]), votes(one["lines"]), one["may_lack"], one["corrects"])
            for name, one in data["tasks"].items()
        }
        pages = [LabelledShape(**one | {"shape": set(one["shape"])}) for one in data["pages"]]
        return cls(tasks, pages, data["conventions"])
