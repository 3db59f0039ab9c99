"""The CRF: what the order of a page tells. Headline, byline, date and body follow one another, as do post and post.

It reads the scorers' scores, and its marginals are mixed with them. A best path alone would smooth over a caption or a
promotion inside the body.
"""

from __future__ import annotations

import threading
from collections.abc import Sequence
from itertools import repeat

import numpy as np
import pycrfsuite

from vbspider.labelling.features import shifted
from vbspider.labelling.reading import Reading
from vbspider.labelling.scorer import logit
from vbspider.labelling.table import Floats, Ints
from vbspider.labelling.task import Task

OTHER = "other"  # a passage's label is this, or the tasks that it answers joined by "+"
IN_PLAY = 0.02  # passages that score less in every task are gaps in the sequence
SURE = 0.9
WEIGHT = 0.15  # of the marginals in the mix
GAPS, SIZES = ("gap=0", "gap=1", "gap=2"), ("size=0", "size=1", "size=2")


def sequence(reading: Reading, tasks: Sequence[Task]) -> tuple[Ints, list[dict[str, float]]]:
    """The passages in play, and their features."""
    scores = np.array([reading.per_passage(task.name) for task in tasks])
    at = np.flatnonzero(scores.max(axis=0) > IN_PLAY)
    features, gaps = reading.features, np.diff(at, prepend=-99)
    # Order has nothing to tell of a sure passage between two others.
    sure = scores[0, at] > SURE
    open_ = ~(sure & (shifted(sure, -1) * shifted(sure, 1) > 0))
    at, gaps = at[open_], gaps[open_]
    sizes = np.digitize(features["size"][at], [30, 100]).tolist()
    rows = zip(
        (logit(scores[:, at]) / 4).T.tolist(),
        np.digitize(gaps, [2, 6]).tolist(),
        sizes,
        (features["heading"][at] < 7).tolist(),
        strict=True,
    )
    names = [task.name for task in tasks]
    items = []
    for logits, gap, size, heading in rows:
        items.append(item := dict(zip(names, logits, strict=True)))
        item[GAPS[gap]] = item["heading" if heading else SIZES[size]] = 1.0
    return at, items


class Crf:
    def __init__(self, data: bytes) -> None:
        self.data = data  # the tagger points into these bytes without holding them
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(data)
        self._labels: dict[str, list[str]] = {}  # for each task, those that include it
        for label in self._tagger.labels():
            for task in label.split("+"):
                self._labels.setdefault(task, []).append(label)
        self._lock = threading.Lock()  # a tagger holds its current sequence

    def revise(self, reading: Reading, tasks: Sequence[Task]) -> None:
        """Mix each task's marginals into the scores of its rows."""
        at, items = sequence(reading, tasks)
        if not items:
            return
        with self._lock:
            self._tagger.set(items)
            mixed = {task: self._factors(reading, task, at) for task in tasks if task.name in self._labels}
        for task, factor in mixed.items():
            table, scores = reading.tables[task.name], reading.scores[task.name]
            factors = factor[table.at]
            if len(table.rows):  # a declared value follows its best twin on the page
                twin = {table.rows[row].key: factors[row] for row in np.argsort(scores).tolist() if table.at[row] >= 0}
                factors = np.array(
                    [twin.get(one.key, 1) if one.at < 0 else own for one, own in zip(table.rows, factors, strict=True)]
                )
            task.record(reading, table, np.minimum(scores * factors, 1), reading.weighed[task.name])

    def _factors(self, reading: Reading, task: Task, at: Ints) -> Floats:
        """For each passage, and last for the rows that are on none, what the mix makes of the task's score."""
        before = reading.per_passage(task.name)
        places = before[at].nonzero()[0]  # the others have no row
        numbers, scored = places.tolist(), at[places]
        marginals = [list(map(self._tagger.marginal, repeat(label), numbers)) for label in self._labels[task.name]]
        factor = np.ones(len(before) + 1)
        factor[scored] = 1 - WEIGHT + WEIGHT * np.array(marginals).sum(axis=0) / np.maximum(before[scored], 1e-9)
        return factor
