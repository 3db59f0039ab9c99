"""The numbers on a product's page that may be its rating or its count of reviews, in text or in drawn stars."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from vbspider.blocks.model import Passage, Stars
from vbspider.blocks.snapshot import INVISIBLE
from vbspider.labelling.cards import find_cards
from vbspider.labelling.fields.candidates import covering, names_around
from vbspider.labelling.memo import once_a_page
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import name_words
from vbspider.values.detail_words import phrase_pattern
from vbspider.values.ratings import Figure, find_figures, mean_in_names
from vbspider.values.wording import fold

MOST_LINES = 400  # that are read: those nearest the name
RATED = re.compile(r"(?<![a-z])rat(?:ing|e)|(?<!p)review|star(?!t)|score|vote|bewert|avis|comment|pingjia|pingfen")
NUMBERED = re.compile(r"\b(?:one|two|three|four|five)\b|\d", re.IGNORECASE)  # tells apart stars that are set alike
SUMMARY = re.compile(r"aver|avg|aggreg|summary|overall|total|count|ratingvalue")
COUNT_SIGNS = ("reviews_after", "votes_after", "reviews_before", "votes_before")
MEAN_SIGNS = ("has_scale", "mean_before", "mean_after", "stars_after", "stars_before")


class Mention(NamedTuple):
    """A number on the page that may be either."""

    figure: Figure
    at: int
    setting: Hashable  # equal for those that are set alike, as the ratings of single reviews are
    features: dict[str, float]
    stars: tuple[str, str] | None = None  # the names and the label of the drawn stars that hold it


@lru_cache(maxsize=2000)
def _speaks_of_reviews(text: str) -> bool:
    folded = fold(text) if len(text) < 160 else ""
    counts_stars = phrase_pattern("ratings", "stars", r"★|\d ?{}").search(folded)
    return bool(counts_stars) or any(
        phrase_pattern("ratings", name).search(folded) for name in ("reviews", "votes", "mean")
    )


def _cuts(passage: Passage) -> set[int]:
    """Where two numbers meet in elements of their own, as in "4.4" and "159 reviews"."""
    text, edges = passage.text, {edge for span in passage.spans for edge in (span.start, span.end)}
    return {at for at in edges if text[:at].rstrip()[-1:].isdigit() and text[at:].lstrip()[:1].isdigit()}


def _is_marked(passage: Passage) -> bool:
    links = " ".join(span.href for span in passage.spans)
    return bool(RATED.search(f"{names_around(passage, passage.spans)} {links}".lower()))


def _in_text(reading: Reading, at: int, drawn: set[int]) -> Iterator[Mention]:
    passage = reading.passages[at]
    line = {
        "line_speaks": _speaks_of_reviews(passage.text),
        "neighbour_speaks": any(_speaks_of_reviews(one.text) for one in reading.passages[max(at - 1, 0) : at + 2]),
        "by_stars": not drawn.isdisjoint((at - 1, at, at + 1)),
        "named_near": bool(RATED.search(" ".join(reading.bags["near"][at]))),
    }
    if not (any(line.values()) or len(passage.text) < 30 or "/" in passage.text or _is_marked(passage)):
        return
    if not (figures := list(islice(find_figures(passage.text, _cuts(passage)), 8))):
        return
    around = " ".join(one.text[:80] for one in reading.passages[max(at - 2, 0) : at + 1])
    line["of_others"] = bool(phrase_pattern("ratings", "others").search(fold(around)))
    for number, figure in enumerate(figures):
        spans = covering(passage, figure.start, figure.end)
        names = names_around(passage, spans).lower()
        features: dict[str, float] = {
            **line,
            "named": bool(RATED.search(names)),
            "named_summary": bool(SUMMARY.search(names)),
            "named_stars": "star" in names,
            "links_to_reviews": any(RATED.search(span.href.lower()) for span in spans),
            "alone": not any(map(str.isalpha, passage.text)),
            "figures_in_line": len(figures),
            "after_mean": bool(number and figures[number - 1].mean and not figures[number - 1].total),
            "seen": not passage.flags & INVISIBLE,
        }
        yield Mention(figure, at, (int(reading.peers[at]), number), features)


def _named_stars(reading: Reading) -> Iterator[Stars]:
    """Stars whose number only a class name gives."""
    mean_of = cache(mean_in_names)  # a page has few class names, and uses each often
    for at in reading.nearest(np.flatnonzero(reading.features["size"] < 160), MOST_LINES):
        passage = reading.passages[at]
        for names in (passage.element.names, *(span.names for span in passage.spans)):
            if names and (mean := mean_of(names)):
                yield Stars(at, NUMBERED.sub("", names), f"{mean:g}")


@once_a_page
def mentions_of(reading: Reading) -> list[Mention]:
    features, of_others, last = reading.features, find_cards(reading).holds, len(reading.passages) - 1
    stars = [one for one in (*reading.tree.stars, *_named_stars(reading)) if not of_others[min(one.position, last)]]
    stars = [
        one for one in stars if RATED.search(one.names.lower()) or _speaks_of_reviews(one.label) or "5" in one.label
    ]
    drawn = {one.position for one in stars}
    possible = np.flatnonzero((features["digit_share"] > 0) & (features["size"] < 160) & ~of_others)
    found = [one for at in reading.nearest(possible, MOST_LINES) for one in _in_text(reading, at, drawn)]
    for position, names, label in stars:
        at, own = min(position, last), {"drawn": 1.0, "named": bool(RATED.search(names.lower()))}
        own |= {"named_summary": bool(SUMMARY.search(names.lower())), "alone": not any(map(str.isalpha, label))}
        for number, figure in enumerate(find_figures(label)):
            found.append(Mention(figure, at, (name_words("", names), number), own, (names, label)))
    return found


def may_be_count(one: Mention) -> bool:
    signs, features = one.figure.signs, one.features
    if one.figure.total is None or signs["stars_after"]:
        return False
    beside = any(features.get(name) for name in ("named", "links_to_reviews", "by_stars", "after_mean"))
    near = beside or features.get("neighbour_speaks") or features.get("named_near")
    return bool(any(map(signs.get, COUNT_SIGNS)) or signs["bracketed"] or (not one.stars and beside) or (
        near and features["alone"] and not one.stars
    ))  # fmt: skip


def may_be_mean(one: Mention) -> bool:
    signs, features = one.figure.signs, one.features
    if one.figure.mean is None or (signs["bracketed"] and not signs["decimals"]):
        return False
    near = any(features.get(name) for name in ("named", "named_near", "by_stars", "neighbour_speaks"))
    if signs["decimals"]:
        return bool(near or features["alone"] or any(map(signs.get, MEAN_SIGNS)))
    return bool(any(map(signs.get, MEAN_SIGNS)) or (features["named"] and features["alone"]))
