"""A product's mean rating and its number of reviews: in its text, in the labels of drawn stars, and as declared."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

import numpy as np

from vbspider.labelling.candidate import Candidate
from vbspider.labelling.cards import find_cards
from vbspider.labelling.fields.candidates import pointed_pieces, shown, tabulate
from vbspider.labelling.fields.rating_mentions import (
    COUNT_SIGNS,
    MOST_LINES,
    Mention,
    may_be_count,
    may_be_mean,
    mentions_of,
)
from vbspider.labelling.memo import once_a_page
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Table
from vbspider.labelling.task import Task
from vbspider.labelling.text import name_words, words
from vbspider.values.counts import read_any_count
from vbspider.values.detail_words import phrase_pattern
from vbspider.values.ratings import find_figures
from vbspider.values.wording import fold

MOST = 40  # candidates that are scored


def _candidates(reading: Reading, mentions: list[Mention], values: list[float]) -> list[Candidate]:
    alike = defaultdict(list)
    for one, value in zip(mentions, values, strict=True):
        alike[one.setting].append(value)
    distinct = {setting: len(set(own)) for setting, own in alike.items()}
    nearest = sorted(zip(mentions, values, strict=True), key=lambda pair: abs(pair[0].at - reading.headline))
    candidates: list[Candidate] = []
    taken: Counter[Hashable] = Counter()
    for one, value in nearest:
        taken[one.setting] += 1
        if taken[one.setting] > 3 or len(candidates) == MOST:  # a long list of reviews must leave room for the rest
            continue
        features = {**one.figure.signs, **one.features, "scale": one.figure.scale or 0}
        features |= {"set_alike": len(alike[one.setting]), "values_set_alike": distinct[one.setting]}
        if one.stars:
            names, label = one.stars
            markup, context = name_words("", names), set(words(label))
            candidates.append(Candidate(value, _key(value), one.at, "page", features, markup, context, label))
        else:
            passage = reading.passages[one.at]
            candidates.append(shown(reading, passage, one.figure.start, one.figure.end, value, _key(value), **features))
    return candidates


def _key(value: float) -> float:
    """A page that declares 4.667 shows 4.7."""
    return round(value + 1e-6, 1)


@once_a_page
def _unrated(reading: Reading) -> dict[str, float]:
    """How near the name the page says that there are no reviews."""
    short = reading.nearest(np.flatnonzero((reading.features["size"] < 120) & ~find_cards(reading).holds), MOST_LINES)
    said = [at for at in short if phrase_pattern("ratings", "none").search(fold(reading.passages[at].text))]
    zeros = [
        one.at for one in mentions_of(reading) if one.figure.total == 0 and any(map(one.figure.signs.get, COUNT_SIGNS))
    ]
    return {
        name: min((abs(at - reading.headline) for at in places), default=999)
        for name, places in (("to_no_reviews", said), ("to_zero_reviews", zeros))
    }


def _count_rows(reading: Reading) -> Table:
    mentions = [one for one in mentions_of(reading) if one.figure.total and may_be_count(one)]
    candidates = _candidates(reading, mentions, [one.figure.total or 0 for one in mentions])
    candidates += _keyed(pointed_pieces(reading, "review_count", read_any_count))
    for name in ("review_count", "rating_count"):
        for claim in reading.declared.claims(name)[:3]:
            candidates.append(Candidate(int(claim.value), _key(int(claim.value)), -1, name))
    means = [one.at for one in mentions_of(reading) if may_be_mean(one)]
    worded = {one.key for one in candidates if one.features.get("reviews_after") or one.features.get("reviews_before")}
    page = _unrated(reading) if candidates else {}
    for one in candidates:
        one.features |= page | {
            "to_mean": min((abs(at - one.at) for at in means), default=999) if one.at >= 0 else np.nan,
            "means": len(means),
            "is_largest": one.value == max(other.value for other in candidates),
            "is_one": one.value == 1,
            "called_reviews": one.key in worded,
            "others_called_reviews": len(worded - {one.key}),
        }
    return tabulate(reading, candidates)


def _keyed(pieces: Iterator[Candidate]) -> Iterator[Candidate]:
    for one in pieces:
        one.key = _key(one.value)
        yield one


def _read_mean(text: str) -> float | None:
    return next((one.mean for one in find_figures(text)), None)


def _rating_rows(reading: Reading) -> Table:
    mentions = list(filter(may_be_mean, mentions_of(reading)))
    candidates = _candidates(reading, mentions, [one.figure.mean or 0 for one in mentions])
    candidates += _keyed(pointed_pieces(reading, "rating", _read_mean))
    for claim in reading.declared.claims("rating")[:3]:
        if (mean := float(claim.value)) >= 1:
            candidates.append(Candidate(mean, _key(mean), -1, "rating"))
    counts, scores = reading.tables[REVIEW_COUNT.name].rows, reading.scores[REVIEW_COUNT.name]
    best = counts[int(scores.argmax())].key if len(counts) else None
    places = [one.at for one in counts if one.key == best and one.at >= 0]
    page = _unrated(reading) | {"count_score": scores.max(initial=0), "counts_shown": len(places)} if candidates else {}
    for one in candidates:
        one.features |= page | {
            "to_count": min((abs(at - one.at) for at in places), default=999) if one.at >= 0 else np.nan,
            "is_whole": one.value % 1 == 0,
            "is_low": one.value < 2.5,
            "is_count": one.key == best,
        }
    return tabulate(reading, candidates)


REVIEW_COUNT = Task("review_count", _count_rows, "review_count", pointable=True)
RATING = Task("rating", _rating_rows, "rating", pointable=True)
