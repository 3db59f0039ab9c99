import json
import os
import re
import subprocess
import sys

import pytest
from stories import CSS, headline, index, story


def stat(outcome, name):
    found = re.search(rf"'{re.escape(name)}': (\d+)", outcome.err)
    return int(found[1]) if found else 0


def listed(tmp_path, *urls):
    (tmp_path / "urls.txt").write_text("\n".join(urls))
    return "-a", f"urls={tmp_path / 'urls.txt'}"


def test_following_links(serve, crawl):
    other = serve({"/site.css": CSS, "/away": story("Faraway")})
    head = f'<link rel=stylesheet href="http://localhost:{other.server_port}/site.css">'
    towns = ["Alby", "Brack", "Corran", "Dunmore", "Eskby", "Farley", "Garth", "Holm"]
    site = serve({f"/{town}": story(town, head=head, links=["/", "/private"]) for town in towns})
    site.pages |= {
        "/": index([*towns, "/gone", "/photo.jpg", "/data", f"{other.url}/away", "/long/2"]),
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/private": story("Private"),
        "/long": story("Longford", next_url="/long/2"),
        "/long/2": story("Secondby", links=["/long"], next_url="/long/3"),
        "/long/3": story("Thirdwick", links=["/long"]),
    }
    site.answer("/data", "{}", **{"Content-Type": "application/json"})
    outcome = crawl("news_vb", "-a", f"start={site.url}/")

    assert outcome.code == 0, outcome.err
    items = {item["url"].removeprefix(site.url + "/"): item for item in outcome.items}
    assert sorted(items) == [*towns, "long"]
    assert len(outcome.items) == len(items)
    assert items["Alby"]["title"] == headline("Alby")
    assert re.search("Longford.*Secondby.*Thirdwick", items["long"]["content"], re.DOTALL)
    assert items["long"]["extra"] == {"joined_urls": [f"{site.url}/long/2", f"{site.url}/long/3"]}
    assert [path for path in other.paths if path != "/robots.txt"] == ["/site.css"]
    assert not {"/private", "/photo.jpg"} & set(site.paths)
    assert site.paths.count("/long/2") == 1
    assert {headers["User-Agent"].split("/")[0] for _, headers in site.requests} == {"vbspider"}
    assert stat(outcome, "vb/items/news") == 9
    assert (stat(outcome, "vb/stylesheets/downloaded"), stat(outcome, "vb/stylesheets/failed")) == (1, 0)
    assert stat(outcome, "vb/skipped/other_type") == 1
    assert "Traceback" not in outcome.err


def test_listed_urls(serve, crawl, tmp_path):
    site = serve(
        {
            "/gbk": story("北港", head='<meta charset="gbk">').replace("©", "").encode("gbk"),
            "/new": story("Newby", links=["/unlisted"]),
            "/broken": story("Brokenby", next_url="/broken/2"),
            "/empty": "<!doctype html><div id=app></div>",
            "/data.json": "{}",
        }
    )
    site.answer("/old", status=301, Location="/new")
    kept = [f"{site.url}/{path}" for path in ("gbk", "new#top", "old", "broken")]
    lost = [f"{site.url}/{path}" for path in ("empty", "data.json", "gone")]
    feed = tmp_path / "items.jsonl"
    feed.write_text('{"url": "earlier"}\n')
    outcome = crawl("news_vb", *listed(tmp_path, *kept, *lost), feed=("-o", feed))

    assert outcome.code == 0, outcome.err
    items = {item["url"]: item for item in map(json.loads, feed.read_bytes().splitlines())}
    assert sorted(items) == sorted(["earlier", *kept])
    assert "北港".encode() in feed.read_bytes()
    assert items[f"{site.url}/old"]["extra"] == {"final_url": f"{site.url}/new"}
    assert items[f"{site.url}/broken"]["next_url"] == f"{site.url}/broken/2"
    assert "/unlisted" not in site.paths
    assert all(url in outcome.err for url in lost)
    assert [stat(outcome, f"vb/dropped/{reason}") for reason in ("empty", "not_html", "error_page")] == [1, 1, 1]


