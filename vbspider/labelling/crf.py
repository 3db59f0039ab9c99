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
from vbspider.labelling.table import Ints
from vbspider.labelling.task import Task

OTHER = "other"  # a passage's label is this, or the tasks that it answers joined by "+"
IN_PLAY = 0.02  # passages that score less in every task are gaps in the sequence
SURE = 0.9
WEIGHT = 0.15  # of the marginals in the mix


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
        features["heading"][at] < 7,
        strict=True,
    )
    names = [task.name for task in tasks]
    return at, [
        {**dict(zip(names, logits, strict=True)), f"gap={gap}": 1.0, "heading" if heading else f"size={size}": 1.0}
        for logits, gap, size, heading in rows
    ]


class Crf:
    def __init__(self, data: bytes) -> None:
        self.data = data  # the tagger points into these bytes without holding them
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(data)
        self._labels: list[str] = self._tagger.labels()
        self._lock = threading.Lock()  # a tagger holds its current sequence

    def revise(self, reading: Reading, tasks: Sequence[Task]) -> None:
        """Mix each task's marginals into the scores of its rows."""
        at, items = sequence(reading, tasks)
        if not items:
            return
        with self._lock:
            self._tagger.set(items)
            marginal, places = self._tagger.marginal, range(len(items))
            marginals = {
                label: np.fromiter(map(marginal, repeat(label), places), float)
                for label in self._labels
                if label != OTHER
            }
        for task in tasks:
            own = [values for label, values in marginals.items() if task.name in label.split("+")]
            if not own:
                continue
            before = reading.per_passage(task.name)
            factor = np.ones(len(before) + 1)  # the last one serves rows that are on no passage
            factor[at] = 1 - WEIGHT + WEIGHT * np.sum(own, axis=0) / np.maximum(before[at], 1e-9)
            table, scores = reading.tables[task.name], reading.scores[task.name]
            factors = factor[table.at]
            if len(table.rows):  # a declared value follows its best twin on the page
                twin = {table.rows[row].key: factors[row] for row in np.argsort(scores).tolist() if table.at[row] >= 0}
                factors = np.array(
                    [twin.get(one.key, 1) if one.at < 0 else own for one, own in zip(table.rows, factors, strict=True)]
                )
            reading.record(task, table, np.minimum(scores * factors, 1), reading.weighed[task.name])
