from decimal import Decimal

import pytest
from babel.numbers import format_currency

from vbspider.values.prices import currency_of, find_prices, read_amount


@pytest.mark.parametrize(
    ("text", "locale", "value", "mark"),
    [
        ("3999元", "zh", "3999", "元"),
        ("¥1,299", "zh", "1299", "¥"),
        ("￥ 99.00元", "zh", "99.00", "￥"),
        ("1.2万元", "zh", "12000", "元"),
        ("1.299,00 €", "de", "1299.00", "€"),
        ("1\u202f299,00\xa0€", "fr", "1299.00", "€"),
        ("12€99", "fr", "12.99", "€"),
        ("12^€99", "fr", "12.99", "€"),
        ("$5.000", "es-CL", "5000", "$"),
        ("R$ 1.299,90", "pt-BR", "1299.90", "R$"),
        ("kr 1 299,-", "nb", "1299", "kr"),
        ("1 299,-", "nb", "1299", ",-"),
        ("CHF 1'299.–", "de-CH", "1299", "CHF"),
        ("Rs. 1,29,999", "en-IN", "129999", "Rs."),
        ("KWD 1.250", "en", "1.250", "KWD"),
        ("$ 19 .99", "en", "19.99", "$"),
        ("$19^99", "en", "19.99", "$"),
        ("^$19^.99", "en", "19.99", "$"),
        ("$.99", "en", "0.99", "$"),
        ("$25.00 CAD", "en", "25.00", "CAD"),
        ("US $1,299.50", "en", "1299.50", "US $"),
        ("2 pairs from $349", "en", "349", "$"),
        ("Pack of 2 $15", "en", "15", "$"),
        ("Size 8 - $20", "en", "20", "$"),
        ("12 990 Ft", "hu", "12990", "Ft"),
        ("1 299 руб.", "ru", "1299", "руб."),
        ("12,900원", "ko", "12900", "원"),
    ],
)
def test_amounts(text, locale, value, mark):
    assert [(str(amount.value), amount.mark) for amount in find_prices(text, locale)] == [(value, mark)]


@pytest.mark.parametrize("text", ["6 ft cable", "Canon R5", "try 2 for size", "20% off", "Model 3999", "hours 24"])
def test_numbers_without_a_mark_are_no_prices(text):
    assert find_prices(text, "en") == []


def test_bare_numbers_on_request():
    assert [(str(one.value), one.mark) for one in find_prices("1.299,50 or 20% less", bare=True)] == [("1299.50", None)]


@pytest.mark.parametrize("text", ["$20$15", "$20 $15", "20 € 15 €", "20€ 15€", "€20 €15", "¥20 ¥15", "20元15元"])
def test_neighbours_keep_their_own_marks(text):
    assert [amount.value for amount in find_prices(text)] == [20, 15]


@pytest.mark.parametrize("text", ["$10 – $20", "$10-20", "10 - 20 €", "¥10~20", "10€ à 20€"])
def test_ranges(text):
    (amount,) = find_prices(text)
    assert (amount.value, amount.upper, amount.raw) == (10, 20, text)


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("Was $30 Now $20 You save $10", ["former", "now", "saving"]),
        ("Regular price $30 Sale price $20", ["regular", "now"]),
        ("原价：¥30 促销价：¥20 运费：¥5", ["regular", "now", "shipping"]),
        ("$20 + $5 shipping", [None, "shipping"]),
        ("$20 Shipping: $5", [None, "shipping"]),
        ("Free shipping on orders over $50", ["shipping"]),
        ("or 4 payments of $5", ["instalment"]),
        ("12x de R$ 9,90", ["instalment"]),
        ("From $9/mo", ["instalment"]),
        ("2,49 € (4,98 € / 1 kg)", [None, "unit"]),
        ("ab 20 €", ["from"]),
        ("3999元起", ["from"]),
        ("$5 off", ["saving"]),
    ],
)
def test_cues(text, cues):
    assert [amount.cue for amount in find_prices(text)] == cues


@pytest.mark.parametrize(
    ("value", "amount"),
    [
        ("1299.00", "1299.00"),
        ("1,299.00", "1299.00"),
        ("19,90", "19.90"),
        ("$19.90", "19.90"),
        ("19.989999999999998", "19.99"),
        ("NaN", None),
        ("-1", None),
        ("", None),
    ],
)
def test_read_amount(value, amount):
    assert read_amount(value) == (amount and Decimal(amount))


@pytest.mark.parametrize(
    ("mark", "locale", "code"),
    [
        ("€", None, "EUR"),
        ("R$", None, "BRL"),
        ("cad", None, "CAD"),
        ("$", "es-CL", "CLP"),
        ("$", "en-US", "USD"),
        ("$", "en", None),
        ("$", "en-GB", None),
        ("¥", "zh", "CNY"),
        ("￥", "ja", "JPY"),
        ("¥", "en", None),
        ("元", "zh-TW", "TWD"),
        ("kr", "sv", "SEK"),
        (None, "de-DE", None),
    ],
)
def test_currency_of(mark, locale, code):
    assert currency_of(mark, locale) == code


@pytest.mark.parametrize("text", ["RS0040", "RM0040", "RP2040", "TL494", "USD20X", "25 km", "TOP 10", "AMD 5600"])
def test_codes_and_words_are_no_prices(text):
    assert find_prices(text, "en") == []


@pytest.mark.parametrize(
    ("text", "locale", "value", "code"),
    [
        ("Rp2040", None, "2040", "IDR"),
        ("RM500", None, "500", "MYR"),
        ("CHF120", None, "120", "CHF"),
        ("RS 400", "en-IN", "400", "INR"),
        ("RS400", "en-PK", "400", "PKR"),
        ('149.90 ש"ח', "he", "149.90", "ILS"),
        ("4 500 ֏", None, "4500", "AMD"),
        ("4 500 AMD", "hy-AM", "4500", "AMD"),
        ("25,50 KM", "bs-BA", "25.50", "BAM"),
        ("1 200 сом", "ky-KG", "1200", "KGS"),
        ("₮45,000", "en", "45000", "MNT"),
    ],
)
def test_marks_of_many_countries(text, locale, value, code):
    assert [(str(one.value), currency_of(one.mark, locale)) for one in find_prices(text, locale)] == [(value, code)]


@pytest.mark.parametrize(
    ("mark", "declared", "code"),
    [("$", "DOP", "DOP"), ("$", "NIO", "NIO"), ("£", "GIP", "GIP"), ("Rs", "MUR", "MUR"), (None, "GEL", "GEL"),
     ("€", "USD", "EUR"), (None, "ABC", None)],
)  # fmt: skip
def test_a_declared_currency_is_kept_unless_the_mark_is_anothers(mark, declared, code):
    assert currency_of(mark, "en", declared) == code


def test_rare_currencies_are_read_as_their_countries_write_them():
    for locale, code in [("hy_AM", "AMD"), ("ar_LB", "LBP"), ("km_KH", "KHR"), ("mk_MK", "MKD"), ("es_PY", "PYG")]:
        (amount,) = find_prices(format_currency(1500, code, locale=locale), locale)
        assert (amount.value, currency_of(amount.mark, locale)) == (1500, code)
