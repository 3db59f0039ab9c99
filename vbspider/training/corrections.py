"""Teach a frozen model a user's sites from a few pages of each. Other sites' results stay exactly as they were."""

from __future__ import annotations

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from vbspider.labelling import labeller
from vbspider.labelling.correction import Correction, place_of, row_marks, tempered
from vbspider.labelling.features import numbered
from vbspider.labelling.model import Model
from vbspider.labelling.plans import DETECTING, all_tasks, typed_tasks
from vbspider.labelling.scorer import probabilities, shares, weigh
from vbspider.labelling.table import Floats, Ints, Table
from vbspider.labelling.task import Task, Unit
from vbspider.labelling.text import squash
from vbspider.training.examples import Example
from vbspider.training.targets import NEARLY, passage_targets, row_targets

logger = logging.getLogger(__name__)

PRIOR = 0.02  # the L2 penalty: a mark's weight is free to overrule a scorer, but not to run away
TEXT_PRIORS = (0.3, 2, 30)  # passages are many, and their labels disagree more
FOLDS = 3
WORD_SCALE = 0.35  # words of the text and of class names are weaker marks than an exact place
SURE = 0.8  # a scorer that is this sure of the right rows on every page is left alone


class SitePage(NamedTuple):
    """One page's rows for a task, with what the frozen scorer makes of them."""

    example: Example
    table: Table
    logits: Floats
    targets: Floats


def _fit(
    marks: list[list[set[str]]],
    offsets: Floats,
    targets: Floats,
    contests: Ints | None = None,
    worth: Floats | float = 1,
    prior: float = PRIOR,
) -> dict[str, float]:
    """Weights for the marks that recur on the site's pages, by the loss that the scorer itself was trained with."""
    seen = Counter(mark for page in marks for mark in set().union(*page))
    columns = {
        mark: number
        for number, mark in enumerate(sorted(mark for mark, pages in seen.items() if pages >= min(len(marks), 2)))
    }
    scales = np.array([1 if "=" in mark or mark == "any" else WORD_SCALE for mark in columns])
    rows = [[columns[mark] for mark in row if mark in columns] for page in marks for row in page]
    indices = np.array([column for row in rows for column in row], np.intp)
    known = targets == targets
    matrix = csr_matrix((scales[indices], indices, np.cumsum([0, *map(len, rows)])), shape=(len(rows), len(columns)))[
        known
    ]
    offsets, targets, worth = offsets[known], targets[known], np.broadcast_to(worth, known.shape)[known]

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = offsets + matrix @ weights
        if contests is None:
            value = (np.logaddexp(0, np.where(targets, -logits, logits)) * worth).sum()
            slope = (probabilities(logits) - targets) * worth
        else:
            ids = numbered(contests[known].tolist())
            share = shares(logits, ids)
            right = np.bincount(ids, share * targets)
            value = -np.log(np.where(np.bincount(ids, targets), right, 1 - np.bincount(ids, share)) + 1e-30).sum()
            slope = share - share * targets / (right[ids] + 1e-30)
        return value + prior * weights @ weights, matrix.T @ slope + 2 * prior * weights

    fitted = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B", options={"maxiter": 200}).x * scales
    return {
        mark: round(weight, 3) for mark, weight in zip(columns, fitted.tolist(), strict=True) if abs(weight) > 0.002
    }


def _fit_ranking(marks: list[list[set[str]]], lessons: list[SitePage]) -> dict[str, float]:
    """Each page teaches twice: as it is, and as one that lacks the value.

    The second has only the wrong rows that the scorer would not choose, and no answer. Without it, the weights that
    lift a table's right row lift its neighbours too, and one of them is taken wherever that row is missing.
    """
    both, offsets, targets, contests = [], [], [], []
    for page, (own, (_, table, logits, right)) in enumerate(zip(marks, lessons, strict=True)):
        unlikely = np.flatnonzero((right == 0) & (logits < 0)).tolist()
        rows = [*range(len(own)), *unlikely]
        both.append([own[row] for row in rows])
        offsets.append(logits[rows])
        targets.append(right[rows])
        contests += [(page, table.rows[row].post, at < len(own)) for at, row in enumerate(rows)]
    return _fit(both, np.concatenate(offsets), np.concatenate(targets), numbered(contests))


def _fit_text(marks: list[list[set[str]]], lessons: list[SitePage]) -> dict[str, float]:
    """A passage counts by its length. The prior is the one under which some pages best foretell the others."""
    worth = [lesson.table.features["size"] / 100 for lesson in lessons]

    def fit(pages: Sequence[int], prior: float) -> dict[str, float]:
        columns = zip(*((lessons[at].logits, lessons[at].targets, worth[at]) for at in pages), strict=True)
        offsets, targets, sizes = map(np.concatenate, columns)
        return _fit([marks[at] for at in pages], offsets, targets, worth=sizes, prior=prior)

    def error(prior: float) -> float:
        total = 0.0
        for fold in range(FOLDS):
            weights = fit([at for at in every if at % FOLDS != fold], prior)
            for at in every[fold::FOLDS]:
                scores = probabilities(lessons[at].logits + weigh(weights, marks[at]))
                total += np.nansum(worth[at] * (scores - lessons[at].targets) ** 2)
        return total

    every = range(len(lessons))
    return fit(every, min(TEXT_PRIORS, key=error) if len(lessons) >= FOLDS else TEXT_PRIORS[0])


