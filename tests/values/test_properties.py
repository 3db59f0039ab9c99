"""Whatever a page holds, the readers give well-formed values and never raise."""

import cProfile
import json
import pstats
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import example, given, settings
from hypothesis import strategies as st

from vbspider.values.availability import read_availability
from vbspider.values.counts import is_buy_button, read_sales, read_stock
from vbspider.values.dates import find_dates, read_date, url_date
from vbspider.values.declared import read_declared
from vbspider.values.locales import page_locale, split_locale
from vbspider.values.names import byline_cue, embedded_byline, read_names, read_source
from vbspider.values.notation import Notation
from vbspider.values.prices import currency_of, find_prices, read_amount
from vbspider.values.wording import fold

NOW = datetime(2024, 10, 20, 12, 0, tzinfo=UTC)
seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)

PIECES = [
    *" -/.,:^()|·@$€¥%+年月日万元摄、（）İ²٣१๓",
    " ",
    " ",
    "0",
    "1",
    "12",
    "31",
    "99",
    "999",
    "2024",
    "0000",
    "Oct",
]
PIECES += [
    "T",
    "pm",
    " days ago",
    "昨天",
    "By ",
    " and ",
    "Ann",
    "Lee",
    "van",
    "Jr.",
    "Editor",
    "作者：",
    "来源：",
    "张三",
]
PIECES += ["已售", "k", " left", "USD", "http://"]
PIECES += [
    "RS",
    "KM",
    "֏",
    "1.245",
    "角",
    "коп.",
    "¢",
    "1403",
    "اردیبهشت",
    "令和",
    "十",
    "12:30",
    "IST",
    "9" * 12,
    "\ud83d",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join)
locales = st.sampled_from(
    [None, "", "en", "en-GB", "zh", "de", "th", "vi", "ar", "fa", "bs-BA", "en-IN", "xx-YY", "../x"]
)


@seeded
@given(st.text())
def test_folding_keeps_offsets(text):
    assert len(fold(text)) == len(text)


@seeded
@given(texts, locales)
def test_dates_are_real_past_and_in_order(text, locale):
    end = 0
    for moment in find_dates(text, NOW, locale):
        assert end <= moment.start < moment.end
        assert text[moment.start : moment.end] == moment.raw
        if moment.day:
            assert datetime.fromisoformat(moment.iso).date() == date.fromisoformat(moment.day)
            assert date.fromisoformat(moment.day) <= NOW.date() + timedelta(days=1)
        end = moment.end
    moment = read_date(text, NOW, locale)
    assert moment is None or moment.raw in text
    assert len(url_date(text) or "") in (0, 7, 10)


@seeded
@given(
    st.dates(date(1990, 1, 1), NOW.date()),
    st.sampled_from(
        ["en_US", "en_GB", "de", "zh", "es", "fr", "pl", "sl", "ja", "pt", "it", "id", "ru", "tr", "ar", "ko"]
    ),
    st.sampled_from(["medium", "long", "full"]),
)
def test_a_date_is_read_as_its_locale_writes_it(day, locale, style):
    assert [moment.day for moment in find_dates(format_date(day, style, locale), NOW, locale)] == [day.isoformat()]


@seeded
@given(texts, locales)
def test_amounts_are_finite_and_in_order(text, locale):
    end = 0
    for amount in find_prices(text, locale, bare=True):
        assert end <= amount.start < amount.end
        assert text[amount.start : amount.end] == amount.raw
        assert amount.value.is_finite()
        assert len(currency_of(amount.mark, locale) or "USD") == 3
        end = amount.end
    assert (read_amount(text) or 0) >= 0
    assert all(count.value >= 0 for count in (read_sales(text), read_stock(text)) if count)
    assert read_availability(text) in ("InStock", "OutOfStock", None)
    assert is_buy_button(text) in (True, False)


@seeded
@given(
    st.decimals(Decimal("0.01"), 10**7, places=2),
    st.sampled_from(["en_US", "en_IN", "de_DE", "de_CH", "fr_FR", "pt_BR", "pl_PL", "zh_CN", "ru_RU", "nl_NL"]),
    st.sampled_from(["USD", "EUR", "GBP"]),
)
def test_a_price_is_read_as_its_locale_writes_it(value, locale, currency):
    assert [amount.value for amount in find_prices(format_currency(value, currency, locale=locale), locale)] == [value]


def calls(read, text):
    """How many functions are called to read the text, which unlike the time is the same on every run."""
    with cProfile.Profile() as profile:
        read(text)
    return pstats.Stats(profile).total_calls


@settings(seeded, max_examples=40)
@given(texts, locales)
@example("$1.245 - ", "en")
@example("1 May 2024 12:30 ", "en")
def test_the_work_grows_no_faster_than_the_text(text, locale):
    def read(long):
        find_dates(long, NOW, locale)
        find_prices(long, Notation(locale, texts=[long]), bare=True)

    read(text * 70)  # which fills the caches
    assert calls(read, text * 280) < 5 * calls(read, text * 70)


@seeded
@given(texts)
def test_names_are_trimmed_and_distinct(text):
    for names in (read_names(text), embedded_byline(text)):
        assert all(name and name == name.strip() for name in names)
        assert len(set(names)) == len(names)
    assert byline_cue(text) in ("author", "editor", "source", "photo", None)
    assert read_source(text) != ""


@seeded
@given(texts, texts, texts)
def test_a_locale_is_well_formed(declared, url, text):
    locale = page_locale(declared, url, text)
    assert locale is None or "-".join(filter(None, split_locale(locale))) == locale


KEYS = ["@type", "@id", "@graph", "mainEntity", "name", "author", "offers", "price", "hasVariant", "image", "isPartOf"]
KEYS += ["isVariantOf", "url", "priceSpecification"]
leaves = st.none() | st.booleans() | st.floats() | st.sampled_from(["Product", "ScholarlyArticle", "#a", "&#1;", "<b>"])
trees = st.recursive(leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner))


@seeded
@given(trees, st.integers(0, 3))
@example(float("nan"), 0)
def test_any_json_ld_gives_text(tree, cut):
    node = {"@type": ["Product", "ScholarlyArticle"], "@id": "#a"} | dict.fromkeys(KEYS[2:], tree)
    declared = read_declared({"jsonld": [json.dumps(node)[: -cut or None], json.dumps(tree)]})
    for field in ("title", "name", "author", "price", "image", "journal"):
        assert all(claim.value.strip() and claim.value.lower() != "nan" for claim in declared.claims(field))
