"""The scoring of the bench of real engines, and its guard against outside requests. No engine is needed."""

import pytest

from benchmarks.engines.front import FrontServer
from benchmarks.engines.scoring import is_right, score_listings, score_night

SITE = "http://127.0.0.1:8000"
EXPECTED = {
    "/pot/": {"name": "Pot", "price": "24.00", "regular_price": None},
    "/crème/": {"name": "Crème", "price": None, "regular_price": None},
    "/pan/": {"name": "Pan", "price": "9.50", "regular_price": None},
}


def item(path, change="new", **fields):
    return {"url": SITE + path, "change": change, **fields}


def faults(score):
    return sorted((fault.kind, fault.address.removeprefix(SITE), fault.field) for fault in score.faults)


def test_first_night_tells_each_kind_of_fault():
    items = [
        item("/pot/?from=strip", name="Pot", price="1.00"),
        item("/pot/", name="Pot", price="24.0"),
        item("/pot/reviews/", name="Reviews"),
        item("/cr%C3%A8me/index.html", name="Crème", price="9.50"),
    ]
    score = score_night(items, EXPECTED)
    assert faults(score) == [
        ("duplicate", "/pot/?from=strip", ""),
        ("field", "/cr%C3%A8me/index.html", "price"),
        ("junk", "/pot/reviews/", ""),
        ("missing", "/pan/", ""),
    ]
    assert (score.found, score.due, score.fields, score.share_right) == (2, 3, 4, 0.75)


def test_a_thing_found_only_under_a_permalink_has_a_wrong_url():
    score = score_night([item("/t/1/?post=4", title="Oars")], {"/t/1/": {"title": "Oars"}})
    assert (score.found, faults(score)) == (1, [("field", "/t/1/?post=4", "url")])


def test_second_night_wants_exactly_the_edits():
    changes = {"/pot/": "changed", "/lamp/": "gone"}
    exact = [item("/pot/", "changed", name="Pot", price="24.00"), item("/lamp/", "gone")]
    assert faults(score_night(exact, EXPECTED, changes)) == []
    assert faults(score_night([item("/pot/", "new"), item("/pan/", "changed")], EXPECTED, changes)) == [
        ("change", "/pan/", ""),
        ("change", "/pot/", ""),
        ("missing", "/lamp/", ""),
    ]


def test_posts_are_compared_in_order():
    expected = {"/t/": {"posts.author": ["ann", "bo"], "posts.content": ["Why?", "Because."]}}
    posts = [{"author": "bo", "content": "Why?"}, {"author": "ann", "content": "Because."}]
    assert faults(score_night([item("/t/", posts=posts)], expected)) == [("field", "/t/", "posts.author")]


@pytest.mark.parametrize(
    ("name", "wanted", "got", "right"),
    [
        ("name", "Chef's Knife", "Chef’s  Knife", True),
        ("name", "Chef's Knife", "Chef's Knife | Shop", False),
        ("authors", ["Ann Lee"], ["Ann Lee", "Admin"], False),
        ("content", "a b c d e f g h i j", "a b c d e\nf g h i j share", True),
        ("content", "a b c d e f g h i j", "f g h i j a b c d e", False),
        ("content", "新桥今天正式通车了", "新桥今天正式通车了。完", True),
        ("content", "新桥今天正式通车了", "新桥今天", False),
    ],
)
def test_is_right(name, wanted, got, right):
    assert is_right(name, wanted, got) is right


def test_outside_addresses_stay_on_this_machine():
    page = rb"""<script src="//cdn.example/a.js"></script> url(https://fonts.example/f) "https:\/\/s.example\/e"
        <a href="http://bench.invalid/x"> itemtype="https://schema.org/Product" """
    with FrontServer() as front:
        local = front.localise(page).decode()
    outside = f"http://localhost:{front.server_port}"
    for address in f"{outside}/cdn.example/a.js", f"{outside}/fonts.example/f", f"{outside}/s.example":
        assert address in local
    assert f'"{front.origin}/x"' in local
    assert "https://schema.org/Product" in local


def test_listings_are_scored_by_the_edits_that_their_entries_show():
    now = {"/pot/": EXPECTED["/pot/"] | {"price": "20.00"}, "/crème/": EXPECTED["/crème/"]}
    entries = [item("/pot/", "changed", name="Pot", price="20.00"), item("/crème/", "unchanged")]
    score = score_listings([item("/kitchen/", "changed", entries=entries)], now, EXPECTED, ["/kitchen/", "/pot/"])
    assert faults(score) == [("missing", "/pan/", ""), ("request", "/pot/", "")]
    assert (score.found, score.due) == (1, 2)
