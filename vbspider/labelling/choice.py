"""From scores to answers: which rows a task chooses, and how sure that choice is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vbspider.labelling.candidate import Candidate, Ranked
from vbspider.labelling.fields.entries import find_entries
from vbspider.labelling.fields.posts import find_posts
from vbspider.labelling.main_text import find_main_text
from vbspider.labelling.reading import Reading
from vbspider.labelling.scorer import logit, probabilities
from vbspider.labelling.task import Task, Unit

Calibration = Sequence[float]  # an intercept, and the weights of a choice's support and doubt


@dataclass(frozen=True)
class Choice:
    rows: list[Any]  # candidates, passages, posts or entries
    support: float  # the score of what was chosen
    doubt: float  # and of what was passed over

    def evidence(self) -> list[float]:
        return [1.0, *logit(np.array([min(max(one, 0.005), 0.995) for one in (self.support, self.doubt)]))]

    def confidence(self, calibration: Calibration | None) -> float:
        if calibration is None:
            return self.support
        return float(probabilities(np.array([np.dot(calibration, self.evidence())]))[0])


def best_of_each_value(reading: Reading, task: str) -> Ranked:
    """Each distinct value's best candidate with its score, the best first."""
    rows, scores = reading.tables[task].rows, reading.scores[task]
    best: dict[Hashable, tuple[Candidate, float]] = {}
    for index in np.argsort(-scores, kind="stable").tolist():
        best.setdefault(rows[index].key, (rows[index], float(scores[index])))
    return list(best.values())


def ranked_by_record(reading: Reading, task: Task) -> dict[int, Ranked]:
    """For the number of each post or entry that has candidates: all of them with their scores, the best first."""
    rows, scores = reading.tables[task.name].rows, reading.scores[task.name]
    ranked: dict[int, Ranked] = {}
    for index in np.argsort(-scores, kind="stable").tolist():
        ranked.setdefault(rows[index].post, []).append((rows[index], float(scores[index])))
    return ranked


def best_of_each_record(reading: Reading, task: Task) -> dict[int, Candidate]:
    """Where posts repeat, each has an author and a time: a weak candidate that has no rival will do."""
    rows, scores = reading.tables[task.name].rows, reading.scores[task.name]
    values: dict[int, dict[Hashable, tuple[Candidate, float]]] = defaultdict(dict)
    for at in np.argsort(-scores, kind="stable").tolist():
        values[rows[at].post].setdefault(rows[at].key, (rows[at], scores[at]))
    best = {}
    for post, ranked in values.items():
        (one, score), *rest = ranked.values()
        if score > task.least or (len(values) > 1 and score > max(task.least / 5, 2 * rest[0][1] if rest else 0)):
            best[post] = one
    return best


def _one(reading: Reading, task: Task) -> Choice | None:
    ranked = best_of_each_value(reading, task.name)
    if ranked and task.review and not np.any(reading.verdicts.get(task.name, 0) > 0):
        ranked = task.review(reading, ranked)
    return Choice([ranked[0][0]], ranked[0][1], ranked[1][1] if len(ranked) > 1 else 0) if ranked else None


def _body(reading: Reading) -> Choice | None:
    if not (passages := find_main_text(reading)):
        return None
    scores, size = reading.body_scores, reading.features["size"]
    taken = [passage.index for passage in passages]
    mass, total = (scores * size)[taken].sum(), (scores * size).sum()
    return Choice(passages, mass / size[taken].sum(), 1 - mass / total)


def _records(found: Sequence[tuple[Any, float]]) -> Choice | None:
    scores = [score for _, score in found]
    return Choice([record for record, _ in found], float(np.mean(scores)), 1 - min(scores)) if found else None


def choose(reading: Reading, task: Task) -> Choice | None:
    if task.unit is Unit.PASSAGE:
        return _body(reading)
    if task.unit is Unit.POST:
        return _records(find_posts(reading))
    if task.unit is Unit.ENTRY:
        return _records(find_entries(reading))
    return _one(reading, task)


class Answers:
    """The choices that are sure enough, as a finder asks for them. It notes each field's confidence and source."""

    def __init__(self, reading: Reading, calibrations: Mapping[str, Calibration]) -> None:
        self.reading, self._calibrations = reading, calibrations
        self.confidence: dict[str, float] = {}
        self.raw: dict[str, str] = {}
        self.sources: dict[str, list[Any]] = {}  # the rows that each field came from
        self._choices: dict[str, tuple[list[Any], float]] = {}

    def rows(self, task: Task, *fields: str) -> list[Any]:
        """What the task chose for these fields of the item (by default the task's namesake)."""
        rows, confidence = self._sure_choice(task)
        for name in (fields or (task.name,)) if rows else ():
            self.confidence[name], self.sources[name] = confidence, rows
        return rows

    def chosen(self, task: Task) -> list[Any]:
        """The same rows, without making them the source of any field."""
        return self._sure_choice(task)[0]

    def value(self, task: Task, *fields: str) -> Any:
        return next((one.value for one in self.rows(task, *fields)), None)

    def twins(self, task: Task, chosen: Candidate) -> list[Candidate]:
        """The candidates with the chosen one's value, the best first."""
        rows, scores = self.reading.tables[task.name].rows, self.reading.scores[task.name]
        return [rows[at] for at in np.argsort(-scores, kind="stable").tolist() if rows[at].key == chosen.key]

    def _sure_choice(self, task: Task) -> tuple[list[Any], float]:
        if task.name not in self._choices:
            choice = choose(self.reading, task)
            confidence = choice.confidence(self._calibrations.get(task.name)) if choice else 0
            self._choices[task.name] = choice.rows if choice and confidence >= task.least else [], confidence
        return self._choices[task.name]
