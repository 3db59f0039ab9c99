"""Callbacks and page objects that were written for Zyte API, in a crawl of the sample sites."""

import pytest
from conftest import CHECKOUT
from projects import run_spider, stat
from site_pages import product

from vbspider.spiders.samples import FolderServer

SPIDER = """
import enum, typing
import attrs, scrapy
from scrapy_poet import DummyResponse
from web_poet import AnyResponse, BrowserResponse, field
from zyte_common_items import *

class ExtractFrom(str, enum.Enum):  # as in scrapy-zyte-api
    httpResponseBody = "httpResponseBody"

@attrs.define
class PricedPage(AutoProductPage):
    response: BrowserResponse

    @field
    def color(self):
        return self.response.css(".price::text").get()

class Own(scrapy.Spider):
    name = "own"

    async def start(self):
        for callback, url in {requests!r}:
            yield scrapy.Request(url, getattr(self, callback), errback=self.failed)

    def failed(self, failure):
        yield {{"failed": getattr(failure.value.__cause__, "reason", type(failure.value).__name__)}}

    def article(self, response: DummyResponse, article: Article):
        yield {{"article": article}}

    def articles(self, response: DummyResponse, listed: ArticleList, navigation: ArticleNavigation):
        yield {{"articles": listed, "article_links": navigation}}

    def products(self, response: DummyResponse, listed: ProductList):
        yield {{"products": listed}}

    def thread(self, response: DummyResponse, thread: ForumThread, page: AnyResponse):
        yield {{"thread": thread, "heading": page.css("h1::text").get()}}

    def no_product(self, response: DummyResponse, product: Product):
        yield {{"no_product": product}}

    async def scripted(self, response: DummyResponse, page: PricedPage):
        yield {{"scripted": await page.to_item()}}

    def unscripted(self, response: DummyResponse, product: typing.Annotated[Product, ExtractFrom.httpResponseBody]):
        yield {{"unscripted": product}}
"""
ADDONS = {"scrapy_poet.Addon": 300, "zyte_common_items.Addon": 400, "vbspider.zyte.ZyteAddon": 500}


@pytest.fixture
def sites():
    server = FolderServer(CHECKOUT / "sample_sites")
    yield server.url
    server.close()


def test_each_kind_of_argument_is_filled(run, tmp_path, sites, serve):
    script = "<script>document.querySelector('.price').textContent = '£17.00'</script>"
    shop = serve({"/kettle": product("Steel kettle", "£20.00", after=script)})
    story = f"{sites}news_en/news/flood-barrier-approved.html"
    requests = [
        ("article", story),
        ("no_product", story),
        ("article", f"{sites}news_en/archive/regatta-results.html"),
        ("article", f"{sites}missing.html"),
        ("articles", f"{sites}news_en/news/index.html"),
        ("products", f"{sites}shop_zh/list/jiadian.html"),
        ("thread", f"{sites}forum_en/topic/1530-winter-commute.html"),
        ("scripted", f"{shop.url}/kettle"),
        ("unscripted", f"{shop.url}/kettle"),
    ]
    outcome = run_spider(run, tmp_path, SPIDER.format(requests=requests), ADDONS=ADDONS)
    assert not stat(outcome, "log_count/ERROR"), outcome.err[-6000:]
    found = {name: value for item in outcome.items for name, value in item.items()}

    assert sorted(item["failed"] for item in outcome.items if "failed" in item) == ["HttpError", "bot_check"]
    article = found["article"]
    assert (article["authors"], article["datePublished"]) == ([{"name": "Miriam Okafor"}], "2025-03-12T18:40:00Z")
    assert "<h2>Who pays</h2>" in article["articleBodyHtml"]
    assert found["no_product"]["metadata"]["probability"] < 0.1 < article["metadata"]["probability"]
    assert story in [one["url"] for one in found["articles"]["articles"]]
    assert story in [one["url"] for one in found["article_links"]["items"]]
    assert {one["currency"] for one in found["products"]["products"]} == {"CNY"}
    assert found["products"]["paginationNext"]["url"].endswith("jiadian_2.html")
    assert found["thread"]["topic"]["name"] == found["heading"]
    assert len(found["thread"]["posts"]) > 1
    assert (found["scripted"]["price"], found["scripted"]["color"]) == ("17.00", "£17.00")
    assert found["unscripted"]["price"] == "20.00"
    assert shop.paths.count("/kettle") == 2
