"""Writes the currency marks of Babel's locale data (Unicode CLDR), which take too long to collect at run time.

python scripts/currency_marks.py > vbspider/values/words/currencies.toml
"""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from babel import Locale, localedata
from babel.core import get_global
from babel.numbers import get_territory_currencies


def symbols() -> Iterator[tuple[str, str, str]]:
    """Each country's currencies by their codes, and as its official languages and English write them."""
    for country, languages in get_global("territory_languages").items():
        official = [name for name, status in languages.items() if status["official_status"]]
        names = [next(filter(localedata.exists, (f"{name}_{country}", name)), "en") for name in (*official, "en")]
        for code in get_territory_currencies(country):
            yield code, code, country
            for name in names:
                written = Locale.parse(name).currency_symbols.get(code, "")
                symbol = " ".join("".join(one for one in written if unicodedata.category(one) != "Cf").split())
                yield from ((one, code, country) for one in (symbol, symbol.rstrip(".")))


def table(name: str, rows: dict[str, set[str]]) -> str:
    lines = (f'{json.dumps(key, ensure_ascii=False)} = "{"|".join(sorted(rows[key]))}"\n' for key in sorted(rows))
    return f"\n[{name}]\n{''.join(lines)}"


def main() -> None:
    marks: dict[str, set[str]] = defaultdict(set)
    local: dict[str, set[str]] = defaultdict(set)
    capitals = set()
    for symbol, code, country in symbols():
        is_sign = any(unicodedata.category(one) == "Sc" for one in symbol)
        if not is_sign and sum(map(str.isalpha, symbol)) < 2:  # "5 L" and "2K" are seldom money, in any country
            continue
        marks[symbol.lower()].add(code)
        if "$" in symbol:  # at home, "T$" is plain "$"
            marks["$"].add(code)
        if not is_sign and "." not in symbol[:-1]:  # it may be a word or a unit elsewhere
            local[symbol.lower()].add(country)
            capitals |= {symbol.lower()} if symbol.isupper() else set()
    print("# Written by scripts/currency_marks.py. prices.toml explains the lists, and adds to them.")
    print(f'capitals = "{"|".join(sorted(capitals))}"')
    print(table("marks", marks) + table("local_marks", local), end="")


if __name__ == "__main__":
    main()
