"""Reading a page again where its answers go against its site's profile."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from vbspider.labelling import labeller
from vbspider.labelling.choice import Answers
from vbspider.labelling.fields.posts import find_posts, post_passages
from vbspider.labelling.model import Model
from vbspider.labelling.places import passage_places
from vbspider.labelling.reading import Reading
from vbspider.labelling.steps import finished
from vbspider.labelling.task import Task, Unit
from vbspider.profiles.profile import Profile
from vbspider.profiles.summarise import rows_of
from vbspider.profiles.summary import PageSummary, Row
from vbspider.profiles.templates import TypeEvidence
from vbspider.profiles.votes import Overruling, Votes

SURE = 0.9  # the least score of an answer that the site's pages vouch for
OVERRULED = 0.01  # of its score is left to each rival


def open_conventions(profile: Profile, page: PageSummary) -> dict[str, str]:
    """Those that the page leaves open, and that the site settles in another way than was assumed."""
    return {name: value for name, value in profile.conventions.items() if page.assumes.get(name, value) != value}


def is_mended(profile: Profile, page: PageSummary, evidence: TypeEvidence) -> bool:
    """Whether the profile has anything against the fields of this page. One that fits no template is read alone."""
    if evidence.template is None or evidence.page_type != page.read_as:
        return False
    return bool(open_conventions(profile, page)) or any(
        _misses(task, votes, page.rows[task.name], page) or votes.verdicts(task, page.rows[task.name], page.anchors)
        for task, votes in profile.votes_of(page.read_as)
        if task.name not in page.taught
    )


def _misses(task: Task, votes: Votes, rows: Sequence[Row], page: PageSummary) -> frozenset[int]:
    return votes.missed_anchors(rows, page.anchors) if task.pointable else frozenset()


def mend(model: Model, reading: Reading, profile: Profile, page: PageSummary) -> list[str]:
    """Change the reading's scores to suit the profile. Gives the tasks whose answers were overruled."""
    overruled = []
    if conventions := open_conventions(profile, page):
        reading.follow(conventions)
        finished(labeller.label(model, reading))
    for task, votes in profile.votes_of(reading.page_type):
        if task.name in reading.verdicts:
            continue
        rows, alone = rows_of(task, Answers(reading, model.calibrations)), task.result(reading)
        if missed := _misses(task, votes, rows, page):
            rows = _with_pointed(model, reading, task, rows, missed)
        if verdicts := votes.verdicts(task, rows, page.anchors):
            _overrule(reading, task, rows, verdicts)
            labeller.run_after(model, reading, task)
            overruled.append(task.name)
        elif missed:
            task.record(reading, *alone)
    return overruled


def _with_pointed(model: Model, reading: Reading, task: Task, rows: list[Row], anchors: frozenset[int]) -> list[Row]:
    """The task's rows with those in these passages. The model was not trained on such rows, and has no say on them."""
    reading.pointers[task.name] = [at for at, place in enumerate(passage_places(reading)) if place in anchors]
    labeller.run(model, reading, task)
    before = {(row.labelled, row.value): row for row in rows}
    every = rows_of(task, Answers(reading, model.calibrations))
    return [before.get((row.labelled, row.value)) or row._replace(score=0, chosen=False) for row in every]


def _overrule(reading: Reading, task: Task, rows: Sequence[Row], verdicts: list[Overruling]) -> None:
    if task.unit is Unit.POST:
        _settle_posts(reading, task, verdicts)
        return
    scores = (reading.body_scores if task.unit is Unit.PASSAGE else reading.scores[task.name]).copy()
    records = np.array([row.record for row in rows])
    for record, row in verdicts:
        scores[records == record] *= OVERRULED
        if row is not None:
            scores[row] = SURE
    if task.unit is Unit.PASSAGE:
        reading.body_scores = scores
    else:
        reading.scores[task.name] = scores


def _settle_posts(reading: Reading, task: Task, verdicts: list[Overruling]) -> None:
    stretches = reading.tables[task.name].rows
    dropped = {stretches[one.record] for one in verdicts if one.row is None}
    added = [stretches[one.row] for one in verdicts if one.row is not None]
    posts = [pair for pair in find_posts(reading) if pair[0] not in dropped]
    posts += [(post, SURE) for post in added if post_passages(reading, post)]
    reading.settled_posts = sorted(posts, key=lambda pair: pair[0].first)
