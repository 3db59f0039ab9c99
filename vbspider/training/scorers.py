"""Fit one task's scorer. Each page is left with scores from folds that never saw its site, for later tasks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np

from vbspider.labelling.features import numbered
from vbspider.labelling.forest import Forest
from vbspider.labelling.scorer import Scorer, probabilities, shares
from vbspider.labelling.table import Floats, Ints, Table
from vbspider.labelling.task import Task, Unit
from vbspider.training.examples import Example
from vbspider.training.lexicons import Bags
from vbspider.training.targets import is_strict, row_targets


class Hyperparameters(NamedTuple):
    trees: int = 300
    leaves: int = 8
    rate: float = 0.05
    least_rows: int = 5  # in a leaf
    word_strength: float = 0.3  # the inverse of the lexicons' regularisation
    randomised: bool = True  # random cut points smooth a scorer that has few pages
    guided: bool = False  # the features of RISING and FALLING may push only that way
    thinned: bool = False  # it learns from a sample of the menus' links
    emphasis: tuple[str, float] = ("", 1)  # a page type whose pages count so many times


# Passages are many and each costs time in every tree, so their forests are short.
HYPERPARAMETERS = {
    "main": Hyperparameters(70, 40, 0.15, 100, 0.1, randomised=False, thinned=True),
    "body": Hyperparameters(120, 40, 0.12, 60, 0.1, randomised=False),
    "page_type": Hyperparameters(400, 16, 0.03, 30, 0.04),
    "title": Hyperparameters(220, 24, 0.06, 15),
    "authors": Hyperparameters(240, 24, 0.06, 15, emphasis=("paper", 3)),  # papers are few, and unlike articles
    "breadcrumbs": Hyperparameters(200, 8, 0.08, guided=True),
    "price": Hyperparameters(guided=True),
    "availability": Hyperparameters(guided=True),
    "publication_date": Hyperparameters(240, 20, 0.05, 15),
    "description_lines": Hyperparameters(200, 16, 0.06, 40, 0.1),
    "description": Hyperparameters(300, rate=0.04),
    "posts": Hyperparameters(300, 16, 0.06, 15),
    "entry_lines": Hyperparameters(300, 24, 0.07, 20, 0.03),
    "entries": Hyperparameters(150, 12, 0.06, 30, 0.02),
    "entry_name": Hyperparameters(150, 12, 0.08, 20, 0.1),
    "entry_price": Hyperparameters(150, 8, 0.08, 20, 0.1, guided=True),
    "comments": Hyperparameters(200, 12, 0.08, 15),
}
GENERATED_WEIGHT = 0.4  # generated pages are simpler than real ones
COPY_WEIGHT = 0.6
ALONE = 0.15  # the weight of each row's own loss beside its contest's
# Articles outnumber all else, and a page without a type is only mostly an article.
TYPE_WEIGHTS = {None: 0.2, "news": 1, "product": 4, "paper": 5, "thread": 3}
# Features whose direction is known. Few pages could otherwise teach it backwards.
RISING = (
    r"for_(declared|offers|\w+_close)|against_\w+_nearest|declared_(offer|citation)|times_declared|says_now"
    r"|size_to_\w+|struck_beside|seen\w*|named_(price|current)|has_mark|sounds_current|reduced|after_discount|is_rest"
    r"|arrows|lead_in|ends_here|as_declared|nested_links|named|named_above"
)
FALLING = (
    r"against_(declared|offers|\w+_close)|for_\w+_nearest|says_(regular|instalment|unit|shipping|saving)"
    r"|struck(_somewhere)?|named_regular|is_difference|among_neighbours|undercut|before_discount|is_foreign|net"
)


def _weights(example: Example, task: Task, table: Table, targets: Floats) -> Floats:
    """Every page counts about the same, as it does in the measures."""
    page = (GENERATED_WEIGHT if example.generated else 1) * (COPY_WEIGHT if example.copy else 1)
    known = targets == targets
    if task.unit is Unit.PASSAGE:
        size = np.minimum(table.features["size"], 600) + 30
        if known.mean() < 0.5:  # only snippets are labelled
            return np.asarray(page * known * size / 100)
        emphasis = (1.5 if example.page.record.get("styled") else 1) * (1.5 if is_strict(example) else 0.8)
        mass = (size * (targets == 1)).sum() + 1500
        return np.asarray(page * emphasis * known * size * 50 / mass * (0.1 if example.copy == "bare" else 1))
    if task.unit is Unit.LINE:
        size = np.minimum(table.features["size"], 400) + 20
        return np.asarray(page * known * size * 10 / ((size * (targets == 1)).sum() + 400))
    if task.unit is Unit.PAGE:
        if not example.page.page_type and table.features["labels_abstract_and_keywords"][0]:
            return np.zeros(1)  # corpora of articles hold papers too
        return np.full(1, page * (2.5 if example.generated else TYPE_WEIGHTS.get(example.page.page_type, 1.5)))
    page_type, times = HYPERPARAMETERS.get(task.name, Hyperparameters()).emphasis
    page *= times if example.page_type == page_type else 1
    answers = len({one.post for one in table.rows}) if task.ranks else np.nansum(targets)
    return np.asarray(page * known / np.sqrt(max(answers / 3, 1)))


def ranking_loss(logits: Floats, targets: Floats, contests: Ints) -> tuple[Floats, Floats]:
    """Gradient and curvature for the summed share of a contest's right rows, plus some of each row's own loss."""
    share, alone = shares(logits, contests), probabilities(logits)
    wanted = share * targets / (np.bincount(contests, share * targets)[contests] + 1e-30)
    return share - wanted + ALONE * (alone - targets), share * (1 - share) + ALONE * alone * (1 - alone) + 1e-6


def _boost(
    data: lightgbm.Dataset, rows: Ints, contests: Ints | None, shape: Hyperparameters, classes: int, signs: list[int]
) -> lightgbm.Booster:
    data = data.subset(rows.tolist()).construct()
    targets, weights = (
        np.asarray(data.get_label()),
        np.asarray(data.get_weight() if data.get_weight() is not None else 1),
    )

    def ranking(logits: Floats, _: object) -> tuple[Floats, Floats]:
        gradient, curvature = ranking_loss(logits, targets, np.asarray(contests)[rows])
        return gradient * weights, curvature * weights

    settings: dict[str, Any] = {
        "objective": "multiclass" if classes else "binary" if contests is None else ranking,
        "num_class": classes or 1,
        "num_leaves": shape.leaves,
        "learning_rate": shape.rate,
        "min_data_in_leaf": shape.least_rows,
        "feature_fraction": 0.4,
        "lambda_l2": 3,
        "monotone_constraints": signs,
        "extra_trees": shape.randomised,
        "force_col_wise": True,
        "deterministic": True,
        "verbose": -1,
    }
    return lightgbm.train(settings, data, shape.trees)


def _slim(booster: lightgbm.Booster) -> str:
    """The model's text without the statistics that prediction does not read."""
    text = booster.model_to_string().partition("end of trees")[0] + "end of trees\n"
    text = re.sub(r"^(tree_sizes|split_gain|internal_\w+|leaf_weight|leaf_count)=.*\n", "", text, flags=re.MULTILINE)
    return re.sub(
        r"(?m)^leaf_value=(.*)",
        lambda line: "leaf_value=" + " ".join(f"{float(value):.5g}" for value in line[1].split()),
        text,
    )


