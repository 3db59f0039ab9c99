"""Our items under the names and in the formats of zyte-common-items."""

from decimal import Decimal

import pytest
import zyte_common_items as zyte
from hypothesis import given
from hypothesis import strategies as st
from parsel import Selector
from zyte_common_items.serialization import ZCEItemAdapter

from vbspider import ListingItem, NewsItem, PaperItem, ProductItem, ThreadItem
from vbspider.errors import InputError
from vbspider.schema.items import Post
from vbspider.schema.links import Link
from vbspider.schema.types.listing import Entry
from vbspider.schema.types.product import Spec, Variant
from vbspider.zyte import to_zyte

pytestmark = pytest.mark.quick

SITE = "https://shop.example"
PRICED = [Entry(url=f"{SITE}/p/kettle", name="Kettle", price=Decimal("18.00"), currency="GBP")]
DATED = [Entry(url=f"{SITE}/blog/tea", name="On tea", publication_date="2025-03-12")]
PLAIN = [Entry(url=f"{SITE}/kettles", name="Kettles")]


def exported(item):
    """As a feed has it."""
    return ZCEItemAdapter(item).asdict()


def test_a_product():
    item = ProductItem(
        url=f"{SITE}/kettle",
        name="Kettle",
        price=Decimal("1E+3"),
        regular_price=Decimal("1200.50"),
        gtin="4006381333931",
        image=f"{SITE}/b.jpg",
        images=[f"{SITE}/a.jpg", f"{SITE}/b.jpg", "data:image/gif;base64,AA"],
        review_count=3,
        specs=[Spec(name="Weight", value="1 kg")],
        variants=[Variant(name="Red", price=Decimal("0.00")), Variant(name="Blue", availability="OutOfStock")],
        confidence={"page_type": 0.9},
        fetched_at="2026-06-01T14:00:00+02:00",
        incomplete="truncated",
    )
    assert exported(to_zyte(item)) == {
        "url": f"{SITE}/kettle",
        "name": "Kettle",
        "price": "1000",
        "regularPrice": "1200.50",
        "gtin": [{"type": "gtin13", "value": "4006381333931"}],
        "mainImage": {"url": f"{SITE}/b.jpg"},
        "images": [{"url": f"{SITE}/b.jpg"}, {"url": f"{SITE}/a.jpg"}],
        "aggregateRating": {"reviewCount": 3},
        "additionalProperties": [{"name": "Weight", "value": "1 kg"}],
        "variants": [{"name": "Red", "price": "0.00"}, {"name": "Blue", "availability": "OutOfStock"}],
        "metadata": {
            "dateDownloaded": "2026-06-01T12:00:00Z",
            "probability": 0.9,
            "validationMessages": {"incomplete": ["truncated"]},
        },
    }


def test_zytes_rules_for_a_regular_price_and_a_lone_variant():
    product = to_zyte(ProductItem(url=SITE, regular_price=Decimal(5), variants=[Variant(name="Red")]))
    assert (product.regularPrice, product.variants, product.aggregateRating) == (None, [], None)


@pytest.mark.parametrize(
    ("dates", "published"),
    [
        ({"publication_date": "2025-03-12"}, "2025-03-12T00:00:00"),
        ({"publication_date": "2025-03-12", "published_at": "2025-03-12T09:30+08:00"}, "2025-03-12T09:30:00+08:00"),
        ({"modified_at": "2025-03-14T09:05:00+00:00"}, "2025-03-14T09:05:00Z"),
        ({}, None),
    ],
)
def test_an_articles_date(dates, published):
    assert to_zyte(NewsItem(url=SITE, **dates)).datePublished == published


def test_an_articles_html_keeps_its_structure_and_formulas():
    markdown = f"## Cost\n\n$a*b<c*d$\n\n![Gate]({SITE}/gate.png)\n\n| x |\n| --- |\n| one<br>two |"
    article = to_zyte(NewsItem(url=SITE, content_markdown=markdown))
    html = Selector(article.articleBodyHtml)
    assert html.css("article > h2::text, article > p::text, td::text").getall() == ["Cost", "$a*b<c*d$", "one", "two"]
    assert article.images == [zyte.Image(f"{SITE}/gate.png")]


@given(st.lists(st.sampled_from(["$", "$$", "\n\n", "<script>", "<b onclick=x>", "[a](javascript:x)", "`", " ", "a"])))
def test_no_text_becomes_active_html(pieces):
    html = Selector(to_zyte(NewsItem(url=SITE, content_markdown="".join(pieces) + "a")).articleBodyHtml)
    assert not html.css("script, b, a")


def test_a_threads_times_are_in_utc():
    posts = [Post(author="wren", content="Hello", published_at="2025-03-12T07:00:00+08:00")]
    thread = exported(to_zyte(ThreadItem(url=SITE, title="Greetings", posts=posts)))
    assert thread["topic"] == {"name": "Greetings"}
    assert thread["posts"] == [{"url": SITE, "text": "Hello", "datePublished": "2025-03-11T23:00:00Z"}]


def test_a_listing_is_of_products_if_it_has_prices():
    products = exported(to_zyte(ListingItem(url=SITE, entries=PRICED, next_url=f"{SITE}/2")))
    assert (products["products"][0]["price"], products["paginationNext"]) == ("18.00", {"url": f"{SITE}/2"})
    assert exported(to_zyte(ListingItem(url=SITE, entries=DATED)))["articles"][0]["headline"] == "On tea"


@pytest.mark.parametrize(
    ("item", "item_class", "message"),
    [(PaperItem(url=SITE), None, "no type for a PaperItem"), (NewsItem(url=SITE), zyte.Product, "converts to Article")],
)
def test_what_cannot_be_converted_is_named(item, item_class, message):
    with pytest.raises(InputError, match=message):
        to_zyte(item, item_class)


def paths(requests):
    return [one.url.removeprefix(SITE) for one in requests]


@pytest.mark.parametrize(
    ("entries", "next_url", "items", "categories"),
    [
        (PRICED, None, ["/p/kettle"], []),
        (DATED, f"{SITE}/c/tea?page=2", [], []),
        (PLAIN, f"{SITE}/c/tea?page=2", ["/kettles"], []),
        (PLAIN, None, ["/kettles"], ["/kettles"]),
        ([Entry(url="https://other.example/kettle", price=Decimal(1))], None, [], []),
    ],
)
def test_which_entries_lead_to_products(entries, next_url, items, categories):
    navigation = to_zyte(ListingItem(url=f"{SITE}/c/tea", entries=entries, next_url=next_url), zyte.ProductNavigation)
    assert (paths(navigation.items), paths(navigation.subCategories)) == (items, categories)
    assert bool(navigation.nextPage) == bool(items and next_url)


def test_a_category_leads_down_and_a_home_page_everywhere():
    menu = [Link(SITE + path, 0.1) for path in ("/", "/c/tea/green", "/c/coffee", "/cart", "/login?next=/", "/a.pdf")]
    links = [*menu, Link(f"{SITE}/c/herbal", 0.45), Link(f"{SITE}/c/tea?sort=1", 0.45), Link(PRICED[0].url, 0.9)]

    def categories(path):
        listing = ListingItem(url=SITE + path, entries=PRICED)
        return paths(to_zyte(listing, zyte.ProductNavigation, links=links).subCategories)

    assert categories("/c/tea") == ["/c/tea/green", "/c/herbal"]
    assert categories("/")[:3] == ["/c/tea/green", "/c/coffee", "/c/herbal"]
    assert not {"/cart", "/login?next=/", "/a.pdf", "/p/kettle"} & set(categories("/"))
