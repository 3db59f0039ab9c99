"""A project's own components between the segment and label steps."""

import pytest
from projects import by_path, run_spider, samples, stat
from scrapy.settings import Settings
from stories import SENTENCES, headline, story

from vbspider import Addon
from vbspider.scrapy_ext.stages import has_own_stages

COMPONENTS = """
import scrapy, vbspider
from scrapy.exceptions import DropItem
from vbspider.spiders import AutoSpider

class Blocks:
    async def process_spider_output(self, response, result):
        async for page in result:
            try:
                tree = await page.tree()
                assert tree is await page.tree()
                page.extra["texts"] = [passage.text for passage in tree.passages]
            except vbspider.PageError as error:
                yield {"url": page.url, "reason": error.reason}
            yield page

class Between:
    async def process_item(self, page):
        if isinstance(page, vbspider.Page):
            page.extra |= {"seen_as": page.page_type, "share": page.region.vp3}
            if page.url.endswith("unwanted"):
                raise DropItem("it is not wanted")
            if "as=" in page.url:
                page.page_type = page.url.rpartition("as=")[2]
            page.extra["main"] = [passage.text for passage in await page.main_passages()]
        return page

class SetsNews:
    def process_item(self, page):
        page.page_type = "news"
        return page
"""
OWN = """
class Own(scrapy.Spider):
    name = "own"
    start_urls = {urls!r}
    custom_settings = {{"SPIDER_MIDDLEWARES": {{Blocks: 900}}, "ITEM_PIPELINES": {{Between: -15}}}}

    def parse(self, response):
        yield vbspider.Page(response, "news" if "shop" in response.url else "auto")
"""
OURS = """
class Own(AutoSpider):
    name = "own"
    page_type = "thread"
    custom_settings = {"ITEM_PIPELINES": {SetsNews: -11}}
"""


@pytest.mark.parametrize("mode", ["auto", "markup"])
def test_components_see_blocks_type_and_region_and_may_drop_or_retype(serve, run, tmp_path, mode):
    site = serve({"/a": story("Alby"), "/unwanted": story("Brack"), "/data.json": "{}"} | samples("shop", "news"))
    paths = ["/a", "/a?as=paper", "/a?as=news", "/unwanted", "/data.json"]
    paths += ["/news/body.html", "/shop/flask.html?as=product"] * (mode == "auto")
    source = COMPONENTS + OWN.format(urls=[site.url + path for path in paths])
    outcome = run_spider(run, tmp_path, source, VB_RENDER=mode)
    items = by_path(outcome)
    assert set(items) == set(paths) - {"/unwanted"}
    assert items["/data.json"]["reason"] == "not_html"
    seen = items["/a"]["extra"]
    assert (seen["texts"][0], seen["texts"][-1]) == (headline("Alby"), "© The Coast Courier")
    assert seen["seen_as"] == "news" and seen["share"] > 0.5
    assert SENTENCES[1].format("Alby") in seen["main"] and "© The Coast Courier" not in seen["main"]
    paper = items["/a?as=paper"]
    assert (paper["page_type"], paper["extra"]["seen_as"], "doi" in paper) == ("paper", "news", True)
    assert stat(outcome, "vb/retyped") == 1 + (mode == "auto")
    if mode == "auto":  # the tree is that of the layout which gave the item, and a product has its scripts run
        assert "basket of fruit" in " ".join(items["/news/body.html"]["extra"]["texts"])
        assert items["/shop/flask.html?as=product"]["price"] == "24.50"


def test_a_type_that_is_set_keeps_joined_pages_and_reaches_the_state(serve, run, tmp_path):
    second = story("Brack").replace(headline("Brack"), headline("Alby"))
    site = serve({"/a": story("Alby", next_url="/a?page=2"), "/a?page=2": second})
    (tmp_path / "urls.txt").write_text(f"{site.url}/a")
    settings = {"VB_RENDER": "markup", "VB_STATE_DIR": "state", "AUTOTHROTTLE_ENABLED": False}
    outcome = run_spider(run, tmp_path, COMPONENTS + OURS, "-a", "urls=urls.txt", **settings)
    item = by_path(outcome)["/a"]
    assert (item["page_type"], item["change"], item["next_url"]) == ("news", "new", None)
    assert all(SENTENCES[0].format(town) in item["content"] for town in ("Alby", "Brack"))
    assert stat(outcome, "vb/retyped") == 2


@pytest.mark.quick
@pytest.mark.parametrize(
    ("own", "kept"),
    [
        ({}, False),
        ({"VB_STATE_DIR": "state", "VB_WARC_DIR": "warc"}, False),
        ({"ITEM_PIPELINES": {"servers.Site": 300}}, False),
        ({"ITEM_PIPELINES": {"servers.Site": None}}, False),
        ({"ITEM_PIPELINES": {"servers.Site": -15}}, True),
        ({"SPIDER_MIDDLEWARES": {"servers.Site": 543}}, True),
    ],
)
def test_layouts_are_kept_only_where_a_component_could_ask_for_one(own, kept):
    settings = Settings(own)
    Addon().update_settings(settings)
    assert has_own_stages(settings) == kept
