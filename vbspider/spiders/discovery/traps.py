"""Calendars, filters and sort orders: endless pages that lead to nothing new. They are told by what they yield."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import urlsplit

from vbspider.fetch.addresses import ADDRESS_PAIR, parameters
from vbspider.schema.links import LIKELY, Link

BARREN = 20  # pages of one shape in a row
MAX_REPEATS = 3  # of one folder name in a path
MAX_DEPTH = 15
NUMBER = re.compile(r"(?=[a-zA-Z]*\d)[a-zA-Z\d]{16,}|\d+")  # or a token


class Traps:
    """Addresses that differ only in numbers and in the values of parameters have one shape."""

    def __init__(self) -> None:
        self._with_items: set[str] = set()
        self._barren: dict[str, int] = {}

    def saw_item(self, url: str) -> None:
        self._with_items.update((*_shapes(url), fine_shape(url)))

    def has_items(self, url: str) -> bool:
        """Whether an address of this shape has given an item."""
        return fine_shape(url) in self._with_items

    def saw_index(self, url: str, new_links: Iterable[Link]) -> None:
        shape = self._shape(url)
        self._barren.setdefault(shape, 0)
        fruitful = any(self._promising(link.url, link.score, shape) for link in new_links)
        self._barren[shape] = 0 if fruitful else self._barren[shape] + 1

    def holds(self, url: str, score: float) -> bool:
        folders = [name for name in urlsplit(url).path.split("/") if name and not name.isdecimal()]
        if len(folders) > MAX_DEPTH or max(Counter(folders).values(), default=0) > MAX_REPEATS:
            return True  # relative links that nest for ever
        shape = self._shape(url)
        # Headline links get more chances: a run of articles may have been taken for other pages.
        limit = BARREN * (5 if score >= LIKELY else 1)
        return shape not in self._with_items and self._barren.get(shape, 0) >= limit

    def _promising(self, link: str, score: float, source: str) -> bool:
        shape = self._shape(link)
        return shape in self._with_items or shape not in self._barren or (score >= LIKELY and shape != source)

    def _shape(self, url: str) -> str:
        """Filters combine into many sets of parameters, which count as one until the path has given an item."""
        broad, narrow = _shapes(url)
        return narrow if broad in self._with_items else broad


def fine_shape(url: str) -> str:
    """The address without numbers and nested addresses. Words in its query stay: they may choose the kind of page."""
    parts = urlsplit(ADDRESS_PAIR.sub(r"\1=0", url))
    pairs = sorted(NUMBER.sub("#", pair) for pair in parts.query.split("&") if pair)
    return " ".join((parts.netloc + NUMBER.sub("#", parts.path), *pairs))


def _shapes(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    broad = parts.netloc + re.sub(r"\d+", "#", parts.path) + ("?" if parts.query else "")
    return broad, broad + "&".join(sorted(parameters(url)))
