"""A candidate for a field of the user's own, and how alike two values of a kind are."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

from vbspider.labelling.text import squash, tokens
from vbspider.schema.fields import Kind
from vbspider.values.addresses import picture_key

RUN_KINDS = (Kind.LIST, Kind.LONG_TEXT)  # their values take up runs of lines, and may be partly right
SAME_ENTRY = 0.5  # the likeness from which two entries of lists are paired
MOST_UNPAIRED = 60  # entries that are compared each with each
SHORT_TEXT = 300  # letters: the tokens of many such texts are kept, and of few longer ones
ADDRESS_EDGES = re.compile(r"^(?:https?:)?(?://)?(?:www\.)?|/$")


@dataclass(slots=True, eq=False)
class Proposal:
    value: Any
    text: str  # as the page has it
    source: str  # "line", "run", "link", "picture" or "declared"
    marks: dict[str, float]
    lines: tuple[int, ...] = ()  # the first one's marks count as its own
    start: int = 0  # in its first line
    end: int = 10**9

    def overlaps(self, other: Proposal) -> bool:
        if len(self.lines) == len(other.lines) == 1 and self.lines == other.lines:
            return self.start < other.end and other.start < self.end
        return not set(self.lines).isdisjoint(other.lines)


def counted(marks: list[str]) -> dict[str, float]:
    return dict.fromkeys(marks, 1.0)


def value_key(kind: Kind, value: Any) -> Hashable:
    """Equal for two spellings of one value."""
    if kind is Kind.LIST:
        return tuple(map(squash, value))
    if kind in (Kind.TEXT, Kind.LONG_TEXT):
        return squash(value) or str(value)
    if kind in (Kind.URL, Kind.IMAGE):
        return ADDRESS_EDGES.sub("", picture_key(value) if kind is Kind.IMAGE else value)
    return Decimal(str(value)) if kind is Kind.MONEY else value


def _count(text: str) -> Counter[str]:
    return Counter(tokens(text))


_short_bag, _long_bag = lru_cache(maxsize=2000)(_count), lru_cache(maxsize=16)(_count)


def _bag(text: str) -> Counter[str]:
    return _short_bag(text) if len(text) <= SHORT_TEXT else _long_bag(text)


def text_likeness(one: str, other: str) -> float:
    """F1 over their tokens."""
    first, second = _bag(one), _bag(other)
    shared = sum(min(first[word], second[word]) for word in first.keys() & second.keys())
    return shared and 2 * shared / (first.total() + second.total())


def _list_likeness(one: list[str], other: list[str]) -> float:
    same = Counter(one) & Counter(other)
    free = list((Counter(other) - same).elements())[:MOST_UNPAIRED]
    total = float(same.total())
    for entry in list((Counter(one) - same).elements())[:MOST_UNPAIRED]:
        likeness, twin = max(((text_likeness(entry, twin), twin) for twin in free), default=(0, ""))
        if likeness >= SAME_ENTRY:
            free.remove(twin)
            total += likeness
    return total and 2 * total / (len(one) + len(other))


def likeness(kind: Kind, one: Any, other: Any) -> float:
    """From 0 to 1. Only lists and long texts can be partly alike."""
    if kind in RUN_KINDS:
        return _list_likeness(one, other) if kind is Kind.LIST else text_likeness(one, other)
    return float(value_key(kind, one) == value_key(kind, other))
