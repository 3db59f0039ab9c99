"""The day of publication: every date on the page, in its `time` elements and in what it declares."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np

from vbspider.blocks.model import Passage
from vbspider.labelling.candidate import Candidate, Ranked
from vbspider.labelling.cues import named, pattern
from vbspider.labelling.fields.candidates import covering, names_around, shown, tabulate
from vbspider.labelling.fields.live_entries import entry_stamps
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Table
from vbspider.labelling.task import Task
from vbspider.values.dates import read_date, url_date

MOST = 80  # dates on a page
MOST_DECLARED = 6  # of each kind
LONGEST, DATELINE = 300, 60  # characters: in a longer passage, only a dateline at its start counts
LONGEST_LABEL = 40  # characters before a date that may say "Received"
LONGEST_WORDED = 40  # a date without a digit, such as "yesterday", stands in a short passage
# Any date counts in these passages, counted from the headline, the start of the text and its end.
BY_HEADLINE, BY_START, BY_END = range(-24, 25), range(-3, 4), range(-3, 20)
# Elsewhere only in a short line with many digits.
LONGEST_FAR, FAR_DIGIT_SHARE = 200, 0.04
IN_BYLINE = 12  # passages from the headline
ABOVE_HEADLINE = 4  # passages, in which a live blog may state its day
FAR_BEFORE_LATEST = 30  # days: a greater age says no more
RELATIVE_ODDS = 5  # how many times likelier "2 days ago" must be to go before a full date
MEASURE = re.compile(r"\d+ ?[a-z]")  # "30m" dates a post, but on an article it is a length


def _is_submission(reading: Reading, passage: Passage, start: int) -> bool:
    before = passage.text[:start] if start or not passage.index else reading.passages[passage.index - 1].text
    return bool(pattern("text", "submitted", r"{}\D{{0,16}}$").search(before[-LONGEST_LABEL:]))


def dates_in(reading: Reading, passage: Passage) -> Iterator[Candidate]:
    """The dates of one passage. A date that an element spells out for machines stands in for the text that it holds."""
    text = passage.text if len(passage.text) < LONGEST else passage.text[:DATELINE]
    written = reading.dates(text)
    hinted = [
        (span.start, span.end, moment)
        for span in passage.spans[:MOST]
        if span.hint and any(map(str.isdigit, span.hint))
        if (moment := read_date(span.hint, reading.now, reading.locale)) and moment.day
    ]
    found = [(start, end, moment, True) for start, end, moment in hinted]
    for moment in written:
        twin = next((other for start, end, other in hinted if start < moment.end and moment.start < end), None)
        if twin is None or not (moment.relative or moment.yearless or moment.ambiguous or moment.day == twin.day):
            found.append((moment.start, moment.end, moment, False))
    for start, end, moment, is_hint in found:
        if moment.day and not moment.ambiguous:
            names = names_around(passage, covering(passage, start, end))
            cue = next((one.cue for one in written if one.start < end and start < one.end), moment.cue)
            features = {
                "hinted": is_hint,
                "timed": "T" in moment.iso,
                "says_published": cue == "published",
                "says_updated": cue == "updated",
                "says_submitted": reading.page_type == "paper" and _is_submission(reading, passage, start),
                "named_published": named("published", names),
                "named_updated": named("updated", names),
                "dates_in_line": len(found),
            }
            yield shown(reading, passage, start, end, moment, moment.day, **features)


def may_hold_date(reading: Reading) -> np.typing.NDArray[np.bool_]:
    features = reading.features
    short = (features["size"] < LONGEST_WORDED) & (features["link_share"] < 1)
    return np.asarray((features["digit_share"] > 0) | (features["time_share"] > 0) | short)


def _with_years(candidates: list[Candidate], in_url: str | None) -> Iterator[Candidate]:
    """A date without a year takes it from the same day elsewhere on the page, or in the address. Never from today."""
    years = {
        one.value.day[5:]: one.value.day[:4] for one in candidates if not (one.value.yearless or one.value.relative)
    }
    for one in candidates:
        if one.value.yearless:
            day = one.value.day[5:]
            year = years.get(day) or (in_url and day.startswith(in_url[5:]) and day != "02-29" and in_url[:4])
            if not year:
                continue
            one.key = f"{year}-{day}"
            one.value = replace(one.value, day=one.key, iso=year + one.value.iso[4:], yearless=False)
        yield one


def is_update(one: Candidate) -> bool:
    features = one.features
    named_so = (
        features.get("named_updated") and not features.get("named_published") and not features.get("says_published")
    )
    return bool(one.source == "modified" or features.get("says_updated") or named_so)


def _shown(reading: Reading) -> list[Candidate]:
    features, (first, last) = reading.features, reading.body_bounds()
    index = np.arange(len(reading.passages))
    possible = (features["digit_share"] > FAR_DIGIT_SHARE) & (features["size"] < LONGEST_FAR)
    for landmark, reach in ((reading.headline, BY_HEADLINE), (first, BY_START), (last, BY_END)):
        possible |= (index >= landmark + reach.start) & (index < landmark + reach.stop)
    return [
        one
        for at in reading.nearest(np.flatnonzero(possible & may_hold_date(reading)), 3 * MOST)
        for one in dates_in(reading, reading.passages[at])
        if not MEASURE.fullmatch(one.value.raw)
    ][:MOST]


def _declared(reading: Reading) -> Iterator[Candidate]:
    stated = [
        (claim.value, claim.source if name == "published" else "modified")
        for name in ("published", "modified")
        for claim in reading.declared.claims(name)[:MOST_DECLARED]
    ]
    for text, source in (*stated, (reading.tree.head.get("script_date", ""), "script")):
        if (moment := read_date(text, reading.now, reading.locale)) and moment.day:
            yield Candidate(moment, moment.day, -1, source, {"timed": "T" in moment.iso}, raw=text)


def _rows(reading: Reading) -> Table:
    in_url = url_date(reading.url)
    candidates = list(_with_years([*_shown(reading), *_declared(reading)], in_url))
    days = [date.fromisoformat(one.value.day).toordinal() for one in candidates]
    declared = [day for one, day in zip(candidates, days, strict=True) if one.source not in ("page", "modified")]
    near = [
        day
        for one, day in zip(candidates, days, strict=True)
        if one.at < 0 or abs(one.at - reading.headline) < IN_BYLINE
    ]
    entries = entry_stamps(reading, candidates)
    for one, day in zip(candidates, days, strict=True):
        one.features |= {
            "live_entry": one in entries,
            "in_url": (len(in_url) if one.value.day.startswith(in_url) else -1) if in_url else 0,
            "after_declared": day - declared[0] if declared else np.nan,
            "after_earliest": day - min(near, default=day),
            "before_latest": min(max(days) - day, FAR_BEFORE_LATEST),
            "is_paper": reading.page_type == "paper",
        }
    return tabulate(reading, candidates)


def _opening(reading: Reading, ranked: Ranked) -> Ranked:
    """A live blog dates from its start: the day that it states or declares, else that of its oldest entry."""
    rows = reading.tables[DATE.name].rows
    entries = {one.key for one in rows if one.features["live_entry"]}
    if not ranked or ranked[0][0].key not in entries:
        return ranked
    top = min(one.at for one in rows if one.features["live_entry"])
    stated = {
        one.key
        for one in rows
        if (one.at < 0 or reading.headline - ABOVE_HEADLINE < one.at < top) and not is_update(one)
    }
    first = min(stated or entries)
    pooled = [pair for pair in ranked if pair[0].key in entries | stated]
    start = next((one for one, _ in pooled if one.key == first), ranked[0][0])
    return [(start, min(sum(score for _, score in pooled), 1)), *(pair for pair in ranked if pair not in pooled)]


def _review(reading: Reading, ranked: Ranked) -> Ranked:
    """A day that is only ever called an update or a submission is one. A full date goes before "2 days ago"."""
    stated = {
        one.key
        for one in reading.tables[DATE.name].rows
        if not (one.source == "modified" or one.features.get("says_updated") or one.features.get("says_submitted"))
    }
    ranked = _opening(reading, [pair for pair in ranked if pair[0].key in stated])
    exact = [pair for pair in ranked if not pair[0].value.relative]
    if exact and ranked[0][0].value.relative and exact[0][1] > ranked[0][1] / RELATIVE_ODDS:
        return [(exact[0][0], exact[0][1] + ranked[0][1]), *exact[1:]]
    return ranked


DATE = Task("publication_date", _rows, "publication_date", review=_review)