def _thinned(targets: Floats, weights: Floats, matrix: Floats, names: list[str]) -> Floats:
    """Most passages are short links in menus. One in five of those teaches as much as all of them."""
    easy = (targets == 0) & (matrix[:, names.index("link_share")] > 0.9) & (matrix[:, names.index("size")] < 40)
    return np.where(easy, weights * 5 * (np.arange(len(weights)) % 5 == 0), weights)


def fit_scorer(task: Task, examples: Sequence[Example], page_types: Sequence[str]) -> Scorer | None:
    """None when the labels give nothing to tell apart."""
    shape, classes = HYPERPARAMETERS.get(task.name, Hyperparameters()), len(page_types) if task.unit is Unit.PAGE else 0
    tables = [task.rows(example.reading) for example in examples]
    for example, table in zip(examples, tables, strict=True):
        own = np.array([page_types.index(example.page_type)], float) if classes else row_targets(example, task, table)
        example.targets[task.name] = own
        task.record(example.reading, table, np.zeros(len(own)), np.zeros((len(own), len(table.bags))))
    pairs = [(example, table) for example, table in zip(examples, tables, strict=True) if len(table.at)]
    targets = np.concatenate([np.zeros(0), *(example.targets[task.name] for example, _ in pairs)])
    if len(np.unique(targets[targets == targets])) < 2:
        return None
    lengths = [len(table.at) for _, table in pairs]
    folds: Ints = np.repeat([example.fold for example, _ in pairs], lengths)
    weights = np.concatenate([_weights(example, task, table, example.targets[task.name]) for example, table in pairs])
    names = sorted({name for _, table in pairs for name in table.features.index})
    matrix = np.vstack([table.features.arranged(names) for _, table in pairs])
    weights = _thinned(targets, weights, matrix, names) if shape.thinned else weights

    lexicons, sums = {}, []
    for kind in pairs[0][1].bags:
        # Generated sites share their words, so together they are no more witnesses than a few real ones.
        sites = [f"generated {example.fold}" if example.generated else example.page.site for example, _ in pairs]
        bags = Bags([table.bags[kind] for _, table in pairs], sites)
        for number, name in enumerate([f"{kind}/{page_type}" for page_type in page_types] if classes else [kind]):
            lexicons[name], held_out = bags.fit(
                (targets == number) * 1.0 if classes else targets, weights, folds, shape.word_strength
            )
            sums.append(held_out)
    weighed = np.column_stack(sums).astype(np.float32)
    matrix = np.hstack([matrix, weighed])

    taught = np.flatnonzero(weights)
    lessons = matrix[taught]
    if "strict" in names:  # the label's convention while learning; the page type's when answering
        lessons[:, names.index("strict")] = np.repeat([is_strict(example) for example, _ in pairs], lengths)[taught]
    data = lightgbm.Dataset(
        lessons,
        targets[taught],
        weight=weights[taught],
        params={"max_bin": 63, "feature_pre_filter": False, "verbose": -1},
        free_raw_data=False,
    ).construct()
    signs = (
        [bool(re.fullmatch(RISING, name)) - bool(re.fullmatch(FALLING, name)) for name in (*names, *lexicons)]
        if shape.guided
        else []
    )
    contests = None
    if task.ranks:
        contests = numbered([(number, one.post) for number, (_, table) in enumerate(pairs) for one in table.rows])[
            taught
        ]
    booster = _boost(data, np.arange(len(taught)), contests, shape, classes, signs)
    logits = np.zeros((len(targets), classes) if classes else len(targets))
    for fold in np.unique(folds):
        others = np.flatnonzero(folds[taught] != fold)
        unseen = (
            _boost(data, others, contests, shape, classes, signs)
            if len(np.unique(targets[taught][others])) > 1
            else booster
        )
        logits[folds == fold] = unseen.predict(matrix[folds == fold], raw_score=True)
    ends = np.cumsum(lengths)[:-1]
    for (example, table), scores, own_sums in zip(pairs, np.split(logits, ends), np.split(weighed, ends), strict=True):
        task.conclude(example.reading, table, scores, own_sums)
    return Scorer(names, lexicons, Forest(_slim(booster)))
