"""A scorer rates a task's rows: lexicons sum up the words around each row, and boosted trees weigh all the evidence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import chain, repeat
from typing import Any

import numpy as np

from vbspider.labelling.features import numbered
from vbspider.labelling.forest import Forest
from vbspider.labelling.table import Floats, Ints, Table

Lexicon = dict[str, float]

MARKUP_BAGS = ("own", "near", "far")  # frozen sets of class words, which all the pages of a site share
MOST_MARKUP_SUMS = 2000  # that are kept for each lexicon


def _sum_of(lexicon: Lexicon, bag: Collection[str]) -> float:
    return sum(map(lexicon.get, bag, repeat(0.0)))


def weigh(lexicon: Lexicon, bags: Sequence[Collection[str]]) -> list[float]:
    """The sum of each bag's word weights. Rows often share a bag, which is then summed once."""
    get, zeros = lexicon.get, repeat(0.0)
    sums = {key: sum(map(get, bag, zeros)) for key, bag in dict(zip(map(id, bags), bags, strict=True)).items()}
    return list(map(sums.__getitem__, map(id, bags)))


def probabilities(logits: Floats) -> Floats:
    if logits.ndim == 1:
        return np.asarray(1 / (1 + np.exp(-np.maximum(logits, -30))))
    odds = np.exp(logits - logits.max(axis=1, keepdims=True, initial=-np.inf))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def shares(logits: Floats, contests: Ints) -> Floats:
    """Each row's probability of being its contest's answer. A contest may also have none, which has a logit of zero."""
    odds = np.exp(np.minimum(np.maximum(logits, -30), 30))
    return np.asarray(odds / (1 + np.bincount(contests, odds))[contests])


def value_probabilities(logits: Floats, rows: Sequence[Any]) -> Floats:
    """Candidates with one value add up their shares. The best on the page and the best declared get the sum."""
    own = shares(logits, np.array([one.post for one in rows], np.intp))
    values = numbered([(one.post, one.key) for one in rows])
    sides = 2 * values + [one.at < 0 for one in rows]
    best = np.zeros(sides.max(initial=0) + 1)
    np.maximum.at(best, sides, own)
    return np.asarray(np.bincount(values, own)[values] * own / best[sides])


def logit(probability: Floats) -> Floats:
    clipped = np.minimum(np.maximum(probability, 1e-4), 1 - 1e-4)
    return np.asarray(np.log(clipped / (1 - clipped)))


@dataclass(frozen=True)
class Scorer:
    features: list[str]
    lexicons: dict[str, Lexicon]  # named "bag", or "bag/class" where a task has several classes
    forest: Forest

    @cached_property
    def _by_class(self) -> dict[str, tuple[dict[str, int], Floats]]:
        """A bag's lexicons for all classes as one matrix, so that each word is looked up once."""
        kinds = defaultdict(list)
        for name, lexicon in self.lexicons.items():
            kinds[name.partition("/")[0]].append(lexicon)
        tables: dict[str, tuple[dict[str, int], Floats]] = {}
        for kind, lexicons in kinds.items():
            rows = {word: row for row, word in enumerate(dict.fromkeys(chain(*lexicons)), 1)}
            tables[kind] = rows, np.zeros((len(rows) + 1, len(lexicons)))
            for column, lexicon in enumerate(lexicons):
                tables[kind][1][list(map(rows.__getitem__, lexicon)), column] = list(lexicon.values())
        return tables

    @cached_property
    def _markup_sums(self) -> dict[str, Callable[[Any], float]]:
        kinds = self.lexicons.keys() & MARKUP_BAGS
        return {kind: lru_cache(MOST_MARKUP_SUMS)(partial(_sum_of, self.lexicons[kind])) for kind in kinds}

    def _weigh(self, kind: str, bags: Sequence[Collection[str]]) -> list[float]:
        return list(map(self._markup_sums[kind], bags)) if kind in MARKUP_BAGS else weigh(self.lexicons[kind], bags)

    def score(self, table: Table) -> tuple[Floats, Floats]:
        """The rows' logits, and the lexicons' sums (a column each), which later tasks reuse."""
        if len(self.lexicons) > len(table.bags):
            sums = [
                [weights.take(list(filter(None, map(rows.get, bag))), axis=0).sum(axis=0) for bag in table.bags[kind]]
                for kind, (rows, weights) in self._by_class.items()
            ]
            weighed = np.concatenate(sums, axis=1)
        else:
            columns = [self._weigh(kind, table.bags[kind]) for kind in self.lexicons]
            weighed = np.array(columns).T
        # A set's order differs between processes, and weights that cancel out then leave dust on either side of zero.
        weighed = weighed.round(6).astype(np.float32)
        return self.forest.logits(np.concatenate([table.features.arranged(self.features), weighed], axis=1)), weighed
