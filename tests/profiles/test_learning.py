"""Learning a site through each interface: the spiders, a project's own, `extract` and the API."""

import json
import signal
import subprocess
import sys
import threading

import gazette
import pytest
from conftest import FETCHED_AT
from gazette import read, truth
from newspaper import redis_server, wait_until

from vbspider import Extractor
from vbspider.fetch.styles import NoStyles
from vbspider.runtime import learning
from vbspider.saved import SavedPage

CRAWL = ["vbspider", "crawl", "--type", "news", "--render", "markup", "-s", "AUTOTHROTTLE_ENABLED=0"]
OWN_SPIDER = """
import scrapy, vbspider

class Own(scrapy.Spider):
    name = "own"
    custom_settings = {{"ADDONS": {{"vbspider.Addon": 500}}, "VB_RENDER": "markup", "TELNETCONSOLE_ENABLED": False}}
    start_urls = ["{url}/"]

    def parse(self, response):
        yield from response.follow_all(css=".latest a", callback=self.story)

    async def story(self, response):
        yield {output}
"""


def saved(pages, host="gazette.example"):
    return [SavedPage(f"https://{host}{path}", html, NoStyles(), FETCHED_AT) for path, html in pages.items()]


def stories(count=12):
    return {f"/news/{n}": gazette.story(n) for n in range(count)}


def extracted(extractor, pages):
    return [vars(item) for _, item in extractor.extract_all(pages, page_type="news")]


@pytest.fixture(scope="module")
def reader():
    with Extractor(render="markup", workers=1) as extractor:
        yield extractor


def test_a_first_crawl_gains_on_all_its_pages_with_no_more_requests(serve, run):
    site = serve(gazette.pages())
    alone = read(run(*CRAWL, site.url, "--no-learn").items)
    assert {title for path, (title, _) in alone.items() if path in truth()} == {"Town and Harbour News"}
    assert alone["/news/0"][1] is None
    requests, site.requests = sorted(site.paths), []
    assert read(run(*CRAWL, site.url).items) == truth()
    assert sorted(site.paths) == requests


def test_a_site_larger_than_the_sample(serve, run):
    count = learning.FULL_SAMPLE + 40
    site = serve({f"/news/{n}": gazette.story(n % 60, gazette.prose(n)) for n in range(count)})
    site.pages["/"] = gazette.pages(count)["/"]
    items = read(run(*CRAWL, site.url).items)
    assert items == {f"/news/{n}": (gazette.headline(n), gazette.day(n % 60)) for n in range(count)}


@pytest.mark.parametrize("limit", ["RESPONSE_MAX_ACTIVE_SIZE=20000", "CONCURRENT_REQUESTS=1", "CONCURRENT_ITEMS=1"])
def test_waiting_pages_never_stall_scrapy(serve, run, limit):
    outcome = run(*CRAWL, serve(gazette.pages()).url, "-s", limit)
    assert (outcome.code, read(outcome.items).keys() >= truth().keys()) == (0, True)


def test_a_limit_ends_the_wait(serve, run):
    site = serve(gazette.pages(60))
    outcome = run(*CRAWL, site.url, "--limit", "3", "-s", "CONCURRENT_REQUESTS=1", "-s", "DOWNLOAD_DELAY=0.2")
    assert 3 <= len(outcome.items) < 20


def test_pages_of_a_projects_own_spider_wait_and_read_does_not(serve, run, tmp_path):
    site = serve(gazette.pages())

    def crawl(output, *options):
        (tmp_path / "own.py").write_text(OWN_SPIDER.format(url=site.url, output=output))
        return read(run("scrapy", "runspider", "own.py", "-o", "-:jsonl", *options).items)

    assert crawl('vbspider.Page(response, "news")') == truth()
    at_once = 'await vbspider.read(response, "news")', "-s", "VB_STATE_DIR=state"
    assert {title for title, _ in crawl(*at_once).values()} == {"Town and Harbour News"}
    assert crawl(*at_once) == truth()  # by the profile that the first run left


def test_learning_alone_changes_nothing_and_hides_no_edit(serve, run):
    site = serve(gazette.pages())
    night = *CRAWL, site.url, "--state", "state"
    assert len(run(*night, "--no-learn").items) >= 12
    site.pages["/news/3"] = gazette.story(3, gazette.prose("corrected"))
    [edited] = run(*night).items
    assert (edited["change"], edited["title"]) == ("changed", gazette.headline(3))
    assert run(*night).items == []
    site.pages["/news/4"] = gazette.story(4).replace(gazette.headline(4), "The bridge stays closed after all")
    assert [(item["change"], item["title"]) for item in run(*night).items] == [
        ("changed", "The bridge stays closed after all")
    ]


