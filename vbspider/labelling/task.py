"""A task is one decision about a page. Labelling and training treat each by its attributes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from vbspider.labelling.candidate import Ranked
from vbspider.labelling.reading import Reading
from vbspider.labelling.scorer import probabilities, value_probabilities
from vbspider.labelling.table import Floats, Table


class Unit(Enum):
    """What a task's rows are."""

    PAGE = auto()  # the page itself, which gets a score for each page type
    PASSAGE = auto()  # each is main text or not
    LINE = auto()  # passages, each part of a long text field or not; a later task makes the choice
    VALUE = auto()  # candidates for a field, of which one at most is right
    POST = auto()  # stretches of passages, each a post or not
    POST_PART = auto()  # candidates for the author or date of each post
    ENTRY = auto()  # lines, each the name of a listing's entry or not
    ENTRY_PART = auto()  # candidates for the name or price of each entry


@dataclass(frozen=True)
class Task:
    """`rows` lays out what a scorer rates, and may read the scores of earlier tasks."""

    name: str
    rows: Callable[[Reading], Table]
    label: str | None = None  # the label that teaches it; for a part of a post or entry, its key in a labelled one
    unit: Unit = Unit.VALUE
    least: float = 0.4  # below this confidence the field stays empty
    review: Callable[[Reading, Ranked], Ranked] | None = None  # rules that the ranking must not break
    pointable: bool = False  # it looks only at likely passages, unless a site's correction points to others
    is_text: bool = False  # its candidates are long texts
    builds_on: tuple[str, ...] = ()  # the tasks without whose answers its rows would be others
    also_taught_by: str | None = None  # a page type that does not run it, and whose pages teach it all the same

    @property
    def ranks(self) -> bool:
        """Whether its rows compete for one answer. Otherwise each is rated by itself."""
        return self.unit in (Unit.VALUE, Unit.POST_PART, Unit.ENTRY_PART)

    def conclude(self, reading: Reading, table: Table, logits: Floats, weighed: Floats) -> None:
        """Record a scorer's verdicts as probabilities."""
        scores = value_probabilities(logits, table.rows) if self.ranks and len(logits) else probabilities(logits)
        self.record(reading, table, scores, weighed)

    def record(self, reading: Reading, table: Table, scores: Floats, weighed: Floats) -> None:
        reading.tables[self.name], reading.scores[self.name], reading.weighed[self.name] = table, scores, weighed
        if self.unit is Unit.PASSAGE:
            reading.body_scores = reading.per_passage(self.name)
            reading.shared.clear()

    def result(self, reading: Reading) -> tuple[Table, Floats, Floats]:
        """What `record` was given."""
        return reading.tables[self.name], reading.scores[self.name], reading.weighed[self.name]
