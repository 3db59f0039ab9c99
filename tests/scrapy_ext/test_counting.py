"""In a user's project, Scrapy's own handlers of `response_received` stay connected."""

import pytest
from projects import run_spider, stat
from stories import CSS, story

SPIDER = """
import scrapy, vbspider
from scrapy.signals import response_received

class Own(scrapy.Spider):
    name = "own"
    start_urls = ["URL/a"]

    def parse(self, response):
        yield vbspider.Page(response, "news")

    def closed(self, reason):
        signals, stats = self.crawler.signals, self.crawler.stats
        before = stats.get_value("response_received_count")
        request = scrapy.Request("URL/b")
        called = signals.send_catch_log(
            response_received, response=scrapy.http.Response(request.url), request=request, spider=self
        )
        stats.set_value("response_received_count", before)
        for handler, _ in called:
            stats.inc_value(f"connected/{type(handler.__self__).__name__}")
"""


@pytest.mark.parametrize("limit", [0, 3])
def test_stylesheets_are_no_pages_and_the_stats_handler_stays(serve, run, tmp_path, limit):
    sheets = {f"/{number}.css": CSS for number in range(4)}
    site = serve(sheets | {"/a": story("Alby", head="".join(f"<link rel=stylesheet href={one}>" for one in sheets))})
    settings = {"VB_RENDER": "static", "CLOSESPIDER_PAGECOUNT": limit, "CLOSESPIDER_ITEMCOUNT": 9}
    outcome = run_spider(run, tmp_path, SPIDER.replace("URL", site.url), **settings)
    assert len(outcome.items) == 1 and "'finish_reason': 'finished'" in outcome.err, outcome.err
    assert [stat(outcome, name) for name in ("downloader/response_count", "response_received_count")] == [5, 1]
    assert stat(outcome, "connected/CoreStats") == 1
