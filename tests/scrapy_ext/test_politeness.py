"""Our spiders keep what a server asks, and one host's wishes cost no other host anything."""

import os
import socket
import threading
import time
from itertools import pairwise

import pytest
from conftest import CHECKOUT, Reply
from newspaper import redis_server
from scrapy import Request
from scrapy.http import HtmlResponse
from stories import index, story

from vbspider.fetch.pauses import retry_after
from vbspider.scrapy_ext.refresh import LateRefreshMiddleware

TOWNS = ["Alby", "Corran", "Denholm", "Esk"]
LIGHT = ("-s", "VB_WORKERS=1", "-s", "VB_RENDER=static")


def stories(towns):
    return {f"/news/{town.lower()}-quay": story(town) for town in towns}


def towns_of(outcome):
    assert "Traceback" not in outcome.err, outcome.err
    return sorted(item["title"].split()[3] for item in outcome.items)


def listed(folder, *sites):
    urls = [site.url + path for site in sites for path in site.pages if path.startswith("/news/")]
    (folder / "urls.txt").write_text("\n".join(urls))
    return "-a", f"urls={folder / 'urls.txt'}"


def other_host(site):
    site.url = site.url.replace("127.0.0.1", "localhost")
    return site


def test_what_each_answer_of_robots_txt_allows(serve, crawl, tmp_path):
    def hang_up(request):
        request.connection.shutdown(socket.SHUT_RDWR)
        return b""

    busy, limited, broken, absent = (serve(stories([town])) for town in TOWNS)
    busy.answer("/robots.txt", "User-agent: *\nAllow: /", 503)
    limited.answer("/robots.txt", status=429)
    broken.pages["/robots.txt"] = hang_up
    rules = other_host(serve({"/rules.txt": "User-agent: *\nDisallow: /news/"}))
    moved = serve(stories(["Fedwick"]))
    moved.answer("/robots.txt", status=301, Location=f"{rules.url}/rules.txt")
    sites = busy, limited, broken, absent, moved
    starts = ",".join(site.url + next(iter(site.pages)) for site in sites)
    outcome = crawl("news_vb", "-a", f"start={starts}", *LIGHT)
    assert towns_of(outcome) == ["Esk"]
    assert [set(site.paths) for site in (busy, limited, broken, moved)] == [{"/robots.txt"}] * 4
    assert outcome.err.count("alone in this run: its robots.txt cannot be read") == 3


def test_crawl_delay_holds_under_autothrottle_and_one_of_hours_allows_one_page(serve, crawl, tmp_path):
    times = []
    paced = serve(
        {path: lambda _, page=page: times.append(time.monotonic()) or page for path, page in stories(TOWNS).items()}
    )
    paced.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.1\n\nUser-agent: vbspider\nCrawl-delay: 1.5"
    rare = other_host(serve(stories(["Fedwick", "Garve"]) | {"/robots.txt": "User-agent: *\nCrawl-delay: 86400"}))
    outcome = crawl("news_vb", *listed(tmp_path, paced, rare), *LIGHT, "-s", "AUTOTHROTTLE_ENABLED=1")
    assert towns_of(outcome)[:4] == TOWNS
    assert min(later - earlier for earlier, later in pairwise(times)) > 1.1
    assert len(rare.paths) == 2
    assert "VB_MAX_RETRY_AFTER" in outcome.err


def test_after_a_long_pause_the_pages_that_waited_come_in_a_later_run(serve, crawl, tmp_path):
    site = serve(
        {"/news": index(stories(TOWNS))} | dict.fromkeys(stories(TOWNS), Reply("", 429, {"Retry-After": 3600}))
    )
    command = ["news_vb", "-a", f"start={site.url}/news", "-s", f"VB_STATE_DIR={tmp_path}", *LIGHT]
    assert towns_of(crawl(*command, "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=1")) == []
    assert sum(path.startswith("/news/") for path in site.paths) == 1
    site.pages = stories(TOWNS) | {"/news": index(["/news"])}
    assert towns_of(crawl(*command)) == TOWNS


