"""The scripted path, and the choice of it under "auto"."""

import json
import os
import signal
import subprocess
import time

import pytest
from conftest import PATIENCE, Reply
from projects import SAMPLES, by_path, run_spider, samples, stat, substance
from stories import SENTENCES, headline, story

from vbspider.render.chromium.programs import candidates
from vbspider.render.scripts import find_scripts, is_tracker

NEWS = [f"/news/{name}.html" for name in ("shell", "body", "comments", "hydrated")]
PRICES = {"/shop/lantern.html": "42.00", "/shop/flask.html": "24.50", "/shop/blanket.html": "69.00"}
LATER = "The harbour master added later that the lights on the breakwater would be replaced at the same time, too."
ADD = "const add = (text) => document.querySelector('.article-body').insertAdjacentHTML('beforeend', `<p>${text}</p>`);"


def scripted(town, code="", markup=""):
    return story(town).replace("</article>", f"</article>{markup}<script>{ADD}{code}</script>")


def test_auto_gives_the_items_of_scripted_and_so_does_a_cached_rerun(serve, run, tmp_path):
    site = serve(samples("news", "shop"))
    urls = [site.url + path for path in (*NEWS, *PRICES)]
    requests = [{"url": url, "meta": {"vb_render": "scripted", "tag": "scripted"}} for url in urls] + urls
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(tmp_path / "cache")}
    outcome = run_spider(run, tmp_path, requests, **cache)

    def items(outcome, tag):
        found = [item for item in outcome.items if item["extra"]["tag"] == tag]
        return {item["url"].removeprefix(site.url): item for item in found}

    auto, forced = items(outcome, None), items(outcome, "scripted")
    assert sorted(auto) == sorted([*NEWS, *PRICES]), outcome.err
    assert {path: substance(item) for path, item in auto.items()} == {p: substance(item) for p, item in forced.items()}
    assert {path: auto[path]["price"] for path in PRICES} == PRICES
    assert "most of a piano" in auto["/news/shell.html"]["content"]
    assert "one basket of fruit" in auto["/news/body.html"]["content"]
    assert "stood in the lane" in auto["/news/hydrated.html"]["content"]
    assert "last train" in json.dumps(auto["/news/comments.html"]["comments"])
    assert stat(outcome, "vb/auto/product") == 3
    assert site.paths.count("/shop/shop.js") == site.paths.count("/shop/site.css") == 1

    site.shutdown()
    site.server_close()
    again = run_spider(run, tmp_path, requests, **cache)
    assert (items(again, None), items(again, "scripted")) == (auto, forced)
    assert stat(again, "vb/browsers_started") == 0


def test_a_site_built_on_preact(serve, run):
    if not (SAMPLES / "preact/node_modules").is_dir():
        pytest.skip("run `make samples`, which needs npm")
    site = serve(samples("preact"))
    outcome = run("vbspider", "extract", f"{site.url}/preact/index.html")
    (item,) = outcome.items
    assert (item["title"], item["authors"]) == ("Lighthouse keeper's logbooks go on show", ["Ivo Penhale"])
    assert "racing pigeon" in item["content"]


def test_a_routers_anchors_are_no_links_to_other_pages(serve, run):
    markup = (
        '<h1 id="latest"><a href="?at=latest">Latest news</a></h1>'
        '<h2 id="first"><a href="?at=first">The first of the stories</a></h2><a href="?story=alby">Read on</a>'
    )
    site = serve({"/": f"<div id=app></div><script>app.innerHTML = {markup!r}</script>", "/?story=alby": story("Alby")})
    outcome = run("vbspider", "crawl", f"{site.url}/", "--type", "news", "-o", "items.jsonl")
    assert outcome.code == 0, outcome.err
    assert [path for path in site.paths if "?" in path] == ["/?story=alby"]


