"""All that the models of own fields know of one page. It is worked out once, for all fields and types."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any

from vbspider.labelling.choice import best_of_each_value
from vbspider.labelling.own_fields.lines import heading_levels, line_marks, place
from vbspider.labelling.own_fields.marks import MarkRows, steps
from vbspider.labelling.own_fields.proposal import RUN_KINDS, Proposal, value_key
from vbspider.labelling.own_fields.templates import page_marks
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import squash
from vbspider.schema.fields import Kind
from vbspider.values.by_kind import FINDERS, read_value
from vbspider.values.properties import Property, read_properties

FIRST_VALUES = 3  # of a property, for a field that has one value
LONGEST_VALUE = 300  # letters, of a text that is not a long one
LONGEST_FIGURE = 60  # letters, of a declared text that is read as a number or a date
COUNTS = (Kind.INTEGER, Kind.NUMBER, Kind.MONEY)
NO_COUNT = re.compile(r"=|\d:\d\d|\d-\d\d?-\d|^PT?\d")  # settings, times, dates and durations hold digits too
MOST_AGREEING = 6  # properties that are noted as having a candidate's value


class PageEvidence:
    """Needs a reading whose type is settled. It uses only what every page goes through before that."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.passages = reading, reading.passages
        self.proposals: dict[Hashable, list[Proposal]] = {}  # those that depend on no model's scores
        self._declared: dict[Kind, list[tuple[Property, int, Any]]] = {}
        self._paths: dict[Kind, dict[Hashable, list[str]]] = {}

    @cached_property
    def levels(self) -> list[int]:
        return heading_levels(self.reading)

    @cached_property
    def places(self) -> list[str]:
        return list(map(place, self.passages))

    @cached_property
    def squashed(self) -> list[str]:
        return [squash(passage.text) for passage in self.passages]

    @cached_property
    def tab_title(self) -> str:
        return squash(self.reading.tree.head.get("title") or "")

    @cached_property
    def line_counts(self) -> Counter[str]:
        return Counter(self.squashed)

    @cached_property
    def page_marks(self) -> Counter[str]:
        return page_marks(self.reading)

    @cached_property
    def properties(self) -> list[Property]:
        """With the headline that the shipped model found, as the property "headline" of the source "page"."""
        titles = [one.value for one, _ in best_of_each_value(self.reading, "title")[:1]]
        return [*(Property("page", "", "headline", [one]) for one in titles), *read_properties(self.reading.tree.head)]

    @cached_property
    def lines(self) -> MarkRows:
        paths = defaultdict(list)
        for one in self.properties:
            for key in {squash(line) for value in one.values for line in value.split("\n")} - {""}:
                paths[key].append(f"declared={one.path}")
        rows = line_marks(self.reading, self.levels)
        for marks, key in zip(rows, self.squashed, strict=True):
            marks += dict.fromkeys(paths.get(key, ())[:MOST_AGREEING])
        return MarkRows(rows)

    def declared(self, kind: Kind) -> list[tuple[Property, int, Any]]:
        """Each declared value that can be read as this kind, with its property and its turn in it."""
        if kind not in self._declared:
            self._declared[kind] = [
                (one, turn, value)
                for one in self.properties
                for turn, text in enumerate(one.values[:FIRST_VALUES] if kind not in RUN_KINDS else ())
                for value in self._read(kind, text)
            ]
        return self._declared[kind]

    def agreement(self, kind: Kind, value: Any) -> list[str]:
        """Marks for the properties that declare this value."""
        if kind not in self._paths:
            self._paths[kind] = defaultdict(list)
            for one, _, declared in self.declared(kind):
                self._paths[kind][value_key(kind, declared)] += [f"agrees={one.path}", f"agrees={one.name}"]
        marks = self._paths[kind].get(value_key(kind, value), [])
        return marks[: 2 * MOST_AGREEING] + (steps("agreeing", len(marks) / 2) if marks else [])

    def _read(self, kind: Kind, text: str) -> Iterator[Any]:
        reading = self.reading
        is_address = text.startswith(("http://", "https://", "/")) and " " not in text
        if kind in (Kind.URL, Kind.IMAGE):
            if is_address and (address := reading.address(text)):
                yield address
        elif kind not in FINDERS:
            if len(text) <= LONGEST_VALUE:
                yield " ".join(text.split())
        elif len(text) <= LONGEST_FIGURE and not is_address and not (kind in COUNTS and NO_COUNT.search(text)):
            value = read_value(kind, text, reading.now, reading.locale)
            yield from () if value is None else [value]
