"""The price that a buyer pays now, and the struck one: every amount near the product's name, and the declared ones."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from vbspider.labelling.candidate import Candidate, Ranked
from vbspider.labelling.cards import find_cards
from vbspider.labelling.cues import any_named
from vbspider.labelling.features import Columns
from vbspider.labelling.fields.amounts import is_declared_free, notation_of, offers_of_cards, shown_amounts
from vbspider.labelling.fields.candidates import LEAST_IN_VIEW, some_rows, tabulate
from vbspider.labelling.fields.member_prices import member_prices
from vbspider.labelling.memo import once_a_page
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Features, Floats, Table
from vbspider.labelling.task import Task
from vbspider.values.counts import is_buy_button
from vbspider.values.currencies import currencies_of
from vbspider.values.declared import Declared
from vbspider.values.prices import Amount, read_amount

NEAR = 25  # passages from the headline
MOST_STALE = 3  # times by which a declared price may be out of date; a wider gap is postage or an accessory
# Each cue is rare, so a scorer learns more from their sum.
CUES = {
    **dict.fromkeys(["says_now", "named_current", "struck_beside", "named_price", "regular_beside", "reduced"], 1),
    **dict.fromkeys(
        ["says_regular", "named_regular", "struck_somewhere", "is_difference", "current_beside", "net"], -2
    ),
    "undercut": -1,
    "is_foreign": -2,
    "after_discount": 2,
    "is_rest": 2,
    "declared_free": 2,
    "before_discount": -2,
    **dict.fromkeys(["says_instalment", "says_unit", "says_shipping", "says_saving"], -3),
}
CENT = Decimal("0.01")
PERCENT = re.compile(r"(?<![\d.,])(\d\d?) ?%")
TENTHS = re.compile(r"(?<![\d.])(\d\d?(?:\.\d)?) ?折")


@once_a_page
def buy_buttons(reading: Reading) -> list[int]:
    short = np.flatnonzero(
        (reading.features["size"] < 45) & (reading.features["size"] > 2) & ~find_cards(reading).holds
    )
    return [at for at in reading.nearest(short, 400) if is_buy_button(reading.passages[at].text)]


def button_distance(reading: Reading) -> Features:
    """For each passage, how far the product's own buy button is: the first one after the headline."""
    if "button" not in reading.shared:
        buttons, features, outline = buy_buttons(reading), reading.features, reading.outline
        count = len(reading.passages)
        unknown: Floats = np.full(count, np.nan)
        at = next((at for at in buttons if at > reading.headline), buttons[-1] if buttons else None)
        columns = {
            "buy_buttons": len(buttons),
            "button_after_headline": np.nan if at is None else at - reading.headline,
            "after_button": unknown if at is None else np.arange(count) - at,
            "y_after_button": unknown if at is None else features["top"] - features["top"][at],
            "apart_from_button": unknown if at is None else outline.depth[outline.own] + 1 - outline.shared_depth(at),
            "among_neighbours": [any_named("neighbour", far) for far in reading.bags["far"]],
        }
        reading.shared["button"] = Features.from_columns(count, columns)
    return reading.shared["button"]


def with_button_distance(reading: Reading, table: Table) -> Table:
    table.features |= button_distance(reading).take(table.at)
    return table


def _ratio(one: Decimal, other: Decimal) -> float:
    return float(max(one, CENT) / max(other, CENT))  # a free product's price is 0


def _is_plain(one: Candidate) -> bool:
    return (
        one.value.cue in (None, "now", "regular", "former", "member")
        and not one.features.get("net")
        and not one.value.upper
    )


