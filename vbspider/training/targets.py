"""What each row of a task should score, given a page's labels: 1, 0, or NaN where the labels do not say."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from vbspider.blocks.snapshot import INVISIBLE
from vbspider.datasets.align import align
from vbspider.datasets.measures import IS_RIGHT, Tally, pair_posts, text_f1
from vbspider.labelling.candidate import Candidate
from vbspider.labelling.fields.posts import Stretch, find_posts, post_passages
from vbspider.labelling.table import Floats, Table
from vbspider.labelling.task import Task, Unit
from vbspider.labelling.text import squash, tokens
from vbspider.schema.page_types import LABELS, TYPES
from vbspider.training.entry_targets import anchor_targets, entry_part_targets
from vbspider.training.examples import Example
from vbspider.values.dates import Moment
from vbspider.values.prices import Amount

# A long text that falls this little short of matching its label is not taught as wrong.
NEARLY = {name: round(field.overlap - 0.1, 2) for name, field in LABELS.items() if field.overlap}


def is_strict(example: Example) -> bool:
    """Whether the page's text is labelled without bylines, captions and the like. Sources differ in this."""
    return "main_text" not in example.page.labels or "content" in example.page.labels


def passage_targets(example: Example) -> Floats:
    """Whether each passage is main text. The headline never is."""
    if "passages" in example.targets:
        return example.targets["passages"]
    labels, texts = example.page.labels, example.squashed
    seen = [not passage.flags & INVISIBLE for passage in example.reading.passages]
    whole = (
        labels.get("content")
        or labels.get("main_text")
        or "\n".join(post["content"] for post in labels.get("posts", ()))
    )
    if whole:
        targets = align(texts, seen, whole)
        if np.nansum(targets * list(map(len, texts))) < len(squash(whole)) * 0.3:
            targets[:] = np.nan  # the label is of a page that script built
    else:
        part = labels.get("abstract") or labels.get("description")
        targets = np.where(align(texts, seen, part or "") == 1, 1, np.nan).astype(np.float32)
        for value, name in ((0, "must_not_have"), (1, "must_have")):
            for snippet in filter(None, map(squash, labels.get(name, ()))):
                holders = [at for at, text in enumerate(texts) if snippet in text]
                if not value or len(holders) == 1:
                    targets[holders] = value
    if title := squash(labels.get("title", "")):
        targets[[at for at, text in enumerate(texts) if text == title]] = 0
    example.targets["passages"] = targets
    return targets


def plain(value: Any) -> Any:
    """A candidate's value as an item has it."""
    return value.day if isinstance(value, Moment) else value.value if isinstance(value, Amount) else value


def _is_right(name: str, truth: Any, one: Candidate, example: Example) -> float:
    if isinstance(one.value, Moment) and not example.page.record.get("fetched_at"):
        # Without the time of the fetch, "2 days ago" cannot be checked, and "May 3" only in part.
        if one.value.relative:
            return np.nan
        if one.value.yearless:
            return any(day[5:] == str(one.value.day)[5:] for day in truth)
    if not truth:
        return 0
    if IS_RIGHT[name](truth, plain(one.value)):
        return 1
    return np.nan if name in NEARLY and text_f1(truth, one.value) > NEARLY[name] else 0


def _posts_label(example: Example) -> Sequence[dict[str, Any]] | None:
    name = TYPES[example.page_type].posts_field or ""
    posts: Sequence[dict[str, Any]] | None = example.page.labels.get(name, example.weak.get(name))
    return posts


def _inferred_posts(example: Example, rows: Sequence[Stretch]) -> Floats:
    """Weak labels for a thread labelled as one text: its posts are the tightest slot that holds that text."""
    unknown = np.full(len(rows), np.nan)
    if example.page_type != "thread" or "main_text" not in example.page.labels:
        return unknown
    size = example.reading.features["size"]
    sizes, labelled = (np.append(0, np.cumsum(one)) for one in (size, size * (passage_targets(example) == 1)))
    slots = defaultdict(list)
    for number, row in enumerate(rows):
        slots[row.slot].append(number)
    first, last = (np.array([getattr(row, edge) for row in rows], np.intp) for edge in ("first", "last"))
    own, held = sizes[last] - sizes[first], labelled[last] - labelled[first]
    fitting = [
        members
        for members in slots.values()
        if len(members) > 1
        and (first[members[1:]] > last[members[:-1]]).all()  # a name or a time stands between two posts
        and held[members].sum() > 0.8 * max(labelled[-1], own[members].sum())
    ]
    if not fitting:
        return unknown
    posts = min(fitting, key=lambda members: own[members].sum())
    inside = np.zeros(len(size), bool)
    targets = np.where(held < own * 0.3, 0, np.nan)
    for post in posts:
        shared = sizes[np.clip(last, first[post], last[post])] - sizes[np.clip(first, first[post], last[post])]
        likeness = 2 * shared / (own + own[post])
        targets[(likeness > 0) & (likeness < 0.85)] = 0
        inside[first[post] : last[post]] = True
    targets[(own < 60) & ~inside[first]] = 0
    targets[posts] = 1
    return targets


