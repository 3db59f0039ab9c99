"""Traps for each field, on small pages."""

from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vbspider.analysis import Options, analyse
from vbspider.labelling.model import load_model
from vbspider.labelling.plans import TYPES
from vbspider.labelling.table import Features, Table
from vbspider.schema.serialise import json_line

SENTENCES = [
    "The old swing bridge will close for repairs next month, the county engineer told councillors on Monday.",
    "Divers found that two of its timber piles had rotted through, and that a third had shifted in the winter floods.",
    "Traffic will be sent round by the coast road, which adds about twenty minutes to the journey into town.",
    "Shopkeepers on the east bank have asked for a foot ferry while the work goes on, and the council is costing one.",
]
BODY = "".join(f"<p>{sentence}</p>" for sentence in SENTENCES)
REMARKS = [
    "I cross it every day, and I am amazed that it has stood this long.",
    "Will the ferry take bicycles? Nobody seems to know.",
    "They said the same ten years ago, and then it took two summers.",
]
CHINESE = (
    "<p>记者从市交通局获悉，老码头大桥将于下月封闭维修，过往车辆需绕行滨海路，预计工期为三个月。</p>"
    "<p>施工期间，公交部门将增开两条临时线路，并在东岸设置便民渡口，方便沿线居民出行。</p>"
)
MENU = "<nav><a href=/>Home</a> <a href=/news>News</a> <a href=/about>About</a></nav>"
STYLE = (
    "<style>main{width:700px;margin:auto}.price{font-size:28px;color:#c00}.old{text-decoration:line-through}</style>"
)


@pytest.fixture
def read(render):
    def item(main, page_type="news", head="", lang="en", url="https://site.example/story", after=""):
        html = f"<!doctype html><html lang={lang}>{head}{STYLE}<body>{MENU}<main>{main}</main>{after}"
        return analyse(render(html, url), Options(page_type)).item

    return item


def story(meta, body=BODY):
    return f"<article><h1>Swing bridge to close for repairs</h1><div class=meta>{meta}</div>{body}</article>"


def test_a_chinese_byline_date_and_source(read):
    meta = "发布时间：2024年10月15日 09:30 来源：滨海日报 作者：王小明"
    item = read(f"<h1>老码头大桥下月封闭维修</h1><div class=info>{meta}</div>{CHINESE}<p>责任编辑：李华</p>", lang="zh")
    assert (item.publication_date, item.published_at) == ("2024-10-15", "2024-10-15T09:30")
    assert (item.authors, item.source, item.language) == (["王小明"], "滨海日报", "zh")
    assert item.raw["publication_date"] == "2024年10月15日 09:30"


def test_a_relative_time_counts_from_the_fetch(read):
    assert read(story("By Ann Lee · 3 hours ago")).published_at == "2026-06-01T09:00+00:00"


def test_an_update_is_not_the_publication(read):
    item = read(story("Updated 9 March 2025 · Published 2 March 2025"))
    assert (item.publication_date, item.modified_at) == ("2025-03-02", "2025-03-09")
    item = read(story("Last updated 9 March 2025"))
    assert (item.publication_date, item.modified_at) == (None, "2025-03-09")


def test_a_date_comes_from_neither_the_address_nor_today(read):
    assert read(story("By Ann Lee"), url="https://site.example/2021/03/04/story").publication_date is None
    assert read(story("Posted March 4")).publication_date is None
    assert read(story("Posted March 4"), url="https://site.example/2021/03/story").publication_date == "2021-03-04"
    assert read(story("Posted 4 March 2031")).publication_date is None


def test_a_length_is_no_date(read):
    assert read(story("<span class=date>30m</span>")).publication_date is None


def test_an_editor_and_a_sidebar_name_are_not_authors(read):
    sidebar = (
        "<aside><h3>Columnists</h3><ul><li><a href=/c/1>Mark Stone</a><li><a href=/c/2>Eva Brandt</a></ul></aside>"
    )
    item = read(story("By Ann Lee and Tom Reed | Edited by Sam Hill | 2 March 2025"), after=sidebar)
    assert item.authors == ["Ann Lee", "Tom Reed"]


