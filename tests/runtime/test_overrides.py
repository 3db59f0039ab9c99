from decimal import Decimal

import pytest
from conftest import FETCHED_AT
from projects import run_spider

from vbspider import NewsItem, ProductItem
from vbspider.errors import InputError
from vbspider.runtime.overrides import Overrides, apply

URL = "https://www.site.example/a/page"


def overridden(item, html, **rules):
    apply(Overrides({"Site.example": rules}).of(URL), item, html, FETCHED_AT, None)
    return item


def test_a_products_values_are_read_as_any_others():
    html = """<html lang=de><b>1.299,00 €</b><i>库存 56 件</i><u>已售 1.2万</u><img src="1.jpg"><img src="/2.jpg">
        <meta content="https://schema.org/OutOfStock"><s>ask us</s>"""
    item = ProductItem(
        url=URL, name="Kept", regular_price=Decimal(1500), price_max=Decimal(9), confidence={"name": 0.5}
    )
    rules = {"price": "b", "stock_count": "i::text", "sales_count": "//u", "images": "img", "availability": "meta"}
    overridden(item, html, **rules, name="h1", regular_price="s", title="b")
    assert (str(item.price), item.currency, item.price_max, item.raw["price"]) == ("1299.00", "EUR", None, "1.299,00 €")
    assert (item.stock_count, item.sales_count, item.availability) == (56, 12000, "OutOfStock")
    assert item.images == ["https://www.site.example/a/1.jpg", "https://www.site.example/2.jpg"]
    assert (item.name, item.regular_price) == ("Kept", 1500)
    assert item.confidence == dict.fromkeys([*rules, "currency"], 1) | {"name": 0.5}


def test_an_articles_values_are_read_as_any_others():
    html = """<p class=by>By Ann Lee and Bo Chan</p><span>2024年10月15日 08:30</span>
        <main><p>One <b>*two*</b>.</p><aside>Buy now</aside><script>x()</script><p>Three.</p></main>"""
    item = overridden(NewsItem(url=URL), html, authors=".by", publication_date="span", content="main", ignore="aside")
    assert (item.authors, item.publication_date) == (["Ann Lee", "Bo Chan"], "2024-10-15")
    assert item.published_at.startswith("2024-10-15T08:30")
    assert (item.content, item.content_markdown) == ("One *two*.\nThree.", "One \\*two\\*.\n\nThree.")


def test_a_domain_covers_only_itself_and_its_subdomains():
    overrides = Overrides({"site.example": {"title": "h1"}})
    assert not overrides.of("https://othersite.example/").fields


@pytest.mark.parametrize(
    "rules", ["h1", {"titel": "h1"}, {"title": "h1["}, {"title": "//["}, {"ignore": "string(//p)"}, {"title": 1}]
)
def test_bad_rules_are_refused(rules):
    with pytest.raises(InputError, match=r"VB_OVERRIDES\['site.example'\]"):
        Overrides({"site.example": rules})


def test_a_bad_setting_stops_the_crawl_before_it_starts(serve, run, tmp_path):
    site = serve()
    outcome = run_spider(run, tmp_path, [site.url], VB_RENDER="dynamic")
    assert (outcome.code, site.paths) == (1, [])
    assert "VB_RENDER is 'dynamic': use auto, static, scripted, fast, markup or playwright" in outcome.err
    assert "Traceback" not in outcome.err


def test_a_page_is_not_empty_if_selectors_find_what_it_is_about(serve, run, tmp_path):
    site = serve({"/sold": "<h1>Pot</h1><b data-price='£12.50'></b>", "/gone": "<h1>Sorry</h1>"})
    requests = [{"url": site.url + path, "meta": {"type": "product"}} for path in site.pages]
    rules = {"127.0.0.1": {"name": "h1", "price": "b::attr(data-price)"}}
    outcome = run_spider(run, tmp_path, requests, VB_OVERRIDES=rules, VB_RENDER="markup")
    assert [(item["name"], item["price"]) for item in outcome.items] == [("Pot", "12.50")]
    assert "'vb/dropped/empty': 1" in outcome.err
