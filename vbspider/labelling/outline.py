"""The nesting of a page as arrays, so that features of all passages are computed at once."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vbspider.blocks.model import BlockTree, Element
from vbspider.labelling.table import Floats, Ints, sums_between
from vbspider.labelling.text import joined, name_words

Mask = NDArray[np.bool_]  # a verdict for each passage, or for each group

LEVELS = 4
FAR_NAMES = 40  # words kept of all ancestors' names, which bounds the cost under deep nesting


class Outline:
    """Each element holds one stretch of passages. A group is a stretch; wrappers of the same stretch are one group."""

    def __init__(self, tree: BlockTree) -> None:
        self.passages = tree.passages
        parents: list[int] = []
        depths: list[int] = []
        self.names: list[frozenset[str]] = []  # of each group's own elements
        self.far_names: list[frozenset[str]] = []  # of its ancestors
        self.group_of: list[int] = []  # for each element
        self.outermost: list[Element] = []  # of each group
        inherited: dict[int, frozenset[str]] = {}
        for element in tree.elements:
            parent = element.parent
            above = self.group_of[parent.index] if parent else 0
            # The classes of <html> and <body> describe the whole page, and tell no block from another.
            own = name_words(element.tag, element.names if parent and element.tag != "body" else "")
            if parent and (not element.last or (element.first == parent.first and element.last == parent.last)):
                self.group_of.append(above)
                if element.last:
                    self.names[above] = joined(self.names[above], own)
                continue
            if parent and above not in inherited:
                far = self.far_names[above]
                inherited[above] = joined(far, self.names[above]) if len(far) < FAR_NAMES else self.names[above]
            self.group_of.append(len(parents))
            self.outermost.append(element)
            parents.append(above)
            depths.append(depths[above] + 1 if parent else 0)
            self.names.append(own)
            self.far_names.append(inherited[above] if parent else frozenset())
        first, last = [one.first for one in self.outermost], [one.last for one in self.outermost]
        self.first, self.last, self.parent, self.depth = (
            np.array(one, np.intp) for one in (first, last, parents, depths)
        )
        self.own: Ints = np.array([self.group_of[passage.element.index] for passage in tree.passages], np.intp)
        # Each passage's groups from the inside out, starting at the first that holds more than the passage.
        self.around = [np.where(self.last[self.own] - self.first[self.own] > 1, self.own, self.parent[self.own])]
        for _ in range(LEVELS - 1):
            self.around.append(self.parent[self.around[-1]])

    def totals(self, values: Floats) -> Floats:
        """For each group, the sum of a value of its passages."""
        return sums_between(values, self.first, self.last)

    def spread(self, groups: Mask | Ints) -> Mask:
        """For each passage, whether one of these groups holds it."""
        return self._count_holders(groups) > 0

    def inside(self, *words: str) -> Mask:
        """For each passage, whether a group around it has one of these tags ("<dd") or names."""
        return self.spread(np.array([not names.isdisjoint(words) for names in self.names]))

    def holders(self, passage: int) -> Ints:
        """The groups that hold a passage, from the outside in."""
        return np.flatnonzero((self.first <= passage) & (passage < self.last))

    def outwards(self, passage: int) -> Iterator[int]:
        """A passage's own group and those around it, without the root. Unlike `holders`, it looks at no others."""
        group = int(self.own[passage])
        while group:
            yield group
            group = int(self.parent[group])

    def shared_depth(self, passage: int) -> Ints:
        """For each passage, how many groups hold both it and this one."""
        return self._count_holders(self.holders(passage))

    def _count_holders(self, groups: Mask | Ints) -> Ints:
        count = len(self.own)
        opened, closed = (np.bincount(edge[groups], minlength=count + 1) for edge in (self.first, self.last))
        return (opened - closed)[:count].cumsum()