@pytest.mark.parametrize("store", ["folder", "redis"])
def test_a_later_run_reads_one_new_page_with_the_kept_profile(serve, run, tmp_path, store):
    site = serve(gazette.pages())
    with redis_server(tmp_path) as redis:
        state = ["--state", "state"] if store == "folder" else ["-s", f"VB_REDIS_URL={redis}"]
        night = *CRAWL, site.url, *state, "-s", "VB_RECHECK_DAYS=0"
        assert read(run(*night).items) == truth()
        site.pages |= gazette.pages(13)
        assert read(run(*night).items) == {"/news/12": truth(13)["/news/12"]}


def test_single_pages_use_a_kept_profile_and_survive_a_damaged_one(serve, run, tmp_path):
    site = serve(gazette.pages())
    run(*CRAWL, site.url, "--state", "state")
    extract = "vbspider", "extract", site.url + "/news/0", "--render", "markup", "--state", "state"
    assert read(run(*extract).items) == truth(1)
    [profile] = (tmp_path / "state/profiles").iterdir()
    profile.write_bytes(profile.read_bytes()[:100])
    assert [item["title"] for item in run(*extract).items] == ["Town and Harbour News"]


def test_a_redesigned_site_is_read_as_well_as_alone(serve, run):
    site = serve(gazette.pages())
    night = *CRAWL, site.url, "--state", "state", "-s", "VB_EXPORT_UNCHANGED=1"
    run(*night)
    site.pages |= gazette.pages(story=gazette.redesigned_story)
    assert read(run(*night).items) == truth()


def test_a_kill_loses_no_waiting_page(serve, run, tmp_path):
    site, answer = serve(gazette.pages()), threading.Event()
    site.pages["/news/11"] = lambda _: answer.wait(60) and gazette.story(11)
    night = *CRAWL, site.url, "--state", "state"
    with subprocess.Popen([sys.executable, "-m", *night, "-o", "killed.jsonl"], cwd=tmp_path) as process:
        wait_until(lambda: set(site.paths) >= truth().keys())
        process.send_signal(signal.SIGKILL)
    answer.set()
    assert read(run(*night).items) == truth()


def test_a_recording_gives_the_items_of_its_crawl(serve, run):
    crawled = run(*CRAWL, serve(gazette.pages()).url, "--record", "warc").items
    assert read(crawled) == truth()
    assert run("vbspider", "extract", "warc").items == crawled


def test_extract_all_learns_each_site_in_any_order(reader):
    pages = saved(stories()) + saved({"/news/0": gazette.story(0)}, "other.example")
    *items, stranger = extracted(reader, pages)
    assert (read(items), stranger["title"]) == (truth(), "Town and Harbour News")
    assert extracted(reader, pages[::-1]) == [stranger, *items[::-1]]
    assert reader.extract(gazette.story(0), pages[0].url).title == "Town and Harbour News"


def test_a_folder_of_saved_pages_is_a_site(run, tmp_path):
    (tmp_path / "pages").mkdir()
    for number in range(12):
        (tmp_path / f"pages/{number:02}.html").write_text(gazette.story(number))
    items = run("vbspider", "extract", "pages", "--render", "markup").items
    assert [item["title"] for item in items] == [gazette.headline(n) for n in range(12)]


@pytest.mark.parametrize(
    "pages",
    [
        stories(2),
        {
            f"/news/1?from={n}": gazette.redesigned_story(1).replace("Ann Lee,", f"Ann Lee, {n} views,")
            for n in range(20)
        },
    ],
    ids=["a small site", "copies of one page"],
)
def test_a_poor_sample_does_no_harm(reader, pages):
    alone = [reader.extract(page.html, page.url, fetched_at=FETCHED_AT) for page in saved(pages)]
    assert [item for _, item in reader.extract_all(saved(pages))] == alone


def test_a_sample_without_things_invents_none(reader):
    pages = saved({f"/archive/{n}": gazette.pages(8 + n)["/"] for n in range(8)})
    alone = [reader.extract(page.html, page.url, fetched_at=FETCHED_AT) for page in pages]
    assert {item.page_type for item in alone} == {"listing"}
    assert [item for _, item in reader.extract_all(pages)] == alone


def test_the_wait_is_bounded_in_seconds(reader, monkeypatch):
    monkeypatch.setattr(learning, "WAIT_SECONDS", 0.05)
    given = []

    def slowly():
        while len(given) < 100:
            given.append(threading.Event().wait(0.1))
            yield saved(stories(1))[0]

    next(reader.extract_all(slowly()))
    assert len(given) < learning.FULL_SAMPLE


def test_a_profile_is_plain_small_data(serve, run, tmp_path):
    run(*CRAWL, serve(gazette.pages()).url, "--state", "state")
    [profile] = (tmp_path / "state/profiles").iterdir()
    templates = json.loads(profile.read_text())["templates"]["all"]
    assert [(one["page_type"], one["pages"]) for one in templates] == [("news", 12), ("other", 3)]
