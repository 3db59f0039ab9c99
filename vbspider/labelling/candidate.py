"""A possible value of a field."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass, field
from typing import Any

NOTHING = frozenset[str]()


@dataclass(slots=True, eq=False)
class Candidate:
    value: Any
    key: Any  # equal for candidates that mean the same
    at: int = -1  # its passage; -1 when it is only declared
    source: str = "page"  # or where it is declared
    features: dict[str, float] = field(default_factory=dict)
    markup: Set[str] = NOTHING  # words of the inline elements around it
    context: Set[str] = NOTHING
    raw: str | None = None
    end: int = 0  # the passage after its last, where it spans several
    post: int = 0  # the number of the post that it belongs to, for a post's author and date


Ranked = list[tuple[Candidate, float]]  # each value's best candidate with its probability, the best first
