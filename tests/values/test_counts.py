import pytest

from vbspider.values.availability import read_availability
from vbspider.values.counts import Count, is_buy_button, read_sales, read_stock


@pytest.mark.parametrize(
    ("text", "sold", "left"),
    [
        ("已售 5000+", 5000, None),
        ("月销 1.2万+", 12000, None),
        ("2000+人付款", 2000, None),
        ("评价 200 已售 5000 库存 56 件", 5000, 56),
        ("2.3k sold", 2300, None),
        ("1,204 sold 30 available", 1204, 30),
        ("30 available / 12 sold", 12, 30),
        ("+5 mil vendidos", 5000, None),
        ("Only 3 left", None, 3),
        ("Nur noch 3 Stück auf Lager", None, 3),
        ("Stock: 12", None, 12),
        ("In stock 2-3 days", None, None),
        ("Available 24 hours", None, None),
        ("$20 Sold out", None, None),
        ("Size 8 sold out", None, None),
        ("3 days left", None, None),
    ],
)
def test_counts(text, sold, left):
    assert [count and count.value for count in (read_sales(text), read_stock(text))] == [sold, left]


def test_a_count_keeps_the_pages_words():
    assert read_sales("好评 98% 已售 5000+") == Count(5000, "已售 5000+")


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("In stock", "InStock"),
        ("Availability: Available", "InStock"),
        ("Only 3 left", "InStock"),
        ("现货", "InStock"),
        ("Not in stock", "OutOfStock"),
        ("0 in stock", "OutOfStock"),
        ("Email me when back in stock", "OutOfStock"),
        ("Derzeit nicht lieferbar", "OutOfStock"),
        ("该商品已下架", "OutOfStock"),
        ("Нет в наличии", "OutOfStock"),
        ("Available in red", None),
        ("Made in Stockholm", None),
    ],
)
def test_availability(text, state):
    assert read_availability(text) == state


@pytest.mark.parametrize(
    "text", ["ADD TO CART", "Add to bag – $20", "Buy", "加入购物车", "In den Warenkorb", "В корзину"]
)
def test_buy_buttons(text):
    assert is_buy_button(text)


@pytest.mark.parametrize("text", ["", "Cart", "Add to wishlist", "Where to buy", "Buy now, pay later", "购买须知"])
def test_other_buttons(text):
    assert not is_buy_button(text)
