"""Crawls with a state: what is exported, what is fetched, and when the exit code tells of a collapse."""

import gzip
import json
import sqlite3
from contextlib import closing

import nightly
import pytest
from shop import changes, product
from stories import CSS, index, story

from vbspider.incremental.records import PageRecord, StateError
from vbspider.incremental.sqlite import SqliteStore
from vbspider.saved.recording import FORMAT


def test_only_what_changed_is_exported(tmp_path):
    assert "exactly the 1 new, 1 changed and 1 gone" in nightly.changes(tmp_path, 12)


def test_products_are_fetched_again(serve, run, tmp_path):
    site = serve({"/pot": product("Round pot", "49.00"), "/pan": product("Deep pan", "20.00")})
    site.answer("/lid", product("Spare lid", "9.00"), ETag='"1"')
    script = "<script>document.querySelector('.price').textContent = '£15.00'</script>"
    site.answer("/mug", product("Tall mug", "0.00").replace("£0.00", "") + script, ETag='"1"')
    (tmp_path / "urls").write_text("\n".join(site.url + path for path in site.pages))
    command = ["vbspider", "crawl", "--urls", "urls", "--type", "product", "--state", "state"]
    command += ["-s", "AUTOTHROTTLE_ENABLED=0", "-s", "VB_RECHECK_DAYS=0"]
    first = run(*command, "--record", "warc")
    assert changes(first, site) == [(path, "new") for path in ("/lid", "/mug", "/pan", "/pot")]
    replayed = run("vbspider", "extract", "warc").items
    assert replayed == [item | {"change": None} for item in first.items]
    assert "15.00" in [item["price"] for item in replayed]

    site.pages["/pot"] = product("Round pot", "39.00")
    site.answer("/pan", status=410)
    site.answer("/lid", status=304)
    site.requests.clear()
    second = run(*command)
    assert changes(second, site) == [("/pan", "gone"), ("/pot", "changed")]
    assert {(item["price"], item["previous_price"]) for item in second.items} == {(None, "20.00"), ("39.00", "49.00")}
    assert [path for path, headers in site.requests if headers["If-None-Match"]] == ["/lid"]

    site.pages["/lid"] = product("Spare lid", "9.00")
    everything = run(*command, "-s", "VB_EXPORT_UNCHANGED=1")
    assert changes(everything, site) == [(path, "unchanged") for path in ("/lid", "/mug", "/pot")]


def test_joined_pages_over_nights_and_their_replay(serve, crawl, run, tmp_path):
    head = "<link rel=stylesheet href=/old.css>"
    site = serve(
        {
            "/": index(["/long?page=2", "/moved", "/short"]),  # nothing links to the first page
            "/long": story("Longford", head=head, next_url="/long?page=2"),
            "/long?page=2": story("Secondby"),
            "/newby": story("Newby"),
            "/site.css": CSS + ".byline { display: none }",
        }
    )
    site.answer("/short", story("Shortly", head=head), **{"Set-Cookie": "session=s3cret"})
    site.answer("/moved", status=301, Location="/newby")
    site.answer("/old.css", status=302, Location="/site.css")
    command = ["news_vb", "-a", f"start={site.url}/", "-s", f"VB_STATE_DIR={tmp_path}"]
    command += ["-s", 'DEFAULT_REQUEST_HEADERS={"Authorization": "Bearer s3cret"}']
    first = crawl(*command, "-s", f"VB_WARC_DIR={tmp_path}/warc")
    assert changes(first, site) == [("/long", "new"), ("/newby", "new"), ("/short", "new")]
    assert any("Secondby" in item["content"] and "Longford" in item["content"] for item in first.items)
    site.requests.clear()
    assert run("vbspider", "extract", "warc").items == [item | {"change": None} for item in first.items]
    assert not site.requests
    (warc,) = (tmp_path / "warc").iterdir()
    stored = gzip.decompress(warc.read_bytes()) + (tmp_path / "news_vb.sqlite").read_bytes()
    assert "s3cret" not in stored.decode("latin-1") + first.out + first.err

    site.pages["/long?page=2"] = story("Otherby")
    assert changes(crawl(*command), site) == [("/long", "changed")]
    assert "/moved" not in site.paths
    site.requests.clear()
    assert changes(crawl(*command, "-s", "VB_RECHECK_DAYS=0"), site) == []
    assert set(site.paths) == {"/", "/robots.txt", "/sitemap.xml"}

    (tmp_path / "later.warc").write_bytes(
        gzip.decompress(warc.read_bytes()).replace(b'{"format": %d' % FORMAT, b'{"format": 9')
    )
    assert "from a later release" in run("vbspider", "extract", "later.warc").err


def test_a_paused_crawl_remembers_what_it_joined(serve, crawl, tmp_path):
    towns = [f"/town-{number}" for number in range(100, 140)]
    site = serve({town: story(town) for town in towns})
    site.pages |= {"/long": story("Longford", next_url="/long/2"), "/long/2": story("Secondby")}
    (tmp_path / "urls").write_text("\n".join(site.url + path for path in ["/long", *towns, "/long/2"]))
    command = ["news_vb", "-a", f"urls={tmp_path}/urls", "-s", f"JOBDIR={tmp_path}/job", "-s", "VB_WORKERS=1"]
    paused = crawl(*command, "-s", "CLOSESPIDER_ITEMCOUNT=1", "-s", "CONCURRENT_REQUESTS=1")
    assert 0 < len(paused.items) < len(towns)
    urls = [item["url"].removeprefix(site.url) for item in paused.items + crawl(*command).items]
    assert sorted(urls) == ["/long", *towns]