def test_auto_samples_a_site_and_remembers(serve, run, tmp_path):
    towns = ["Alby", "Brack", "Corran", "Dunmore"]
    harmless = serve({f"/{town}": scripted(town, "window.comments = null") for town in towns})
    changing = serve({f"/more/{town}": scripted(town, f"add({LATER!r})") for town in towns})
    plain = serve({"/plain": story("Plainby", head='<script type="application/ld+json">{}</script>')})
    shop = serve(samples("shop") | {"/shop/prices.json": Reply(status=503)})
    urls = [site.url + path for site in (harmless, changing, plain) for path in site.pages]
    outcome = run_spider(run, tmp_path, [*urls, f"{shop.url}/shop/blanket.html"], RETRY_ENABLED=False)

    items = by_path(outcome)
    assert all(LATER in items[f"/more/{town}"]["content"] for town in towns)  # the first pages too
    decisions = ["checked_same", "known_static", "checked_differs", "known_scripted", "no_script"]
    assert [stat(outcome, f"vb/auto/{name}") for name in decisions] == [1, 3, 1, 3, 1]
    assert items["/shop/blanket.html"]["price"] is None  # and not the one that script failed to replace
    assert [path for path in harmless.paths if path != "/robots.txt"].count("/Alby") == 1


def test_what_the_scripted_path_waits_for_and_reads(serve, run, tmp_path):
    tall = '<div style="height: 4000px"></div><div id="end">.</div>'
    watch = "new IntersectionObserver(([seen]) => seen.isIntersecting && (%s)).observe(end)"
    paragraphs = "".join(f"<p>{sentence.format('Inside')}</p>" for sentence in SENTENCES)
    emptied = "const body = document.querySelector('.article-body');"
    wall = (
        '<div class="consent" style="position: fixed; inset: 0; background: #fff"><p>'
        + "We and our partners use cookies to store and access information on your device. " * 8
        + "</p><button>Accept all</button></div>"
    )
    assets = (
        '<img src="/a.png"><video src="/a.mp4" autoplay></video><p style="font-family: f">x</p>'
        "<style>@font-face { font-family: f; src: url(/a.woff2) }</style>"
        '<script src="http://www.google-analytics.com/analytics.js"></script>'
    )
    site = serve(
        {
            "/lazy": scripted("Lazy", watch % f"add({LATER!r})", tall),
            "/endless": scripted(
                "Endless", watch % "fetch('/more'), end.before(end.previousSibling.cloneNode())", tall
            ),
            "/more": "",
            "/painted": scripted(
                "Painted",
                "requestAnimationFrame(() => add(`It is ${innerWidth} wide, said the board of the harbour later.`))",
            ),
            "/late": scripted("Late", f"setTimeout(() => (add({LATER!r}), document.body.id = 'ready'), 3300)"),
            "/shadow": scripted("Shadow", f"{emptied} body.attachShadow({{mode: 'open'}}).innerHTML = {paragraphs!r}"),
            "/frame": scripted("Frame", f"{emptied} body.innerHTML = '<iframe src=/inner width=900 height=500>'"),
            "/inner": f"<!doctype html>{paragraphs}",
            "/wall": scripted("Wall", f"document.body.insertAdjacentHTML('beforeend', {wall!r})"),
            "/check": "<title>Just a moment...</title><h1>Checking your browser</h1><p>Verify you are human.</p>",
            "/globals": scripted(
                "Globals", "JSON.stringify = Map = Set = getComputedStyle = Array.prototype.push = null; alert(1)"
            ),
            "/assets": scripted("Assets", markup=assets),
            "/moving": "<script>location.replace('/moved')</script>",
            "/moved": story("Moved"),
            "/form": scripted("Form", "document.forms[0].submit()", '<form method="post" action="/buy"></form>'),
            "/gbk": Reply(
                scripted("Gbk", markup='<script src="/gbk.js" defer></script>').replace("©", "").encode("gbk"),
                headers={"Content-Type": "text/html; charset=gbk"},
            ),
            "/gbk.js": "document.querySelector('h1').textContent += ' 北港'".encode("gbk"),
        }
    )
    paths = [
        "painted",
        "lazy",
        "endless",
        "shadow",
        "frame",
        "wall",
        "check",
        "globals",
        "assets",
        "moving",
        "form",
        "gbk",
    ]
    requests = [f"{site.url}/{path}" for path in paths]
    requests.append({"url": f"{site.url}/late", "meta": {"vb_wait_for": "#ready"}})
    requests.append({"url": f"{site.url}/moved?posted", "method": "POST"})
    outcome = run_spider(run, tmp_path, requests, VB_RENDER="scripted", VB_SCROLLS=3)

    items = by_path(outcome)
    assert LATER in items["/lazy"]["content"]
    assert "1280 wide" in items["/painted"]["content"]
    assert LATER in items["/late"]["content"]
    assert 2 <= site.paths.count("/more") <= 3
    for path in ("/shadow", "/frame"):
        assert SENTENCES[2].format("Inside") in items[path]["content"]
    assert "cookies" not in items["/wall"]["content"]
    assert stat(outcome, "vb/dropped/bot_check") == 1
    for town in ("Wall", "Globals", "Assets", "Moved", "Form", "Endless"):
        assert items[f"/{town.lower()}"]["title"] == headline(town)
    assert items["/gbk"]["title"].endswith("北港")
    assert not {"/a.png", "/a.mp4", "/a.woff2", "/buy"} & set(site.paths)
    assert stat(outcome, "vb/blocked/tracker") >= 1
    assert site.paths.count("/moved?posted") == 1


