"""How a site writes dates and money. One page may leave that open where its siblings settle it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from vbspider.labelling.choice import Answers
from vbspider.labelling.fields.prices import PRICE
from vbspider.labelling.reading import CURRENCY, DATE_ORDER, POINT, Reading
from vbspider.profiles.summary import PageSummary
from vbspider.schema.items import Item
from vbspider.schema.page_types import usual_value
from vbspider.values.calendars import calendar_of
from vbspider.values.currencies import currency_of
from vbspider.values.notation import THREE_DIGITS

NUMERIC_DATE = re.compile(r"(?<![\d./-])(\d\d?)([./-])(\d\d?)\2(?:\d{4}|\d\d)(?![\d/-]|\.\d)")
DECIMALS = re.compile(r"([.,])\d\d(?![\d.,])")
LONGEST_LINE = 120  # characters: a date in prose may be quoted from anywhere
LEAST_PAGES, AGREEMENT = 2, 0.9  # of the pages that settle a convention
LEAST_SHARE = 0.3  # that these must be of the pages that it concerns, lest one page's guess spread to all


def read_conventions(reading: Reading, item: Item, answers: Answers) -> tuple[dict[str, str], dict[str, str]]:
    """The conventions that the page settles, and what was assumed for those that it leaves open."""
    shows, assumes = _date_order(reading)
    for price in answers.chosen(PRICE) if "price" in answers.sources else ():
        shown = next((one.value for one in answers.twins(PRICE, price) if one.value.mark), None)
        if not shown:
            continue
        currency, name = usual_value(item, "currency") or "", CURRENCY + shown.mark
        if currency:
            shows[name] = currency
        if not (reading.declared.first("currency") or currency_of(shown.mark, reading.locale)):
            assumes[name] = currency
        if point := DECIMALS.search(shown.raw):
            shows[POINT + shown.mark] = point[1]
        elif THREE_DIGITS.search(shown.raw):
            assumes[POINT + shown.mark] = ""
    return shows, assumes


def _date_order(reading: Reading) -> tuple[dict[str, str], dict[str, str]]:
    lines = np.flatnonzero((reading.features["digit_share"] > 0) & (reading.features["size"] < LONGEST_LINE))
    dates = NUMERIC_DATE.finditer("\n".join(reading.passages[at].text for at in lines.tolist()))
    pairs = {(int(found[1]), int(found[3])) for found in dates}
    orders = {
        "DMY" if first > 12 else "MDY" for first, second in pairs if min(first, second) <= 12 < max(first, second) <= 31
    }
    own_order = calendar_of(reading.locale).order
    if own_order == "YMD":  # "24-03-05" is then no day and month at all
        return {}, {}
    is_open = any(first != second and max(first, second) <= 12 for first, second in pairs)
    return {DATE_ORDER: orders.pop()} if len(orders) == 1 else {}, {DATE_ORDER: own_order or ""} if is_open else {}


def agreed(pages: Sequence[PageSummary]) -> dict[str, str]:
    shown: dict[str, Counter[str]] = defaultdict(Counter)
    for page in pages:
        for name, value in page.shows.items():
            shown[name][value] += 1
    concerned = Counter(name for page in pages for name in page.shows | page.assumes)
    return {
        name: value
        for name, counts in sorted(shown.items())
        for value, count in counts.most_common(1)
        if count >= max(LEAST_PAGES, AGREEMENT * counts.total(), LEAST_SHARE * concerned[name])
    }
