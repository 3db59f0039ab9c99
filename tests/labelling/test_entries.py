"""A listing's entries: which records they are, and what each says."""

from decimal import Decimal

import pytest
from catalogue import GOODS, grid, tile
from site_pages import frame

from vbspider.analysis import Options, analyse

SITE = "https://site.example"
NAMES = [f"Cast iron {name}" for name in GOODS[:8]]
TOWNS = ["Alby", "Brack", "Corven", "Dunmore", "Eskdale", "Farrow"]


@pytest.fixture
def read(render):
    def analysis(main, title="Cookware", page_type="listing", **options):
        html = frame(title, f"<h1>{title}</h1>{main}", menu=["/kitchen", "/garden", "/about"], **options)
        return analyse(render(html, f"{SITE}/cookware"), Options(page_type), links=True)

    return analysis


def test_filters_and_a_strip_of_other_products_are_no_entries(read):
    filters = "".join(f'<li><a href="?colour={name}">{name} (3)</a></li>' for name in ("Red", "Blue", "Green", "Black"))
    strip = "".join(f'<p><a href="/products/mug-{n}">Enamel mug {n}</a> £{n}.50</p>' for n in range(3, 6))
    main = f'<ul class="filters">{filters}</ul>{grid(tile(name, "£12.00") for name in NAMES)}'
    entries = read(f'{main}<aside class="recent"><h4>Recently viewed</h4>{strip}</aside>').item.entries
    assert [entry.name for entry in entries] == NAMES
    assert (entries[0].url, entries[0].image) == (f"{SITE}/products/cast-iron-kettle", f"{SITE}/pictures/16.jpg")


def test_each_tile_gives_the_price_to_pay(read):
    shown = {
        "£24.00": ("24.00", None),
        "<del>£30.00</del> £19.50": ("19.50", "30.00"),
        "£8.00 <s>£11.00</s> <small>Save £3.00</small>": ("8.00", "11.00"),
        "£14.00 – £22.00": ("14.00", None),
        "£1,249<sup>99</sup>": ("1249.99", None),
        "Coming soon": (None, None),
    }
    entries = read(grid(map(tile, NAMES, shown))).item.entries
    assert [(entry.price, entry.regular_price) for entry in entries] == [
        tuple(one and Decimal(one) for one in pair) for pair in shown.values()
    ]
    assert [entry.currency for entry in entries] == ["GBP"] * 5 + [None]


def test_a_chinese_category(read):
    names = [
        "家用电热水壶 1.7升",
        "不锈钢保温杯 500毫升",
        "智能空气炸锅",
        "护眼台灯 白色",
        "无线蓝牙耳机",
        "机械键盘 青轴",
    ]
    tiles = (
        tile(name, f"<del>市场价：299元</del> 本店价：{99 + n}元", f"/goods.php?id={n}") for n, name in enumerate(names)
    )
    entries = read(grid(tiles), "家用电器").item.entries
    assert [(one.name, one.price, one.regular_price, one.currency) for one in entries] == [
        (name, 99 + n, 299, "CNY") for n, name in enumerate(names)
    ]


def test_a_name_that_is_cut_short_is_taken_from_its_tooltip(read):
    names = [f"{name} with a lid of toughened glass" for name in NAMES]
    tiles = (tile(name, "£9.00").replace(f'">{name}<', f'" title="{name}">{name[:24]}...<') for name in names)
    assert [entry.name for entry in read(grid(tiles)).item.entries] == names


@pytest.mark.parametrize(
    ("cells", "day"),
    [
        ("<td>Ann, 3 March 2025<td>Bob, 9 March 2025", "2025-03-03"),
        ("<td>Started by Ann, 3 March 2025<td>Bob", "2025-03-03"),
        ("<td>Ann<td>Bob, 9 March 2025", None),
        ("<td>Ann, 3 March<td>Bob, 2 days ago", None),
    ],
)
def test_a_thread_is_dated_by_its_first_post_or_not_at_all(read, cells, day):
    rows = "".join(
        f'<tr><td><a href="/viewtopic.php?t={number}">Is the harbour of {town} safe in winter?</a><td>{number}{cells}'
        for number, town in enumerate(TOWNS, 1)
    )
    entries = read(f"<table>{rows}</table>", "Cruising").item.entries
    assert [one.publication_date for one in entries] == [day] * len(TOWNS)


def test_a_news_index_without_boxes_has_dates_and_no_prices(read):
    stories = "".join(
        f"""<h2><a href="/news/{town.lower()}-opens-its-new-harbour-wall">{town} opens its new harbour wall</a></h2>
        <p class="date">{day} March 2025</p><p>The council of {town} spent £{day}00,000 on it last year.</p>"""
        for day, town in enumerate(TOWNS, 1)
    )
    assert [(one.name, one.publication_date, one.price) for one in read(stories, "Local news").item.entries] == [
        (f"{town} opens its new harbour wall", f"2025-03-0{day}", None) for day, town in enumerate(TOWNS, 1)
    ]


def test_an_empty_category_has_none(read):
    assert read("<p>No products were found in this category.</p>").item.entries == []


def test_the_links_of_a_footer_are_no_entries(read):
    names = {"icp": "沪ICP备100号", "police": "沪公网安备200号", "licence": "电子营业执照"}
    badge = '<li><a href="https://{}.example/"><img src="/b.png" width="16" height="16"><span>{}</span></a></li>'
    links = "".join(badge.format(*pair) for pair in names.items())
    assert (
        read(f"<h1>帐篷</h1><p>共 0 件商品</p><p>换个词试试吧</p></main><footer><ul>{links}</ul></footer>").item.entries
        == []
    )


def test_a_crawl_for_products_is_told_the_entries_and_the_next_page(read):
    pager = '<div class="pagination"><b>1</b> <a href="/c?after=x7k">2</a> <a href="/c?after=x7k">Next</a></div>'
    main = grid(tile(name, "£12.00") for name in NAMES) + pager
    assert read(main).item.next_url == f"{SITE}/c?after=x7k"
    marked = {link.url.removeprefix(SITE): link.listed for link in read(main, page_type="product").links if link.listed}
    assert marked == {f"/products/cast-iron-{name}": "entry" for name in GOODS[:8]} | {"/c?after=x7k": "next"}


@pytest.mark.parametrize(
    ("foot", "incomplete"),
    [
        ("<button>Load more</button>", "load_more"),
        ("<p>Showing 8 of 40</p><p><a href='javascript:;'>加载更多 ↓</a></p>", "load_more"),
        ("<button hidden>Load more</button>", None),
        ("<button>Load more</button><p class=pagination><a href='?page=2'>Next</a></p>", None),
        ("<h2>About iron</h2><p>It keeps its heat.</p><p>It lasts.</p><button>Show more</button>", None),
    ],
)
def test_entries_behind_a_button_make_a_listing_incomplete(read, foot, incomplete):
    assert read(grid(tile(name, "£12.00") for name in NAMES) + foot).item.incomplete == incomplete