def compare_amounts(on_page: list[Candidate], one: Candidate) -> dict[str, float]:
    """How an amount stands to those beside it: of a pair, the lower is mostly the one to pay."""
    beside = [other for other in on_page if abs(other.at - one.at) <= 3 and other.key != one.key] if one.at >= 0 else []
    twins = [other for other in on_page if other.key == one.key]
    value = one.value.value
    ratios = [math.log(_ratio(other.value.value, value)) for other in beside]
    sizes = [other.features["price_size"] for other in on_page if other.features["seen"]]
    # Two plain amounts side by side, a sale's distance apart, are the old price and the new.
    paired = [
        ratio for other, ratio in zip(beside, ratios, strict=True) if abs(other.at - one.at) <= 1 and _is_plain(other)
    ]
    return {
        "reduced": _is_plain(one) and any(0.03 < ratio < 1.4 for ratio in paired),
        "undercut": any(-1.4 < ratio < -0.03 for ratio in paired),
        "higher_beside": sum(ratio > 0 for ratio in ratios),
        "lower_beside": sum(ratio < 0 for ratio in ratios),
        "ratio_beside": min(ratios, key=abs, default=np.nan),
        "struck_beside": any(other.features["struck"] or other.features["named_regular"] for other in beside),
        "regular_beside": any(other.features.get("says_regular") and other.value.value > value for other in beside),
        "current_beside": any(
            (other.features.get("says_now") or other.features["named_current"]) and other.value.value < value
            for other in beside
        ),
        "is_difference": any(
            a.value.value - b.value.value == value and a.at <= b.at <= one.at for a in beside[:6] for b in beside[:6]
        ),
        "is_rest": any(  # of a higher amount, less the saving that follows
            a.value.value - b.value.value == value and one.at <= b.at and b.value.value < value
            for a in beside[:6]
            for b in beside[:6]
        ),
        "other_currency_beside": any(other.value.mark != one.value.mark for other in beside if other.value.mark),
        "struck_somewhere": any(twin.features["struck"] for twin in twins),
        "seen_somewhere": any(twin.features["seen"] for twin in twins),
        "size_to_largest": one.features.get("price_size", np.nan) / max([1, *sizes]),
        "size_to_beside": one.features.get("price_size", np.nan)
        / max([1, *(other.features["price_size"] for other in beside)]),
    }


def _discounts(reading: Reading, on_page: list[Candidate]) -> Iterator[tuple[Candidate, Candidate]]:
    """Each lower and higher amount that stand beside the discount between them, as in "$80 $40 (-50%)" or "5折"."""
    for low in on_page:
        text = " ".join(one.text[:80] for one in reading.passages[max(low.at - 2, 0) : low.at + 4])
        stated = [float(percent) for percent in PERCENT.findall(text)]
        stated += [100 - float(tenths) * (10 if float(tenths) < 10 else 1) for tenths in TENTHS.findall(text)]
        for high in on_page if stated else ():
            if abs(high.at - low.at) <= 3 and high.key > low.key:
                saved = 100 - float(100 * low.key / high.key)
                if any(abs(saved - percent) <= 1 for percent in stated):
                    yield low, high


def _price_rows(reading: Reading) -> Table:
    notation = notation_of(reading)
    on_page = shown_amounts(reading, notation)
    for_members, public = member_prices(reading, on_page)
    if for_members and (pointed := reading.pointed("price")):  # the user has labelled this site's prices
        for_members -= {one.key for one in on_page if one.at in pointed}
    on_page = [one for one in on_page if one.key not in for_members]
    for one in on_page:
        if one.key in public:  # "Regular price", beside a member's, is the price
            one.features |= {"says_regular": 0, "named_regular": 0, "says_now": 1}
    leaked = offers_of_cards(reading)
    declared = [
        Candidate(
            Amount(0, 0, claim.value, value, None, None, None), value, -1, source, {"order": order}, raw=claim.value
        )
        for name in ("price", "regular_price")
        for order, claim in enumerate(reading.declared.claims(name)[:6])
        if (value := read_amount(claim.value, notation)) and value not in for_members
        if claim.source != "microdata" or claim.value not in leaked
        if (source := "offer" if name == "price" or value in public else "regular")
    ]
    home, is_free = notation.currency, is_declared_free(reading)
    pairs = list(_discounts(reading, on_page))
    after, before = {low.key for low, _ in pairs}, {high.key for _, high in pairs}
    for one in on_page + declared:
        one.features |= compare_amounts(on_page, one)
        one.features |= {"after_discount": one.key in after - before, "before_discount": one.key in before}
        one.features["declared_free"] = is_free and not one.key
        one.features["is_foreign"] = bool(home and (codes := currencies_of(one.value.mark)) and home not in codes)
        one.features["sounds_current"] = sum(weight * bool(one.features.get(cue)) for cue, weight in CUES.items())
    return with_button_distance(reading, tabulate(reading, on_page + declared))


