from decimal import Decimal

import pytest

from vbspider.values.notation import Notation
from vbspider.values.prices import currency_of, find_prices, label_cue, read_amount


@pytest.mark.parametrize(
    ("text", "notation", "value"),
    [
        ("£1.245", Notation("en-GB"), "1.245"),
        ("£1,245", Notation("en-GB"), "1245"),
        ("£1.245", Notation("de"), "1245"),
        ("$1.245", Notation("en"), "1.245"),
        ("$12.990", Notation("en"), "12990"),
        ("$12.990", Notation("en-US", "CLP"), "12990"),
        ("$1,299", Notation("es"), "1299"),
        ("$1.299", Notation("es-AR"), "1299"),
        ("¥1.245", Notation("zh"), "1.245"),
        ("¥1.245", Notation("ja"), "1245"),
        ("1.245 €", Notation("de"), "1245"),
        ("1,759 €", Notation("de"), "1.759"),
        ("€1,245", Notation("de"), "1245"),
        ("€1.245", Notation("en"), "1245"),
        ("1,299 ₽", Notation("ru"), "1299"),
        ("Rp 15.000", Notation("en"), "15000"),
        ("45,500 TND", Notation("en"), "45.5"),
        ("45,500 DT", Notation("fr-TN"), "45.5"),
        ("1 245,500 DT", Notation("fr", "TND"), "1245.5"),
        ("45,500 DT", Notation("fr"), "45.5"),
        ("KD 4.500", Notation("en"), "4.5"),
        ("KWD 1,250", Notation("en"), "1250"),
        ("KD 1,250.500", Notation("en-KW"), "1250.5"),
        ("٤٥٫٥٠٠ د.ك", Notation("ar"), "45.5"),
        ("£1.245", Notation("en-GB", declared=["1245.00"]), "1245"),
        ("1,245 zł", Notation("pl", declared=["1.245"]), "1.245"),
        ("1.245 €", Notation("de", declared=["1.245"]), "1245"),
        ("€1.245", Notation("en", texts=["€0.985 from 100"]), "1.245"),
        ("1,245 €", Notation("de", texts=["Versand 4.90 €"]), "1245"),
    ],
)
def test_three_digits_after_a_separator(text, notation, value):
    assert [amount.value for amount in find_prices(text, notation)] == [Decimal(value)]


@pytest.mark.parametrize(
    ("declared", "notation", "value"),
    [
        ("1.245", Notation("de", "EUR", texts=["1.245 €"]), "1245"),
        ("1.245", Notation("de", "EUR", texts=["1,25 €"]), "1.245"),
        ("12.990", Notation("es", "CLP"), "12990"),
        ("500.000", Notation("ja", "JPY"), "500"),
        ("45,500", Notation("fr", "TND"), "45.5"),
    ],
)
def test_a_declared_amount_may_be_a_copy_of_the_shown_one(declared, notation, value):
    assert read_amount(declared, notation) == Decimal(value)


@pytest.mark.parametrize(
    ("text", "locale", "value", "currency"),
    [
        ("89¢", "en-US", "0.89", "USD"),
        ("Now 0.99¢ each", "en-CA", "0.99", "CAD"),
        ("Only 50p each", "en-GB", "0.50", "GBP"),
        ("7.5p", "en", "0.075", "GBP"),
        ("95c", "en-AU", "0.95", "AUD"),
        ("nur 99 Cent", "de", "0.99", "EUR"),
        ("5角", "zh", "0.5", "CNY"),
        ("售价：3元5角", "zh", "3.5", "CNY"),
        ("5毛8分", "zh", "0.58", "CNY"),
        ("9块9包邮", "zh", "9.9", "CNY"),
        ("3元零5分", "zh", "3.05", "CNY"),
        ("8分钱", "zh", "0.08", "CNY"),
        ("12 руб. 50 коп.", "ru", "12.5", "RUB"),
        ("10元3件", "zh", "10", "CNY"),
    ],
)
def test_small_units(text, locale, value, currency):
    (amount,) = find_prices(text, locale)
    assert (amount.value, currency_of(amount.mark, locale)) == (Decimal(value), currency)


@pytest.mark.parametrize(
    "text", ["1080p", "Wash at 30C", "60 ct", "4.9分", "5分", "6角螺丝", "3块电池", "30分钟", "le 5 mai"]
)
@pytest.mark.parametrize("locale", ["en-GB", "en-AU", "zh", "fr-EG"])
def test_units_that_are_not_money(text, locale):
    assert find_prices(text, locale) == []


@pytest.mark.parametrize(
    ("mark", "locale", "declared", "code"),
    [
        ("£", "en", "EGP", "EGP"),
        ("£", "ar-EG", None, "EGP"),
        ("£", "en-US", None, "GBP"),
        ("£", "en", "USD", "GBP"),
        ("C$", "es-NI", None, "NIO"),
        ("¢", "en", "CAD", "CAD"),
        (",-", "nb", "NOK", "NOK"),
    ],
)
def test_a_shared_mark(mark, locale, declared, code):
    assert currency_of(mark, locale, declared) == code


def test_members_cues():
    texts = ["Member price $8 Non-member price $10", "$8 for members, $10 non-members", "会员价：¥8 非会员价：¥10"]
    assert [[one.cue for one in find_prices(text)] for text in texts] == [["member", "now"]] * 3
    assert [label_cue(text) for text in ("PLUS价：", "市场价", "Become a member today")] == ["member", "former", None]
