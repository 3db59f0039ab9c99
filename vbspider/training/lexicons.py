"""Word weights, by logistic regression. Only words that several sites use are kept, so no site is learned by name."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from vbspider.labelling.scorer import Lexicon
from vbspider.labelling.table import Floats, Ints
from vbspider.training.examples import FOLDS

LEAST_SITES = 4
LEAST_WEIGHT = 0.04


class Bags:
    """All pages' bags of one kind as a sparse matrix. Rows of a page that share a bag share a line of it."""

    def __init__(
        self, pages: Sequence[Sequence[Collection[str]]], sites: Sequence[str], least_sites: int = LEAST_SITES
    ) -> None:
        used: dict[str, set[str]] = {}
        for site, bags in zip(sites, pages, strict=True):
            used.setdefault(site, set()).update(*{id(bag): bag for bag in bags}.values())
        counts = Counter(word for words in used.values() for word in words)
        self.words = sorted(word for word, count in counts.items() if count >= least_sites)
        column = {word: number for number, word in enumerate(self.words)}
        indices: list[int] = []
        starts, lines = [0], []
        for bags in pages:
            known: dict[Collection[str], int] = {}
            for bag in bags:
                key = bag if isinstance(bag, frozenset) else frozenset(bag)
                if key not in known:
                    known[key] = len(starts) - 1
                    indices += sorted([column[word] for word in key if word in column])
                    starts.append(len(indices))
                lines.append(known[key])
        self.matrix = csr_matrix(
            (np.ones(len(indices), np.float32), indices, starts), shape=(len(starts) - 1, len(self.words))
        )
        self.lines = np.array(lines, np.intp)

    def _weights(self, targets: Floats, weights: Floats, strength: float) -> Floats:
        # Fifty paragraphs in one container are not fifty witnesses for its class name.
        sums = [
            np.sqrt(np.bincount(self.lines, weights * (targets == value), self.matrix.shape[0])) for value in (0, 1)
        ]
        against, towards = (np.flatnonzero(one) for one in sums)
        if not (len(against) and len(towards) and self.words):
            return np.zeros(len(self.words))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = LogisticRegression(C=strength, max_iter=60, tol=1e-4).fit(
                self.matrix[np.concatenate([against, towards])],
                np.repeat([0, 1], [len(against), len(towards)]),
                np.concatenate([sums[0][against], sums[1][towards]]).astype(np.float32),
            )
        return np.asarray(fitted.coef_[0], np.float64)

    def fit(self, targets: Floats, weights: Floats, folds: Ints, strength: float) -> tuple[Lexicon, Floats]:
        """The lexicon, and each row's sum under the weights that its own fold did not shape."""
        fitted = [self._weights(targets, weights * (folds != fold), strength) for fold in range(FOLDS)]
        held_out = (self.matrix @ np.column_stack(fitted))[self.lines, folds]
        mean = np.mean(fitted, axis=0).round(3).tolist()
        return {
            word: weight for word, weight in zip(self.words, mean, strict=True) if abs(weight) >= LEAST_WEIGHT
        }, held_out
