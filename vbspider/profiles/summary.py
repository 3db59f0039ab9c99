"""What a page tells about its site: small, plain data that a worker sends back, and from which a profile is learnt."""

from __future__ import annotations

import pickle
import zlib
from dataclasses import dataclass, field
from typing import NamedTuple


class Row(NamedTuple):
    """One thing that a task rated: a candidate for a field, a line of the text, or a stretch that may be a post."""

    place: int
    labelled: int  # its place together with the label before it
    value: int  # the same for equal values
    record: int  # rows of one record compete: a page's candidates, or one post's. A line or a stretch stands alone
    score: float
    chosen: bool
    vote: float  # how much the page's answer speaks for its place, from 0 to 1
    anchor: int  # the place of the passage or box that holds it; 0 if it is only declared
    size: int = 0  # of a line or a long text, in characters
    lines: range = range(0)  # of a stretch


@dataclass
class PageSummary:
    """A page as the model read it alone."""

    url: str
    pattern: str  # of its address
    address: int
    text: int  # the same for copies of the page
    shape: frozenset[int]
    anchors: frozenset[int]  # the places of its passages and boxes
    odds: dict[str, float]  # of each page type
    read_as: str
    links: frozenset[int] = frozenset()  # the addresses that it links to
    rows: dict[str, list[Row]] = field(default_factory=dict)  # by task
    taught: frozenset[str] = frozenset()  # what a user's labels have decided: tasks, and "page_type"
    shows: dict[str, str] = field(default_factory=dict)  # the conventions that it settles, such as the order of a date
    assumes: dict[str, str] = field(default_factory=dict)  # what it took for those that it leaves open

    def dumps(self) -> bytes:
        """For the way between our own processes. The one that only passes it on need not unpack it."""
        return zlib.compress(pickle.dumps(self), 1)

    @staticmethod
    def loads(data: bytes) -> PageSummary:
        summary: PageSummary = pickle.loads(zlib.decompress(data))
        return summary

    @property
    def answered(self) -> set[str]:
        """The tasks that chose something."""
        return {task for task, rows in self.rows.items() if any(row.chosen for row in rows)}
