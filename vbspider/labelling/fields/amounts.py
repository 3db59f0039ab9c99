"""The amounts of money that a product's page shows, put together from their pieces and read by the page's notation."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

import numpy as np

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import INVISIBLE, RAISED, STRUCK
from vbspider.labelling.candidate import Candidate
from vbspider.labelling.cards import find_cards
from vbspider.labelling.cues import named, pattern
from vbspider.labelling.fields.candidates import covering, names_around, shown
from vbspider.labelling.memo import once_a_page
from vbspider.labelling.reading import CURRENCY, POINT, Reading
from vbspider.values.counts import is_buy_button, names_part
from vbspider.values.currencies import currencies_of, currency_by_text, currency_of
from vbspider.values.notation import Notation
from vbspider.values.prices import Amount, find_prices, read_amount
from vbspider.values.schema_org import Price

MOST = 60
BELOW_NAME = 20  # passages in which "Free" may be the price
MOST_TEXT = 40_000  # characters from the end of the page, where a shop gives its address
# A member's price is a candidate only where the shop has no other.
SAME_FEATURE: dict[str | None, str] = {"former": "regular", "member": "now"}
BARE = re.compile(
    r"(?:\D{0,20}[:：])?\s*\d[\d\s.,^]*(?:ct|[^\d\s%])?"
)  # an icon font may draw the currency from a letter
WITH_CENTS = re.compile(r"[.,]\d\d$")
CENTS = re.compile(r"[.,]?\d\d\W{0,3}")
CODE_IN_LINK = re.compile(r"(?:^|[=/])([A-Z]{3})(?:$|[&/])")


def _as_read(reading: Reading, passage: Passage) -> tuple[str, int]:
    """The passage with the pieces of a split price put together, and how many characters that adds in front.

    Cents in their own element, raised or smaller, are marked with "^".
    """
    text, size = passage.text, passage.font.size if passage.font else 0
    for span in sorted(passage.spans, reverse=True):
        before = text[: span.start].rstrip()
        if (
            text[span.start : span.start + 1].isdigit()
            and WITH_CENTS.search(text, 0, span.start)
            and "%" in text[span.start : span.start + 4]
        ):
            text = before + " " + text[span.start :]  # a discount that only its element sets apart
        elif (
            span.end - span.start <= 4
            and before[-1:].isdigit()
            and re.match(r"\d\d(?!\d)", text[span.start : span.end])
        ):
            whole = max((other.size for other in passage.spans if other.end in (len(before), span.start)), default=0)
            if span.flags & RAISED or span.size < max(whole, size) or re.search("cent|frac|decimal", span.names):
                text = before + "^" + text[span.start :]
    if len(text) > 12:
        return text, 0
    index, passages = passage.index, reading.passages
    before = passages[index - 1].text if index and len(passages[index - 1].text) < 4 else ""
    before = "" if any(map(str.isdigit, before)) else before
    for after in (one.text for one in passages[index + 1 : index + 3] if len(one.text) < 6):
        if CENTS.fullmatch(after) and text[-1] in "0123456789.," and not re.search(r"[.,^]\d\d$", text):
            text = text.rstrip(".,") + "^" + after.lstrip(".,")
        elif not any(map(str.isdigit, after)) and not text[-1].isalpha():
            text += after
    return before + text, len(before)


def notation_of(reading: Reading) -> Notation:
    declared = reading.declared
    amounts = [claim.value for name in ("price", "regular_price", "price_max") for claim in declared.claims(name)]
    with_digits = np.flatnonzero((reading.features["digit_share"] > 0) & (reading.features["size"] < 100))
    texts = [reading.passages[at].text for at in reading.nearest(with_digits, 6 * MOST)]
    texts += [f"{name.removeprefix(POINT)} 1{point}00" for name, point in reading.conventions.items() if POINT in name]
    return Notation(reading.locale, declared.first("currency"), amounts[:MOST], texts)


@once_a_page
def declared_prices(reading: Reading) -> dict[Decimal | None, list[Price]]:
    """By their amounts."""
    prices, notation = defaultdict(list), notation_of(reading)
    for one in reading.declared.prices:
        prices[read_amount(one.amount, notation)].append(one)
    return dict(prices)


def currency_on_page(reading: Reading, amount: Amount) -> str | None:
    """Of the declared currencies that its mark allows, first those that are declared with this very amount.

    Where that and the locale do not settle a shared mark, the site's other pages or this one's text may.
    """
    possible = currencies_of(amount.mark)
    paired = [one.currency for one in declared_prices(reading).get(amount.value, ())]
    declared = [claim.value for claim in reading.declared.claims("currency")]
    for codes in (paired, declared):
        if allowed := [code for code in codes if code and (possible is None or code in possible)]:
            local = currency_of(amount.mark, reading.locale)
            return currency_of(amount.mark, reading.locale, local if local in allowed else allowed[0])
    if (local := currency_of(amount.mark, reading.locale)) or not amount.mark:
        return local
    return reading.conventions.get(CURRENCY + amount.mark) or _currency_in_text(reading, amount.mark)


@once_a_page
def _currency_in_text(reading: Reading, mark: str) -> str | None:
    """A closed menu of currencies has no text, so the codes in its links are read too."""
    text = "\n".join(one.text[:300] for one in reading.passages)[-MOST_TEXT:]
    linked = {found[1] for href, _ in reading.tree.links if (found := CODE_IN_LINK.search(href[-80:]))}
    menu = [code for code in linked if currencies_of(code) == [code]]
    return currency_by_text(mark, "\n".join([text, *(menu if len(menu) > 1 else ())]), reading.locale)


def amounts_in(reading: Reading, notation: Notation, passage: Passage) -> Iterator[Candidate]:
    text, shift = _as_read(reading, passage)
    priced = named("price", names_around(passage, passage.spans))
    amounts = find_prices(text, notation)
    if not amounts and priced and BARE.fullmatch(text):  # the mark is drawn by a stylesheet, or is in a column's head
        amounts = find_prices(text, notation, bare=True)
    for place, amount in enumerate(amounts[:8]):
        label = text if len(amounts) == 1 else text[amounts[place - 1].end if place else 0 : amount.start]
        start, end = max(amount.start - shift, 0), min(amount.end - shift, len(passage.text))
        digits = next((at for at in range(start, end) if passage.text[at].isdigit()), None)
        if digits is None or not amount.value:
            continue
        spans = covering(passage, digits, digits + 1)
        own = " ".join(span.names for span in spans[:2]).strip() or passage.element.names
        size = next((span.size for span in spans if span.size), passage.font.size if passage.font else np.nan)
        yield shown(
            reading, passage, start, end, replace(amount, raw=amount.raw.replace("^", ".")), amount.value,
            struck=any(span.flags & STRUCK for span in spans), price_size=size, has_mark=amount.mark is not None,
            is_range=amount.upper is not None, amounts_in_line=len(amounts), named_price=priced,
            named_regular=named("regular", own), named_current=named("current", own),
            seen=not passage.flags & INVISIBLE, net=bool(pattern("text", "net").search(label)),
            **{f"says_{SAME_FEATURE.get(amount.cue, amount.cue)}": 1},
        )  # fmt: skip


def is_declared_free(reading: Reading) -> bool:
    return read_amount(reading.declared.first("price") or "") == 0


def _free_lines(reading: Reading) -> Iterator[tuple[Passage, re.Match[str]]]:
    """The word by itself below the name. If the page declares a price of 0, also "Free to use" in a price's box."""
    alone, opening = (pattern("text", "free", r"([^:：]{{1,12}}[:：]\s*)?({})" + end) for end in ("!?", r"\b.{{0,12}}"))
    is_declared = is_declared_free(reading)
    for passage in reading.passages[reading.headline + 1 :][: 10 * BELOW_NAME if is_declared else BELOW_NAME]:
        is_marked = is_declared and named("price", passage.element.names)
        cue = opening if is_marked else alone if passage.index <= reading.headline + BELOW_NAME else None
        if cue and not find_cards(reading).holds[passage.index] and (found := cue.fullmatch(passage.text)):
            yield passage, found


