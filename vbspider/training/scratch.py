"""Train a whole model, task after task in the order in which a page meets them."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from vbspider.blocks.focus import Thresholds
from vbspider.datasets.measures import score, tally_page
from vbspider.errors import InputError
from vbspider.labelling import labeller
from vbspider.labelling.crf import Crf
from vbspider.labelling.model import Model, scorer_files
from vbspider.labelling.plans import DETECTING, all_tasks, plan_of, typed_tasks
from vbspider.labelling.task import Task, Unit
from vbspider.schema.page_types import TYPES
from vbspider.training.calibration import fit_calibration, fit_thresholds, fit_type_calibration
from vbspider.training.crf import fit_crf
from vbspider.training.examples import Example
from vbspider.training.scorers import fit_scorer

logger = logging.getLogger(__name__)


def examples_for(task: Task, examples: Sequence[Example]) -> list[Example]:
    """The examples whose type runs the task."""
    return [one for one in examples if task in all_tasks(one.page_type)]


def train_from_scratch(examples: Sequence[Example]) -> Model:
    """Afterwards each example's reading holds its cross-validated scores."""
    of_type = {name: own for name in TYPES if (own := [one for one in examples if one.page_type == name])}
    page_types, contents = list(of_type), {}

    def fit(task: Task) -> None:
        logger.info("Fitting %s", task.name)
        own = examples_for(task, examples) + of_type.get(task.also_taught_by or "", [])
        if scorer := fit_scorer(task, own, page_types):
            contents.update(scorer_files(task.name, scorer))
        elif task.unit is Unit.PASSAGE:
            raise InputError(
                'no page\'s text was found on it: a model from scratch needs "content" or "main_text" labels'
            )

    for task in DETECTING:
        fit(task)
    thresholds = {name: fit_thresholds(own, Thresholds(*TYPES[name].region)) for name, own in of_type.items()}
    for example in examples:
        example.reading.focus(example.page_type, thresholds[example.page_type])
    for task in typed_tasks():
        fit(task)
    for name, own in of_type.items():
        logger.info("Fitting the CRF for %s", name)
        if data := fit_crf(own, plan_of(name).sequence):
            contents[f"{name}.crfsuite"], crf = data, Crf(data)
            for example in own:
                crf.revise(example.reading, plan_of(name).sequence)
    curves = {task.name: fit_calibration(task, examples_for(task, examples)) for task in (*DETECTING, *typed_tasks())}
    curves["page_type"] = fit_type_calibration(examples)
    manifest = {
        "pages": sum(not one.copy for one in examples),
        "page_types": page_types,
        "thresholds": {name: list(values) for name, values in thresholds.items()},
        "calibrations": {name: curve for name, curve in curves.items() if curve},
    }
    return Model(manifest, contents)


def cross_validation(model: Model, examples: Sequence[Example]) -> Iterator[str]:
    """A line for each page type: F1 of its real pages, each scored by scorers that never saw its site."""
    results = defaultdict(list)
    for example in examples:
        if not example.generated and example.copy in ("", "bare"):
            item = asdict(labeller.assemble(model, example.reading)[0])
            odds = labeller.type_probabilities(model, example.reading)
            item["page_type"] = max(odds, key=odds.__getitem__)
            results[f"{example.page_type} {example.copy}".strip()].append(
                tally_page(example.page.labels, example.page.page_type, item)
            )
    yield "F1, cross-validated by site (pages):"
    for group, pages in sorted(results.items()):
        yield f"{group}: " + ", ".join(
            f"{name} {one.f1:.3f} ({one.pages})" for name, one in score(pages).items() if one.pages >= 10
        )
