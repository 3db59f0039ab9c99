"""The rows that a task gives its judge."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Numbers = NDArray[Any]
Bags = Mapping[str, Sequence[Set[str]]]


class Features:
    """A matrix with named columns. Models find their features by name, so new ones do not break old models."""

    __slots__ = ("index", "matrix")

    def __init__(self, names: Sequence[str], matrix: Floats) -> None:
        self.index = {name: column for column, name in enumerate(names)}
        self.matrix = matrix

    @classmethod
    def from_columns(cls, length: int, columns: Mapping[str, ArrayLike]) -> Features:
        matrix = np.empty((len(columns), length), np.float32)
        for row, values in enumerate(columns.values()):
            matrix[row] = values
        return cls(list(columns), matrix.T)

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, float]]) -> Features:
        names = list(dict.fromkeys(name for row in rows for name in row))
        values = [[row.get(name, 0) for name in names] for row in rows]
        return cls(names, np.array(values, np.float32).reshape(len(rows), len(names)))

    def __getitem__(self, name: str) -> Floats:
        return self.matrix[:, self.index[name]]

    def __len__(self) -> int:
        return len(self.matrix)

    def __or__(self, other: Features) -> Features:
        return Features([*self.index, *other.index], np.hstack([self.matrix, other.matrix]))

    def take(self, rows: Ints) -> Features:
        """Those rows; -1 gives a row of unknowns."""
        matrix = self.matrix[rows] if len(self) else np.empty((len(rows), len(self.index)), np.float32)
        matrix[rows < 0] = np.nan
        return Features(list(self.index), matrix)

    def arranged(self, names: Sequence[str]) -> Floats:
        """The matrix with just these columns, in this order; one that is absent is zero."""
        columns = np.array([self.index.get(name, -1) for name in names], np.intp)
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
