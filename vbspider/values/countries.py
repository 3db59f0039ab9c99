"""The country that a page's words point to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from functools import cache

from vbspider.values.wording import Phrases, fold, words


@cache
def _signs() -> Phrases[str]:
    return Phrases({phrase: [phrase] for own in words("countries")["signs"].values() for phrase in own})


def country_votes(text: str) -> Counter[str]:
    """For each country, how many of its signs the text has.

    >>> country_votes("From Mumbai to Dublin, across India").most_common(2)
    [('IN', 2), ('IE', 1)]
    """
    found = {hit.kind for hit in _signs().find(fold(text))}
    return Counter({country: len(found.intersection(own)) for country, own in words("countries")["signs"].items()})


def leader(votes: Counter[str], possible: Container[str]) -> str | None:
    """The possible one with the most votes, unless it has none or another has as many."""
    (best, most), (_, second) = [*(pair for pair in votes.most_common() if pair[0] in possible), ("", 0), ("", 0)][:2]
    return best if most > second else None