def test_a_body_is_joined_across_a_figure_and_holds_each_paragraph_once(read):
    first, rest = f"<p>{SENTENCES[0]}</p>", BODY.partition("</p>")[2]
    figure = "<figure><img width=600 height=300><figcaption>The bridge in 2019. Photo: Archive</figcaption></figure>"
    item = read(story("2 March 2025", f"<div>{first}</div>{figure}<div>{rest}</div><div hidden>{first}</div>"))
    assert item.content.split("\n") == SENTENCES


def test_the_next_article_of_an_endless_page_is_left_out(read):
    other = story("1 March 2025", BODY.replace("bridge", "school").replace("the", "a")).replace(
        "Swing bridge", "School"
    )
    assert (
        read(story("2 March 2025") + other, head="<title>Swing bridge to close for repairs</title>").content.split("\n")
        == SENTENCES
    )


def test_markdown_keeps_structure_and_page_text_stays_text(read):
    extra = (
        "<h2>What happens next</h2><p>Read <a href='/plan (new)'>the full plan</a> with <b>care</b>: it costs 3 * 2 "
        "million, [see] the &lt;notes&gt; and run <code>make plan</code> to check the sums for yourself.</p>"
        "<ol><li>The piles are replaced first.<ul><li>Oak is used where it can be had.</ul><li>The deck is relaid.</ol>"
        "<table><tr><th>Stage<th>Weeks<th>Cost<tr><td>Piles and footings<td><td>4 million</table>"
        "<pre>for pile in piles:\n    mend(pile)</pre>"
        "<blockquote><p>It should have been done ten years ago.</blockquote>"
    )
    head, tail = BODY.split("</p>", 1)
    assert (
        "## What happens next\n\n"
        "Read [the full plan](https://site.example/plan%20%28new%29) with **care**: it costs 3 \\* 2 million, "
        "\\[see\\] the \\<notes> and run `make plan` to check the sums for yourself.\n\n"
        "1. The piles are replaced first.\n   - Oak is used where it can be had.\n2. The deck is relaid.\n\n"
        "| Stage | Weeks | Cost |\n| --- | --- | --- |\n| Piles and footings |  | 4 million |\n\n"
        "```\nfor pile in piles:\n    mend(pile)\n```\n\n> It should have been done ten years ago."
    ) in read(story("2 March 2025", f"{head}</p>{extra}{tail}")).content_markdown


def test_an_outlet_in_the_author_tag_is_no_author(read):
    main = f"<h1>老码头大桥下月封闭维修</h1><div>2024-10-15 09:30</div>{CHINESE}"
    assert read(main, head='<meta name=author content="滨海新闻网">', lang="zh").authors == []


def test_a_soft_hyphen_is_no_part_of_a_word(read):
    assert read(story("By Ann Lee").replace("repairs", "re&shy;pairs")).title == "Swing bridge to close for repairs"


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ('Swing bridge to close for repairs<a href="#top">¶</a>', "Swing bridge to close for repairs"),
        ("<span>Swing bridge to close for</span><span>40 days</span>", "Swing bridge to close for 40 days"),
        ("<span>Swing bridge to be named for J</span><span>Lee</span>", "Swing bridge to be named for J Lee"),
        ("<span>S</span><span>wing bridge on the A</span><span>40 to close</span>", "Swing bridge on the A40 to close"),
    ],
)
def test_a_headline_reads_as_it_was_set(read, heading, title):
    assert read(f"<h1>{heading}</h1>{BODY}").title == title


def test_a_time_that_touches_its_date_is_not_its_year(read):
    assert read(story("<span>28.09.19</span><span>12:44</span>")).published_at == "2019-09-28T12:44"


def test_a_scorer_weighs_words_alike_in_any_order():
    scorer = load_model().scorer("title")
    scorer = replace(scorer, lexicons={kind: {"a": 0.1, "b": 0.2, "c": -0.3} for kind in scorer.lexicons})
    _, weighed = scorer.score(
        Table(Features.from_rows([{}, {}]), dict.fromkeys(scorer.lexicons, ("abc", "cba")), [0, 1])
    )
    assert weighed[0].tolist() == weighed[1].tolist()


def test_a_table_of_data_is_kept_whole(read):
    rows = [("Route", "Closed", "Days"), ("Bridge Street", "yes", "40"), ("Coast road", "no", "0")]
    table = "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>"
    content = read(story("By Ann Lee", BODY.replace("</p>", "</p>" + table, 1))).content
    assert "\n".join(map("\t".join, rows)) in content


