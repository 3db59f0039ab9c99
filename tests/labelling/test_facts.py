"""A page's facts are its own: not a neighbour's, a member's, the site's or a later entry's."""

import json
from decimal import Decimal

import pytest

from vbspider.analysis import Options, analyse

MENU = "<nav><a href=/>Home</a> <a href=/all>All</a></nav>"
ABOUT = "<h2>Description</h2><p>Two hundred species of the uplands, each with a photograph, a map and notes.</p>"
STORY = "".join(
    f"<p>{sentence}</p>"
    for sentence in (
        "The old swing bridge will close for repairs next month, the county engineer told councillors on Monday.",
        "Divers found that two of its timber piles had rotted through, and that a third had shifted in the floods.",
        "Traffic will be sent round by the coast road, which adds about twenty minutes to the journey into town.",
    )
)


@pytest.fixture
def read(render):
    def item(body, page_type="product", head="", lang="en-GB", title="Guide to Lichens | Fell Books"):
        html = f"<!doctype html><html lang={lang}><title>{title}</title>{head}<body>{MENU}{body}"
        return analyse(render(html, "https://site.example/p/9"), Options(page_type)).item

    return item


def product(facts, name="Guide to Lichens"):
    return f"<article><h1>{name}</h1>{facts}{ABOUT}</article>"


def declare(*nodes):
    return f'<script type="application/ld+json">{json.dumps(nodes)}</script>'


FACTS = """<p class=price>£{n}.99</p><p class=instock>In stock</p><p>SKU: MO-10{n}</p><p>Brand: Fern</p>
    <button>Add to basket</button>"""
PICTURE = "<img src=/i/{n}.jpg width=200 height=200>"
CARDS = {
    "list": "<li><h3><a href=/p/{n}>Mosses {n}</a></h3>" + FACTS + "</li>",
    "one link": "<a href='/p/{n}' style=display:block>" + PICTURE + "<div>Mosses {n}</div>" + FACTS + "</a>",
    "picture link": "<div><a href=/p/{n}>" + PICTURE + "</a><div>Mosses {n}</div>" + FACTS + "</div>",
    "no box": "<h3><a href='/item?id={n}'>Mosses {n}</a></h3>" + FACTS,
    "terms": "<dl><dt><a href=/p/{n}>Mosses {n}</a><dd>£{n}.99<dd>In stock</dl>",
    "line": "<p><a href=/p/{n}>Mosses {n}</a> £{n}.99</p>",
    "link below": "<div><h3>Mosses {n}</h3><p class=price>£{n}.99</p><a href=/p/{n}>View</a></div>",
    "microdata": "<div itemscope itemtype=https://schema.org/Product>"
    "<h3 itemprop=name><a href=/p/{n}>Mosses {n}</a></h3>"
    "<p itemprop=offers itemscope itemtype=https://schema.org/Offer><span itemprop=price content={n}.99>£{n}.99</span>"
    "<link itemprop=availability href=https://schema.org/InStock></p></div>",
}


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("card", CARDS)
def test_a_strip_of_other_products_gives_no_fact(read, card, count):
    strip = "".join(CARDS[card].format(n=n) for n in range(1, count + 1))
    item = read(product("") + f"<h2>Others looked at</h2><div>{strip}</div>")
    assert item.name == "Guide to Lichens"
    assert [item.price, item.availability, item.sku, item.brand, item.image] == [None] * 5
    assert "Mosses" not in item.description


def test_cards_inside_the_products_own_scope(read):
    card = "<li><h3><a href=/p/{n}>Mosses {n}</a></h3><p itemprop=price>£{n}.99</p>"
    card += "<meta itemprop=availability content=InStock>"
    strip = "<h2>Related</h2><ul>" + "".join(card.format(n=n) for n in (1, 2)) + "</ul>"
    item = read(f"<main itemscope itemtype=https://schema.org/Product>{product('')}{strip}</main>")
    assert (item.price, item.availability) == (None, None)


def test_the_baskets_total_is_not_the_price(read):
    assert read("<a href=/basket>Basket: £34.00</a>" + product("<p>Sold out</p>")).price is None


def test_the_offer_and_the_order_form_stay_out_of_the_description(read):
    offer = "<p><s>£30.00</s> £15.00 (-50%)</p><p>Quantity</p><button>Add to basket</button>"
    item = read(f"<h1>Guide to Lichens</h1><div class=description>{STORY}{offer}</div>")
    assert (item.price, item.regular_price) == (Decimal("15.00"), Decimal("30.00"))
    assert item.description.endswith("journey into town.")


def test_links_beside_the_products_own_price_make_no_card(read):
    box = """<div><h2><a href=/makers/fern>Fern Press</a></h2><p class=price>£24.00</p><a href=/postage>plus postage</a>
        <button>Add to basket</button></div>"""
    item = read(product(box))
    assert (item.price, item.availability) == (Decimal("24.00"), "InStock")