def _point(correction: Correction, task: Task, example: Example) -> None:
    """Note where a labelled value stands, if the task does not offer it."""
    label = example.page.labels.get(task.name)
    if label and not np.nansum(row_targets(example, task, task.rows(example.reading))):
        first = label[0] if isinstance(label, list) else label
        wanted = squash(first["content"].partition("\n")[0] if isinstance(first, dict) else str(first))
        holders = [at for at, text in enumerate(example.squashed) if wanted in text and len(text) < len(wanted) + 100]
        for at in sorted(holders, key=lambda at: len(example.squashed[at]))[:2]:
            places = correction.places.setdefault(task.name, [])
            places += {place_of(example.reading.passages[at])} - set(places)


def _is_known(task: Task, table: Table, logits: Floats, targets: Floats) -> bool:
    """Whether the scorer gets this page right by itself."""
    if not task.ranks:
        return logits.ndim == 1 and not (np.abs(probabilities(logits) - targets) > 1 - SURE).any()
    contests = numbered([one.post for one in table.rows])
    share = shares(logits, contests)
    right, wrong = (np.bincount(contests, share * (targets == value)) for value in (1, 0))
    return bool(np.where(np.bincount(contests, targets == 1), right > SURE, wrong < (1 - SURE) / 2).all())


def _teach(model: Model, correction: Correction, task: Task, examples: Sequence[Example]) -> None:
    scorer = model.scorer(task.name)
    for example in examples if task.pointable else ():
        _point(correction, task, example)
    lessons: list[SitePage] = []
    for example in examples:
        table = task.rows(example.reading)
        if task.unit is not Unit.PAGE:
            targets = row_targets(example, task, table)
        else:
            targets = np.array([[name == example.page.page_type for name in model.page_types]], float)
        if task.name in NEARLY and np.nansum(targets):
            targets = np.nan_to_num(targets)  # a user who corrects a text means its bounds too
        example.targets[task.name] = targets
        if task.unit is Unit.VALUE and example.page.labels.get(str(task.label)) and not np.nansum(targets):
            continue  # the value is there, and a page that fails to offer it must not teach that it has none
        if (
            scorer
            and (targets == targets).any()
            and (task.unit is not Unit.PAGE or example.page.page_type in model.page_types)
        ):
            lessons.append(SitePage(example, table, tempered(scorer.score(table)[0]), targets))
    if not all(_is_known(task, table, logits, targets) for _, table, logits, targets in lessons):
        marks = [row_marks(example.reading.outline, table) for example, table, _, _ in lessons]
        offsets, targets = (np.concatenate([lesson[part] for lesson in lessons]) for part in (2, 3))
        if task.unit is Unit.PAGE:
            _teach_types(model, correction, marks, offsets, targets)
        elif task.ranks:
            correction.weights[task.name] = _fit_ranking(marks, lessons)
        elif task.unit is Unit.PASSAGE:
            correction.weights[task.name] = _fit_text(marks, lessons)
        else:
            correction.weights[task.name] = _fit(marks, offsets, targets)
    for example in examples:
        labeller.run(model, example.reading, task)


def _teach_types(
    model: Model, correction: Correction, marks: list[list[set[str]]], offsets: Floats, targets: Floats
) -> None:
    """Only where a type came out wrong, and never by marks that the site's other kinds of page would have too."""
    if (offsets.argmax(axis=1) != targets.argmax(axis=1)).any():
        own = [[{mark for mark in row if mark.startswith(("markup:", "near:"))} for row in page] for page in marks]
        for number, name in enumerate(model.page_types):
            if targets[:, number].any():
                lead = offsets[:, number] - np.delete(offsets, number, axis=1).max(axis=1)
                correction.weights[f"page_type/{name}"] = _fit(own, lead, targets[:, number])


def unfound(example: Example) -> Iterator[str]:
    """The page's labels that match nothing on it, after its tasks have run."""
    labels = example.page.labels
    for name in ("content", "main_text"):
        if labels.get(name) and not np.nansum(passage_targets(example)):
            yield name
    tasks = [task for task in all_tasks(example.reading.page_type) if task.unit in (Unit.VALUE, Unit.POST)]
    for name, task in {str(task.label): task for task in reversed(tasks)}.items():  # the first task of each label
        if labels.get(name) and not np.nansum(example.targets[task.name]):
            yield name


def train_corrections(base: Model, examples: Sequence[Example]) -> Model:
    """`base` with a correction for each of the pages' sites, in place of any that it had for them."""
    sites = defaultdict(list)
    for example in examples:
        if example.page.site:  # a correction without a site would apply to every page without one
            sites[example.page.site].append(example)
    base = base.as_trained
    corrections = base.corrections | {site: Correction() for site in sites}
    model = base.corrected(corrections)
    for site, own in sites.items():
        logger.info("Correcting for %s: %d pages", site, len(own))
        for example in own:
            example.reading.correction = corrections[site]
        for task in DETECTING:
            _teach(model, corrections[site], task, own)
        for example in own:
            labeller.settle(
                model, example.reading, "other" if example.page.type.taught else example.page.page_type or "auto"
            )
        for task in typed_tasks():
            _teach(model, corrections[site], task, [one for one in own if task in all_tasks(one.reading.page_type)])
    return base.corrected(corrections)
