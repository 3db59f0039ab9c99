"""What scrapy_ext/compat.py assumes of Scrapy's private names, against the installed release."""

from projects import run_spider
from scrapy import Request
from scrapy.downloadermiddlewares import cookies
from scrapy.http import Response
from tldextract import TLDExtract

from vbspider.scrapy_ext.compat import use_bundled_suffix_list

SPIDER = """
import asyncio, scrapy
from scrapy.exceptions import IgnoreRequest
from vbspider.scrapy_ext import compat

class Own(scrapy.Spider):
    name = "own"

    async def start(self):
        for path in ("/first", "/failed", "/kept"):
            yield scrapy.Request("URL" + path, errback=self.failed)

    async def parse(self, response):
        if not response.url.endswith("/first"):
            return
        crawler, asked = self.crawler, []
        [slot] = crawler.engine.downloader.slots.values()
        while len(slot.queue) < 2:
            await asyncio.sleep(0.01)
        note = lambda: asked.append(True)
        crawler.signals.connect(note, scrapy.signals.scheduler_empty)
        compat.wake_engine(crawler)
        await asyncio.sleep(0.01)
        facts = {"woken": bool(asked), "fast": compat.is_stopping_fast(crawler)}
        facts["in_progress"] = len(compat.requests_in_progress(crawler))
        before = crawler.engine.response_active_size
        compat.release_reserved_size(crawler, slot)
        facts["size"] = [before > len(response.body), crawler.engine.response_active_size == len(response.body)]
        compat.fail_queued(crawler, slot, lambda request: IgnoreRequest("no") if "failed" in request.url else None)
        yield facts | {"queued": len(slot.queue), "counted": slot._scheduled_queued}

    def failed(self, failure):
        yield {"error": str(failure.value)}
"""


def test_the_engine_and_the_download_queue(serve, run, tmp_path):
    site = serve({"/first": "", "/kept": ""})
    outcome = run_spider(run, tmp_path, SPIDER.replace("URL", site.url), DOWNLOAD_DELAY=2, DOWNLOAD_DELAY_JITTER=0)
    facts = {"woken": True, "fast": False, "in_progress": 3, "size": [True, True], "queued": 1, "counted": 1}
    assert outcome.items in ([facts, {"error": "no"}], [{"error": "no"}, facts]), outcome.err
    assert site.paths == ["/first", "/kept"]


def test_cookies_are_judged_by_the_bundled_suffix_list(monkeypatch):
    assert isinstance(cookies._split_domain, TLDExtract)
    monkeypatch.setattr(cookies, "_split_domain", None)  # so that the test leaves Scrapy's own in place
    use_bundled_suffix_list()
    assert not cookies._split_domain.suffix_list_urls
    middleware, request = cookies.CookiesMiddleware(), Request("https://shop.github.io/")
    headers = {"Set-Cookie": ["wide=1; Domain=github.io", "own=1; Domain=shop.github.io"]}
    middleware.process_response(request, Response(request.url, headers=headers))
    assert [cookie.name for cookie in middleware.jars[None].jar] == ["own"]
