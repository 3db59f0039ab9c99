"""Runs a model's scorers and CRF over a page, in two steps: focus (its type and main region) and label (its item)."""

from __future__ import annotations

import numpy as np

from vbspider.blocks.focus import Thresholds
from vbspider.labelling.choice import Answers
from vbspider.labelling.correction import site_of
from vbspider.labelling.finders.finder import Values
from vbspider.labelling.model import Model
from vbspider.labelling.page_type import is_signed_text
from vbspider.labelling.paging import find_next_page
from vbspider.labelling.plans import DETECTING, plan_of
from vbspider.labelling.reading import Reading
from vbspider.labelling.steps import Steps, finished
from vbspider.labelling.task import Task
from vbspider.schema.fields import Kind
from vbspider.schema.items import Item
from vbspider.schema.page_types import TYPES


def run(model: Model, reading: Reading, task: Task) -> None:
    finished(_running(model, reading, task))


def _running(model: Model, reading: Reading, task: Task) -> Steps[None]:
    site = model.labels.get(site_of(reading.url)) if model.labels else None
    if labels := site and site.tasks.get(task.name):
        labels.point(reading, task)
    table = task.rows(reading)
    yield
    if (scorer := model.scorer(task.name)) and len(table.at):
        logits, weighed = scorer.score(table)
        logits = reading.correction.apply(task.name, reading.outline, table, logits, model.page_types)
        task.conclude(reading, table, logits, weighed)
    else:
        task.record(reading, table, np.zeros(len(table.at)), np.zeros((len(table.at), len(table.bags))))
    if labels:
        labels.overrule(reading, task)
    yield


def focus(model: Model, reading: Reading, page_type: str) -> Steps[dict[str, float]]:
    """Settle the page's type ("auto": the likeliest) and its main region. Gives each type's probability."""
    reading.correction = model.corrections.get(site_of(reading.url), reading.correction)
    if site := model.labels.get(site_of(reading.url)):
        reading.follow(site.conventions)
    for task in DETECTING:
        yield from _running(model, reading, task)
    if site:
        site.overrule_type(reading, type_probabilities(model, reading))
    return settle(model, reading, page_type)


def settle(model: Model, reading: Reading, page_type: str) -> dict[str, float]:
    odds = type_probabilities(model, reading)
    chosen = max(odds, key=odds.__getitem__) if page_type == "auto" else page_type
    reading.focus(chosen, thresholds_of(model, chosen))
    return odds


def thresholds_of(model: Model, page_type: str) -> Thresholds:
    return model.thresholds.get(page_type) or Thresholds(*TYPES[page_type].region)


def type_probabilities(model: Model, reading: Reading) -> dict[str, float]:
    scores = reading.scores["page_type"]
    odds = scores[0] ** model.calibrations.get("page_type", [1])[0] if scores.ndim > 1 else np.ones(1)
    if (verdicts := reading.verdicts.get("page_type")) is not None:
        odds = verdicts
    elif len(odds) > 1 and is_signed_text(reading):
        odds = odds * [name not in ("listing", "thread") for name in model.page_types]
    return dict(zip(model.page_types, (odds / odds.sum()).tolist(), strict=True))


def label(model: Model, reading: Reading) -> Steps[None]:
    plan = plan_of(reading.page_type)
    for task in plan.tasks:
        yield from _running(model, reading, task)
    if crf := model.crf(reading.page_type):
        crf.revise(reading, plan.sequence)
    yield


def run_after(model: Model, reading: Reading, task: Task) -> None:
    """Run again the tasks that build on this one's answer, which has changed."""
    if task in DETECTING:
        reading.forget_headline()
        finished(label(model, reading))
    for later in plan_of(reading.page_type).tasks:
        if task.name in later.builds_on:
            run(model, reading, later)


def _declared_values(reading: Reading) -> Values:
    """The fields that a type takes from the page's metadata, unless it finds them itself."""
    declared = reading.declared
    keywords = declared.claims("keywords")
    return {
        "canonical_url": reading.address(declared.first("canonical")),
        "site_name": declared.first("site_name") or declared.first("publisher"),
        "language": reading.language and reading.language.partition("-")[0],
        "description": declared.first("description"),
        "keywords": [claim.value for claim in keywords if claim.source == keywords[0].source],
        "image": reading.address(declared.first("image")),
    }


def assemble(model: Model, reading: Reading) -> tuple[Item, Answers]:
    answers, item = Answers(reading, model.calibrations), reading.type.new_item(reading.url)
    found: Values = {"next_url": find_next_page(reading)}
    for name, finder in plan_of(reading.page_type).finders.items():
        if name not in found:  # a thread's posts give its content too
            found |= finder.find(answers)
    values, filled = _declared_values(reading) | found, []
    for name, field in reading.type.fields.items():
        if field.kind is not Kind.NOTE and values.get(name) not in (None, []):
            setattr(item, name, values[name])
            filled.append(name)
    item.incomplete = values.get("incomplete")
    item.confidence = {"page_type": round(type_probabilities(model, reading).get(reading.page_type, 0), 3)}
    item.confidence |= {name: round(answers.confidence[name], 3) for name in filled if name in answers.confidence}
    item.raw = {name: text for name, text in answers.raw.items() if name in filled}
    item.fetched_at, item.model_version = reading.now.isoformat(timespec="seconds"), model.version
    return item, answers