def test_a_collapse_sets_the_exit_code(serve, crawl, tmp_path):
    def paper(first, alter=str):
        pages = {f"/news/{number}": alter(story(f"Town {number}")) for number in range(first, first + 6)}
        return pages | {"/": index(pages)}

    sites = steady, bare, walled, down = [serve(paper(100)) for _ in range(4)]
    command = ["news_vb", "-a", "start=" + ",".join(f"{site.url}/" for site in sites), "-s", "VB_RECHECK_DAYS=0"]
    command += ["-s", f"VB_STATE_DIR={tmp_path}", "-s", f"VB_SUMMARY_FILE={tmp_path}/%(name)s.json"]

    def night():
        outcome, summary = crawl(*command), json.loads((tmp_path / "news_vb.json").read_text())
        assert (summary["format"], summary["ok"]) == (1, outcome.code == 0)
        return outcome, [summary["sites"][site.url.removeprefix("http://")] for site in sites]

    outcome, summaries = night()
    assert outcome.code == 0, outcome.err
    assert [summaries[0][key] for key in ("pages", "items", "changes")] == [7, 6, {"new": 6}]
    assert summaries[0]["coverage"]["news"]["authors"] == 1
    assert f"{steady.url.removeprefix('http://')}: 7 pages; 6 items (6 new); news with title 100%" in outcome.err

    bare.pages = paper(200, lambda page: page.replace("By Edith Marsh, ", ""))
    walled.pages = paper(200) | {"/": index([*paper(200), "/news/100"])}
    for number in range(200, 206):
        walled.answer(f"/news/{number}", status=403)
    down.pages = {}
    outcome, summaries = night()
    assert (outcome.code, len(outcome.items)) == (1, 6)
    assert [summary["alerts"] for summary in summaries] == [
        [],
        ["the coverage of authors fell from 100% to 0%"],
        ["the yield fell from 100% to 0%"],
        ["no item was found, new or known"],
    ]
    assert summaries[2]["dropped"] == {"error_page": 6}


SPIDER = """
import scrapy, vbspider

class Own(scrapy.Spider):
    name = "own"
    custom_settings = {"ADDONS": {"vbspider.Addon": 500}, "ITEM_PIPELINES": {"own.Flatten": 1}, "LOG_LEVEL": "INFO"}

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield from response.follow_all(css="h2 a", callback=self.article)

    def article(self, response):
        yield vbspider.Page(response, "news")

class Flatten:
    def process_item(self, item):
        return {"url": item.url, "change": item.change}
"""


def test_the_state_in_a_spider_of_ones_own(serve, run, tmp_path):
    site = serve({"/": index(["/a", "/b", "/c"]), "/a": story("Alby"), "/b": story("Brack")})
    (tmp_path / "own.py").write_text(SPIDER)
    command = ["scrapy", "runspider", "own.py", "-a", f"url={site.url}/", "-O", "-:jsonl", "-s", "VB_STATE_DIR=state"]
    assert changes(run(*command), site) == [("/a", "new"), ("/b", "new")]
    site.pages["/c"] = story("Corran")
    del site.pages["/b"]
    assert changes(run(*command), site) == [("/b", "gone"), ("/c", "new")]
    site.pages["/"] = "<p>A new design, in which the spider finds no link.</p>"
    outcome = run(*command)
    assert outcome.code == 1
    assert "no item was found" in outcome.err


def test_a_second_run_says_so_and_leaves_the_feed_alone(crawl, tmp_path):
    feed = tmp_path / "items.jsonl"
    feed.write_text("{}\n")
    with closing(SqliteStore(tmp_path / "news_vb.sqlite")):
        outcome = crawl("news_vb", "-s", f"VB_STATE_DIR={tmp_path}", feed=("-O", feed))
    assert (outcome.code, feed.read_text()) == (1, "{}\n")
    assert f"another run is using the state {tmp_path}/news_vb.sqlite" in outcome.err
    assert "Traceback" not in outcome.err


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda path: path.write_text("not a database, " * 99), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "is damaged"),
        (lambda path: sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close(), "upgrade vbspider"),
        (lambda path: sqlite3.connect(path).execute("PRAGMA application_id = 2").connection.close(), "not a state"),
    ],
)
def test_a_bad_state_is_refused_by_name(tmp_path, harm, message):
    path = tmp_path / "news_vb.sqlite"
    SqliteStore(path).close()
    harm(path)
    before = path.read_bytes()
    with pytest.raises(StateError, match=message) as refusal:
        SqliteStore(path)
    assert str(path) in str(refusal.value)
    assert path.read_bytes() == before


def test_a_run_reads_only_the_pages_that_are_due(tmp_path):
    with closing(SqliteStore(tmp_path / "state")) as store:
        for number in range(2000):
            store.put(str(number), PageRecord(str(number), "a", "item", page_type="news", first_seen=number // 500))
        assert sorted(int(record.url) for record in store.ranked("a", 3, 9)) == list(range(1500, 2000))
        assert not list(store.ranked("b", 0, 9))
