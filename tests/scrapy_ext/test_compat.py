"""What scrapy_ext/compat.py assumes of Scrapy's private names, against the installed release."""

import asyncio
from argparse import Namespace

from projects import run_spider
from scrapy import Request, Spider
from scrapy.commands.parse import Command as ParseCommand
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.http import Response
from scrapy.spiders import SitemapSpider
from tldextract import TLDExtract

from vbspider.scrapy_ext import compat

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


def test_cookies_are_checked_against_the_bundled_suffix_list(monkeypatch):
    assert isinstance(cookies._split_domain, TLDExtract)
    monkeypatch.setattr(cookies, "_split_domain", None)  # so that the test leaves Scrapy's own in place
    compat.use_bundled_suffix_list()
    assert not cookies._split_domain.suffix_list_urls
    middleware, request = cookies.CookiesMiddleware(), Request("https://shop.github.io/")
    headers = {"Set-Cookie": ["wide=1; Domain=github.io", "own=1; Domain=shop.github.io"]}
    middleware.process_response(request, Response(request.url, headers=headers))
    assert [cookie.name for cookie in middleware.jars[None].jar] == ["own"]


def through_proxy_middleware(request):
    HttpProxyMiddleware().process_request(request)
    return request


def test_a_proxy_from_the_environment_is_not_the_requests_own(monkeypatch):
    monkeypatch.setenv("https_proxy", "http://shared.example:3128")
    monkeypatch.setenv("no_proxy", "")
    metas = ({}, {"proxy": "http://own.example:3128"}, {"proxy": None})
    shared, own, direct = (through_proxy_middleware(Request("https://site.example/", meta=one)) for one in metas)
    assert shared.meta["proxy"] == "http://shared.example:3128"
    assert [compat.has_own_proxy(one) for one in (shared, own, direct)] == [False, True, True]
    assert (compat.proxy_meta(shared), compat.proxy_meta(direct)) == ({}, {"proxy": None})


def test_another_request_keeps_the_proxys_password_for_that_proxy_alone():
    page = through_proxy_middleware(Request("https://site.example/", meta={"proxy": "http://ann:pw@own.example:3128"}))
    password = page.headers["Proxy-Authorization"]
    for change, expected in (({}, password), ({"proxy": "http://other.example:3128"}, None)):
        meta = compat.proxy_meta(page) | change
        sheet = through_proxy_middleware(Request("https://site.example/a.css", headers=page.headers, meta=meta))
        assert sheet.headers.get("Proxy-Authorization") == expected


def test_a_request_of_the_parse_command_is_known():
    command, request = ParseCommand(), Request("https://site.example/")
    assert not compat.is_from_parse_command(request)
    prepared = command.prepare_request(Spider("own"), request, Namespace(meta=None, cbkwargs=None, rules=True))
    assert compat.is_from_parse_command(prepared)


def test_a_sitemap_spiders_own_requests_are_known():
    spider = SitemapSpider.from_crawler(Crawler(SitemapSpider), "own", sitemap_urls=["https://site.example/robots.txt"])
    request = asyncio.run(anext(spider.start()))
    assert compat.is_for_sitemap_spider(request)
    assert not compat.is_for_sitemap_spider(request.replace(callback=spider.parse))
    assert not compat.is_for_sitemap_spider(request.replace(callback=None))
