"""The shipped block classifier: a random forest, kept as plain arrays in NumPy's own format. No pickle."""

from __future__ import annotations

import io
import zipfile
import zlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

import numpy as np

from vbspider.errors import ModelError
from vbspider.labelling.table import Floats, Ints
from vbspider.pixels.features import NAMES

FORMAT = 1
KINDS = ("title", "body", "image", "link", "other")
SHIPPED = "forest.npz"


@dataclass(frozen=True)
class Classifier:
    """The nodes of all trees in one table. A leaf leads to itself."""

    roots: Ints
    feature: Ints  # a place in NAMES
    threshold: Floats
    children: Ints  # for a value up to the threshold, and above it
    votes: Ints  # at a leaf, each kind's share in 255ths

    @classmethod
    def from_forest(cls, forest: Any) -> Classifier:
        """From scikit-learn's RandomForestClassifier, fitted on the columns NAMES and on places in KINDS."""
        trees = [estimator.tree_ for estimator in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        children = np.vstack([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
        leaves = children[:, :1] < 0
        children = np.where(leaves, np.arange(len(leaves))[:, None], children + np.repeat(roots, sizes)[:, None])
        votes = np.zeros((len(leaves), len(KINDS)), np.uint8)
        votes[:, forest.classes_] = np.rint(np.vstack([tree.value[:, 0] for tree in trees]) * leaves * 255)
        feature = np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.uint8)
        threshold = np.concatenate([tree.threshold for tree in trees]).astype(np.float32)
        return cls(roots, feature, threshold, children.astype(np.int32), votes)

    def probabilities(self, features: Floats) -> Floats:
        """A row for each row of features, and a column for each of KINDS."""
        rows, nodes = np.arange(len(features))[:, None], np.tile(self.roots, (len(features), 1))
        while True:
            above = features[rows, self.feature[nodes]] > self.threshold[nodes]
            if np.array_equal(below := self.children[nodes, above.astype(np.intp)], nodes):
                return np.asarray(self.votes[nodes].mean(axis=1) / 255)
            nodes = below

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, format=FORMAT, names=NAMES, kinds=KINDS, **vars(self))
        return file.getvalue()


@cache
def load_classifier(path: Traversable | None = None) -> Classifier:
    """The one in that file, or the shipped one. Raises ModelError."""
    path = path or files(__package__) / SHIPPED
    try:
        with np.load(io.BytesIO(path.read_bytes()), allow_pickle=False) as stored:
            arrays = dict(stored)
        if (version := arrays.pop("format")) > FORMAT:
            raise ModelError(f"{path} has format {version}, from a later release: upgrade vbspider")
        if (arrays.pop("names").tolist(), arrays.pop("kinds").tolist()) != (NAMES, list(KINDS)):
            raise ModelError(f"{path} was trained on other features: run `python -m benchmarks.pixels --ship`")
        return Classifier(**arrays)
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(f"{path} is missing or damaged ({error}): install vbspider again") from error
