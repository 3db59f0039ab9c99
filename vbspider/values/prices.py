"""Amounts of money in text, each bound to its currency mark."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from typing import Literal

from vbspider.values.currencies import (
    capital_marks,
    currencies_in,
    currencies_of,
    currency_of,
    decimals_of,
    local_marks,
    marks,
)
from vbspider.values.locales import split_locale
from vbspider.values.minor_units import change_at
from vbspider.values.notation import THREE_DIGITS, Notation
from vbspider.values.wording import Phrases, fold, is_spaced_letter, words

__all__ = ["Amount", "currency_of", "find_prices", "label_cue", "read_amount"]

Cue = Literal["regular", "former", "member", "now", "from", "instalment", "unit", "shipping", "saving"]

_CUE_REACH = 32
_LONGEST_NUMBER = 20
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(
    r"""(?P<whole> [1-9][0-9]{0,2} (?: (?P<group>[ ,.'])[0-9]{3} (?:(?P=group)[0-9]{3}){0,4}
                                     | (?:,[0-9]{2}){1,4},[0-9]{3} ) (?![0-9])  # lakhs and crores
                 | [0-9]+ | (?<=[$£€])(?=\.[0-9]{2}) )
        (?: [.,](?P<fraction>[0-9]{1,4})(?![0-9])
          | (?:[.,]?\ ?\^\ ?[.,]?|\ [.,]\ ?|[.,]\ (?=[0-9]{2}(?:$|\ ?[^\w\s.,%]|\ ?zł)))(?P<cents>[0-9]{2})(?![0-9])
          | (?P<dash>[,.:]\ ?[-–—]{1,2})(?![0-9]) )?""",
    re.VERBOSE,
)
_CENTS_AFTER_MARK = re.compile(r"(?:\^| ?(?=[0-9]{2}$)|)([0-9]{2})(?![0-9%]|[.,][0-9]| ?€)")
_RANGE = re.compile(r" ?(?:[-–—~〜]|to|bis|à|至|到) ?")
_TIMES = re.compile(r"(?<![\w.,])\d\d? ?[x×] ?(?:de |of |sem juros de )?$")
_PER_MEASURE = re.compile(r" ?\*? ?(?:/|per |pro |je ) ?\d{1,4} ?(?:k?g|m?l|oz|st)| ?[x×] ?(\d\d?) ?(?:期|months|mo\b)")
_MEASURE_IS = re.compile(r"\d ?(?:k?g|m?l) ?= ?$")
_DINARS = re.compile(
    r"(?:\D{0,20}[:：] ?)?(?:[A-Z]{2} ?[\d, ]{1,9}\.\d{3}|[\d. ]{1,9},\d{3} ?DT|[\d, ]{1,9}\.\d{3} ?[A-Z]{2})"
)
_MACHINE = re.compile(r"[0-9]{1,15}(?:\.[0-9]{1,20})?")


@dataclass(frozen=True, slots=True)
class Amount:
    start: int
    end: int
    raw: str
    value: Decimal
    mark: str | None  # as written: "$", "元", "EUR"
    upper: Decimal | None = None  # a range's top
    cue: Cue | None = None


@cache
def _phrases(place: str) -> Phrases[Cue]:
    return Phrases(words("prices")[place])


@cache
def _marks(backwards: bool) -> Phrases[str]:
    """Looking for a mark before a number is looking for its mirror image after it."""
    return Phrases({mark: [mark[::-1] if backwards else mark] for mark in marks()})


def _counts(mark: str, written: str, notation: Notation) -> bool:
    """Whether what looks like a mark is one here: not "try 2", "6 ft" or "Canon R5"."""
    if mark in capital_marks() and not written.isupper():
        return False
    if not (places := local_marks().get(mark)):
        return True
    at_home = any(part in places for part in split_locale(notation.locale)) or notation.currency in marks()[mark]
    return at_home or (notation.is_sum and written.isupper() and mark in words("prices")["local_marks"])


def _is_product_code(written: str, number: re.Match[str], notation: Notation) -> bool:
    """Whether letters and the digits that they touch make a code: "RM0040", "USD20X" or "RP2040", but not "Rp2040"."""
    if not (written.isascii() and written.isalpha() and number[0].isdigit()):
        return False
    mark, following = written.lower(), number.string[number.end() : number.end() + 1]
    is_shouted = written.isupper() and mark not in capital_marks() and len(mark) == 2
    is_local = {notation.currency, *currencies_in(split_locale(notation.locale)[1])} & set(marks()[mark])
    return number[0].startswith("0") or is_spaced_letter(following) or (is_shouted and not is_local)


def _mark_before(text: str, folded: str, floor: int, start: int, notation: Notation) -> tuple[int, int] | None:
    window = folded[max(floor, start - 10) : start][::-1]
    hit = _marks(True).at(window, len(window) - len(window.lstrip(" ^")))
    if not hit or hit.kind in ("元", "円", "원"):
        return None
    opening, end = start - hit.end, start - hit.start
    return (opening, end) if _counts(hit.kind, text[opening:end], notation) else None


def _mark_after(text: str, folded: str, end: int, notation: Notation) -> tuple[int, int] | None:
    hit = _marks(False).at(folded, end + folded.startswith((" ", "^"), end))
    return (hit.start, hit.end) if hit and _counts(hit.kind, text[hit.start : hit.end], notation) else None


def _value(number: re.Match[str], has_point: Callable[[str], bool]) -> Decimal:
    whole, fraction = number["whole"], number["fraction"] or number["cents"]
    if THREE_DIGITS.fullmatch(number[0]) and has_point(whole):
        return Decimal(whole.replace(",", "."))
    digits = "".join(filter(str.isdigit, whole)) or "0"
    return Decimal(f"{digits}.{fraction}" if fraction else digits)


def _amount(text: str, folded: str, number: re.Match[str], floor: int, notation: Notation) -> Amount | None:
    start, end = number.span()
    if end - start > _LONGEST_NUMBER or folded.startswith(("%", " %"), end):
        return None
    multiplier = words("prices")["multipliers"].get(folded[end : end + 1])
    end += bool(multiplier)
    before, after = _mark_before(text, folded, floor, start, notation), _mark_after(text, folded, end, notation)
    if before and before[1] == start and _is_product_code(text[slice(*before)], number, notation):
        return None
    cents = None
    if after and _DIGIT.search(folded, after[1], after[1] + 2):
        whole_euros = folded[after[0]] == "€" and after[0] - end < 2 and not (number["fraction"] or number["cents"])
        cents = _CENTS_AFTER_MARK.match(folded, after[1]) if whole_euros and not before else None
        following = _NUMBER.match(folded, after[1] + folded.startswith(" ", after[1]))
        # In "2 $15" the mark is the next number's; in "20 € 15 €" each has its own.
        if following and not cents:
            owned = _mark_after(text, folded, following.end(), notation)
            if before or (
                not owned
                and folded[after[1] - 1] in "$£¥￥₹€"
                and (following.start() == after[1] or not number["fraction"])
            ):
                after = None
    if before and after:  # "$25 CAD", "¥99元": the one that says more
        before_mark, after_mark = (marks()[folded[slice(*span)]] for span in (before, after))
        if not set(after_mark) & set(before_mark):
            after = None
    span = after if after and (not before or len(marks()[folded[slice(*after)]]) == 1) else before
    if not span and (is_spaced_letter(folded[start - 1 : start]) or is_spaced_letter(folded[end : end + 1])):
        return None
    mark = text[slice(*span)] if span else number["dash"]  # "299,-" is only ever money
    value = _value(number, lambda whole: "." in whole if multiplier else notation.has_point(whole, mark, not before))
    if multiplier:
        value = Decimal(int(value * multiplier))
    start, end = before[0] if before else start, after[1] if after else end
    if cents:
        value, end = Decimal(f"{value}.{cents[1]}"), cents.end()
    return Amount(start, end, text[start:end], value, mark)


def _is_label(rest: str) -> bool:
    """Whether only the end of a label, such as "price:", is left before the next amount."""
    return not rest.strip(" :") or label_cue(rest) == "now"


def _cue(folded: str, amount: Amount, floor: int, ceiling: int) -> Cue | None:
    before = folded[max(floor, amount.start - _CUE_REACH) : amount.start]
    after = folded[amount.end : min(ceiling, amount.end + _CUE_REACH)]
    if measure := _PER_MEASURE.match(after):
        return "instalment" if measure[1] else "unit"
    after = after.lstrip(" *").replace(" /", "/").replace("/ ", "/")
    # In "$20 Shipping: $5" the word belongs to the second amount.
    if (hit := _phrases("after").at(after, 0)) and (
        hit.kind in ("instalment", "unit", "from") or ceiling == len(folded) or not _is_label(after[hit.end :])
    ):
        return hit.kind
    closing = _phrases("before").find(after)[-1:] if amount.end + _CUE_REACH >= ceiling == len(folded) else []
    if closing and closing[0].kind == "member" and len(after) - closing[0].end < 5:  # "für Club-Mitglieder"
        return "member"
    if _TIMES.search(before):
        return "instalment"
    if _MEASURE_IS.search(before):
        return "unit"
    if before.endswith(("-", "−")) and not floor and not before[-2:-1].isalnum():
        return "saving"
    hits = _phrases("before").find(before)
    if not hits or len(before) - hits[-1].end > 16:
        return None
    # "Shipping from" and "was only" keep the meaning of their first word.
    if (
        len(hits) > 1
        and hits[-1].kind in ("from", "now")
        and hits[-1].start - hits[-2].end <= 1
        and hits[-2].kind != "now"
    ):
        return hits[-2].kind
    return hits[-1].kind


def _is_range(folded: str, low: Amount, high: Amount) -> bool:
    joined = _RANGE.fullmatch(folded, low.end, high.start)
    # "Size 8 - $20" is no range: an unmarked end shares the other's mark only from the far side.
    shared = (low.mark and (high.mark or not low.raw[0].isdigit())) or (high.mark and high.raw[0].isdigit())
    return bool(joined and shared and low.upper is None and low.value < high.value)


def _is_change_of(folded: str, main: Amount, change: Amount) -> bool:
    """Whether the two are one amount, as "12 руб. 50 коп." is."""
    same = set(currencies_of(main.mark) or ()) & set(currencies_of(change.mark) or ())
    spelled = main.raw[0].isdigit() and main.value % 1 == 0
    return bool(same) and spelled and change.value < 1 and not folded[main.end : change.start].strip()


def find_prices(text: str, page: Notation | str | None = None, *, bare: bool = False) -> list[Amount]:
    """The amounts that have a currency mark, in order; with ``bare``, also the numbers without one.

    ``page`` is the page's notation, or only its locale.
    """
    if not _DIGIT.search(text):
        return []
    folded, notation = fold(text), page if isinstance(page, Notation) else Notation(page)
    if _DINARS.fullmatch(text):
        notation = replace(notation, is_sum=True)
    amounts: list[Amount] = []
    position = floor = 0
    while number := _NUMBER.search(folded, position):
        start = number.start()
        amount = _amount(text, folded, number, floor, notation) if number[0] else None
        opens = not amount or amount.start == start  # no mark stands before it
        if opens and (change := change_at(text, folded, start, notation.locale, bare)):
            amount = Amount(start, change.end, text[start : change.end], change.value, change.mark)
            if amounts and _is_change_of(folded, amounts[-1], amount):
                main = amounts.pop()
                amount = replace(
                    main, end=amount.end, raw=text[main.start : amount.end], value=main.value + amount.value
                )
        position = max(number.end(), number.start() + 1, amount.end if amount else 0)
        if amount is None:
            continue
        floor = amount.end
        if amounts and _is_range(folded, low := amounts[-1], amount):
            raw = text[low.start : amount.end]
            amounts[-1] = replace(low, end=amount.end, raw=raw, mark=low.mark or amount.mark, upper=amount.value)
        else:
            amounts.append(amount)
    kept = [amount for amount in amounts if bare or amount.mark]
    floors = [0, *(amount.end for amount in kept)]
    ceilings = [*(amount.start for amount in kept), len(text)]
    return [replace(amount, cue=_cue(folded, amount, floors[at], ceilings[at + 1])) for at, amount in enumerate(kept)]


def label_cue(text: str) -> Cue | None:
    """What a label that stands on its own, such as "Member price:", says of the amount beside it."""
    folded = fold(text).strip(" :*()")
    hits = _phrases("before").find(folded) if len(folded) < _CUE_REACH else []
    return hits[0].kind if hits and sum(hit.end - hit.start + 1 for hit in hits) > len(folded) * 0.7 else None


def read_amount(value: str, notation: Notation | None = None) -> Decimal | None:
    """A declared price. By the standards its dot is a decimal point, but many shops declare what they display."""
    value = value.strip()
    if notation and THREE_DIGITS.fullmatch(value):
        # It was copied from the page where the page shows just this, or where the currency has no decimals.
        for text in (text for text in notation.texts if value in text):
            if copy := next((one for one in find_prices(text, notation) if value in one.raw and not one.upper), None):
                return copy.value
        if notation.currency and not decimals_of(notation.currency) and value[-4] == "." and value[-3:] != "000":
            return Decimal(value.replace(".", ""))
    if _MACHINE.fullmatch(value):
        whole, _, fraction = value.partition(".")
        # "19.990000" and "19.989999999999998" come from a database or a float.
        return Decimal(value) if len(fraction) <= 3 else Decimal(f"{Decimal(value):.2f}" if int(whole) else value[:8])
    amounts = find_prices(value, notation) or find_prices(value, notation, bare=True)
    plain = [one.value for one in amounts if one.mark and one.cue in (None, "now")]  # of an old and a new, the lower
    return min(plain, default=amounts[0].value) if amounts and not value.startswith("-") else None


def in_cents(value: Decimal | None) -> Decimal | None:
    """Two decimals, unless the page gives more."""
    if value is None or value.adjusted() > 15:
        return None
    return cents if (cents := value.quantize(Decimal("0.01"))) == value else value