def _regular_rows(reading: Reading) -> Table:
    """The same amounts, beside the likeliest price. Only a higher one can be the regular price."""
    table, scores = reading.tables["price"], reading.scores["price"]
    if not table.rows:
        return table
    price = table.rows[int(scores.argmax())]
    places = [one.at for one in table.rows if one.key == price.key and one.at >= 0]
    keep = np.array([row for row, one in enumerate(table.rows) if one.value.value > price.value.value], np.intp)
    higher = some_rows(table, keep)
    rows = higher.rows
    columns: Columns = {
        "as_price": scores[keep],
        "over_price": [_ratio(one.value.value, price.value.value) for one in rows],
        "from_price": [min((abs(one.at - at) for at in places if one.at >= 0), default=np.nan) for one in rows],
    }
    higher.features |= Features.from_columns(len(rows), columns)
    return higher


def _review(reading: Reading, ranked: Ranked) -> Ranked:
    """A struck price is never the one to pay, and a price in view goes before a declared one that is out of date.

    A product that is both shown and declared as free is free.
    """
    on_page = [one for one in reading.tables[PRICE.name].rows if one.features.get("seen")]
    seen = {one.key for one in on_page if not one.features["struck"]}
    struck = {one.key for one in on_page} - seen
    rest = max(1 - sum(score for one, score in ranked if one.key in struck), 0.01)
    ranked = [(one, min(score / rest, 1)) for one, score in ranked if one.key not in struck]
    if free := next((one for one, _ in ranked if one.features["declared_free"] and one.key in seen), None):
        return [(free, max(sum(score for _, score in ranked), PRICE.least))]  # the other amounts are its extras
    if not ranked or ranked[0][0].key in seen:
        return ranked
    declared, support = ranked[0]
    for one, score in ranked[1:]:
        is_update = 1 / MOST_STALE < _ratio(one.key, declared.key) < MOST_STALE
        if one.key in seen and abs(one.at - reading.headline) < NEAR and is_update and score > LEAST_IN_VIEW:
            return [(one, score + support), *(pair for pair in ranked[1:] if pair[0] is not one)]
    return ranked


def declared_offer(reading: Reading) -> Declared:
    """What the page declares of the variant that it shows: the one in its address, or the only one at its price."""
    declared, rows = reading.declared, reading.tables[PRICE.name].rows
    if declared.selected or len(declared.variants) < 2 or not rows:
        return declared
    best = rows[int(reading.scores[PRICE.name].argmax())].key
    seen = [one for one in rows if one.features.get("seen") and not one.features["struck"]]
    if any(one.key == best and (one.value.upper or one.value.cue == "from") for one in seen):
        return declared
    notation, amounts = notation_of(reading), {one.key for one in seen}
    priced = [(read_amount(one["price"] or "", notation), one) for one in declared.variants]
    shown = [(amount, one) for amount, one in priced if amount in amounts]
    return declared.selecting(shown[0][1]) if len(shown) == 1 and shown[0][0] == best else declared


PRICE = Task("price", _price_rows, "price", least=0.3, review=_review, pointable=True)
REGULAR_PRICE = Task("regular_price", _regular_rows, "regular_price", least=0.5, builds_on=("price",))
