"""The few features that decided between candidates, in the plain words of reasons.toml.

The trees' contributions (SHAP values) are summed by theme, since many features say nearly the same.
"""

from __future__ import annotations

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from vbspider.labelling.candidate import Candidate
from vbspider.labelling.correction import MOST_CERTAIN, tempered
from vbspider.labelling.fields.candidates import LOOKS
from vbspider.labelling.model import Model
from vbspider.labelling.reading import Reading
from vbspider.labelling.task import Task

Weighed = Sequence[tuple[str, float]]

_WORDS = tomllib.loads(files(__package__).joinpath("reasons.toml").read_text(encoding="utf-8"))
MOST_REASONS = 3
LEAST_WEIGHT = 0.2  # of a logit, which moves the odds by a fifth
MOST_WORDS = 3
QUOTED = ("label", "own_label", "column", "before", "after", "heading", "property", "declared", "agrees", "element")
OFF_PAGE = "off the page"


def source_name(source: str) -> str:
    return str(_WORDS["sources"].get(re.sub("_(part|first)$", "", source), "its metadata"))


@cache
def theme_of(feature: str, section: str = "themes") -> str:
    """A feature that has no theme goes by its own name."""
    matching = (theme for theme, patterns in _WORDS[section].items() if re.fullmatch(patterns, feature, re.VERBOSE))
    return next(matching, f"“{feature.replace('_', ' ')}”")


def _comparison(feature: str) -> Sequence[str]:
    return next((pair for pattern, pair in _WORDS["comparisons"].items() if re.fullmatch(pattern, feature)), ())


def taught_reasons(own: Weighed, winner: Weighed, *, is_chosen: bool) -> list[str]:
    """For a candidate of a user's field: the marks that speak for the chosen one, or against another."""
    sign, weights, examples = 1 if is_chosen else -1, defaultdict[str, float](float), dict[str, str]()
    shared = dict(own).keys() & dict(winner).keys()
    for marks, side, example in ((own, sign, " (“{}”)"), (winner, -sign, " (the chosen one has “{}”)")):
        for mark, weight in marks:
            name, value = re.split("[=:~]|$", mark, maxsplit=1)
            name = "title" if value.endswith("headline") else name  # the headline counts as a declared property
            weights[theme := theme_of(name, "marks")] += side * weight
            if name in QUOTED and mark == f"{name}={value}" and value and mark not in shared:
                examples.setdefault(theme, example.format(value))
    themes = sorted((theme for theme in weights if weights[theme] > 0), key=lambda theme: -weights[theme])
    return [theme + examples.get(theme, "") for theme in themes[:MOST_REASONS]]


class Reasons:
    """For some candidates of one task."""

    def __init__(self, model: Model, reading: Reading, task: Task, candidates: Sequence[Candidate]) -> None:
        self._table, self._scorer = reading.tables[task.name], model.scorer(task.name)
        self._rows = {one: self._table.rows.index(one) for one in candidates}
        self._verdicts = reading.verdicts.get(task.name)
        if not self._scorer:
            return
        self._names = [*self._scorer.features, *self._scorer.lexicons]
        self._matrix = np.concatenate(
            [self._table.features.arranged(self._scorer.features), reading.weighed[task.name]], axis=1
        )
        parts = self._scorer.forest.contributions(self._matrix[list(self._rows.values())])
        self._parts = dict(zip(candidates, parts, strict=True))
        logits = self._scorer.forest.logits(self._matrix)
        corrected = reading.correction.apply(task.name, reading.outline, self._table, logits, model.page_types)
        self._corrections = corrected - (logits if corrected is logits else tempered(logits))

    def in_favour(self, one: Candidate, rival: Candidate | None = None) -> list[str]:
        return self._strongest(one, rival, 1)

    def against(self, one: Candidate, rival: Candidate | None = None) -> list[str]:
        return self._strongest(one, rival, -1)

    def _strongest(self, one: Candidate, rival: Candidate | None, sign: int) -> list[str]:
        if not self._scorer:
            return []
        parts = sign * (self._parts[one] - (self._parts[rival] if rival else 0))
        themes, values = defaultdict(list), self._matrix[self._rows[one]]
        for column, name in enumerate(self._names):
            other = self._matrix[self._rows[rival], column] if rival else None
            if other is not None and np.array_equal(values[column], other, equal_nan=True):
                continue  # what both have cannot be what parts them
            is_off_page = one.at < 0 and (name in LOOKS or np.isnan(values[column]))
            themes[OFF_PAGE if is_off_page else name if name in self._scorer.lexicons else theme_of(name)].append(
                column
            )
        weights = {
            self._phrase(theme, max(columns, key=parts.__getitem__), one, rival, sign): parts[columns].sum()
            for theme, columns in themes.items()
            if parts[columns].sum() > LEAST_WEIGHT
        }
        taught = sign * (self._corrections[self._rows[one]] - (self._corrections[self._rows[rival]] if rival else 0))
        if (verdicts := self._verdicts) is not None:
            taught = sign * MOST_CERTAIN * (verdicts[self._rows[one]] - (verdicts[self._rows[rival]] if rival else 0))
        if taught > LEAST_WEIGHT:
            weights["your labelled pages of this site"] = taught
        found = sorted(weights, key=lambda phrase: -weights[phrase])[:MOST_REASONS]
        # Candidates with one value add up their shares, which may outweigh all else.
        if rival and parts.sum() + taught < 0 and sign * (self._copies(one) - self._copies(rival)) > 0:
            return [f"it is given in {'more' if sign > 0 else 'fewer'} places", *found[: MOST_REASONS - 1]]
        return found

    def _copies(self, one: Candidate) -> int:
        return sum(other.key == one.key for other in self._table.rows)

    def _phrase(self, theme: str, column: int, one: Candidate, rival: Candidate | None, sign: int) -> str:
        """`column` is the theme's weightiest feature. It is compared with the rival's, or else with the usual."""
        if theme == OFF_PAGE:
            return "it is not on the page"
        if self._scorer and theme in self._scorer.lexicons:
            lexicon, bags = self._scorer.lexicons[theme], self._table.bags[theme]
            own = set(bags[self._rows[one]]) - set(bags[self._rows[rival]] if rival else ())
            telling = sorted((-sign * lexicon[word], word) for word in own if sign * lexicon.get(word, 0) > 0)
            plain = dict.fromkeys(word.lstrip("<>/^@") for _, word in telling)  # these signs tell where a word stood
            words = [f"“{word}”" for word in plain if word.isalpha()][:MOST_WORDS]
            return str(_WORDS["lexicons"].get(theme, "its words")) + (f" ({', '.join(words)})" if words else "")
        values = np.nan_to_num(self._matrix[:, column])
        value, other = values[self._rows[one]], values[self._rows[rival]] if rival else values.mean()
        pair = _comparison(self._names[column])
        return str(pair[int(value < other)]) if pair and value != other else theme
