"""Fitting weights for marks: a logistic model of single rows, or a conditional one of contests among rows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix, vstack

from vbspider.labelling.own_fields.marks import MarkRows, Weights
from vbspider.labelling.scorer import probabilities
from vbspider.labelling.table import Floats, Ints

FAMILY = re.compile(r"[^=:~]*[=:~]?")
# How freely each family of marks takes weight. A label or a property names a field, while a place in a sequence shifts
# when a line is missing, and the words of a bag are many and mostly a page's own.
FREEDOM = {
    "any": 3.0,
    **dict.fromkeys(["fit", "precision", "recall"], 3.0),
    **dict.fromkeys(["property=", "entity_property=", "property_name=", "agrees=", "declared="], 1.6),
    **dict.fromkeys(["label=", "own_label=", "column=", "cue:"], 1.4),
    **dict.fromkeys(["turn=", "nth=", "earlier=", "says=", "part=", "near:", "text:", "value:", "after:"], 0.6),
    **dict.fromkeys(["far:", "position=", "left=", "width=", "address:", "alt:"], 0.35),
}
LONE = 0.35  # of the freedom, for a mark that is right on only one of several pages or sites
ITERATIONS = 60
LEAST_WEIGHT = 0.004


class MarkNumbers:
    """Numbers the marks of many pages."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def matrix(self, rows: MarkRows) -> csr_matrix:
        """As wide as the vocabulary can ever be: `stacked` narrows it."""
        numbers = np.array([self.numbers.setdefault(name, len(self.numbers)) for name in rows.names], np.int32)
        starts = np.concatenate([[0], rows.lengths.cumsum()])
        return csr_matrix((rows.amounts, numbers[rows.columns], starts), shape=(len(rows.rows), 2**31 - 1))


@dataclass
class Contest:
    """Rows of which the right ones compete with the others, and with "none", whose logit is zero."""

    matrix: csr_matrix
    right: Floats  # 1 or 0 for each row
    unit: int  # the page or site that it is from
    weight: float = 1
    margins: Floats | float = 0  # by which a row must lose


def _columns(contests: Sequence[Contest], width: int) -> tuple[Ints, Ints]:
    """For each mark: in how many units it is seen at all, and in how many on a right row."""
    seen, right = np.zeros(width, np.intp), np.zeros(width, np.intp)
    for unit in {one.unit for one in contests}:
        own = [one for one in contests if one.unit == unit]
        for counts, rows in ((seen, lambda one: one.matrix), (right, lambda one: one.matrix[one.right > 0])):
            present = np.zeros(width, bool)
            for one in own:
                present[rows(one).indices] = True  # type: ignore[no-untyped-call]
            counts += present
    return seen, right


class LinearProblem:
    """The contests of all pages as one matrix, from which any subset of the units can be fitted."""

    def __init__(self, contests: Sequence[Contest], vocabulary: MarkNumbers, prior: Weights, *, ranks: bool) -> None:
        self._ranks, names = ranks, list(vocabulary.numbers)
        self._contests, self._width = contests, len(names)
        seen, right = _columns(contests, len(names))
        units = len({one.unit for one in contests})
        wanted = (right > 0) | (seen >= min(units, max(2, units // 10)))
        wanted[[vocabulary.numbers[name] for name in prior if name in vocabulary.numbers]] = True
        self._kept = np.flatnonzero(wanted)
        self._names = [names[number] for number in self._kept.tolist()]
        self._freedom = np.array([FREEDOM.get(FAMILY.match(name)[0], 1) for name in self._names])  # type: ignore[index]
        self._prior, self._start = prior, np.array([prior.get(name, 0.0) for name in self._names])
        self._matrix = self.narrowed(one.matrix for one in contests)
        sizes = [len(one.right) for one in contests]
        self._owners = np.repeat(np.arange(len(contests)), sizes)
        self._right = np.concatenate([one.right for one in contests])
        self._margins = np.concatenate([np.broadcast_to(one.margins, len(one.right)) for one in contests])
        self._units = np.array([one.unit for one in contests])
        self._weights = np.array([one.weight for one in contests])

    def narrowed(self, matrices: Iterable[csr_matrix]) -> csr_matrix:
        whole = vstack(list(matrices), format="csr")
        whole = csr_matrix((whole.data, whole.indices, whole.indptr), shape=(whole.shape[0], self._width))
        return whole[:, self._kept].astype(np.float64)

    def fit(self, penalty: float, without: Iterable[int] = ()) -> Floats:
        """The weights of the kept marks, from all but those units."""
        weights = self._weights * ~np.isin(self._units, list(without))
        rows = np.flatnonzero(weights[self._owners] > 0)
        matrix, owners, right = self._matrix[rows], self._owners[rows], self._right[rows]
        scales = self._freedom * self._recurring(matrix, self._units[owners], right)
        offsets, transposed = matrix @ self._start + self._margins[rows], matrix.T
        has_right = np.bincount(owners, right, len(weights)) > 0

        def loss(free: Floats) -> tuple[float, Floats]:
            logits = offsets + matrix @ (free * scales)
            if self._ranks:
                odds = np.exp(np.clip(logits, -40, 40))
                total = 1 + np.bincount(owners, odds, len(weights))
                good = np.where(has_right, np.bincount(owners, odds * right, len(weights)), 1)
                value = weights @ np.log(total / good)
                slope = odds * ((weights / total)[owners] - right * (weights / good)[owners])
            else:
                value = weights[owners] @ np.logaddexp(0, np.where(right, -logits, logits))
                slope = weights[owners] * (probabilities(logits) - right)
            return value + penalty * free @ free, (transposed @ slope) * scales + 2 * penalty * free

        options = {"maxiter": ITERATIONS, "ftol": 1e-4}
        free = minimize(loss, np.zeros(len(scales)), jac=True, method="L-BFGS-B", options=options).x
        return np.asarray(self._start + free * scales)

    def named(self, weights: Floats) -> Weights:
        pairs = zip(self._names, weights.round(3).tolist(), strict=True)
        return self._prior | {name: weight for name, weight in pairs if abs(weight) >= LEAST_WEIGHT}

    @staticmethod
    def _recurring(matrix: csr_matrix, units: Ints, right: Floats) -> Floats:
        """Less for the marks that only one unit has on its right rows, unless the others have them on wrong ones."""
        if len(np.unique(units[right > 0])) < 2:
            return np.ones(matrix.shape[1])
        by_unit = csr_matrix((right, (units, np.arange(len(units)))))
        return np.where(np.asarray(((by_unit @ matrix) != 0).sum(axis=0)).ravel() == 1, LONE, 1)
