"""How a listing's entries are scored."""

from decimal import Decimal

import pytest

from vbspider.datasets.measures import score, tally_page


def test_entries_pair_by_address_or_name_and_pages_count_alike():
    labels = [
        {"name": "Red kettle", "url": "https://a.example/caf%C3%A9/", "price": "20"},
        {"name": "Blue pan with a lid", "price": None},
        {"name": "Sieve", "url": "https://a.example/sieve", "price": "3"},
    ]
    found = [
        {"name": "Sale", "url": "http://a.example/café#top", "price": "20.00"},
        {"name": "Blue pan with lid", "url": "https://a.example/pan", "price": "9.00"},
    ]
    scores = score(
        [tally_page({"entries": labels}, None, {"entries": found}), tally_page({"entries": labels}, None, {})]
    )
    assert {name: one.f1 for name, one in scores.items()} == pytest.approx(
        {"entries": 0.4, "entry_name": 0.5, "entry_price": 2 / 3, "entry_url": 1}
    )


def test_a_free_product_has_a_price():
    assert score([tally_page({"price": ["0"]}, None, {"price": Decimal("0.00")})])["price"].f1 == 1
