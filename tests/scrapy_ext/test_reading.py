"""`vbspider.read` in a callback, and `vbspider.extract` of a response."""

import asyncio
import json
import subprocess
import sys

import pytest
from conftest import PATIENCE, Reply
from projects import ENVIRONMENT, SETTINGS, run_spider, samples, stat
from scrapy.http import HtmlResponse, Response
from stories import headline, story

import vbspider
from vbspider.errors import InputError, PageError, VbspiderError

LOADING = """
import scrapy, vbspider
from itemloaders.processors import MapCompose, TakeFirst
from scrapy.loader import ItemLoader

class Story(scrapy.Item):
    title = scrapy.Field(input_processor=MapCompose(str.upper), output_processor=TakeFirst())
    footer = scrapy.Field(output_processor=TakeFirst())

class Own(scrapy.Spider):
    name = "own"
    start_urls = ["{url}/a", "{url}/empty", "{url}/data.json"]

    async def parse(self, response):
        try:
            item = await vbspider.read(response)
        except vbspider.PageError as error:
            yield {{"reason": error.reason}}
            return
        loader = ItemLoader(Story(), response=response)
        loader.add_value("title", item.title)
        loader.add_css("footer", "footer::text")
        yield loader.load_item()
        if item.next_url:
            yield response.follow(item.next_url)
        item.title = "spoilt"
        assert (await vbspider.read(response)).title != "spoilt"
        yield vbspider.Page(response)
"""
TWO_CRAWLS = """
import scrapy, vbspider
from scrapy.crawler import AsyncCrawlerProcess

class Own(scrapy.Spider):
    name = "own"
    start_urls = ["{url}/a"]

    async def parse(self, response):
        print(self.name, (await vbspider.read(response.replace(flags=[]))).title)

class Other(Own):
    name = "other"
    custom_settings = {{"VB_OVERRIDES": {{"127.0.0.1": {{"title": "footer"}}}}}}

process = AsyncCrawlerProcess({settings!r})
process.crawl(Own)
process.crawl(Other)
process.start()
"""
SERVICE = """
import scrapy, vbspider
from scrapy.http import HtmlResponse

class ZyteResponse(HtmlResponse):  # as scrapy-zyte-api's ZyteAPITextResponse
    raw_api_response = None

class Service:
    def process_response(self, request, response):
        if field := request.meta.get("answer"):
            response = response.replace(cls=ZyteResponse, flags=["zyte-api"])
            response.raw_api_response = {{"url": response.url, field: "..."}}
        return response

class Own(scrapy.Spider):
    name = "own"
    custom_settings = {{"DOWNLOADER_MIDDLEWARES": {{Service: 950}}}}

    async def start(self):
        for name, meta in {cases!r}.items():
            yield scrapy.Request("{url}/a?" + name, meta=meta)

    def parse(self, response):
        yield vbspider.Page(response)
"""


def test_an_item_fills_a_loader_and_steers_the_next_request(serve, run, tmp_path):
    pages = {"/a": story("Alby", next_url="/a?page=2"), "/a?page=2": story("Brack")}
    site = serve(pages | {"/empty": "<p>.</p>", "/data.json": "{}"})
    outcome = run_spider(run, tmp_path, LOADING.format(url=site.url))
    assert "Traceback" not in outcome.err, outcome.err
    titles = [headline("Alby"), headline("Brack")]
    loaded = [item for item in outcome.items if "footer" in item]
    assert loaded == [{"title": title.upper(), "footer": "© The Coast Courier"} for title in titles]
    assert sorted(item["title"] for item in outcome.items if "page_type" in item) == titles
    assert {item["reason"] for item in outcome.items if "reason" in item} == {"empty", "not_html"}
    counted = "vb/pages", "vb/rendered/static", "vb/browsers_started", "vb/dropped/empty"
    assert [stat(outcome, name) for name in counted] == [3, 3, 1, 1]  # each page once, although it was asked for thrice


def test_each_of_two_crawls_in_a_process_reads_its_own_responses(serve):
    script = TWO_CRAWLS.format(url=serve({"/a": story("Alby")}).url, settings=SETTINGS | {"VB_RENDER": "markup"})
    done = subprocess.run([sys.executable, "-c", script], env=ENVIRONMENT, capture_output=True, timeout=PATIENCE)
    assert set(done.stdout.decode().splitlines()) == {f"own {headline('Alby')}", "other © The Coast Courier"}, done


def test_reading_without_a_crawl_says_what_to_do():
    with pytest.raises(VbspiderError, match=r"vbspider\.Addon"):
        asyncio.run(vbspider.read(HtmlResponse("https://site.example/", body=b"<p>")))
    with pytest.raises(InputError, match="not a str"):
        asyncio.run(vbspider.read("<p>"))


@pytest.mark.parametrize("has_add_on", [True, False])
def test_the_shell_gives_the_item_of_a_page_that_needs_its_scripts(serve, run, has_add_on):
    site = serve(samples("news"))
    settings = SETTINGS | {"VB_OVERRIDES": {"127.0.0.1": {"source": "string('the settings')"}}}
    del settings["TWISTED_DNS_RESOLVER"]  # the shell would import it, and so conftest, outside the main thread
    settings |= {} if has_add_on else {"ADDONS": {}}
    options = [f"-s{name}={value if isinstance(value, str) else json.dumps(value)}" for name, value in settings.items()]
    code = "vars(__import__('vbspider').extract(response))"
    outcome = run("scrapy", "shell", f"{site.url}/news/body.html", "-c", code, *options, env=ENVIRONMENT)
    assert (outcome.code, "Traceback" in outcome.err) == (0, False), outcome.err
    assert "basket of fruit" in outcome.out
    assert ("'source': 'the settings'" in outcome.out) == has_add_on
    assert site.paths.count("/news/body.html") == 1


def test_a_response_that_was_made_by_hand_downloads_nothing(serve):
    site = serve()
    html = story("Ålby", head='<link rel=stylesheet href="/a.css">')
    response = HtmlResponse(f"{site.url}/a", body=html.encode("cp1252"), encoding="cp1252")
    item = vbspider.extract(response)
    assert (item.title, item.url, site.paths) == (headline("Ålby"), response.url, [])
    for other, reason in ((response.replace(status=404), "error_page"), (Response(site.url), "not_html")):
        with pytest.raises(PageError) as raised:
            vbspider.extract(other)
        assert raised.value.reason == reason


def test_what_a_service_has_rendered_is_not_run_again(serve, run, tmp_path):
    script = (
        "<script>fetch('/ran' + location.search)</script><noscript><p>Please turn on scripts to go on.</p></noscript>"
    )
    site = serve({"/a": story("Alby").replace("</div>", f"{script}</div>"), "/ran": Reply("{}")})
    cases = {
        "browser": {"answer": "browserHtml"},
        "plain": {"answer": "httpResponseBody"},
        "asked": {"zyte_api_automap": {"browserHtml": True}},
        "said": {"vb_prerendered": True},
    }
    outcome = run_spider(run, tmp_path, SERVICE.format(url=site.url, cases=cases), VB_RENDER="scripted")
    assert [(item["title"], "turn on" in item["content"]) for item in outcome.items] == [(headline("Alby"), False)] * 4
    assert [path for path in site.paths if path.startswith("/ran")] == ["/ran?plain"]
