"""Teach a frozen model a user's sites from a few pages of each. Other sites' results stay exactly as they were."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from vbspider.blocks.snapshot import INVISIBLE
from vbspider.datasets.align import LONG, align
from vbspider.datasets.labels import TEXT_LABELS
from vbspider.datasets.measures import tally_page, text_f1
from vbspider.labelling import labeller
from vbspider.labelling.fine_places import LABELLED_LINES, line_places, row_places, text_line_places
from vbspider.labelling.main_text import find_main_text
from vbspider.labelling.model import Model
from vbspider.labelling.places import page_shape
from vbspider.labelling.plans import DETECTING, all_tasks, typed_tasks
from vbspider.labelling.reading import DATE_ORDER, Reading
from vbspider.labelling.site_labels import LabelledShape, SiteLabels, TaskLabels, folder_of
from vbspider.labelling.steps import finished
from vbspider.labelling.table import Floats
from vbspider.labelling.task import Task, Unit
from vbspider.labelling.text import squash
from vbspider.training.examples import Example
from vbspider.training.label_votes import PageRows, count_votes
from vbspider.training.targets import NEARLY, line_targets, passage_targets, row_targets

logger = logging.getLogger(__name__)

SAME_TEXT = 0.95  # the F1 from which a long text is its label: a user who corrects a text means its bounds too
TEMPTING = 0.05  # the score from which the model might choose a text
AROUND_VALUE = 100  # characters that a line may have beside the value that it holds


def is_right(name: str, label: Any, item: dict[str, Any]) -> bool:
    if name in NEARLY and label:
        return text_f1(label, item.get(name)) >= SAME_TEXT
    tallies = [tally for _, tally in tally_page({"must_have": [], name: label}, None, item)]
    if name in ("content", "main_text"):
        return all(one.f1 >= SAME_TEXT or not (one.spurious or one.missed) for one in tallies)
    if name in ("posts", "comments") and label:
        texts = ("\n".join(post["content"] for post in posts) for posts in (label, item.get(name) or []))
        if text_f1(*texts) < SAME_TEXT:
            return False
    return not any(one.spurious or one.missed for one in tallies) if tallies[1:] else label == item.get(name)


def wrong_labels(model: Model, example: Example) -> dict[str, Any]:
    """Read the page with this model. Gives what came out instead, for each label that it does not meet."""
    page, old = example.page, example.reading
    reading = example.reading = Reading(old.tree, old.url, old.now)
    finished(labeller.focus(model, reading, "other" if page.type.taught else page.page_type or "auto"))
    finished(labeller.label(model, reading))
    item = asdict(labeller.assemble(model, reading)[0])
    shown = item | dict.fromkeys(TEXT_LABELS, item["content"]) | {"title": item.get("name") or item.get("title")}
    return {name: shown.get(name) for name, label in page.labels.items() if not is_right(name, label, item)}


def _teachers(task: Task, example: Example) -> set[str]:
    """Those of the page's labels that teach this task."""
    names = {
        Unit.PASSAGE: (task.label, *TEXT_LABELS),
        Unit.POST_PART: (example.reading.type.posts_field,),
        Unit.ENTRY_PART: ("entries",),
    }.get(task.unit, (task.label,))
    return example.page.labels.keys() & names if task in all_tasks(example.reading.page_type) else set()


def _post_lines(example: Example, task: Task) -> Floats:
    """A post has no gaps, even if its label leaves out a quotation."""
    reading, table = example.reading, example.reading.tables[task.name]
    text = "\n".join(post["content"] for post in example.page.labels[task.name])
    targets = align(example.squashed, [not one.flags & INVISIBLE for one in reading.passages], text)
    for row in np.flatnonzero(row_targets(example, task, table) == 1).tolist():
        post = table.rows[row]
        if len(lines := post.first + np.flatnonzero(targets[post.first : post.last] == 1)):
            targets[lines[0] : lines[-1]] = 1
    return targets


def _text_lines(example: Example, task: Task) -> Floats:
    labels = example.page.labels
    if task.unit is not Unit.PASSAGE:
        return line_targets(example, task.name) if task.is_text else _post_lines(example, task)
    targets = passage_targets(example)
    if labels.get("content") or labels.get("main_text"):
        return targets
    taken = np.isin(np.arange(len(targets)), [one.index for one in find_main_text(example.reading)])
    return np.where(targets == targets, targets, taken)  # snippets leave the rest to the model


def _lines(example: Example, task: Task) -> PageRows | None:
    """The lines that hold the labelled value. None if the page does not show it."""
    label, reading = example.page.labels.get(str(task.label), True), example.reading
    if task.is_text or task.unit is not Unit.VALUE:
        targets, sizes = np.nan_to_num(_text_lines(example, task)), np.array(list(map(len, example.squashed)))
        lines, text = np.flatnonzero(targets), squash(label if isinstance(label, str) else "")
        for at in range(lines[0], lines[-1]) if len(lines) else ():  # a table's cells are often too short to align
            if not targets[at] and sizes[at] < LONG and example.squashed[at] in text:
                targets[at] = np.nan
        return PageRows(text_line_places(reading), targets, sizes + 1) if len(lines) or not label else None
    wanted = [squash(str(one)) for one in (label if isinstance(label, list) else [label]) if one]
    holds = [any(one in text and len(text) < len(one) + AROUND_VALUE for one in wanted) for text in example.squashed]
    targets = _in_view(reading, range(len(holds)), np.array(holds, float))
    return PageRows(line_places(reading), targets, records=[0] * len(holds)) if any(holds) else None