@pytest.mark.parametrize("wish", ["pause", "delay", "slow"])
def test_one_host_stalls_no_other_and_its_requests_are_kept_for_a_resumed_crawl(serve, crawl, tmp_path, wish):
    """Each wait is longer than the tests' patience, so the crawl must neither stall nor wait at its end."""
    paths, done = [f"/item/{number}x" for number in range(60)], threading.Event()
    answers = {"pause": Reply("", 429, {"Retry-After": 290}), "slow": lambda _: done.wait(290) and ""}
    stalled = serve(dict.fromkeys(paths, answers.get(wish, "")))
    stalled.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 290" if wish == "delay" else ""
    lister = other_host(serve({"/map.txt": "\n".join(stalled.url + path for path in paths)}))
    chain = list(stories(TOWNS))
    lister.pages |= {
        path: story(town, links=chain[at + 1 : at + 2])
        for at, (path, town) in enumerate(zip(chain, TOWNS, strict=True))
    }
    lister.pages[chain[-1]] = lambda _: done.set() or story(TOWNS[-1])
    starts = f"start={lister.url}{chain[0]},{lister.url}/map.txt,{stalled.url}{paths[0]}"
    command = ["news_vb", "-a", starts, "-s", f"JOBDIR={tmp_path}", "-s", "DOWNLOAD_TIMEOUT=290", *LIGHT]
    assert towns_of(crawl(*command, "-s", "CLOSESPIDER_ITEMCOUNT=4")) == TOWNS
    if wish == "pause":
        assert len(stalled.paths) <= 12
        stalled.pages.clear()
        stalled.requests.clear()
        crawl(*command)
        assert set(paths) <= set(stalled.paths)


def test_with_redis_a_paused_host_stalls_no_other(serve, crawl, tmp_path):
    paused = serve({f"/news/{number}x": Reply("", 429, {"Retry-After": 290}) for number in range(150)})
    urls = listed(tmp_path, paused, other_host(serve(stories(TOWNS))))
    with redis_server(tmp_path) as url:
        outcome = crawl("news_vb", *urls, "-s", f"VB_REDIS_URL={url}", "-s", "CLOSESPIDER_ITEMCOUNT=4", *LIGHT)
    assert towns_of(outcome) == TOWNS


def test_a_cookie_makes_no_request_for_the_public_suffix_list(serve, run, tmp_path):
    suffixes, site = serve({"/list": "com\n"}), serve()
    site.answer("/news/alby", story("Alby"), **{"Set-Cookie": "a=b; Domain=localhost"})
    variables = {"TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS": f"{suffixes.url}/list", "TLDEXTRACT_CACHE": str(tmp_path / "c")}
    command = ["crawl", "news_vb", *listed(tmp_path, other_host(site)), "-o", "-:jsonl", *LIGHT]
    assert towns_of(run("scrapy", *command, cwd=CHECKOUT, env=os.environ | variables)) == ["Alby"]
    assert suffixes.paths == []


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("120", 120),
        (" 1.5", 1.5),
        ("Wed, 12 Mar 2025 10:02:00 GMT", 120),
        ("Wed Mar 12 10:02:00 2025", 120),
        ("soon", 0),
        ("-1", 0),
        ("nan", 0),
    ],
)
def test_retry_after_as_servers_write_it(value, seconds):
    headers = {"Retry-After": value, "Date": "Wed, 12 Mar 2025 10:00:00 GMT"}
    assert retry_after(429, list(headers.items())) == seconds


@pytest.mark.parametrize(("seconds", "is_article", "followed"), [(0, True, True), (10, True, False), (10, False, True)])
def test_a_late_refresh_is_followed_only_from_a_notice(seconds, is_article, followed):
    head = f'<meta http-equiv="refresh" content="{seconds}; url=/">'
    body = story("Alby", head=head) if is_article else f"{head}<p>This story has moved.{index(range(40))}"[:2000]
    response = HtmlResponse("https://site.example/a", body=body.encode())
    assert bool(LateRefreshMiddleware().process_response(Request(response.url), response).meta_refresh) == followed
