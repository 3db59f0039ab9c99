"""Redirects, outages, notices and killed runs make no false change, and hide no true one."""

import subprocess
import sys
import threading

from conftest import CHECKOUT, PATIENCE
from newspaper import read_items, wait_until
from shop import category, changes, product
from stories import index, story

NOTICE = (
    "<!doctype html><title>One moment</title><h1>Our shelves are being restocked</h1><p>Do call again tomorrow.</p>"
)


def test_a_shop_that_redirects_its_withdrawn_products(serve, crawl, tmp_path):
    names = ["kept", "home", "shelf", "paused", "replaced", "moved"]
    site = serve({f"/p/{name}": product(f"Pot {name}", "20.00") for name in names})
    canonical, colours = '<link rel="canonical" href="/p/mug">', ["/p/mug?colour=red", "/p/mug?colour=blue"]
    site.pages |= dict.fromkeys(colours, product("Tall mug", "9.00", canonical))
    well = dict(site.pages)
    site.pages |= {"/": category([*well, "/shelf"]), "/shelf": category(["/p/kept"] * 12), "/notice": NOTICE}

    def night():
        settings = ["-s", f"VB_STATE_DIR={tmp_path}", "-s", "VB_FORGET_PAST=1"]  # or losing half the shop is an alert
        return changes(crawl("product_vb", "-a", f"start={site.url}/", *settings), site)

    first = dict(night())
    (other,) = set(colours) - set(first)
    assert len(first) == 7
    site.answer("/p/home", status=302, Location="/")
    site.answer("/p/shelf", status=301, Location="/shelf")
    site.answer("/p/paused", status=302, Location="/notice")
    site.answer("/p/replaced", status=301, Location="/p/kept")
    site.answer("/p/moved", status=301, Location="/p/there")
    site.pages["/p/there"] = well["/p/moved"]
    site.pages |= dict.fromkeys(colours, product("Tall mug", "8.00", canonical))
    gone = [("/p/replaced", "gone"), ("/p/shelf", "gone")]
    assert night() == [(*(set(colours) - {other}), "changed"), *gone, ("/p/there", "new")]
    site.pages[other] = product("Tall mug", "4.00", canonical)
    assert night() == [("/p/home", "gone"), (other, "new")]
    site.pages |= {path: well[path] for path in ("/p/shelf", "/p/paused")} | {"/": category(["/p/kept"] * 12)}
    assert night() == [("/p/shelf", "new")]


def test_listed_products_keep_their_prices(serve, crawl, tmp_path):
    site = serve({f"/p/{name}": product(f"Pot {name}", "20.00") for name in ("notice", "shelf", "strip", "data")})
    script = """<script>fetch('/price').then(answer => answer.json())
        .then(price => document.querySelector('.price').textContent = price)</script>"""
    site.pages["/p/data"] = product("Pot data", "99.00", below=script)
    (tmp_path / "urls").write_text("\n".join(site.url + path for path in site.pages))
    site.pages |= {"/price": '"£27.00"', "/shelf": category(["/p/strip"] * 12)}
    command = ["product_vb", "-a", f"urls={tmp_path}/urls", "-s", f"VB_STATE_DIR={tmp_path}"]
    assert sorted(item["price"] for item in crawl(*command).items) == ["20.00", "20.00", "20.00", "27.00"]

    strip = '<h2>Seen lately</h2><p><a href="/p/lid">Spare lid</a></p>'
    site.pages |= {"/p/notice": NOTICE, "/p/strip": product("Pot strip", "20.00", below=strip)}
    site.answer("/p/shelf", status=301, Location="/shelf")
    site.answer("/price", status=503)
    assert changes(crawl(*command), site) == [("/p/shelf", "gone")]

    site.pages |= {"/p/notice": product("Pot notice", "20.00"), "/price": '"£25.00"'}
    (item,) = crawl(*command).items
    assert (item["price"], item["previous_price"], item["changed_fields"]) == ("25.00", "27.00", ["price"])
    refused = crawl(*command, "-s", "VB_WATCH=price,stock")
    assert (refused.code, refused.items) == (1, [])
    assert "VB_WATCH names 'stock'" in refused.err
    assert "Traceback" not in refused.err


def test_a_night_of_404s(serve, crawl, tmp_path):
    well = {f"/news/{town}": story(town) for town in ("Alby", "Brack", "Corran")}
    site = serve(well | {"/": index([*well, "/news/Dunmore"])})
    site.answer("/news/Dunmore", status=403)
    command = ["news_vb", "-a", f"start={site.url}/", "-s", f"VB_STATE_DIR={tmp_path}"]
    assert len(changes(crawl(*command), site)) == 3
    site.pages = {}
    outage = crawl(*command)
    assert (outage.code, outage.items) == (1, [])
    site.pages = well | {"/": index(["/news/Alby"]), "/news/Dunmore": story("Dunmore")}
    del site.pages["/news/Corran"]
    assert changes(crawl(*command), site) == [("/news/Corran", "gone"), ("/news/Dunmore", "new")]


def test_a_price_that_goes_back_after_a_killed_run(serve, crawl, tmp_path):
    site = serve({"/pot": product("Round pot", "10.00"), "/pan": product("Deep pan", "30.00")})
    usual, killed, feed = dict(site.pages), threading.Event(), tmp_path / "items.jsonl"
    (tmp_path / "urls").write_text(f"{site.url}/pot\n{site.url}/pan")
    command = ["product_vb", "-a", f"urls={tmp_path}/urls", "-s", f"VB_STATE_DIR={tmp_path}"]
    crawl(*command, feed=("-o", feed))
    site.pages = {"/pot": product("Round pot", "8.00"), "/pan": lambda request: killed.wait(PATIENCE) and ""}
    # The state's own commits are put off, so that the kill falls between the feed's write and the next of them.
    program = (
        "import scrapy.cmdline, vbspider.incremental.crawl_state as l; l.COMMIT_SECONDS = 999; scrapy.cmdline.execute()"
    )
    line = [sys.executable, "-c", program, "crawl", *command, "-o", feed, "-s", "AUTOTHROTTLE_ENABLED=0"]
    with subprocess.Popen(line, cwd=CHECKOUT) as process:
        wait_until(lambda: b'"8.00"' in feed.read_bytes() or process.poll() is not None)
        process.kill()
    killed.set()
    site.pages = usual
    crawl(*command, feed=("-o", feed))
    prices = [(item["previous_price"], item["price"]) for item in read_items([feed]) if item["url"].endswith("/pot")]
    assert prices == [(None, "10.00"), ("10.00", "8.00"), ("8.00", "10.00")]
