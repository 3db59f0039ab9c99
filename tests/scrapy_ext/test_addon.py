"""What the add-on tells a project whose Scrapy it has upgraded."""

import pytest
from scrapy import Spider
from scrapy.crawler import Crawler

from vbspider import Addon
from vbspider.spiders import AutoSpider

pytestmark = pytest.mark.quick


class Old(Spider):
    def start_requests(self):
        yield from ()


class Both(Old):
    async def start(self):
        for request in self.start_requests():
            yield request


class OldOnOurs(AutoSpider):
    start_requests = Old.start_requests


@pytest.mark.parametrize(("spider", "warns"), [(Old, True), (OldOnOurs, True), (Both, False), (AutoSpider, False)])
def test_a_spider_whose_start_requests_is_never_called_is_named(caplog, spider, warns):
    Addon.from_crawler(Crawler(spider))
    assert (f"{spider.__name__} defines start_requests()" in caplog.text) == warns
