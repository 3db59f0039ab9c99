"""Ratings, specifications, variants, breadcrumbs and tags, from whole pages."""

import json
from decimal import Decimal

import pytest

from vbspider.analysis import Options, analyse

MENU = """<nav><ul><li><a href=/>Home</a><li><a href=/news>News</a><li><a href=/about>About</a>
    <li><a href=/c>Contact</a></ul></nav>"""
ABOUT = "<h2>Description</h2><p>A kettle of brushed steel that boils a cup in under a minute, and keeps it warm.</p>"
STORY = """<h1>Swing bridge to close for repairs</h1><p class=byline>By Ann Lee, 12 March 2025</p>
    <p>The old swing bridge will close for repairs next month, the county engineer told councillors on Monday.</p>
    <p>Divers found that two of its <a href=/tag/timber rel=tag>timber</a> piles had rotted through in the floods.</p>
    <p>Traffic will be sent round by the coast road, which adds about twenty minutes to the journey into town.</p>"""
STRIP = "<h2>You may also like</h2><ul>{}</ul>".format(
    "".join(
        f"<li><a href=/p/{n}><img src=/{n}.jpg width=90 height=90></a><h3><a href=/p/{n}>Teapot {n}</a></h3>"
        f"<p class=rating>4.{n} out of 5 ({n}1 reviews)</p><p class=price>£1{n}.00</p>"
        for n in (1, 2, 3)
    )
)
SPECS = [("Material", "Steel"), ("Capacity", "1.7 l"), ("Power", "2200 W"), ("Weight", "900 g")]


@pytest.fixture
def read(render):
    def item(body, page_type="product", head=""):
        html = f"<!doctype html><html lang=en-GB><meta charset=utf-8>{head}<body>{MENU}{body}"
        return analyse(render(html, "https://site.example/p/9"), Options(page_type)).item

    return item


def product(facts="", form="", below=""):
    offer = f"<p class=price>£20.00</p><form>{form}<button>Add to basket</button></form>"
    return f"<main><h1>Steel kettle</h1>{facts}{offer}{ABOUT}{below}</main>"


@pytest.mark.parametrize(
    "line",
    [
        "<span>4.5 out of 5</span> <a href=#reviews>(128 reviews)</a>",
        "<span class=stars role=img aria-label='Rated 4.5 out of 5'></span> <a href=#reviews>128 reviews</a>",
        "<p class='star-rating stars-4-5'><a href=#reviews>128 customer reviews</a></p>",
        "<span>商品评分：4.5/5</span> <a href=#reviews>128条评价</a>",
    ],
)
def test_the_rating_is_the_mean_by_the_name(read, line):
    reviews = "".join(f"<div class=review><p class=rating>{n} out of 5</p><p>It does the job.</p></div>" for n in "243")
    item = read(product(f"<div class=rating>{line}</div>", below=f"<h2>Reviews</h2>{reviews}{STRIP}"))
    assert (item.rating, item.rating_scale, item.review_count) == (4.5, 5, 128)


def test_the_shown_rating_goes_before_the_declared_one(read):
    node = {"@type": "Product", "name": "Steel kettle", "aggregateRating": {"ratingValue": 4.6667, "reviewCount": 3}}
    head = f"<script type=application/ld+json>{json.dumps(node)}</script>"
    item = read(product("<div class=rating>4.7 (3 reviews)</div>"), head=head)
    assert (item.rating, item.rating_scale, item.review_count, item.raw["rating"]) == (4.7, 5, 3, "4.7")


def test_a_plain_product_takes_no_details_from_its_neighbours(read):
    item = read(product("<p class=rating>0 reviews</p>", below=STRIP))
    assert (item.rating, item.rating_scale, item.review_count) == (None, None, None)
    assert (item.specs, item.variants, item.breadcrumbs) == ([], [], [])


@pytest.mark.parametrize(
    ("box", "row"),
    [
        ("table", "<tr><th>{}<td>{}"),
        ("dl", "<dt>{}:<dd>{}"),
        ("ul", "<li>{}: {}"),
        ("ul", "<li>{}：{}"),
        ("ul", "<li><b>{}</b> {}"),
        ("div", "<div class=row><div class=key>{}</div><div class=value>{}</div></div>"),
    ],
)
def test_specs_are_read_from_any_markup(read, box, row):
    delivery = "<h2>Delivery</h2><table><tr><td>Standard<td>£3.95<tr><td>Express<td>£6.95</table>"
    table = f"<h2>Specifications</h2><{box} class=specs>{''.join(row.format(*pair) for pair in SPECS)}</{box}>"
    assert [(one.name, one.value) for one in read(product(below=table + delivery)).specs] == SPECS


def test_a_row_may_hold_two_specs(read):
    cells = [f"<th>{name}<td>{value}" for name, value in SPECS]
    table = f"<h2>规格参数</h2><table class=specs><tr>{''.join(cells[:2])}<tr>{''.join(cells[2:])}</table>"
    assert [(one.name, one.value) for one in read(product(below=table)).specs] == SPECS


