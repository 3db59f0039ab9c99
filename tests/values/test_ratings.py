"""Ratings, counts of reviews, trails and properties, as text and metadata give them."""

import json

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from vbspider.values.declared import read_declared
from vbspider.values.ratings import find_figures


def declared(*nodes, **head):
    return read_declared({"title": "Kettle", "jsonld": [json.dumps(nodes)], **head}, "https://shop.example/kettle")


@pytest.mark.parametrize(
    ("text", "mean", "scale"),
    [
        ("Rated 4.76 out of 5", 4.76, 5),
        ("4,6 von 5 Sternen", 4.6, 5),
        ("8.7/10", 8.7, 10),
        ("4 stars out of 5.0", 4, 5),
        ("5つ星のうち4.3", 4.3, 5),
        ("商品评分：４.８分", 4.8, None),
    ],
)
def test_a_mean_is_read_with_its_scale(text, mean, scale):
    last = list(find_figures(text))[-1]
    assert (last.mean, last.scale) == (mean, scale)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("1,113 ratings", 1113),
        ("1 204 отзыва", 1204),
        ("2.3k reviews", 2300),
        ("累计评价 2万+", 20000),
        ("36人评价", 36),
    ],
)
def test_a_count_is_read_with_the_words_that_name_it(text, count):
    (figure,) = find_figures(text)
    assert figure.total == count
    assert any(figure.signs[name] for name in ("reviews_after", "reviews_before", "votes_after"))


@pytest.mark.parametrize("text", ["4.5 cm", "£4.50", "好评率4.5%", "4/5/2024", "0.0 out of 5", "7.5 out of 5"])
def test_measures_prices_dates_and_impossible_means_are_no_rating(text):
    assert [one.mean for one in find_figures(text) if one.mean] == []


def test_numbers_that_touch_are_parted_at_the_cuts():
    assert [(one.mean, one.total) for one in find_figures("4.4159 Reviews", [3])] == [(4.4, None), (None, 159)]


@seed(14)
@given(st.text("0123456789.,/ +kw万()５٤²out f星", max_size=40))
def test_any_text_gives_figures_that_lie_in_it(text):
    for one in find_figures(text):
        assert 0 <= one.start < one.end <= len(text)
        assert one.mean is None or 1 <= one.mean <= (one.scale or 10)


def test_the_declared_rating_is_the_products_and_not_a_reviews_or_the_shops():
    mean = {"ratingValue": "4,5", "bestRating": 5, "reviewCount": "1,204", "ratingCount": 1500}
    product = {"@type": "Product", "name": "Kettle", "review": {"reviewRating": {"ratingValue": 1}}}
    shop = {"@type": "AggregateRating", "ratingValue": 4.9, "itemReviewed": {"@type": "Organization"}}
    found = declared(shop, product | {"aggregateRating": mean})
    names = ("rating", "rating_scale", "review_count", "rating_count")
    assert [found.first(name) for name in names] == ["4.5", "5", "1204", "1500"]
    assert declared(shop, product).first("rating") is None


def test_a_declared_zero_is_no_rating():
    found = declared({"@type": "Product", "aggregateRating": {"ratingValue": "0.0", "reviewCount": 0}})
    assert (found.first("rating"), found.first("review_count")) == (None, None)


def test_a_trail_is_in_the_order_of_its_positions():
    steps = [
        {"position": 2, "item": {"@id": "/pots", "name": "Pots &amp; pans"}},
        {"position": "1", "name": "Home", "item": "/"},
        {"position": 3, "name": "Kettle"},
    ]
    page = {"@type": "WebPage", "breadcrumb": {"@type": "BreadcrumbList", "itemListElement": steps}}
    assert declared(page).trails == [[("Home", "/"), ("Pots & pans", "/pots"), ("Kettle", "")]]


def test_additional_properties_keep_their_units():
    properties = [{"name": "Volume", "value": 1.7, "unitText": "l"}, {"name": "Lid"}, {"value": "Steel"}]
    assert declared({"@type": "Product", "additionalProperty": properties}).properties == [("Volume", "1.7 l")]


JSON = st.recursive(
    st.none() | st.integers(-5, 10**12) | st.text("1/a²", max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["name", "item", "position", "@id", "url", "value", "ratingValue"]), inner)
    ),
    max_leaves=8,
)


@seed(14)
@given(JSON)
def test_metadata_of_any_shape_gives_only_text(value):
    product = {"@type": "Product", "aggregateRating": value, "additionalProperty": value}
    found = declared(product, {"@type": "BreadcrumbList", "itemListElement": value})
    texts = [text for pair in (*found.properties, *(step for trail in found.trails for step in trail)) for text in pair]
    assert all(isinstance(text, str) for text in texts)
    assert float(found.first("rating") or 1) > 0
