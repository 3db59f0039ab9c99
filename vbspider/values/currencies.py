"""Currency marks, and the currency that each stands for in a locale."""

import re
from collections import Counter
from functools import cache, lru_cache

from vbspider.values.countries import country_votes, leader
from vbspider.values.locales import split_locale
from vbspider.values.wording import Phrases, fold, words

# Where three capitals are a currency: after a sign or "in", before a sign, in brackets, or on a line of their own.
CODE_IN_TEXT = re.compile(r"(?m)(?:[$£¥][\d., ]*|\bin |\()([A-Z]{3})\b|\b([A-Z]{3})(?: ?\(?[$£¥]|$(?<=^...))")


@cache
def marks() -> dict[str, list[str]]:
    """Each folded mark, with the currencies that it may stand for."""
    listed, found = words("prices")["marks"], dict(words("currencies")["marks"])
    for code in listed["$"]:  # "CAD $25", "$25 CAD"
        found |= {form.format(code.lower()): [code] for form in ("{}$", "{} $", "$ {}", "${}")}
    found |= {code.lower(): [code] for code in words("prices")["codes"]}
    return found | {mark: list(dict.fromkeys([*codes, *found.get(mark, ())])) for mark, codes in listed.items()}


@cache
def local_marks() -> dict[str, list[str]]:
    """The marks that may be words or units, each with the languages and countries in which it is money."""
    lists = words("prices")
    everywhere = {*lists["marks"], *map(str.lower, lists["codes"])}
    found = {mark: places for mark, places in words("currencies")["local_marks"].items() if mark not in everywhere}
    return found | dict(lists["local_marks"])


@cache
def capital_marks() -> set[str]:
    """The marks that count only in capitals: not "try 2" or "5 km"."""
    listed = words("prices")
    known = {*words("currencies")["capitals"], *map(str.lower, listed["codes"])}
    return known.difference(listed["marks"]).union(listed["capitals"])


@lru_cache(maxsize=256)
def currencies_in(country: str | None) -> list[str]:
    from babel.numbers import get_territory_currencies  # slow to import, and needed for ambiguous marks only

    return list(get_territory_currencies(country)) if country else []


@lru_cache(maxsize=256)
def decimals_of(currency: str) -> int:
    from babel.numbers import get_currency_precision

    return get_currency_precision(currency)


def currencies_of(mark: str | None) -> list[str] | None:
    """The currencies that a mark may stand for; None if it is no mark."""
    key = fold(mark or "").strip()
    return marks().get(key, words("prices")["minor_marks"].get(key))


def currency_of(mark: str | None, locale: str | None, declared: str | None = None) -> str | None:
    """The ISO 4217 code for a mark; None where it is ambiguous and nothing settles it.

    The declared currency settles a mark that several share, such as "$". A mark of another currency overrules it.
    """
    possible = currencies_of(mark)
    declared = declared if declared in marks().get((declared or "").lower(), ()) else None
    if possible is None or declared in possible:
        return declared
    if len(possible) < 2:
        return possible[0] if possible else None
    language, region = split_locale(locale)
    for country in filter(None, (region, *words("prices")["home_countries"].get(language, ()))):
        if code := next((code for code in currencies_in(country) if code in possible), None):
            return code
    return possible[0] if fold(mark or "").strip() in words("prices")["mostly_the_first"] else None


@lru_cache(maxsize=32)
def _names(language: str | None) -> Phrases[str]:
    """The names of currencies that share a mark, such as "US dollars", in this language and in English."""
    from babel import localedata
    from babel.numbers import get_currency_name

    known = [one for one in (language, "en") if one and localedata.exists(one)]
    codes = {code for own in marks().values() if len(own) > 1 for code in own}
    forms = [(count, one) for one in known for count in (1, 9)]  # singular and plural
    return Phrases({code: [fold(get_currency_name(code, *form)) for form in forms] for code in sorted(codes)})


def currency_by_text(mark: str | None, text: str, locale: str | None = None) -> str | None:
    """What a shared mark means on a page: the one currency that it names, or that of the country it speaks of most."""
    possible = currencies_of(mark) or []
    coded = {code for found in CODE_IN_TEXT.findall(text) for code in found}.intersection(possible)
    named = coded or {hit.kind for hit in _names(split_locale(locale)[0]).find(fold(text))}.intersection(possible)
    if len(named) == 1:
        return str(named.pop())
    votes = Counter({code: count for country, count in country_votes(text).items() for code in currencies_in(country)})
    best = leader(votes, possible)
    enough = 1 if possible and best == possible[0] else 2  # the first is by far the commonest
    return best if best and votes[best] >= enough else None