def menu(label, *options):
    return f"<p><label>{label}</label></p><select>{''.join(f'<option>{one}' for one in options)}</select>"


@pytest.mark.parametrize(
    "form",
    [
        menu("Size", "Choose an option", "Small - £20.00", "Large - £24.50"),
        menu("Size", "Small", "Large (+£4.50)"),
        "<p>Size:</p><ul><li><input type=radio>Small £20.00<li><input type=radio>Large £24.50</ul>",
    ],
)
def test_shown_variants_have_their_prices(read, form):
    variants = read(product(form=form + menu("Quantity", 1, 2, 3))).variants
    assert [(one.name, one.price, one.currency) for one in variants] == [
        ("Small", Decimal(20), "GBP"),
        ("Large", Decimal("24.5"), "GBP"),
    ]


def test_two_kinds_of_choice_are_named_and_not_combined(read):
    chips = "<dl><dt>颜色</dt><dd><a href=#>黑色</a> <a href=# class=disabled>白色</a></dd></dl>"
    variants = read(product(form=menu("尺码", "请选择", "M", "L（缺货）") + chips)).variants
    assert [(one.name, one.availability) for one in variants] == [
        ("尺码: M", None),
        ("尺码: L", "OutOfStock"),
        ("颜色: 黑色", None),
        ("颜色: 白色", "OutOfStock"),
    ]


def test_other_menus_and_plain_lists_are_no_variants(read):
    form = menu("Delivery", "Post £3.00", "Courier £6.00") + "<p>Material:</p><ul><li>Steel<li>Beech</ul>"
    assert read(product(form=form)).variants == []


@pytest.mark.parametrize("page_type", ["news", "thread", "paper", "listing"])
@pytest.mark.parametrize(
    "trail",
    [
        "<ol class=breadcrumb><li><a href=/>Home</a><li><a href=/a>Local</a><li><a href=/a/b>Roads</a>"
        "<li>Swing bridge to close for repairs</ol>",
        "<div>当前位置：<a href=/>首页</a> &gt; <a href=/a>Local</a> &gt; <a href=/a/b>Roads</a> &gt; 正文</div>",
    ],
)
def test_breadcrumbs_lack_the_home_page_and_the_page_itself(read, trail, page_type):
    assert read(f"{trail}<article>{STORY}</article>", page_type).breadcrumbs == ["Local", "Roads"]


def test_a_step_is_read_without_its_menu_and_its_count(read):
    trail = """<ul class=breadcrumbs><li><a href=/all>Back to results</a><li><a href=/>Shop</a>
        <li><a href=/k>Kitchen</a><ul><li><a href=/g>Garden</a><li><a href=/t>Toys</a></ul>
        <li><a href=/k/k>Kettles (48)</a><li><a href=/p/9>Steel kettle</a></ul>"""
    assert read(trail + product()).breadcrumbs == ["Kitchen", "Kettles"]


@pytest.mark.parametrize(
    "tags",
    [
        "<footer>Posted in <a href=/c/1 rel='category tag'>Local</a> and tagged <a href=/?t=1 rel=tag>Roads</a>, "
        "<a href=/?t=2 rel=tag>rivers</a>.</footer>",
        "<div>标签：<a href=/s/1>Roads</a> <a href=/s/2>rivers</a> 编辑：<a href=/u/3>李明</a></div>",
        "<h4>Topics</h4><ul><li><a href=/s/1>Roads</a><li><a href=/s/2>#rivers</a></ul>",
    ],
)
def test_shown_tags_follow_the_declared_keywords(read, tags):
    comments = "".join(
        f"<li class=comment><b class=fn>{name}</b> <time>13 March 2025</time><div class=comment-content>"
        f"<p>My father worked on that bridge for {years} years, and always said that the piles would go first.</div>"
        for name, years in (("Tom", "ten"), ("Ida", "six"), ("Lev", "nine"))
    )
    page = f"<article>{STORY}{tags}</article><div id=comments><h2>3 comments</h2><ol>{comments}</ol></div>"
    item = read(page, "news", "<meta name=keywords content='bridge, roads'>")
    assert item.keywords == ["bridge", "roads", "rivers"]


def test_the_sites_tags_and_links_in_the_text_are_no_keywords(read):
    cloud = "<aside><h3>Tags</h3><div><a href=/tag/art rel=tag>art</a> <a href=/tag/law rel=tag>law</a></div></aside>"
    assert read(f"<article>{STORY}</article>{cloud}", "news").keywords == []


def test_a_row_of_tags_in_microdata_is_no_keyword_itself(read):
    row = "<ul itemprop=keywords><li><a rel=tag href=/t/1>roads</a> <li><a rel=tag href=/t/2>old rivers</a></ul>"
    page = f"<article itemscope itemtype=https://schema.org/BlogPosting>{STORY}{row}</article>"
    assert read(page, "news").keywords == ["roads", "old rivers"]
