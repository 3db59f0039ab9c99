"""What makes an item changed, night after night, without a crawl."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vbspider.analysis import SiteFit
from vbspider.errors import InputError
from vbspider.incremental.comparison import Comparison, read_watch
from vbspider.incremental.records import DAY, PageRecord
from vbspider.incremental.revisits import Revisits
from vbspider.schema.items import Post
from vbspider.schema.types.news import NewsItem
from vbspider.schema.types.product import ProductItem, Variant
from vbspider.schema.types.thread import ThreadItem

URL = "https://site.example/page"
PICTURES = ["https://img1.site.example/a.jpg?token=1", "https://img1.site.example/b.jpg"]
POT = ProductItem(url=URL, name="Pot", price=Decimal("49.00"), availability="InStock", content="Seen lately: a pan")
POT.image, POT.images, POT.variants = PICTURES[0], PICTURES, [Variant(name="Red"), Variant(name="Blue")]
STORY = NewsItem(url=URL, title="Quay", content="The quay will be rebuilt.", publication_date="2025-03-12")
POSTS = [Post(author="ann", content="It creaks."), Post(author="bo", content="Grease it.")]
THREAD = ThreadItem(url=URL, title="Creak", posts=POSTS, content="It creaks.\nGrease it.", description="3 views")


class Nights:
    """One page's record, kept as the pipeline keeps it."""

    def __init__(self, first):
        self.record = None
        self._keep(Comparison(first, None), exported=True)

    def __call__(self, item, watch=()):
        """The changed fields, or None if the item is unchanged."""
        comparison = Comparison(item, self.record)
        difference = comparison.difference(read_watch(watch))
        self._keep(comparison, exported=difference.changed)
        return difference.fields if difference.changed else None

    def _keep(self, comparison, exported):
        record = PageRecord(URL, "site.example", "item")
        comparison.remember(record, exported=exported)
        self.record = PageRecord.loads(record.dumps())


@pytest.mark.parametrize(
    ("item", "edit", "expected"),
    [
        (POT, {"price": Decimal(39)}, ["price"]),
        (POT, {"price": None, "availability": "OutOfStock"}, ["price", "availability"]),
        (POT, {"image": "https://site.example/c.jpg", "images": []}, ["image", "images"]),
        (POT, {"rating": 4.5, "rating_scale": 5.0, "review_count": 13, "breadcrumbs": ["Kitchen"]}, None),
        (STORY, {"keywords": ["quay"], "breadcrumbs": ["Local"]}, None),
        (POT, {"price": Decimal(49), "content": "Seen lately: a lid"}, None),
        (POT, {"image": PICTURES[1], "images": PICTURES[::-1], "variants": POT.variants[::-1]}, None),
        (POT, {"images": ["https://img2.site.example/(S(ab12))/a.jpg?token=2", PICTURES[1] + ";jsessionid=3"]}, None),
        (STORY, {"content": "The quay will not be rebuilt.", "title": "No quay"}, ["content", "title"]),
        (STORY, {"publication_date": "2025-03-13"}, ["publication_date"]),
        (STORY, {"publication_date": "2025-03-13", "raw": {"publication_date": "2 days ago"}}, None),
        (STORY, {"modified_at": "2026-01-01", "site_name": "Another", "canonical_url": URL + "?s=1"}, None),
        (THREAD, {"posts": POSTS[::-1], "content": "Grease it.\nIt creaks.", "description": "9 views"}, None),
        (THREAD, {"posts": [*POSTS, Post(author="ann", content="Thanks")]}, ["posts"]),
        (THREAD, {"incomplete": "page_limit"}, ["incomplete"]),
    ],
)
def test_an_edit_is_told_once(item, edit, expected):
    night = Nights(item)
    assert night(replace(item, **edit)) == expected
    assert night(replace(item, **edit)) is None


@pytest.mark.parametrize(
    ("language", "before", "after", "edited"),
    [
        ("en", "1,234 views", "1.3k views", False),
        ("en", "Views: 9 | Likes: 2", "Views: 10 | Likes: 3", False),
        ("en", "Last edited an hour ago", "Last edited 3 days ago", False),
        ("zh", "来源：本站 浏览次数：12", "来源：本站 浏览次数：1.2万", False),
        ("zh", "5分钟前 阅读(7)", "2小时前 阅读(80)", False),
        ("de", "vor 3 Stunden, 12 Aufrufe", "vor 2 Tagen, 99 Aufrufe", False),
        ("en", "12 dead", "13 dead", True),
        ("en", "12 reviews", "13 reviews", True),
        ("en", "Opens on 3 March 2025", "Opens on 4 March 2025", True),
        ("en", "It had 2 views" + ", they said" * 8, "It had 3 views" + ", they said" * 8, True),
    ],
)
def test_counters_and_relative_times_are_no_edits(language, before, after, edited):
    first, second = (replace(STORY, language=language, content=f"{line}\n{STORY.content}") for line in (before, after))
    assert Nights(first)(second) == (["content"] if edited else None)


def test_a_picture_that_a_script_serves_is_known_by_its_query():
    night = Nights(replace(STORY, image="https://site.example/resize?url=%2Fa.jpg%3Fv%3D1&sig=1"))
    assert night(replace(STORY, image="https://site.example/resize?url=%2Fa.jpg%3Fv%3D2&sig=2")) is None
    assert night(replace(STORY, image="https://site.example/resize?url=%2Fb.jpg&sig=2")) == ["image"]