def _in_view(reading: Reading, lines: Sequence[int], targets: Floats) -> Floats:
    """A hidden copy of a value that the page shows teaches nothing: on the next page it may hold another."""
    hidden = np.array([at >= 0 and bool(reading.passages[at].flags & INVISIBLE) for at in lines], bool)
    is_shown = (targets[~hidden & (np.array(lines) >= 0)] == 1).any()
    return np.where(hidden & (targets == 1) & is_shown, np.nan, targets)


def _rows(example: Example, task: Task) -> PageRows | None:
    """None if no row has the labelled value, lest the page teach that there is none."""
    reading, label = example.reading, example.page.labels.get(str(task.label))
    table = reading.tables[task.name]
    targets = row_targets(example, task, table)
    is_wrong = targets == 0
    if task.is_text and np.nansum(targets):
        # The labelled lines go before a stretch that has them by chance.
        matches = np.array(
            [text_f1(label, one.value) + (one.source == "labels") * (1 - SAME_TEXT) for one in table.rows]
        )
        targets = (matches == matches.max()).astype(float)
    if task.unit is Unit.VALUE:
        if label and not np.nansum(targets):
            return None
        targets = _in_view(reading, table.at.tolist(), targets)
    places = row_places(reading, task)
    if (
        task.is_text
    ):  # a stretch that is nearly right, or that the model passes over, may well hold the text on other pages
        kept = np.flatnonzero((targets == 1) | (is_wrong & (reading.scores[task.name] > TEMPTING)))
        return PageRows([places[at] for at in kept], targets[kept], records=[0] * len(kept))
    return PageRows(places, targets, records=[one.post for one in table.rows] if task.ranks else ())


def _teach(model: Model, site: SiteLabels, task: Task, wrong: dict[Example, dict[str, Any]]) -> bool:
    """Whether the task needed correcting."""
    if not (examples := [one for one in wrong if _teachers(task, one)]):
        return False
    own = TaskLabels(corrects=any(_teachers(task, one) & wrong[one].keys() for one in examples))
    own.may_lack = any(not one.page.labels.get(str(task.label), True) for one in examples)
    is_lines = task.unit in (Unit.PASSAGE, Unit.POST)
    if is_lines or (own.corrects and (task.pointable or task.is_text)):
        own.lines = count_votes([rows for one in examples if (rows := _lines(one, task))])
    if not is_lines:
        for example in examples if own.lines.right else ():
            own.point(example.reading, task)
            labeller.run(model, example.reading, task)
        own.rows = count_votes([rows for one in examples if (rows := _rows(one, task))])
    if task.is_text and own.lines.right:  # even if the labels match a declared text better, which a page may lack
        own.rows.right.setdefault(LABELLED_LINES, 0.5)
    site.tasks[task.name] = own
    return own.corrects


def _teach_date_order(model: Model, site: SiteLabels, examples: Sequence[Example]) -> None:
    """Whether 03/04 is in April or in March, if one order meets more labels than the page's own language does."""

    def faults(conventions: dict[str, str]) -> int:
        site.conventions = conventions
        return sum(len(wrong_labels(model, one)) + len(list(unfound(one))) for one in dated)

    if dated := [one for one in examples if "publication_date" in str(one.page.labels)]:  # a post's too
        site.conventions = min([{}, {DATE_ORDER: "DMY"}, {DATE_ORDER: "MDY"}], key=faults)


def _shapes(model: Model, examples: Sequence[Example]) -> Iterator[LabelledShape]:
    """An "About us" page may be built like the articles. It speaks for others only if an article is labelled too."""
    readings = [one.reading for one in examples if one.page.page_type and not one.page.type.taught]
    types = {one.page_type for one in readings}
    for reading in readings:
        odds = labeller.type_probabilities(model, reading)
        read_as = max(odds, key=odds.__getitem__)
        folder = reading.url if reading.page_type == "other" and read_as not in types else folder_of(reading.url)
        yield LabelledShape(reading.page_type, read_as, folder, page_shape(reading))


def unfound(example: Example) -> Iterator[str]:
    """The page's labels that match nothing on it, after its tasks have run."""
    labels = example.page.labels
    for name in ("content", "main_text"):
        if labels.get(name) and not np.nansum(passage_targets(example)):
            yield name
    tasks = [task for task in all_tasks(example.reading.page_type) if task.unit in (Unit.VALUE, Unit.POST)]
    for name, task in {str(task.label): task for task in reversed(tasks)}.items():  # the first task of each label
        if labels.get(name) and not np.nansum(row_targets(example, task, example.reading.tables[task.name])):
            yield name


def train_corrections(base: Model, examples: Sequence[Example]) -> Model:
    """`base` with the labels of each of the pages' sites, in place of any that it had for them."""
    sites = defaultdict(list)
    for example in examples:
        if example.page.site:  # labels without a site would apply to every page without one
            sites[example.page.site].append(example)
    model = base.with_labels({name: SiteLabels() for name in sites})
    for name, own in sites.items():
        logger.info("Correcting for %s: %d pages", name, len(own))
        site = model.labels[name]
        _teach_date_order(model, site, own)
        wrong = {one: wrong_labels(model, one) for one in own}
        for task in (*DETECTING, *typed_tasks()):
            if task.label and task.unit is not Unit.LINE and _teach(model, site, task, wrong):
                wrong = {one: wrong[one] | wrong_labels(model, one) for one in own}
        site.pages = list(_shapes(model, own))
    return model.with_labels(model.labels)