@pytest.mark.parametrize(
    ("facts", "state"),
    [
        ("<p>¡Pronto volverá a estar en stock!</p>", "OutOfStock"),
        ("<button>到货通知</button>", "OutOfStock"),
        ("<p>预计下周有货</p>", "OutOfStock"),
        ("<p>Almost sold out</p><button>Add to basket</button>", "InStock"),
        ("<input type=number value=1><button>Setja í körfu</button>", "InStock"),
        ("<button disabled>Add to basket</button>", None),
        ("", None),
    ],
)
def test_availability(read, facts, state):
    assert read(product(f"<p class=price>£24.00</p>{facts}")).availability == state


@pytest.mark.parametrize(
    ("prices", "price"),
    [
        ("<p class=price style=font-size:30px>Member price £8.00</p><p>Regular price £10.00</p>", "10.00"),
        ("<dl><dt>会员价<dd class=price>¥8.00<dt>售价<dd>¥10.00</dl>", "10.00"),
        ("<div><b class=price>£8.00</b><p>Clubcard Price</p></div><p>£10.00</p>", "10.00"),
        ("<p><span class=price-member>£8.00</span> <span>£10.00</span></p>", "10.00"),
        ("<p>市场价：¥10.00</p><p class=price>会员价：¥8.00</p>", "8.00"),
    ],
)
def test_a_members_price_gives_way_to_a_public_one(read, prices, price):
    assert str(read(product(prices + "<button>Add to basket</button>")).price) == price


def test_the_declared_amount_and_currency_settle_the_shown_ones(read):
    head = declare({"@type": "Product", "name": "Guide to Lichens", "offers": {"price": 1245, "priceCurrency": "EGP"}})
    item = read(product("<p class=price>£1.245</p><button>Add to basket</button>"), head=head)
    assert (item.price, item.currency) == (Decimal("1245.00"), "EGP")


@pytest.mark.parametrize(
    ("site", "byline", "authors"),
    [
        ("Harbour Courier", "", []),
        ("Harbour Courier", "<p>By Ann Lee</p>", ["Ann Lee"]),
        ("滨海在线", "", []),
        ("Ann Lee", "<p>By Ann Lee</p>", ["Ann Lee"]),
    ],
)
def test_the_site_is_not_the_author(read, site, byline, authors):
    author = {"@type": "Organization", "name": site}
    head = f'<meta name=author content="{site}">' + declare(
        {"@type": "NewsArticle", "author": author, "publisher": author}
    )
    body = f"<article><h1>Bridge to close</h1>{byline}{STORY}</article>"
    assert read(body, "news", head, title=f"Bridge to close | {site}").authors == authors


def test_a_site_that_bears_its_writers_name(read):
    head = '<meta name=author content="Ines Carver"><meta property=og:site_name content="Ines Carver">'
    head += declare({"@type": "BlogPosting", "author": "Ines Carver", "datePublished": "2025-03-17"})
    body = f"<article><h1>Bridge to close</h1>{STORY}</article>"
    assert read(body, "news", head, title="Bridge to close | Ines Carver").authors == ["Ines Carver"]


@pytest.mark.parametrize(
    ("dateline", "head", "published"),
    [
        (
            "17 March 2025",
            declare({"@type": "LiveBlogPosting", "datePublished": "2025-03-17T08:30Z"}),
            "2025-03-17T08:30+00:00",
        ),
        ("17 March 2025", "", "2025-03-17"),
        ("", "", "2025-03-17T21:00+00:00"),
    ],
)
def test_a_live_blog_dates_from_its_start(read, dateline, head, published):
    entries = "".join(
        f"<section><time datetime=2025-03-{stamp}Z>{stamp[3:]}</time><h2>Update</h2><p>{text}</p></section>"
        for stamp, text in zip(("18T14:20", "18T09:05", "17T21:00"), STORY[3:-4].split("</p><p>"), strict=True)
    )
    item = read(
        f"<main><h1>Floods live</h1><p>By Ann Lee {dateline}</p>{entries}</main>", "news", head, title="Floods live"
    )
    assert (item.publication_date, item.published_at) == ("2025-03-17", published)


@pytest.mark.parametrize(
    "head",
    ["<a href=/u/{n}>{name}</a>", "<b>{name}</b>", "{name} said:", "<b>{name}</b> dice:", "{name}说：", "{name}："],
)
def test_a_posters_name_may_end_in_a_word_of_speech(read, head):
    names = ["Omar Said", "Dice", "爱看小说", "Ann Lee"]
    posts = "".join(
        f"<div class=post><div class=author>{head.format(n=n, name=name)}</div><div class=date>{n + 2} May 2025</div>"
        f"<div class=message>{STORY[3:-4].split('</p><p>')[n % 3]} ({n})</div></div>"
        for n, name in enumerate(names)
    )
    assert [post.author for post in read(f"<h1>The bridge</h1>{posts}", "thread").posts] == names


