"""Marks are facts about a line or a candidate, as strings. `name=value` is exact, and `name:word` one of a bag."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import chain, repeat

import numpy as np

from vbspider.blocks.model import Element
from vbspider.labelling.table import Floats
from vbspider.labelling.text import CJK, tokens, words

Weights = dict[str, float]
Marks = Collection[str]  # a mapping gives each mark an amount; otherwise each counts once

STEM = 5  # letters: enough for "serving" and "servings" to agree
DIGITS = re.compile(r"\d+")
SHAPES = [(re.compile(f"[{CJK}]+"), "字"), (re.compile(rf"[^\W\d_{CJK}]+"), lambda word: "aA"[word[0][0].isupper()])]
REPEATS = re.compile(r"(.{2,3}?)\1+")


def wording(text: str) -> str:
    """What stays of a text from page to page of a site.

    >>> wording("ISBN-13: ")
    'isbn 13'
    >>> wording("205 reviews")
    '0 reviews'
    """
    found = tokens(text[:80])[:8]
    is_label = text.rstrip().endswith((":", "："))
    return " ".join(found) if is_label else DIGITS.sub("0", " ".join(found))


def stems(name: str, text: str) -> list[str]:
    return [f"{name}:{word[:STEM]}" for word in words(text)]


def shape(text: str) -> str:
    """
    >>> shape("Ann van Lee (1984)")
    'A a A (9999)'
    """
    text = re.sub(r"\d", "9", text[:60])
    for pattern, sign in SHAPES:
        text = pattern.sub(sign, text)  # type: ignore[call-overload]
    return text


def rough_shape(text: str) -> str:
    return REPEATS.sub(r"\1", DIGITS.sub("9", shape(text)))[:12]


def steps(name: str, amount: float) -> list[str]:
    """Two overlapping ranges that hold the amount, so that near amounts share a mark."""
    if amount != amount:
        return []
    step = math.copysign(math.log2(1 + abs(amount)), amount)
    return [f"{name}={round(step)}", f"{name}~{math.floor(step / 2)}"]


@lru_cache(maxsize=20_000)
def markup(tag: str, names: str) -> str:
    """Numbers in names are mostly a record's own."""
    return ".".join([tag, *DIGITS.sub("", names[:200]).split()[:4]])


def signature(element: Element | None) -> str:
    """The classes of <body> describe the whole page."""
    return markup(element.tag, element.names if element.tag not in ("body", "html") else "") if element else ""


class MarkRows:
    """Rows of marks as a sparse matrix, so that each of several models looks up a page's marks only once."""

    def __init__(self, rows: Iterable[Marks]) -> None:
        self.rows = list(rows)
        flat = list(chain.from_iterable(self.rows))
        self.names = list(dict.fromkeys(flat))
        numbers = dict(zip(self.names, range(len(self.names)), strict=True))
        self.columns = np.fromiter(map(numbers.__getitem__, flat), np.int32, len(flat))
        self.lengths = np.fromiter(map(len, self.rows), np.intp, len(self.rows))
        amounts = (row.values() if isinstance(row, Mapping) else repeat(1.0, len(row)) for row in self.rows)
        self.amounts = np.fromiter(chain.from_iterable(amounts), np.float32, len(flat))

    def logits(self, weights: Weights) -> Floats:
        known = np.fromiter(map(weights.get, self.names, repeat(0.0)), np.float64, len(self.names))
        owners = np.repeat(np.arange(len(self.rows)), self.lengths)
        return np.bincount(owners, known[self.columns] * self.amounts, len(self.rows)).astype(np.float64)