def test_only_watched_fields_count_and_all_are_named():
    night, renamed = Nights(POT), replace(POT, name="Round pot", content="Another strip")
    assert night(renamed, ["price"]) is None
    assert night(renamed) is None
    assert night(renamed, ["content", "name"]) is None
    assert night(replace(renamed, price=Decimal(1)), [" Price", ""]) == ["name", "price"]


def test_a_new_field_changes_nothing_until_it_changes():
    @dataclass(kw_only=True)
    class RatedItem(ProductItem):
        stars: int | None = None

    night, rated = Nights(POT), RatedItem(**vars(POT))
    for stars, expected in ((4, None), (4, None), (5, ["stars"])):
        rated.stars = stars
        assert night(rated) == expected


@given(st.lists(st.tuples(st.sampled_from("12"), st.sampled_from("ab"), st.sampled_from([(), ["price"], ["name"]]))))
def test_nothing_is_changed_unless_the_page_was(nights):
    night, last = Nights(POT), POT
    for price, name, watch in nights:
        item = replace(POT, price=Decimal(price), name=name)
        assert night(item, watch) is None or item != last
        last = item


def test_a_withheld_price_is_no_change_and_is_not_forgotten():
    night, failed = Nights(POT), replace(POT, price=None, availability=None, incomplete="failed_request")
    assert night(failed) is None
    assert night(POT) is None
    assert night(replace(failed, name="Round pot")) == ["name", "price", "availability"]
    assert night.record.price == "49.00"
    assert night(replace(POT, name="Round pot")) == ["price", "availability"]


@pytest.mark.parametrize(
    ("item", "edit", "lesser"),
    [
        (POT, {"price": None}, True),
        (POT, {"availability": None, "incomplete": "failed_request"}, True),
        (POT, {"price": None, "availability": "OutOfStock"}, False),
        (POT, {"content": None, "variants": []}, False),
        (STORY, {"content": "The quay", "incomplete": "truncated"}, True),
        (STORY, {"content": "The quay"}, False),
        (THREAD, {"posts": POSTS[:1], "incomplete": "scroll_limit"}, True),
        (THREAD, {"posts": POSTS * 2, "incomplete": "scroll_limit"}, False),
    ],
)
def test_a_fault_is_told_from_an_edit(item, edit, lesser):
    assert Comparison(replace(item, **edit), Nights(item).record).has_lost_something(0) == lesser


@pytest.mark.parametrize(("name", "advice"), [("prise", "did you mean price"), ("fetched_at", "choose from abstract")])
def test_an_unknown_field_cannot_be_watched(name, advice):
    with pytest.raises(InputError, match=f"VB_WATCH names '{name}'.*{advice}"):
        read_watch(["name", name])


@pytest.mark.parametrize(("name", "detected"), [("Pot", "product"), ("Cookware", "listing")])
def test_a_known_product_that_has_sold_out_is_no_listing(name, detected):
    record, item = Nights(POT).record, replace(POT, name=name, price=None, availability="OutOfStock")
    state, removals = SimpleNamespace(get={URL: record}.get), SimpleNamespace(read=lambda url, analysis: None)
    analysis = SimpleNamespace(item=item, detected="listing")
    Revisits(state, removals, too_old=bool).read(URL, analysis)
    assert analysis.detected == detected


MIDNIGHT = datetime(2025, 3, 12, tzinfo=UTC).timestamp()
FETCHED = MIDNIGHT + 40_001


@pytest.mark.parametrize(
    ("known", "lastmod", "days_later", "fetch"),
    [
        ({}, FETCHED + 9, 1, True),
        ({}, FETCHED - 9, 1, False),
        ({"lastmod": MIDNIGHT}, MIDNIGHT, 1, True),  # a date without a time
        ({}, MIDNIGHT - 8 * 3600, 1, True),  # the same in Beijing
        ({}, MIDNIGHT - 2 * DAY, 1, False),
        ({"lastmod": MIDNIGHT + 7}, FETCHED - 4 * 3600, 1, True),  # New York's time, without its zone
        ({"fruitless_fetches": 3}, FETCHED + 9, 1, True),
        ({"fruitless_fetches": 6}, FETCHED + 9, 1, False),
        ({"fruitless_fetches": 600}, FETCHED + 9, 31, True),
    ],
)
def test_which_dates_of_a_sitemap_call_for_a_fetch(known, lastmod, days_later, fetch):
    record = PageRecord(URL, "site.example", "item", checked=FETCHED, **known)
    assert record.may_have_changed(lastmod, FETCHED + days_later * DAY) == fetch


@pytest.mark.parametrize("chooses", [False, True])
def test_variants_that_are_chosen_for_the_first_time_after_an_upgrade_are_no_change(chooses):
    priced = replace(POT, variants=[replace(one, price=Decimal("49.00")) for one in POT.variants])
    comparison = Comparison(priced, replace(Nights(POT).record, chooses=chooses))
    comparison.adopt_chosen_variants()
    assert comparison.difference(frozenset()).changed == chooses


@pytest.mark.parametrize(("wording", "is_change"), [(1, False), (2, True)])
def test_a_field_that_is_mended_in_another_way_is_a_change_only_if_the_page_is_edited(wording, is_change):
    def comparison(title, known, version, wording):
        site = SiteFit(0, version, wording, alone=NewsItem(url="u", title="Town news"))
        return Comparison(NewsItem(url="u", title=title), known, site=site)

    record = PageRecord("u", "site", "item")
    comparison("Ferry", None, 1, 1).remember(record, exported=True)
    assert comparison("Ferry is sold", record, 2, wording).difference(frozenset()).changed == is_change
