"""What scrapy_ext/playwright_compat.py assumes of scrapy-playwright, against the installed release."""

from projects import run_spider, stat
from stories import headline, story

FEEDS_ONLY = {"scrapy.extensions.feedexport.FeedExporter": 0}  # no other is to hear the engine start twice
SPIDER = """
import scrapy
from scrapy_playwright.page import PageMethod
from vbspider.render.chromium.driven import DrivenChromium
from vbspider.render.chromium.programs import candidates
from vbspider.scrapy_ext.playwright_compat import handler_without_browser

class Own(scrapy.Spider):
    name = "own"

    async def start(self):
        handler = handler_without_browser(self.crawler)
        await self.crawler.signals.send_catch_log_async(scrapy.signals.engine_started)
        chromium = await DrivenChromium().launch(executable_path=candidates()[0], args=["--no-proxy-server"])
        page = (await chromium.open_tab()).page
        meta = {"playwright": True, "playwright_page": page, "playwright_include_page": True}
        response = await handler.download_request(scrapy.Request("URL", headers={"X-Key": "secret"}, meta=meta))
        facts = {"title": response.css("h1::text").get(), "in_our_tab": page.url == "URL"}
        meta["playwright_page_methods"] = [PageMethod("close"), PageMethod("title")]
        try:
            await handler.download_request(scrapy.Request("URL", meta=meta))
        except Exception as error:
            facts["closed"] = type(error).__name__
        await chromium.close()
        await handler.close()
        waits = type(handler.config).from_settings(self.settings).download_timeout_secs
        yield facts | {"has_driver": hasattr(handler, "browser_provider"), "usual_wait": waits}
"""
PROVIDED = """
import sys, scrapy, vbspider
from scrapy_playwright.provider import PlaywrightBrowserProvider
from vbspider.render.chromium.programs import candidates

class Provider(PlaywrightBrowserProvider):
    async def launch_browser(self):
        options = self.config.launch_options
        print("given", options["handle_sigint"], options["slow_mo"], "chromium_sandbox" in options, file=sys.stderr)
        return await self.browser_type.launch(executable_path=candidates()[0], **options)

class Own(scrapy.Spider):
    name = "own"
    start_urls = ["URL"]
    custom_settings = {"PLAYWRIGHT_BROWSER_PROVIDER": Provider, "PLAYWRIGHT_LAUNCH_OPTIONS": {"slow_mo": 1}}

    def parse(self, response):
        yield vbspider.Page(response)
"""


def test_the_handler_works_in_the_given_tab_and_starts_nothing(serve, run, tmp_path):
    site = serve({"/a": story("Alby")})
    outcome = run_spider(run, tmp_path, SPIDER.replace("URL", f"{site.url}/a"), ADDONS={}, EXTENSIONS_BASE=FEEDS_ONLY)
    facts = {"title": headline("Alby"), "in_our_tab": True, "closed": "TargetClosedError"}
    assert outcome.items == [facts | {"has_driver": False, "usual_wait": 30}], outcome.err
    assert [headers.get("X-Key") for _, headers in site.requests] == [None, None]


def test_a_projects_provider_gets_our_launch_options_with_its_own(serve, run, tmp_path):
    site = serve({"/a": story("Alby")})
    outcome = run_spider(run, tmp_path, PROVIDED.replace("URL", f"{site.url}/a"), VB_RENDER="playwright")
    assert [item["title"] for item in outcome.items] == [headline("Alby")], outcome.err
    assert "given False 1 True" in outcome.err and stat(outcome, "vb/browsers_started") == 1