def free_offers(reading: Reading) -> Iterator[Candidate]:
    """Where "Free" may be the price. An amount of "0.00" is no such offer: it mostly stands for none."""
    for passage, found in _free_lines(reading):
        label, names = found[1] or reading.passages[passage.index - 1].text, names_around(passage, passage.spans)
        # Its words are read as if they stood before an amount, which tells the postage from the price.
        cues = {one.cue for words in (label[-30:], passage.text) for one in find_prices(f"{words} $1")[-1:]}
        if cues <= {None, "now"}:
            yield shown(
                reading, passage, *found.span(2), Amount(*found.span(2), found[2], Decimal(0), None), Decimal(0),
                is_free=1, struck=0, price_size=passage.font.size if passage.font else np.nan,
                named_price=named("price", names), named_regular=0, named_current=named("current", names),
                seen=not passage.flags & INVISIBLE, says_now="now" in cues,
            )  # fmt: skip


def _is_basket_total(reading: Reading, one: Candidate) -> bool:
    if one.at >= reading.headline:
        return False
    label = reading.passages[one.at - 1].text if one.at and not one.features["offset"] else ""
    lines = [reading.passages[one.at].text, label * (len(label) < 25)]
    return any(names_part("basket", line) and not is_buy_button(line) for line in lines)


def offers_of_cards(reading: Reading) -> set[str]:
    """The prices in the page's microdata that only cards show: a card may lack a scope of its own."""
    marked = [claim.value for claim in reading.declared.claims("price") if claim.source == "microdata"]
    cards = find_cards(reading)
    if not marked or not any(card.priced for card in cards.cards):
        return set()
    values: tuple[set[Decimal], set[Decimal]] = set(), set()
    for at in np.flatnonzero((reading.features["digit_share"] > 0.1) & (reading.features["size"] < 60))[:600].tolist():
        amounts = find_prices(_as_read(reading, reading.passages[at])[0], reading.locale, bare=True)
        values[bool(cards.holds[at])].update(amount.value for amount in amounts)
    return {text for text in marked if read_amount(text) in values[True] - values[False]}


def shown_amounts(reading: Reading, notation: Notation) -> list[Candidate]:
    """The amounts nearest the product's name, but for those of other products and of the basket."""
    features, passages = reading.features, reading.passages
    possible = np.flatnonzero((features["digit_share"] > 0.01) & (features["size"] < 250) & ~find_cards(reading).holds)
    found = [one for at in reading.nearest(possible, 6 * MOST) for one in amounts_in(reading, notation, passages[at])]
    found = [one for one in found if not _is_basket_total(reading, one)]
    nearest = set(sorted(found, key=lambda one: abs(one.at - reading.headline - 10))[:MOST])
    return [*(one for one in found if one in nearest), *free_offers(reading)]
