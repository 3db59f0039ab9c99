"""LightGBM prediction through its C API. Its Python package imports scikit-learn: two seconds for each worker."""

from __future__ import annotations

import ctypes
import re
import weakref
from functools import cached_property

import numpy as np

from vbspider.errors import ModelError
from vbspider.labelling.lightgbm_compat import c_library
from vbspider.labelling.table import Floats

FLOAT32, ROW_MAJOR, RAW_SCORE, CONTRIBUTIONS = 0, 1, 1, 3
CHILDREN = re.compile(r"^left_child=(.+)\nright_child=(.+)$", re.MULTILINE)


def _with_counts(tree: re.Match[str]) -> str:
    """A child is a later node, or a leaf if its number is negative."""
    children = list(zip(map(int, tree[1].split()), map(int, tree[2].split()), strict=True))
    counts = [0] * len(children)
    for node in reversed(range(len(children))):
        counts[node] = sum(1 if child < 0 else counts[child] for child in children[node])
    return f"{tree[0]}\nleaf_count={' '.join('1' * (len(counts) + 1))}\ninternal_count={' '.join(map(str, counts))}"


class Forest:
    """Boosted trees, from LightGBM's text format."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._handle = ctypes.c_void_p()
        outputs = ctypes.c_int()
        self._call(
            "LGBM_BoosterLoadModelFromString", text.encode(), ctypes.byref(ctypes.c_int()), ctypes.byref(self._handle)
        )
        weakref.finalize(self, c_library().LGBM_BoosterFree, self._handle)
        self._call("LGBM_BoosterGetNumClasses", self._handle, ctypes.byref(outputs))
        self._outputs = outputs.value

    def logits(self, matrix: Floats) -> Floats:
        """One for each row; for a model of several classes, one for each row and class."""
        result = self._predict(matrix, RAW_SCORE, self._outputs)
        return result if self._outputs > 1 else result[:, 0]

    def contributions(self, matrix: Floats) -> Floats:
        """What each column adds to each row's logit (its SHAP value). For a model of one class."""
        return self._counted._predict(matrix, CONTRIBUTIONS, (matrix.shape[1] + 1) * self._outputs)[
            :, : matrix.shape[1]
        ]

    @cached_property
    def _counted(self) -> Forest:
        """Contributions need each node's number of training rows, which a model leaves out. Each leaf counts as one."""
        return self if "\nleaf_count=" in self.text else Forest(CHILDREN.sub(_with_counts, self.text))

    def _predict(self, matrix: Floats, what: int, width: int) -> Floats:
        matrix = np.ascontiguousarray(matrix, np.float32)
        result = np.empty((len(matrix), width))
        if len(matrix):
            data, out = ctypes.c_void_p(matrix.ctypes.data), ctypes.c_void_p(result.ctypes.data)
            arguments = (data, FLOAT32, *matrix.shape, ROW_MAJOR, what, 0, -1, b"num_threads=1")
            self._call("LGBM_BoosterPredictForMat", self._handle, *arguments, ctypes.byref(ctypes.c_int64()), out)
        return result

    @staticmethod
    def _call(name: str, *arguments: object) -> None:
        if getattr(c_library(), name)(*arguments):
            raise ModelError(f"LightGBM cannot use the model: {c_library().LGBM_GetLastError().decode()}")
