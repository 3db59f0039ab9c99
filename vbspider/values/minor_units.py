"""Amounts written in a currency's small unit: "89¢", "50p", "3元5角", "12 руб. 50 коп."."""

import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from vbspider.values.locales import split_locale
from vbspider.values.wording import Phrases, words

_SMALL = re.compile(r"(?<![\w.,-])(?:[0-9]{1,3}(?:[.,][0-9]{1,2})?)(?![0-9]) ?", re.ASCII)
_YUAN = re.compile(
    r"(?<![0-9.])(?:(?P<yuan>[0-9]{1,9}) ?[元块塊] ?零?)?"
    r"(?:(?P<jiao>[0-9]) ?(?P<unit>[角毛]) ?)?(?:(?P<last>[0-9])(?![0-9.]) ?(?P<fen>分)?)?(?P<money>[钱錢])?"
    r"(?=$|[^\w]|[起一每包整])"
)


class Change(NamedTuple):
    end: int
    value: Decimal  # in the main unit
    mark: str


@cache
def _units() -> Phrases[str]:
    return Phrases({mark: [mark] for mark in words("prices")["minor_marks"]})


def _in_yuan(folded: str, start: int, priced: bool) -> Change | None:
    found = _YUAN.match(folded, start)
    if not found or not (found["jiao"] or found["fen"] or (found["yuan"] and (found["last"] or found["money"]))):
        return None
    if not (found["yuan"] or found["jiao"] or found["money"] or priced):  # "5分" is mostly a score, or minutes
        return None
    last = Decimal(found["last"] or 0) / (100 if found["jiao"] or found["fen"] or "零" in found[0] else 10)
    return Change(found.end(), int(found["yuan"] or 0) + Decimal(found["jiao"] or 0) / 10 + last, "元")


def change_at(text: str, folded: str, start: int, locale: str | None, priced: bool) -> Change | None:
    """The amount whose number begins at `start`. `priced`: the markup calls the text a price."""
    if not text.isascii() and (yuan := _in_yuan(folded, start, priced)):
        return yuan
    number = _SMALL.match(folded, start)
    if not number or not (unit := _units().at(folded, number.end())):
        return None
    value = Decimal(number[0].strip().replace(",", "."))
    if places := words("prices")["local_marks"].get(unit.kind):  # not "720p", "30C" or "60 ct"
        at_home = any(part in places for part in split_locale(locale))
        alone = unit.kind == "p" and unit.end - start == len(text)
        if value >= 100 or not text[unit.start].islower() or not (priced or alone or (at_home and len(text) < 40)):
            return None
    meant_as_main = re.fullmatch(r"0[.,]\d\d ?", number[0])  # "0.99¢"
    return Change(unit.end, value if meant_as_main else value / 100, text[unit.start : unit.end])