@pytest.mark.parametrize(
    "keywords",
    [
        "<p>Topics: engineering, history</p><p>Keywords: timber, decay, tides</p>",
        "<h3>Keywords</h3><div>en fr</div><ul><li>timber<li>decay<li>tides</ul>",
        "<div class=kwd-group><div>timber, decay, tides</div><div>Issue section:</div><div>Articles</div></div>",
    ],
)
def test_a_papers_own_keywords(read, keywords):
    main = f"<h1>Decay of timber piles in tidal water</h1><p>Ann Lee, Bo Wu</p><h2>Abstract</h2>{BODY}{keywords}"
    assert read(main, "paper").keywords == ["timber", "decay", "tides"]


def test_a_comment_has_its_writers_name_and_none_of_its_buttons(read):
    names = ["Ann Lee", "kmoss", "Bo"]
    comments = "".join(
        f"""<li class="comment depth-1"><div class=comment-author><b class=fn>{name}</b> <span class=says>says:</span>
        </div><div><time>{day} March 2025</time></div><div class=comment-content><p>{text}</p><p>Loading...</p></div>
        <div><a href=#respond>Reply</a></div></li>"""
        for day, (name, text) in enumerate(zip(names, REMARKS, strict=True), 3)
    )
    item = read(story("2 March 2025") + f"<div id=comments><h2>3 comments</h2><ol>{comments}</ol></div>")
    assert [(one.author, one.content) for one in item.comments] == list(zip(names, REMARKS, strict=True))


def test_a_broken_json_ld_block_costs_only_itself(read):
    blocks = ["{broken", '{"@type": "NewsArticle", "datePublished": "2025-03-02T08:00:00+01:00"}']
    item = read(story(""), head="".join(f"<script type=application/ld+json>{one}</script>" for one in blocks))
    assert item.published_at == "2025-03-02T08:00:00+01:00"


@pytest.mark.parametrize(
    ("url", "link", "expected"),
    [
        ("/story", "<a href='?page=2'>Next</a>", "/story?page=2"),
        ("/s/71.html", "<a href='71_2.html'>下一页</a>", "/s/71_2.html"),
        ("/s/71_2.html", "<a href='71.html'>上一页</a> <a href='71_3.html'>下一页</a>", "/s/71_3.html"),
        ("/story/", "<a href='/story-2/'>Next</a>", None),
        ("/story/7", "<a href='/story/8'>Next</a>", None),
        ("/story", "<a href='/other-story' rel=next>Next page</a>", None),
    ],
)
def test_the_next_page_is_not_the_next_article(read, url, link, expected):
    item = read(story("2 March 2025") + f"<div>{link}</div>", url="https://site.example" + url)
    assert item.next_url == (expected and "https://site.example" + expected)


def shop(offer):
    return f"<h1>Walnut desk lamp</h1>{offer}<button>Add to cart</button><h2>Description</h2><p>{SENTENCES[0]}</p>"


@pytest.mark.parametrize(
    ("offer", "lang", "price", "currency"),
    [
        ("<p class=price>3999元</p>", "zh", "3999.00", "CNY"),
        ("<p class=price>¥1,299</p><p>运费 ¥12</p>", "zh", "1299.00", "CNY"),
        ("<p class=price>￥1.2万</p>", "zh", "12000.00", "CNY"),
        ("<p class=price>1.299,00 €</p><p>zzgl. 4,95 € Versand</p>", "de", "1299.00", "EUR"),
        ("<p class=price>$5.000</p>", "es-CL", "5000.00", "CLP"),
        ("<p class=price>$49<sup>99</sup></p><p>or 4 payments of $12.50</p>", "en", "49.99", None),
        ("<p class=price>2 pairs from £349</p>", "en", "349.00", "GBP"),
        (
            "<p><span class=old>£80.00</span> <span class=price>£64.00</span></p><p>£32.00 / kg</p>",
            "en",
            "64.00",
            "GBP",
        ),
    ],
)
def test_the_price_that_a_buyer_pays(read, offer, lang, price, currency):
    item = read(shop(offer), "product", lang=lang)
    assert (str(item.price), item.currency) == (price, currency)
    assert item.regular_price == (Decimal(80) if "old" in offer else None)


