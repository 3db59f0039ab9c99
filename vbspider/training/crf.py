"""Fit a page type's CRF on the scorers' held-out scores."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn_crfsuite import CRF

from vbspider.labelling.body import BODY
from vbspider.labelling.crf import OTHER, sequence
from vbspider.labelling.task import Task
from vbspider.training.examples import Example


def _labels(example: Example, tasks: Sequence[Task]) -> list[str]:
    """Each passage's label. Where a page's labels leave a task open, the scorer's own verdict stands in."""
    reading = example.reading
    answers: list[list[str]] = [[] for _ in reading.passages]
    for task in tasks:
        at, targets = reading.tables[task.name].at, example.targets[task.name]
        for passage in set(
            at[(np.where(targets == targets, targets, reading.scores[task.name]) > 0.5) & (at >= 0)].tolist()
        ):
            answers[passage].append(task.name)
    return ["+".join(found[:2]) or OTHER for found in answers]


def fit_crf(examples: Sequence[Example], tasks: Sequence[Task]) -> bytes | None:
    """The CRF in crfsuite's own format. Only pages whose main text is labelled throughout teach it."""
    sequences, labels = [], []
    for example in examples:
        at, items = sequence(example.reading, tasks)
        if items and not example.copy and (BODY not in tasks or np.isnan(example.targets["passages"]).mean() < 0.5):
            own = _labels(example, tasks)
            sequences.append(items)
            labels.append([own[passage] for passage in at])
    if not sequences:
        return None
    with TemporaryDirectory() as folder:
        path = Path(folder) / "chain.crfsuite"
        crf = CRF(
            algorithm="lbfgs",
            c2=1.0,
            max_iterations=80,
            all_possible_transitions=True,
            all_possible_states=True,
            min_freq=-1e9,
            model_filename=str(path),
        )
        crf.fit(sequences, labels)
        return path.read_bytes()