def test_a_page_that_never_rests_is_read_and_one_that_never_yields_costs_only_itself(serve, run, tmp_path):
    site = serve(
        {
            "/restless": scripted("Restless", "setInterval(() => (document.title = Math.random()), 30)"),
            "/stuck": scripted("Stuck", "for (;;);"),
        }
    )
    urls = [site.url + path for path in site.pages]
    outcome = run_spider(run, tmp_path, urls, VB_RENDER="scripted", VB_WAIT=1, VB_TIMEOUT=10)
    assert list(by_path(outcome)) == ["/restless"]
    assert stat(outcome, "vb/never_quiet") == stat(outcome, "vb/dropped/timeout") == 1


OWN_TAB = """
import scrapy, vbspider

class Own(scrapy.Spider):
    name = "own"

    async def start(self):
        yield scrapy.Request("URL", meta={"playwright": True, "playwright_include_page": True})

    async def parse(self, response):
        tab = response.meta["playwright_page"]
        await tab.click("button")
        yield vbspider.Page(response, extra={"methods": "playwright_page_methods" in response.meta})
        await tab.close()
"""


def test_a_projects_own_tab_is_read_as_its_callback_leaves_it(serve, run, tmp_path):
    site = serve({"/a": scripted("Alby", markup=f'<button onclick="add({LATER!r})">More</button>')})
    handlers = {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"}
    settings = {"DOWNLOAD_HANDLERS": handlers, "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": candidates()[0]}}
    item = by_path(run_spider(run, tmp_path, OWN_TAB.replace("URL", f"{site.url}/a"), **settings))["/a"]
    assert LATER in item["content"]
    assert item["extra"] == {"methods": False}


def test_a_remote_browser(serve, run, tmp_path):
    profile = tmp_path / "profile"
    options = [
        "--headless",
        "--no-sandbox",
        "--remote-debugging-port=0",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    program = candidates()[0] or pytest.skip("needs an installed Chromium")
    browser = subprocess.Popen(
        [program, *options, f"--user-data-dir={profile}"], stderr=subprocess.DEVNULL, start_new_session=True
    )
    try:
        port, deadline = profile / "DevToolsActivePort", time.monotonic() + PATIENCE
        while not (port.exists() and port.read_text()) and time.monotonic() < deadline:
            time.sleep(0.05)
        address = f"http://127.0.0.1:{port.read_text().split()[0]}"
        site = serve(samples("shop"))
        urls = [f"{site.url}/shop/blanket.html"]
        for mode in ("auto", "playwright"):
            remote = {"PLAYWRIGHT_CDP_URL": address, "VB_BROWSER_PATH": "/no/browser"}
            outcome = run_spider(run, tmp_path, urls, VB_RENDER=mode, **remote)
            assert by_path(outcome)["/shop/blanket.html"]["price"] == "69.00"
        assert browser.poll() is None
    finally:
        os.killpg(browser.pid, signal.SIGKILL)  # the program may be a script that starts the browser
        browser.wait()


@pytest.mark.parametrize(
    ("markup", "found"),
    [
        ('<script type="application/ld+json">{"a": "<script>b()"}</script><script></script>', False),
        ("<SCRIPT TYPE=module SRC=/app.js></SCRIPT>", True),
        ('<script src="https://www.googletagmanager.com/gtm.js"></script>', False),
        ('<body onload="start()">', True),
        ('<iframe src="/comments"></iframe>', True),
        ('<iframe src="https://video.example/1"></iframe><script src="http://[">', False),
    ],
)
def test_finding_scripts(markup, found):
    assert bool(find_scripts(markup, "https://site.example/a")) is found


def test_a_tracker_may_load_from_itself():
    assert is_tracker("https://cdn.hotjar.com/a.js", "https://site.example/")
    assert not is_tracker("https://cdn.hotjar.com/a.js", "https://www.hotjar.com/")