def test_the_visible_price_beats_a_stale_declared_one(read):
    offer = '{"@type": "Product", "name": "Walnut desk lamp", "offers": {"price": "79", "priceCurrency": "CAD"}}'
    item = read(shop("<p class=price>$64.00</p>"), "product", f"<script type=application/ld+json>{offer}</script>")
    assert (item.price, item.currency, item.raw["price"]) == (Decimal(64), "CAD", "$64.00")


def test_a_discount_code_is_no_sku(read):
    offer = "<p class=price>$64.00</p><p>{}</p>"
    assert read(shop(offer.format("Product code: LAMP10")), "product").sku == "LAMP10"
    assert read(shop(offer.format("Save with code: LAMP10")), "product").sku is None


def test_stock_and_sales(read):
    item = read(shop("<p class=price>$64.00</p><p>2.3k sold</p><p>Only 3 left in stock</p>"), "product")
    assert (item.availability, item.sales_count, item.stock_count) == ("InStock", 2300, 3)
    item = read("<h1>胡桃木台灯</h1><p class=price>¥299</p><p>已售 5000+</p><p>该商品已售罄</p>", "product", lang="zh")
    assert (item.availability, item.sales_count) == ("OutOfStock", 5000)


def test_an_article_about_bot_checks_is_not_one(render):
    html = "<title>Just a moment</title>" + story("2 March 2025", BODY * 1 + CHINESE + BODY.replace("the", "a"))
    assert analyse(render(html), Options()).rejection is None


@pytest.mark.parametrize(
    "body", ["", "<div id=app></div>", "<noscript>Please enable JavaScript to use this site.</noscript>"]
)
def test_an_empty_shell_is_rejected(render, body):
    assert analyse(render(f"<title>Shop</title><body>{body}"), Options()).rejection == "empty"


PIECES = [
    *[
        "<h1>",
        "</h1>",
        "<p>",
        "<div class=comment>",
        "</div>",
        "<li>",
        "<td>",
        "<table>",
        "<pre>",
        "<br>",
        "<sup>",
        "<del>",
        "<span hidden>",
    ],
    *[
        "<a href='//[bad'>",
        "<a href=/u/1>",
        "</a>",
        "<time datetime=2024-02-30>",
        "<img src=' '>",
        "<base href='http://['>",
    ],
    *[
        "By ",
        "Ann Lee",
        " 3 May 2024 ",
        "Feb 29",
        "$",
        "0",
        "1.2万",
        "关键词：",
        "Abstract",
        "10.1234/x ",
        "SKU: ",
        "<button>Buy now",
        "🎉",
        " ",
        ",",
    ],
    *["9" * 30, SENTENCES[0], "\u200b", "\x00"],
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_page_gives_an_item_of_any_type_without_nan(render, pieces):
    snapshot = render("".join(pieces))
    for page_type in TYPES:
        item = analyse(snapshot, Options(page_type), links=True).item
        assert all(0 <= value <= 1 for value in item.confidence.values())
        assert b"NaN" not in json_line(item)


def test_a_paper_under_its_conferences_name(read):
    title, venue = "Decay of timber piles in tidal water", "Harbour Engineering XV"
    tags = [("title", title), ("conference_title", venue), ("author", "ann lee marsh"), ("author", "Bo Wu")]
    head = f"<title>{venue} - Proceedings</title>" + "".join(f"<meta name=citation_{a} content='{b}'>" for a, b in tags)
    cite = "<p><b>Download:</b></p><p><b>Bibtex:</b></p><pre>@INPROCEEDINGS{Lee-19,\n  YEAR = {2019}\n}</pre>"
    item = read(f"<h1>{venue}</h1><h3>{title}</h3><p><b>Abstract:</b></p>{BODY}{cite}", "paper", head)
    assert (item.title, item.authors, item.abstract) == (title, ["ann lee marsh", "Bo Wu"], "\n".join(SENTENCES))


def test_a_threads_later_page_has_the_threads_title(read):
    posts = "".join(f"<div class=post><h2>Re: Swing bridge repairs</h2><p>{text}</p></div>" for text in REMARKS)
    assert read(posts, "thread", "<title>Swing bridge repairs</title>").title == "Swing bridge repairs"