def test_with_no_argument_a_spider_crawls_its_sample_sites(crawl):
    outcome = crawl("product_vb")
    assert outcome.code == 0, outcome.err
    assert {item["page_type"] for item in outcome.items} == {"product"}
    assert len({item["url"].split("/")[2] for item in outcome.items}) == 2


@pytest.mark.parametrize(
    ("setting", "message"),
    [("VB_BROWSER_PATH=/no/browser", "VB_BROWSER_PATH is /no/browser"), ("VB_MODEL_DIR=/no/model", "/no/model")],
)
def test_a_crawl_that_cannot_run_says_so_once(serve, crawl, tmp_path, setting, message):
    site = serve({f"/{town}": story(town) for town in "ABC"})
    outcome = crawl("news_vb", *listed(tmp_path, *(site.url + path for path in site.pages)), "-s", setting)
    assert outcome.code == 1
    assert len([line for line in outcome.err.splitlines() if message in line]) == 1
    assert "Traceback" not in outcome.err


@pytest.mark.parametrize(
    ("flag", "arguments", "message"),
    [
        ("-O", ["-a", "urls=/no/list"], "cannot read the URL list /no/list"),
        ("-O", ["-a", "start=nonsense"], "not a web address"),
        ("-o", [], "json cannot be added to"),
        ("-o", ["-s", "FEED_MODE=create"], "its mode is create"),
    ],
)
def test_bad_arguments_are_refused_and_the_feed_is_left_alone(crawl, tmp_path, flag, arguments, message):
    feed = tmp_path / "items.json"
    feed.write_text("[1]")
    outcome = crawl("news_vb", *arguments, feed=(flag, feed))
    assert (outcome.code, feed.read_text()) == (1, "[1]")
    assert message in outcome.err
    assert "Traceback" not in outcome.err


def test_listing_spiders_loads_nothing_heavy():
    code = "import sys, vbspider, vbspider.spiders; vbspider.Addon, vbspider.Page; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "playwright", "loky", "vbspider.analysis"} & set(loaded)


SPIDER = """
import scrapy, vbspider

class Own(scrapy.Spider):
    name = "own"
    custom_settings = {"ITEM_PIPELINES": {"own.spiders.own.Stamp": 0}}

    async def start(self):
        yield scrapy.Request(self.url, meta={"proxy": self.proxy})

    def parse(self, response):
        yield {"heading": response.css("h1::text").get()}
        if self.extract == "yes":
            yield vbspider.Page(response, page_type="news", extra={"shop": 7})

class Stamp:
    def process_item(self, item):
        if isinstance(item, vbspider.NewsItem):
            item.extra["stamped"] = True
        return item
"""


def test_the_addon_in_a_new_project(serve, run, tmp_path):
    # The site is known to the proxy only, so whatever went direct would fail.
    proxy = serve()
    origin = serve().url
    proxy.pages = {f"{origin}/a": story("Alby", head="<link rel=stylesheet href=/a.css>"), f"{origin}/a.css": CSS}
    assert run("scrapy", "startproject", "own", ".").code == 0
    with (tmp_path / "own/settings.py").open("a") as settings:
        settings.write('ADDONS = {"vbspider.Addon": 500}\nROBOTSTXT_OBEY = False\n')
    (tmp_path / "own/spiders/own.py").write_text(SPIDER)
    command = ["scrapy", "crawl", "own", "-o", "-:jsonl", "-a", f"url={origin}/a"]
    command += ["-a", f"proxy={proxy.url.replace('//', '//user:word@')}"]

    outcome = run(*command, "-a", "extract=yes")
    own, typed = outcome.items
    assert own == {"heading": headline("Alby")}
    assert (typed["title"], typed["extra"]) == (headline("Alby"), {"shop": 7, "stamped": True})
    assert proxy.paths == [f"{origin}/a", f"{origin}/a.css"]
    assert all(headers["Proxy-Authorization"] for _, headers in proxy.requests)

    without = run(*command, "-a", "extract=no", env=os.environ | {"VB_BROWSER_PATH": "/no/browser"})
    assert (without.code, without.items) == (0, [own])
    assert "cannot read the URL list" in run("scrapy", "crawl", "news_vb", "-a", "urls=none").err
