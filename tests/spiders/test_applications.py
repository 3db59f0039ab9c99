"""Crawls of sites that are made in the browser, and what a crawl says if it finds nothing."""

import json
from collections import Counter

import pytest
from conftest import Reply
from stories import headline, story

from vbspider.scrapy_ext.tally import SiteTally

TOWNS = ["Alby", "Brack", "Corran", "Dunmore"]


def application(prefix, route, towns=TOWNS):
    views = {f"{prefix}/story/{town.lower()}": story(town).partition("<body>")[2] for town in towns}
    teasers = "".join(
        f'<div class="teaser"><h2><a href="{path}">{headline(town)}</a></h2><p>Read our report.</p></div>'
        for path, town in zip(views, towns, strict=True)
    )
    home = f'<h1>Latest</h1>{teasers}<a href="#top">Top</a> <a href="{prefix}/story/lost">An older story</a>'
    views = dict.fromkeys(("", "/", f"{prefix}/"), home) | views
    code = f"app.innerHTML = {json.dumps(views)}[{route}] ?? '<h1>Page not found</h1>'"
    return f'<!doctype html><html lang="en"><title>Gazette</title><div id="app"></div><script>{code}</script>'


def crawled(run, tmp_path, site, *options):
    feed = tmp_path / "items.jsonl"
    outcome = run("vbspider", "crawl", site.url, "--type", "news", "-o", feed, "-s", "AUTOTHROTTLE_ENABLED=0", *options)
    items = map(json.loads, feed.read_text().splitlines() if feed.exists() else [])
    return outcome, {item["url"].removeprefix(site.url).lstrip("/"): item["title"] for item in items}


@pytest.mark.parametrize("prefix", ["#", "#!"])
def test_routes_are_pages_and_anchors_are_not(serve, run, tmp_path, prefix):
    site = serve({"/": application(prefix, "location.hash")})
    outcome, titles = crawled(run, tmp_path, site)
    assert titles == {f"{prefix}/story/{town.lower()}": headline(town) for town in TOWNS}, outcome.err
    assert site.paths.count("/") == 6
    assert run("vbspider", "extract", f"{site.url}/{prefix}/story/brack").items[0]["title"] == headline("Brack")


def test_a_route_that_now_shows_an_error_is_gone(serve, run, tmp_path):
    site = serve({"/": application("#", "location.hash")})
    crawled(run, tmp_path, site, "--state", tmp_path / "state")
    (tmp_path / "items.jsonl").unlink()
    site.pages["/"] = application("#", "location.hash", TOWNS[1:])
    assert crawled(run, tmp_path, site, "--state", tmp_path / "state")[1] == {"#/story/alby": None}
    assert json.loads((tmp_path / "items.jsonl").read_text())["change"] == "gone"


def test_routes_that_answer_404_are_read(serve, run, tmp_path):
    shell = application("", "location.pathname")
    site = serve({"/": shell} | {f"/story/{name.lower()}": Reply(shell, 404) for name in [*TOWNS, "lost"]})
    outcome, titles = crawled(run, tmp_path, site)
    assert titles == {f"story/{town.lower()}": headline(town) for town in TOWNS}, outcome.err
    assert "dropped 1 error_page" in outcome.err


def test_a_crawl_that_finds_nothing_says_why(serve, run, tmp_path):
    outcome, titles = crawled(run, tmp_path, serve({"/": "<div id=app></div><script>start()</script>"}))
    assert (outcome.code, titles) == (1, {})
    assert "no item was found: its pages are empty" in outcome.err


@pytest.mark.parametrize(("skipped", "has_given_up"), [({}, True), ({"known": 3}, False)])
def test_only_a_first_crawl_is_blamed_for_giving_up_most_links(skipped, has_given_up):
    assert SiteTally(pages=10, given_up=40, skipped=Counter(skipped)).has_given_up == has_given_up
    assert not SiteTally(pages=50, given_up=40).has_given_up
