"""The rows that a task gives its scorer."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Numbers = NDArray[Any]
Bags = Mapping[str, Sequence[Set[str]]]


@lru_cache(maxsize=256)
def _index(names: tuple[str, ...]) -> Mapping[str, int]:
    return dict(zip(names, range(len(names)), strict=True))


def sums_between(values: Numbers, first: Ints, last: Ints) -> Floats:
    """The sum of each `values[first:last]`. A range may reach past either end."""
    running = np.zeros(len(values) + 1)
    running[1:] = values
    np.add.accumulate(running, out=running)
    return running.take(last, mode="clip") - running.take(first, mode="clip")


class Features:
    """A matrix with named columns. Models find their features by name, so new ones do not break old models."""

    __slots__ = ("_columns", "index", "matrix", "names")

    def __init__(self, names: Iterable[str], matrix: Floats) -> None:
        self.names = tuple(names)
        self.index = _index(self.names)
        self.matrix = matrix
        self._columns: dict[str, Floats] = {}  # those that were asked for: loops ask again and again

    @classmethod
    def from_columns(cls, length: int, columns: Mapping[str, ArrayLike]) -> Features:
        matrix = np.empty((len(columns), length), np.float32)
        for row, values in enumerate(columns.values()):
            matrix[row] = values
        return cls(columns, matrix.T)

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, float]]) -> Features:
        names = tuple(dict.fromkeys(chain.from_iterable(rows)))
        values = chain.from_iterable([map(row.get, names, repeat(0)) for row in rows])
        return cls(names, np.fromiter(values, np.float32).reshape(len(rows), len(names)))

    def __getitem__(self, name: str) -> Floats:
        if name not in self._columns:
            self._columns[name] = self.matrix[:, self.index[name]]
        return self._columns[name]

    def __len__(self) -> int:
        return len(self.matrix)

    def __or__(self, other: Features) -> Features:
        return Features(self.names + other.names, np.concatenate([self.matrix, other.matrix], axis=1))

    def take(self, rows: Ints) -> Features:
        """Those rows; -1 gives a row of unknowns."""
        matrix = self.matrix[rows] if len(self) else np.empty((len(rows), len(self.index)), np.float32)
        matrix[rows < 0] = np.nan
        return Features(self.names, matrix)

    def arranged(self, names: Sequence[str]) -> Floats:
        """The matrix with just these columns, in this order; one that is absent is zero."""
        columns = np.fromiter(map(self.index.get, names, repeat(-1)), np.intp)
        if not self.index:
            return np.zeros((len(self), len(names)), np.float32)
        matrix = self.matrix[:, columns]
        matrix[:, columns < 0] = 0
        return matrix


@dataclass(slots=True)
class Table:
    features: Features
    bags: Bags  # for each lexicon, each row's words
    at: Ints  # each row's passage, or -1
    rows: Sequence[Any] = field(default=())  # what the rows stand for, where they are not passages


def no_rows(*bags: str) -> Table:
    return Table(Features.from_rows([]), dict.fromkeys(bags, ()), np.zeros(0, np.intp))
