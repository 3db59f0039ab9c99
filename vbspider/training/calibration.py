"""What is fitted around the scorers: the thresholds of region focusing, and the meaning of a confidence."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np
from sklearn.linear_model import LogisticRegression

from vbspider.blocks.focus import Thresholds, contenders, measure, passes
from vbspider.datasets.measures import tally_page
from vbspider.labelling.choice import Choice, choose
from vbspider.labelling.fields.posts import post_passages
from vbspider.labelling.task import Task, Unit
from vbspider.training.entry_targets import as_entries
from vbspider.training.examples import Example
from vbspider.training.targets import passage_targets, plain
from vbspider.values.dates import Moment

GRID = list(map(Thresholds._make, product((0.15, 0.2, 0.3, 0.45), (0.03, 0.1, 0.2), (0.25, 0.3, 0.4, 0.5, 0.6))))
LEAST_PAGES = 20
IMAGINED = 2  # pages for each imagined choice
RIGHT_TEXT = 0.9  # the F1 from which a text, or a list of posts or entries, counts as right


def fit_thresholds(examples: Sequence[Example], start: Thresholds) -> Thresholds:
    """The thresholds whose regions match the labelled text best, on pages with stylesheets where there are enough."""
    whole = [one for one in examples if not one.copy and np.isnan(passage_targets(one)).mean() < 0.5]
    styled = [one for one in whole if one.page.record.get("styled")]
    pages = styled if len(styled) >= LEAST_PAGES else whole
    if len(pages) < LEAST_PAGES:
        return start
    totals = dict.fromkeys([start, *GRID], 0.0)
    for example in pages:
        tree, size = example.reading.tree, example.reading.features["size"]
        main = size * (passage_targets(example) == 1)
        regions = [*contenders(tree), measure(tree.root, tree.root)]
        stretches = [slice((element := tree.blocks[region.block].element).first, element.last) for region in regions]
        f1 = [2 * main[inside].sum() / (main.sum() + size[inside].sum() + 1) for inside in stretches]
        for thresholds in totals:
            totals[thresholds] += next(
                (fit for region, fit in zip(regions, f1, strict=True) if passes(region, thresholds)), f1[-1]
            )
    return max(totals, key=totals.__getitem__)


def _is_right(example: Example, task: Task, choice: Choice) -> bool | None:
    """None where the page has no label for the task."""
    labels, name = example.page.labels, str(task.label)
    item: dict[str, object]
    if task.unit is Unit.PASSAGE:
        name = "content" if "content" in labels else "main_text"
        item = {"content": "\n".join(passage.text for passage in choice.rows)}
    elif task.unit is Unit.POST:
        item = {
            name: [
                {"content": " ".join(one.text for one in post_passages(example.reading, post))} for post in choice.rows
            ]
        }
    elif task.unit is Unit.ENTRY:
        item = {name: as_entries(example.reading, choice.rows)}
    else:
        item = {name: plain(choice.rows[0].value)}
    value = getattr(choice.rows[0], "value", None)
    if name not in labels or (isinstance(value, Moment) and (value.relative or value.yearless)):
        return None
    return dict(tally_page({name: labels[name]}, None, item))[name].f1 >= RIGHT_TEXT


def fit_calibration(task: Task, examples: Sequence[Example]) -> list[float] | None:
    """A logistic curve from a choice's support and doubt to how often such choices were right on held-out pages."""
    evidence, outcomes = [], []
    for example in examples:
        choice = (
            choose(example.reading, task)
            if task.label and not example.generated and task.unit not in (Unit.LINE, Unit.POST_PART, Unit.ENTRY_PART)
            else None
        )
        if choice and (right := _is_right(example, task, choice)) is not None:
            evidence.append(choice.evidence()[1:])
            outcomes.append(right)
    if len(outcomes) < LEAST_PAGES or len(set(outcomes)) < 2:
        return None
    # Few pages would give a wild curve: imagined ones that are right as often as their support says hold it steady.
    imagined = [
        Choice([], support, doubt) for support in (0.1, 0.3, 0.5, 0.7, 0.9, 0.98) for doubt in (0.01, (1 - support) / 2)
    ]
    weights = [1.0] * len(outcomes) + [IMAGINED * odds for one in imagined for odds in (one.support, 1 - one.support)]
    evidence += [one.evidence()[1:] for one in imagined for _ in range(2)]
    curve = LogisticRegression(C=1).fit(evidence, outcomes + [True, False] * len(imagined), weights)
    return [round(float(weight), 4) for weight in (*curve.intercept_, *curve.coef_[0])]


def fit_type_calibration(examples: Sequence[Example]) -> list[float] | None:
    """The power that, applied to the types' probabilities, makes the labelled types of held-out pages likeliest."""
    typed = [
        one for one in examples if one.page.page_type and not one.generated and one.reading.scores["page_type"].ndim > 1
    ]
    if len(typed) < LEAST_PAGES:
        return None
    odds = np.vstack([one.reading.scores["page_type"] for one in typed])
    right = odds[np.arange(len(typed)), [int(one.targets["page_type"][0]) for one in typed]]
    return [
        max(
            (0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.2),
            key=lambda power: np.log(right**power / (odds**power).sum(axis=1)).sum(),
        )
    ]
