"""From scores to answers: which rows a task chooses, and how sure that choice is."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import INVISIBLE, PREFORMATTED
from vbspider.labelling.fields.candidates import Candidate
from vbspider.labelling.fields.posts import find_posts
from vbspider.labelling.judge import logit, probabilities
from vbspider.labelling.reading import Reading, Task

LEAST_IN_VIEW = 0.1
NEAR = 25  # passages from the headline
Calibration = Sequence[float]  # an intercept, and the weights of a choice's support and doubt


@dataclass(frozen=True)
class Choice:
    rows: list[Any]  # candidates, passages or posts
    support: float  # the score of what was chosen
    doubt: float  # and of what was passed over

    def evidence(self) -> list[float]:
        return [1.0, *logit(np.clip([self.support, self.doubt], 0.005, 0.995))]

    def confidence(self, calibration: Calibration | None) -> float:
        if calibration is None:
            return self.support
        return float(probabilities(np.array([np.dot(calibration, self.evidence())]))[0])


def best_of_each_value(reading: Reading, task: str) -> list[tuple[Candidate, float]]:
    """Each distinct value's best candidate with its score, the best first."""
    rows, scores = reading.tables[task].rows, reading.scores[task]
    best: dict[Hashable, tuple[Candidate, float]] = {}
    for index in np.argsort(-scores, kind="stable").tolist():
        best.setdefault(rows[index].key, (rows[index], float(scores[index])))
    return list(best.values())


def _one(reading: Reading, task: str) -> Choice | None:
    ranked = best_of_each_value(reading, task)
    if task == "publication_date":
        stated = {
            one.key
            for one in reading.tables[task].rows
            if one.source != "modified" and not (one.features.get("says_updated") or one.features.get("says_submitted"))
        }
        ranked = [
            pair for pair in ranked if pair[0].key in stated
        ]  # a day that is only ever called an update or a submission is one
        # "2 days ago" is right only if the page is as fresh as its fetch: a full date goes first.
        exact = [pair for pair in ranked if not pair[0].value.relative]
        if exact and ranked[0][0].value.relative and exact[0][1] > ranked[0][1] / 5:
            ranked = [(exact[0][0], exact[0][1] + ranked[0][1]), *exact[1:]]
    elif task == "title" and ranked:
        # A declared title often wraps the headline in words for search engines.
        seen = {one.key for one in reading.tables[task].rows if one.at >= 0}
        inner = [pair for pair in ranked if pair[0].key in seen and str(pair[0].key) in str(ranked[0][0].key)]
        if inner and ranked[0][0].key not in seen and inner[0][1] > LEAST_IN_VIEW:
            ranked = [inner[0], ranked[0]]
    elif task == "price" and ranked:
        # What a page declares is often stale: a plausible price in view goes first.
        on_page = [one for one in reading.tables[task].rows if one.features.get("seen")]
        seen = {one.key for one in on_page if not one.features["struck"]}
        struck = {one.key for one in on_page} - seen
        ranked = [
            (one, score / (1 - sum(odds for other, odds in ranked if other.key in struck) * 0.99))
            for one, score in ranked
            if one.key not in struck
        ]
        in_view = [pair for pair in ranked if pair[0].key in seen and abs(pair[0].at - reading.headline) < NEAR]
        if in_view and ranked[0][0].key not in seen and in_view[0][1] > LEAST_IN_VIEW:
            ranked = [(in_view[0][0], in_view[0][1] + ranked[0][1]), *in_view[1:]]
    return Choice([ranked[0][0]], ranked[0][1], ranked[1][1] if len(ranked) > 1 else 0) if ranked else None


def _body(reading: Reading) -> Choice | None:
    """The passages that are likelier main text than not, each text once."""
    scores, size = reading.body_scores, reading.features["size"]
    least = min(0.5, scores.max() * 0.7)
    titles = reading.per_passage("title")
    chosen: dict[Hashable, Passage] = {}
    for at in np.flatnonzero(
        (scores > max(least, 0.1)) & ((titles < 0.5) | (np.arange(len(size)) != reading.headline))
    ).tolist():
        passage = reading.passages[at]
        may_repeat = size[at] < 100 or passage.flags & PREFORMATTED or reading.features["in_table"][at]
        twin = chosen.get(passage.text)
        if twin is None or (twin.flags & INVISIBLE and not passage.flags & INVISIBLE):
            chosen[passage.text] = passage
        elif may_repeat and not passage.flags & INVISIBLE:
            chosen[at] = passage
    if not chosen:
        return None
    passages = sorted(chosen.values(), key=lambda passage: passage.index)
    taken = [passage.index for passage in passages]
    mass, total = (scores * size)[taken].sum(), (scores * size).sum()
    return Choice(passages, mass / size[taken].sum(), 1 - mass / total)


def _posts(reading: Reading) -> Choice | None:
    posts, scores = zip(*found, strict=True) if (found := find_posts(reading)) else ((), ())
    return Choice(list(posts), float(np.mean(scores)), 1 - min(scores)) if posts else None


def choose(reading: Reading, task: Task) -> Choice | None:
    if task.name == "body":
        return _body(reading)
    if task.name in ("posts", "comments"):
        return _posts(reading)
    return _one(reading, task.name)


class Answers:
    """The choices that are sure enough, as an assembler asks for them. It notes each field's confidence and source."""

    def __init__(self, reading: Reading, calibrations: Mapping[str, Calibration]) -> None:
        self.reading, self._calibrations = reading, calibrations
        self.confidence: dict[str, float] = {}
        self.raw: dict[str, str] = {}
        self.sources: dict[str, list[Any]] = {}  # the rows that each field came from

    def rows(self, task: Task, *fields: str) -> list[Any]:
        """What the task chose for these fields of the item (by default the task's namesake)."""
        choice = choose(self.reading, task)
        if choice is None or (confidence := choice.confidence(self._calibrations.get(task.name))) < task.least:
            return []
        for name in fields or (task.name,):
            self.confidence[name], self.sources[name] = confidence, choice.rows
        return choice.rows

    def value(self, task: Task, *fields: str) -> Any:
        return next((one.value for one in self.rows(task, *fields)), None)

    def twins(self, task: Task, chosen: Candidate) -> list[Candidate]:
        """The candidates with the chosen one's value, the best first."""
        rows, scores = self.reading.tables[task.name].rows, self.reading.scores[task.name]
        return [rows[at] for at in np.argsort(-scores, kind="stable").tolist() if rows[at].key == chosen.key]