def test_a_description_takes_in_its_sibling_paragraphs(read):
    box = f"<p>A pocket guide for the hills.</p>{STORY}<ul><li class=price>£24.00</ul><button>Add to basket</button>"
    description = read(f"<h1>Guide to Lichens</h1><div>{box}</div>").description
    assert description.startswith("A pocket guide")
    assert description.endswith("journey into town.")


def test_a_free_product_does_not_cost_what_its_extras_do(read):
    offer = (
        '<div itemprop=offers itemscope itemtype="https://schema.org/Offer"><meta itemprop=price content=0.00></div>'
    )
    box = (
        f"{offer}<p class=price>Free to use</p><button>Download</button><p>Map pack <span class=price>£4.00</span></p>"
    )
    product = '<div itemscope itemtype="https://schema.org/Product"><h1 itemprop=name>Lichen Finder</h1>'
    assert read(f"{product}{box}</div>{ABOUT}").price == 0


@pytest.mark.parametrize(
    "line", ["<p>Shipping: Free</p>", "<p class=price>Free shipping</p>", "<p class=price>£0.00</p>"]
)
def test_neither_free_postage_nor_a_placeholder_is_a_price(read, line):
    assert read(f"<h1>Guide to Lichens</h1>{line}<button>Add to basket</button>{ABOUT}").price is None


def test_a_discount_does_not_stick_to_the_struck_price(read):
    prices = "<p class=price><span>£18.00</span><s>£24.00</s><span>25% off</span></p>"
    item = read(f"<h1>Guide to Lichens</h1>{prices}<button>Add to basket</button>{ABOUT}")
    assert (item.price, item.regular_price) == (Decimal(18), Decimal(24))


def test_a_product_that_every_branch_lacks_is_out_of_stock(read):
    branches = "".join(f"<li>{place}: out of stock" for place in ("Online", "Keswick", "Ambleside"))
    item = read(f"<h1>Guide to Lichens</h1><p class=price>£24.00</p><ul>{branches}</ul><button>Compare</button>{ABOUT}")
    assert item.availability == "OutOfStock"


def test_an_offer_of_alerts_does_not_outweigh_a_buy_button(read):
    form = "<button>Add to basket</button><p><a href=#alert>Notify me when available</a></p>"
    assert read(f"<h1>Guide to Lichens</h1><p class=price>£24.00</p>{form}{ABOUT}").availability == "InStock"


def test_a_signed_sentence_is_no_empty_listing(read):
    story = "<h1>Storm warning</h1><p><em>By Ines Carver, 9 April 2025</em></p><p>Gales are due by nightfall.</p>"
    assert read(story, "auto").page_type == "news"


@pytest.mark.parametrize(("place", "offset"), [("Mumbai", "+05:30"), ("Dublin", "+01:00"), ("Alby", "")])
def test_a_shared_zone_name_is_settled_by_the_places_that_the_page_names(read, place, offset):
    byline = f"<p>By Ann Lee | {place} | Published: May 18, 2025 07:42 IST</p>"
    item = read(f"<article><h1>Swing bridge to close</h1>{byline}{STORY}</article>", "news", lang="en", title="Bridge")
    assert item.published_at == f"2025-05-18T07:42{offset}"


def test_a_short_reply_that_is_nested_alone_is_a_post(read):
    def post(number, text, replies=""):
        head = f"<div class=by><a href=/u/{number}>rider{number}</a> · <time>{number} Nov 2025</time></div>"
        foot = "<div class=acts><a href=#>reply</a> <a href=#>share</a></div>"
        return f"<li>{head}<p>{text}</p>{foot}{replies and f'<ul class=tree>{replies}</ul>'}</li>"

    long = "I have ridden with one for {} winters now, and have never once had to think about charging a lamp again."
    texts = [long.format(2), "Any drag?", *map(long.format, (3, 4, 5, 6))]
    tree = post(1, texts[0], post(2, texts[1], post(3, texts[2]) + post(4, texts[3])))
    body = f"<h1>Is a hub dynamo worth it?</h1><ul class=tree>{tree}{post(5, texts[4])}{post(6, texts[5])}</ul>"
    posts = read(body, "thread", title="Is a hub dynamo worth it?").posts
    assert [(one.author, one.content) for one in posts] == [(f"rider{n}", text) for n, text in enumerate(texts, 1)]


def test_the_initial_that_stands_for_a_members_picture_is_no_part_of_the_name(read):
    names = ["海边的人", "修车老王", "夜骑者"]
    posts = "".join(
        f"""<article class=post><header><h3><a href=/u/{day}><span class=Avatar>{name[0]}</span><span>{name}</span></a>
        </h3><time>2025年3月{day}日</time></header>
        <div class=post-body><p>我用花鼓发电机骑了{day}个冬天，再也没有为车灯充过电。</p></div></article>"""
        for day, name in enumerate(names, 1)
    )
    thread = read(f"<h1>花鼓发电机值得买吗</h1>{posts}", "thread", lang="zh", title="花鼓发电机值得买吗")
    assert [one.author for one in thread.posts] == names
