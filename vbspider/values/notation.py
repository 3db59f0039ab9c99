"""Whether the separator in "1.245" or "45,500" is a decimal point, or groups thousands."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from vbspider.values.currencies import currency_of, decimals_of
from vbspider.values.locales import split_locale
from vbspider.values.wording import words

THREE_DIGITS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_CLEAR_POINT = re.compile(r"(?<![\d.,])(?:[\d.,]{1,12}([.,])\d\d|0([.,])\d{3,5})(?!\d|[.,]\d)")


@lru_cache(maxsize=256)
def point_in(locale: str | None) -> str | None:
    from babel import Locale, UnknownLocaleError  # slow to import, and needed for doubtful amounts only
    from babel.numbers import get_decimal_symbol

    language, region = split_locale(locale)
    for name in (f"{language}_{region}", language) if language else ():
        try:
            return get_decimal_symbol(Locale.parse(name))
        except (UnknownLocaleError, ValueError):
            continue
    return None


@dataclass(frozen=True)
class Notation:
    """What a page lets on about how it writes money."""

    locale: str | None = None
    currency: str | None = None  # the declared one
    declared: Collection[str] = ()  # amounts, as declared
    texts: Sequence[str] = ()  # in which other amounts may stand
    is_sum: bool = False  # the text can only be an amount, as "KD 4.500" is, so a mark counts in any country
    _points: dict[str, str | None] = field(default_factory=dict, repr=False)

    def _usual_point(self, mark: str) -> str | None:
        """The decimal point of the page's other amounts in this currency."""
        if mark not in self._points:
            found = (one for text in self.texts if mark in text for one in _CLEAR_POINT.finditer(text))
            points = Counter(one[1] or one[2] for one in found)
            self._points[mark] = max(points, key=points.__getitem__, default=None)
        return self._points[mark]

    def _declared_point(self, number: str) -> bool | None:
        """A shop that declares "1.245" and shows "1.245" may have declared what it shows, which proves nothing."""
        stated = {
            Decimal(one) for one in self.declared if one != number and re.fullmatch(r"\d{1,15}(\.\d{1,20})?", one)
        }
        decimal = Decimal(number.replace(",", "."))
        if decimal * 1000 in stated:
            return False
        return True if decimal in stated else None

    def has_point(self, number: str, mark: str | None, mark_follows: bool = False) -> bool:
        """Whether a number of the form `THREE_DIGITS` has three decimals."""
        separator, lists = number[-4], words("prices")
        currency = currency_of(mark, self.locale, self.currency)
        if currency and not decimals_of(currency):
            return False
        if (declared := self._declared_point(number)) is not None:
            return declared
        if currency and decimals_of(currency) == 3:
            return separator in (".", point_in(self.locale)) or currency in lists["decimal_comma"]
        if not mark or (currency not in lists["priced_finely"] and (currency or mark != "$")):
            return False
        if usual := self._usual_point(mark):
            return separator == usual
        # Untranslated themes write "€1,245" in any language, and English pages copy a European's "€1.245".
        if separator != point_in(self.locale) or (separator == "," and not (mark_follows and currency == "EUR")):
            return False
        if currency == "EUR":
            return separator == "," or split_locale(self.locale)[1] in lists["euro_with_point"]
        return bool(currency) or not number.endswith("0")  # "$12.990" may be pesos
