"""VB_RENDER = "markup" and "fast", in a crawl, on the command line and through the API."""

import json
import os

import pytest
from projects import by_path, run_spider, stat, substance
from shop import product
from stories import headline, story

from vbspider import Extractor, extract
from vbspider.errors import BrowserError

SHEET = '<link rel="stylesheet" href="/site.css">'
SHELL = f"<!doctype html><div id=app></div><script>app.innerHTML = {json.dumps(story('Fowey'))}</script>"
REPRICED = product(
    "Casserole",
    "1.00",
    '<script type="application/ld+json">{"@type": "Product", "name": "Casserole", "sku": "C4", "offers": {}}</script>',
    """<label>Quantity <input type="number"></label><p>SKU: C4</p><p>Free delivery and returns</p>
    <script>document.querySelector(".price").textContent = "£54.00"</script>""",
)
NO_BROWSER = "/no/such/browser"


@pytest.fixture
def site(serve):
    return serve({"/story": story("Looe", head=SHEET), "/shell": SHELL, "/pan": REPRICED, "/site.css": "p {margin: 0}"})


@pytest.fixture
def fetch(run, site, tmp_path):
    def command(paths, *arguments):
        (tmp_path / "urls.txt").write_text("".join(f"{site.url}{path}\n" for path in paths))
        quick = (
            "-s",
            "ROBOTSTXT_OBEY=0",
            "-s",
            "AUTOTHROTTLE_ENABLED=0",
            "-s",
            "DOWNLOAD_DELAY=0",
            "-s",
            "STATS_DUMP=1",
        )
        outcome = run("vbspider", "crawl", "--urls", "urls.txt", *quick, *arguments)
        assert outcome.code == 0, outcome.err
        return outcome

    return command


def test_markup_needs_no_browser_and_imports_no_playwright(run, site):
    environment = os.environ | {"VB_BROWSER_PATH": NO_BROWSER, "PYTHONPROFILEIMPORTTIME": "1"}
    for command in (("extract",), ("crawl", "--limit", "1")):
        outcome = run("vbspider", *command, f"{site.url}/story", "--render", "markup", env=environment)
        assert [item["title"] for item in outcome.items] == [headline("Looe")]
        imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in outcome.err.splitlines()}
        assert "selectolax" in imported
        assert not imported & {"playwright", "scrapy_playwright"}
    assert "/site.css" not in site.paths


def test_the_message_for_a_missing_browser_offers_markup():
    with Extractor(browser_path=NO_BROWSER) as extractor, pytest.raises(BrowserError, match="--render markup"):
        extractor.extract(story("Looe"))


def test_the_api_reads_html_from_its_markup():
    assert extract(story("Looe"), render="markup").authors == ["Edith Marsh"]


def test_fast_starts_no_browser_for_a_plain_article(fetch, site):
    outcome = fetch(["/story"], "--render", "fast", "--type", "news", "-s", f"VB_BROWSER_PATH={NO_BROWSER}")
    assert [item["title"] for item in outcome.items] == [headline("Looe")]
    assert site.paths == ["/story"]


def test_fast_runs_a_shell_and_a_product(fetch):
    outcome = fetch(["/shell", "/pan"], "--render", "fast")
    items = by_path(outcome)
    assert (items["/shell"]["title"], items["/pan"]["price"]) == (headline("Fowey"), "54.00")
    assert (stat(outcome, "vb/fast/scripts"), stat(outcome, "vb/fast/product")) == (1, 1)


def test_a_known_product_is_laid_out_once(fetch):
    outcome = fetch(["/pan"], "--type", "product")
    assert outcome.items[0]["price"] == "54.00"
    assert (stat(outcome, "vb/rendered/scripted"), stat(outcome, "vb/rendered/static")) == (1, 0)


def test_a_recording_and_the_cache_give_the_same_item_again(fetch, run, site):
    overrides = json.dumps({"127.0.0.1": {"ignore": ".article-body p:last-child", "authors": "footer"}})
    options = "--render", "markup", "-s", "HTTPCACHE_ENABLED=1", "-s", f"VB_OVERRIDES={overrides}"
    [first] = fetch(["/story"], *options, "--record", "warc").items
    assert "library" not in first["content"]
    assert first["authors"] != ["Edith Marsh"]
    [replayed] = run("vbspider", "extract", "warc", env=os.environ | {"VB_BROWSER_PATH": NO_BROWSER}).items
    assert replayed["content"] == first["content"]
    assert [substance(item) for item in fetch(["/story"], *options).items] == [substance(first)]
    assert site.paths == ["/story"]


def test_a_state_tells_what_has_changed(fetch, site):
    def changes():
        return [item["change"] for item in fetch(["/story"], "--render", "markup", "--state", "state").items]

    assert changes() == ["new"]
    site.pages["/story"] = story("Fowey")
    assert changes() == ["changed"]


BY_REQUEST = """
import scrapy, vbspider

class Spider(scrapy.Spider):
    name = "mixed"

    async def start(self):
        yield scrapy.Request(self.site + "/story", meta={"vb_render": "markup"})
        yield scrapy.Request(self.site + "/pan")

    def parse(self, response):
        yield vbspider.Page(response)
"""


def test_a_request_or_a_pattern_may_ask_for_markup(run, site, tmp_path):
    settings = {"VB_BROWSER_PATH": NO_BROWSER, "VB_RENDER_URLS": json.dumps({"/pan": "markup"})}
    outcome = run_spider(run, tmp_path, BY_REQUEST, "-a", f"site={site.url}", **settings)
    assert stat(outcome, "vb/path/markup") == 2
    assert sorted(by_path(outcome)) == ["/pan", "/story"]
