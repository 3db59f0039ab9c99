"""What one run or one worker leaves to the others."""

import pickle

import pytest
from catalogue import GOODS, Catalogue, grid, priced, tile
from conftest import Reply
from newspaper import redis_server
from redis import Redis
from scrapy import Request
from scrapy.utils.test import get_crawler
from site_pages import frame, listing, product

QUICK = ("-s", "VB_WORKERS=1", "-s", "ROBOTSTXT_OBEY=0", "-s", "VB_RENDER=markup")


@pytest.mark.parametrize("argument", ["start", "urls"])
def test_listing_pages_past_max_pages_take_turns(serve, crawl, tmp_path, argument):
    shop = Catalogue(serve, {"/kitchen": priced(GOODS)})
    (tmp_path / "urls").write_text(first := f"{shop.site.url}/kitchen")
    pages = f"start={first}" if argument == "start" else f"urls={tmp_path}/urls"

    def night():
        outcome = crawl("listing_vb", "-a", pages, "-a", "max_pages=2", "-s", f"VB_STATE_DIR={tmp_path}", *QUICK)
        assert outcome.code == 0, outcome.err
        entries = (entry for item in outcome.items for entry in item["entries"])
        return [(one["name"].split()[-1], one["change"]) for one in entries if one["change"] != "unchanged"]

    assert sorted(night() + night()) == sorted((name, "new") for name in GOODS)
    shop.categories["/kitchen"] |= {GOODS[5]: "5.00"}
    assert night() + night() == [(GOODS[5], "changed")]


def test_entries_that_differ_only_in_a_reference_are_told_apart(serve, crawl, tmp_path):
    site = serve()
    (tmp_path / "urls").write_text(f"{site.url}/all")

    def night(prices):
        links = {name: f"/show.php?ref=A{GOODS.index(name)}&pos={n}" for n, name in enumerate(prices)}
        tiles = (tile(f"Cast iron {name}", f"£{price}", links[name]) for name, price in prices.items())
        site.pages["/all"] = frame("All", f"<h1>All</h1>{grid(tiles)}")
        outcome = crawl("listing_vb", "-a", f"urls={tmp_path}/urls", "-s", f"VB_STATE_DIR={tmp_path}", *QUICK)
        entries = (entry for item in outcome.items for entry in item["entries"])
        return {one["name"].split()[-1]: one["change"] for one in entries if one["change"] != "unchanged"}

    assert night(priced(GOODS[:5])) == dict.fromkeys(GOODS[:5], "new")
    assert night(priced(GOODS[1:6]) | {GOODS[2]: "5.00"}) == {GOODS[0]: "gone", GOODS[2]: "changed", GOODS[5]: "new"}


def test_a_worker_that_did_not_read_the_start_address_has_its_cookies(serve, crawl, tmp_path):
    def pan(request):
        return product(
            f"Pan {request.path[-1]}", "€23.00" if "cur=EUR" in request.headers.get("Cookie", "") else "£20.00"
        )

    paths = [f"/p/{letter}" for letter in "abcdefghijklmnopqrst"]
    site = serve(dict.fromkeys(paths, pan))
    site.pages["/euro"] = Reply(listing(paths), headers={"Set-Cookie": "cur=EUR; Path=/"})
    with redis_server(tmp_path) as url:
        command = "product_vb", "-a", f"start={site.url}/euro", "-s", f"VB_REDIS_URL={url}", *QUICK
        first = crawl(*command, "-s", "CLOSESPIDER_ITEMCOUNT=1", "-s", "CONCURRENT_REQUESTS=1")
        # As an earlier release queued it, with a class that is no more.
        stale = pickle.dumps(Reply).replace(b"Reply", b"Older")
        redis = Redis.from_url(url)
        redis.zadd("vbspider:product_vb:queue", {stale: 0})
        # The first worker's round goes on, so the second is not given the start address.
        redis.set("vbspider:product_vb:workers:first", "idle")
        redis.sadd("vbspider:product_vb:workers", "first")
        name = get_crawler().request_fingerprinter.fingerprint(Request(start := f"{site.url}/euro")).hex()
        redis.sadd("vbspider:product_vb:requested", f"start {start} {name}")
        second = crawl(*command)
    assert second.items
    assert [item["currency"] for item in first.items + second.items] == ["EUR"] * len(paths)
