"""Runs a model's scorers and CRF over a page, in two steps: focus (its type and main region) and label (its item)."""

from __future__ import annotations

import numpy as np

from vbspider.schema.items import Item
from vbspider.labelling.choice import Answers
from vbspider.labelling.correction import site_of
from vbspider.labelling.model import Model
from vbspider.labelling.paging import find_next_page
from vbspider.labelling.reading import Reading, Task
from vbspider.labelling.types import DETECTING, TYPES

PAPER_ODDS = 10
UNRATED = ("url", "page_type", "confidence", "raw", "extra", "fetched_at", "model_version")


def run(model: Model, reading: Reading, task: Task) -> None:
    table = task.rows(reading)
    if (scorer := model.scorer(task.name)) and len(table.at):
        logits, weighed = scorer.score(table)
        logits = reading.correction.apply(task.name, reading, table, logits, model.page_types)
        reading.conclude(task, table, logits, weighed)
    else:
        reading.record(task.name, table, np.zeros(len(table.at)), np.zeros((len(table.at), len(table.bags))))


def focus(model: Model, reading: Reading, page_type: str) -> dict[str, float]:
    """Settle the page's type ("auto": the likeliest) and its main region. Gives each type's probability."""
    reading.correction = model.corrections.get(site_of(reading.url), reading.correction)
    for task in DETECTING:
        run(model, reading, task)
    return settle(model, reading, page_type)


def settle(model: Model, reading: Reading, page_type: str) -> dict[str, float]:
    odds = type_probabilities(model, reading)
    chosen = max(odds, key=odds.__getitem__) if page_type == "auto" else page_type
    reading.focus(chosen, model.thresholds.get(chosen, TYPES[chosen].thresholds))
    return odds


def type_probabilities(model: Model, reading: Reading) -> dict[str, float]:
    scores = reading.scores["page_type"]
    odds = scores[0] ** model.calibrations.get("page_type", [1])[0] if scores.ndim > 1 else np.ones(1)
    page = reading.tables["page_type"].features
    if page["labels_abstract"][0] and page["labels_keywords"][0]:  # corpora of articles hold papers too
        odds = odds * [PAPER_ODDS if name == "paper" else 1 for name in model.page_types]
    return dict(zip(model.page_types, (odds / odds.sum()).tolist(), strict=True))


def label(model: Model, reading: Reading) -> None:
    kind = TYPES[reading.page_type]
    for task in kind.tasks:
        run(model, reading, task)
    if crf := model.crf(reading.page_type):
        crf.revise(reading, kind.crf)


def assemble(model: Model, reading: Reading) -> tuple[Item, Answers]:
    answers = Answers(reading, model.calibrations)
    item = TYPES[reading.page_type].assemble(answers)
    item.next_url = find_next_page(reading)
    filled = [name for name, value in vars(item).items() if name not in UNRATED and value not in (None, [])]
    item.confidence = {"page_type": round(type_probabilities(model, reading).get(reading.page_type, 0), 3)}
    item.confidence |= {name: round(answers.confidence.get(name, model.declared_confidence), 3) for name in filled}
    item.raw = {name: text for name, text in answers.raw.items() if name in filled}
    item.fetched_at, item.model_version = reading.now.isoformat(timespec="seconds"), model.version
    return item, answers
