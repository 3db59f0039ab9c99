"""What each block of a page looks like, and that verdict as one more vote in the labeller."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vbspider.analysis import Options, Trace
from vbspider.blocks.model import BlockTree, Passage, Picture
from vbspider.blocks.screenshot import Screenshot
from vbspider.labelling import labeller
from vbspider.labelling.body import BODY
from vbspider.labelling.fields.title import TITLE
from vbspider.labelling.model import load_model
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Floats
from vbspider.pixels.canvas import patches
from vbspider.pixels.classifier import KINDS, load_classifier
from vbspider.pixels.features import measure


class Verdict(NamedTuple):
    part: Passage | Picture
    probabilities: dict[str, float]  # of each of KINDS

    @property
    def kind(self) -> str:
        return max(self.probabilities, key=self.probabilities.__getitem__)


def classify(tree: BlockTree, screenshot: Screenshot) -> list[Verdict]:
    """A verdict for each passage and picture that the screenshot shows, from the top down."""
    found = patches(tree, screenshot)
    rows = load_classifier().probabilities(measure(found)).tolist()
    return [Verdict(patch.part, dict(zip(KINDS, row, strict=True))) for patch, row in zip(found, rows, strict=True)]


def _votes(reading: Reading, verdicts: Sequence[Verdict], task: str) -> Floats:
    """For each row of the task, how much it looks like the task's answer; NaN where the screenshot does not show it."""
    table, of_passage = reading.tables[task], np.full(len(reading.passages) + 1, np.nan)
    for part, probabilities in verdicts:
        if isinstance(part, Passage):
            of_passage[part.index] = probabilities[task]
    votes = of_passage[table.at]
    if not len(table.rows):
        return votes
    # A declared title has no pixels, and must not gain by that: it follows its twin on the page.
    twins: dict[Hashable, float] = {}
    for row, vote in zip(table.rows, votes, strict=True):
        twins[row.key] = np.fmax(twins.get(row.key, np.nan), vote)
    return np.array([twins[row.key] for row in table.rows])


def feed(trace: Trace, verdicts: Sequence[Verdict], options: Options, weight: float) -> Trace:
    """The trace with its item assembled again, from title and body scores of which the verdicts make up `weight`.

    The trace that is given shares its scores with the new one, so feed each trace once.
    """
    if not 0 <= weight <= 1:
        raise ValueError(f"the weight is {weight}, and must be from 0 to 1")
    if not (reading := trace.reading) or not weight:
        return trace
    for task in (TITLE, BODY):
        scores, votes = reading.scores[task.name], _votes(reading, verdicts, task.name)
        mixed = np.where(np.isnan(votes), scores, (1 - weight) * scores + weight * votes)
        task.record(reading, reading.tables[task.name], mixed, reading.weighed[task.name])
    item, answers = labeller.assemble(load_model(options.model_dir), reading)
    return replace(trace, analysis=replace(trace.analysis, item=item), sources=answers.sources)
