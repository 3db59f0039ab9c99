"""Fitting one field's two models. Each step learns from what the one before made of pages that it had not seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_matrix, vstack

from vbspider.labelling.own_fields.candidates import in_line, propose, trimmed_lists
from vbspider.labelling.own_fields.marks import MarkRows, Weights
from vbspider.labelling.own_fields.parts import Cutting
from vbspider.labelling.own_fields.proposal import RUN_KINDS, Proposal, value_key
from vbspider.labelling.own_fields.ranker import Ranker, first_lines, ranked_values, rated
from vbspider.labelling.own_fields.runs import RunFinder
from vbspider.labelling.table import Floats, Ints
from vbspider.schema.fields import Kind
from vbspider.training.own_fields.confidence import HeldOut, fit_confidence
from vbspider.training.own_fields.linear import Contest, LinearProblem, MarkNumbers
from vbspider.training.own_fields.targets import NEAR_TEXT, Lesson

FOLDS = 4
LINE_PENALTY, RUN_LINE_PENALTY, VALUE_PENALTY = 0.3, 0.5, 0.15  # L2, chosen by cross-validation
ABSENT = 0.3  # the weight of a page with its value taken out, which teaches "none" where no labelled page lacks it
ALONE = 0.3  # the weight of a page with only its shown value, and of one with only its declared value
ALIKE = 0.3  # from this likeness a candidate is taken out with the value
MARGIN = 2.0  # by which a wrong list or long text must lose; a nearly right one needs less
UNTESTED = 0.6  # the support that is expected where there was no second page to try a ranker on
MOST_RIGHT = 6  # lines that are offered because they have the value, though the first model missed them
VALUE_PRIOR = {"any": -2.0}  # a candidate of which nothing is known loses to "none"
# From the start, the first model's verdict counts, and of ways that the labelled pages do not tell apart the usual one.
RUN_PRIOR = {"fit": 6.0, "any": -4.0, "entries_are=plain": 1.0, "parted_by=comma": 0.5, "parted_by=and": 0.7}


class RankerFit:
    """`unit_of` gives what is held out together: a page for one site's ranker, and a site for the general one."""

    def __init__(self, lessons: Sequence[Lesson], unit_of: Callable[[Lesson], object], cutting: Cutting) -> None:
        self._lessons, self._kind, self._cutting = lessons, lessons[0].kind, cutting
        numbers = {unit: number for number, unit in enumerate(dict.fromkeys(map(unit_of, lessons)))}
        self._units = [numbers[unit_of(one)] for one in lessons]
        pages = Counter(unit for unit, one in zip(self._units, lessons, strict=True) if not one.is_copy)
        self._weights = [
            one.weight / max(pages[unit], 1) ** 0.5 for unit, one in zip(self._units, lessons, strict=True)
        ]
        taught = list(dict.fromkeys(unit for unit, one in zip(self._units, lessons, strict=True) if one.right))
        order = taught + [unit for unit in numbers.values() if unit not in taught]
        count = min(FOLDS, len(taught))
        self._folds = [order[fold::count] for fold in range(count)] if count > 1 else []
        self._vocabulary = MarkNumbers()
        self._lines = [self._vocabulary.matrix(one.evidence.lines) for one in lessons]
        self._left: dict[int, Ints] = {}  # for each lesson, the candidates that stay when its value is taken out
        self.held_out: list[HeldOut] = []

    def fit(self, prior: Weights) -> Ranker:
        lines, line_logits = self._fit_lines(prior)
        offers = [self._offer(*pair) for pair in zip(self._lessons, line_logits, strict=True)]
        matrices = [self._matrix(number, proposals) for number, (proposals, _) in enumerate(offers)]
        rights = [np.array(one.is_right(offer[0]), float) for one, offer in zip(self._lessons, offers, strict=True)]
        prior = prior | VALUE_PRIOR | (RUN_PRIOR if self._kind in RUN_KINDS else {})

        def problem() -> LinearProblem:
            parts = enumerate(zip(offers, matrices, rights, strict=True))
            contests = [one for number, (offer, *rest) in parts for one in self._contests(number, offer[0], *rest)]
            return LinearProblem(contests, self._vocabulary, prior, ranks=True)

        values = problem()
        weights = values.fit(VALUE_PENALTY)
        settled = [
            self._settle(offer[0], right, values.narrowed([matrix]) @ weights) if len(lesson.accepted) > 1 else False
            for lesson, offer, matrix, right in zip(self._lessons, offers, matrices, rights, strict=True)
        ]
        if any(settled):
            values = problem()
            weights = values.fit(VALUE_PENALTY)
        absent = []
        for number, logits in self._held_out_logits(values, VALUE_PENALTY, matrices):
            proposals, offered = offers[number]
            best = ranked_values(self._kind, rated(proposals[:offered], logits[:offered]))
            self.held_out.append(HeldOut(self._lessons[number], best))
            left = [row for row in self._left.get(number, ()) if row < offered]
            absent.append(ranked_values(self._kind, rated([proposals[row] for row in left], logits[left])))
        supports = [one.support * bool(one.lesson.accepted) for one in self.held_out if not one.lesson.is_copy]
        usual = round(float(np.mean(supports)), 3) if supports else UNTESTED * any(one.right for one in self._lessons)
        ranker = Ranker(lines, values.named(weights), self._cutting, fit_confidence(self.held_out, absent), usual)
        for one in self.held_out:
            one.confidence = ranker.confidence(one.values)
        return ranker

    def _held_out_logits(
        self, problem: LinearProblem, penalty: float, matrices: Sequence[csr_matrix]
    ) -> Iterator[tuple[int, Floats]]:
        for fold in self._folds:
            weights = problem.fit(penalty, without=fold)
            numbers = [number for number, unit in enumerate(self._units) if unit in fold]
            logits = problem.narrowed(matrices[number] for number in numbers) @ weights
            ends = np.cumsum([matrices[number].shape[0] for number in numbers])
            yield from zip(numbers, np.split(logits, ends[:-1]), strict=True)

    def _fit_lines(self, prior: Weights) -> tuple[Weights, list[Floats]]:
        ranks = self._kind not in RUN_KINDS
        contests = [
            Contest(matrix[known], lesson.line_targets[known], unit, weight)
            for lesson, matrix, unit, weight in zip(self._lessons, self._lines, self._units, self._weights, strict=True)
            for known in [np.flatnonzero(lesson.line_targets == lesson.line_targets)]
        ]
        if self._kind is Kind.IMAGE:  # every picture is a candidate
            return {}, [np.zeros(len(one.line_targets)) for one in self._lessons]
        problem = LinearProblem(contests, self._vocabulary, prior | {"any": -4.0}, ranks=ranks)
        penalty = LINE_PENALTY if ranks else RUN_LINE_PENALTY
        weights = problem.named(problem.fit(penalty))
        held_out = dict(self._held_out_logits(problem, penalty, self._lines))
        return weights, [
            held_out[number] if held_out else one.evidence.lines.logits(weights)
            for number, one in enumerate(self._lessons)
        ]

    def _offer(self, lesson: Lesson, logits: Floats) -> tuple[list[Proposal], int]:
        """The candidates, and how many of them would be offered without the label's help."""
        proposals = propose(lesson.evidence, self._kind, logits, self._cutting)
        offered = len(proposals)
        if lesson.run:
            missed = list(RunFinder(lesson.evidence, self._kind, logits).proposals(*lesson.run))
            missed += trimmed_lists(missed, self._cutting)
            known = {(one.lines, one.text) for one in proposals}
            proposals += [one for one in missed if (one.lines, one.text) not in known]
        elif not any(one.lines and one in lesson.right for one in proposals):
            lines = np.flatnonzero(lesson.line_targets == 1)
            for at in set(lines[np.argsort(-logits[lines])][:MOST_RIGHT].tolist()) - set(first_lines(proposals)):
                proposals += in_line(lesson.evidence, self._kind, at, self._cutting)
        return proposals, offered

    def _matrix(self, number: int, proposals: list[Proposal]) -> csr_matrix:
        """Each candidate's own marks, with those of its first line."""
        lines = self._lines[number]
        padded = vstack([lines, csr_matrix((1, lines.shape[1]), dtype=np.float32)], format="csr")
        own, shared = self._vocabulary.matrix(MarkRows(one.marks for one in proposals)), padded[first_lines(proposals)]
        own.sort_indices()
        shared.sort_indices()
        return own + shared

    def _contests(self, number: int, proposals: list[Proposal], matrix: csr_matrix, right: Floats) -> Iterator[Contest]:
        lesson, unit, weight = self._lessons[number], self._units[number], self._weights[number]
        qualities = np.array([lesson.quality(one.value) for one in proposals])
        is_run = self._kind in RUN_KINDS
        margins = MARGIN * (qualities.max(initial=0) - qualities) * (1 - right) * is_run
        yield Contest(matrix, right, unit, weight, margins)
        is_shown = np.array([bool(one.lines) for one in proposals], bool)
        if right[is_shown].any() and right[~is_shown].any():  # either may be missing on the next page
            for hidden in (is_shown, ~is_shown):
                kept = np.flatnonzero(~(hidden & (qualities >= ALIKE)))
                yield Contest(matrix[kept], right[kept], unit, weight * ALONE, margins[kept])
        if right.any():
            taken = [one for one, is_right in zip(proposals, right, strict=True) if is_right]
            alike = qualities >= (ALIKE if is_run else NEAR_TEXT)
            left = self._left[number] = np.flatnonzero(
                [not any(map(one.overlaps, taken)) for one in proposals] & ~alike
            )
            yield Contest(matrix[left], right[left], unit, weight * ABSENT)

    def _settle(self, proposals: list[Proposal], right: Floats, logits: Floats) -> bool:
        """Where a label accepts several values, keep the likeliest, lest they split the confidence among them."""
        rows = np.flatnonzero(right)
        if not len(rows):
            return False
        best = value_key(self._kind, proposals[rows[logits[rows].argmax()]].value)
        right[rows] = [value_key(self._kind, proposals[row].value) == best for row in rows]
        return not right[rows].all()