def _stretch_targets(example: Example, rows: Sequence[Stretch]) -> Floats:
    """For each labelled post, the stretches that match it best."""
    reading, posts = example.reading, _posts_label(example)
    if posts is None:
        return _inferred_posts(example, rows)
    words = [tokens(passage.text) for passage in reading.passages]
    texts = [[word for one in post_passages(reading, row) for word in words[one.index]] for row in rows]
    sizes, targets = np.array(list(map(len, texts))), np.zeros(len(rows))
    for post in posts:
        own = tokens(post["content"])
        near = np.flatnonzero((sizes > len(own) * 0.6) & (sizes < len(own) * 1.6))
        likeness = np.array([Tally.of_bags(own, texts[row]).f1 for row in near])
        if len(near) and (best := likeness.max()) >= 0.75:
            targets[near[(likeness > max(best - 0.1, 0.8)) & (targets[near] == 0)]] = np.nan
            targets[near[likeness >= best - 0.005]] = 1
    return targets if np.nansum(targets) * 2 >= len(posts) else np.full(len(rows), np.nan)


def _post_head_targets(example: Example, key: str, rows: Sequence[Candidate]) -> Floats:
    reading, posts = example.reading, _posts_label(example) or []
    texts = (
        [" ".join(one.text for one in post_passages(reading, post)) for post, _ in find_posts(reading)] if posts else []
    )
    truths = {number: post.get(key) for post, number in zip(posts, pair_posts(posts, texts), strict=True)}
    name = "title" if key == "author" else key  # an author is right, like a title, when it is the same text
    targets = np.array(
        [_is_right(name, truths[one.post], one, example) if truths.get(one.post) else np.nan for one in rows], float
    )
    found = {one.post for one, target in zip(rows, targets, strict=True) if target == 1}
    return np.where([one.post in found for one in rows], targets, np.nan)


def line_targets(example: Example, name: str) -> Floats:
    """Whether each passage is part of a long text field. Unknown if most of that text is not on the page."""
    text, passages = example.page.labels.get(name), example.reading.passages
    targets = align(example.squashed, [not one.flags & INVISIBLE for one in passages], text or "")
    is_shown = np.nansum(targets * list(map(len, example.squashed))) >= len(squash(text or "")) / 2
    return targets if text is not None and is_shown else np.full(len(passages), np.nan, np.float32)


def row_targets(example: Example, task: Task, table: Table) -> Floats:
    if task.unit is Unit.PASSAGE:
        return passage_targets(example)[table.at]
    if task.unit is Unit.LINE:
        return line_targets(example, str(task.label))[table.at]
    if task.unit is Unit.POST:
        return _stretch_targets(example, table.rows)
    if task.unit is Unit.POST_PART:
        return _post_head_targets(example, str(task.label), table.rows)
    if task.unit is Unit.ENTRY:
        return anchor_targets(example, table.rows)
    if task.unit is Unit.ENTRY_PART:
        return entry_part_targets(example, str(task.label), table.rows)
    name, labels = str(task.label), example.page.labels
    if name not in labels and name not in example.weak:
        return np.full(len(table.at), np.nan)
    truth = labels[name] if name in labels else example.weak[name]
    targets = np.array([_is_right(name, truth, one, example) for one in table.rows], float)
    if truth and (name not in labels or name in NEARLY) and not np.nansum(targets):
        targets[:] = np.nan  # a declared value that the page does not show, or a text that no stretch matches
    if not np.nansum(targets) and np.isnan(targets).any():
        targets[:] = np.nan  # the answer may be a row that cannot be checked
    return targets
