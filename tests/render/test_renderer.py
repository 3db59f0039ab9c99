import asyncio
import json
import signal
from datetime import UTC, datetime
from uuid import uuid4

import psutil
import pytest

from vbspider.blocks.snapshot import HIDDEN
from vbspider.errors import BrowserError, PageError
from vbspider.fetch.sheet_cache import Download, SheetCache
from vbspider.fetch.styles import NoStyles, Sheet
from vbspider.render import limits
from vbspider.render.chromium.static import StaticRenderer
from vbspider.render.chromium.tab_queue import TabQueue

NOW = datetime(2026, 6, 1, tzinfo=UTC)
URL = "https://site.example/page"
LINKED = '<link rel=stylesheet href="/a.css"><p>one</p><p class=two>two</p>'


class Sheets:
    def __init__(self, sheets, gate=None):
        self.scope, self.sheets, self.gate, self.asked = uuid4().hex, sheets, gate, asyncio.Event()

    async def get(self, url):
        self.asked.set()
        if self.gate:
            await self.gate.wait()
        text = self.sheets.get(url.removeprefix("https://site.example"))
        return None if text is None else Sheet(url, text)


def shown(snapshot):
    return [row[1] for row in json.loads(snapshot.layout)["passages"] if not row[7] & HIDDEN]


def with_renderer(test, **options):
    async def main():
        async with StaticRenderer(1, **options) as renderer:
            await test(renderer, lambda html, styles=None: renderer.render(html, URL, styles or NoStyles(), NOW))

    asyncio.run(main())


def browser_of(renderer):
    return renderer.manager.chromium.process


def tabs_of(renderer):
    return [child for child in browser_of(renderer).children(True) if "--type=renderer" in " ".join(child.cmdline())]


@pytest.mark.parametrize(
    ("html", "sheets", "expected"),
    [
        (LINKED, {"/a.css": ".two {display: none}"}, ["one"]),
        (LINKED, {}, ["one", "two"]),
        (LINKED, {"/a.css": "@import 'b.css';", "/b.css": "@import 'a.css'; .two {display: none}"}, ["one"]),
        (LINKED + "<style>.two {display: block}</style>", {"/a.css": ".two {display: none}"}, ["one", "two"]),
        (LINKED.replace("href", "media=print href"), {"/a.css": "p {display: none}"}, ["one", "two"]),
        (LINKED.replace("/a.css", "data:text/css,.two{display:none}"), {}, ["one"]),
    ],
    ids=["linked", "missing", "import loop", "cascade order", "print", "data URL"],
)
def test_stylesheets(render, html, sheets, expected):
    assert shown(render(html, styles=Sheets(sheets))) == expected


def test_nothing_of_a_page_reaches_the_next(render):
    render("<style>p {display: none}</style><body hidden><p>first")
    assert shown(render("<p>second")) == ["second"]


@pytest.mark.parametrize(
    "before",
    [
        "<meta name=Color-Scheme content=dark>",
        "<meta http-equiv=color-scheme content=dark>",
        "<meta name=viewport content='width=300, initial-scale=3'>",
        "<html lang=ja dir=rtl style='color-scheme:dark;writing-mode:vertical-rl;font-size:40px'>",
        "<body link=red vlink=red text=green marginwidth=90>",
    ],
)
def test_a_page_looks_the_same_after_one_that_sets_up_its_document(render, before):
    page = "<!doctype html><p>Text <b>直</b></p><p><a href=/x>A link</a></p><button>Go</button>"
    first = render(page).layout
    render(f"<!doctype html>{before}<p><a href=/y>Other</a>")
    assert render(page).layout == first


def test_no_script_runs_and_nothing_is_requested(render, serve):
    site = serve()
    change = "document.body.append('ran')"
    html = f"""<meta http-equiv=refresh content="0; url={site.url}/refresh"><link rel=preconnect href="{site.url}">
        <link rel=prefetch href="{site.url}/p"><link rel=stylesheet href="{site.url}/s.css">
        <style>@import "{site.url}/i.css"; p {{background: url({site.url}/b.png);
        cursor: url({site.url}/c), auto}}</style>
        <body onload="{change}" background="{site.url}/g"><p>text</p><script>{change}</script>
        <script src="{site.url}/j.js"></script><img src="{site.url}/m.png" onerror="{change}">
        <svg onload="{change}"></svg><iframe src="{site.url}/f"></iframe><details open ontoggle="{change}"></details>
        <input type=image src="{site.url}/n" autofocus onfocus="{change}" onerror="{change}">"""
    assert shown(render(html)) == shown(render(html)) == ["text"]
    assert shown(render("<p>after")) == ["after"]
    assert site.connections == 0


def test_a_page_past_a_limit_is_refused(render, monkeypatch):
    with pytest.raises(PageError, match="more than 300000 elements"):
        render("<div hidden>" + "<i></i>" * 300_001)
    monkeypatch.setattr(limits, "MAX_HTML_CHARACTERS", 100)
    with pytest.raises(PageError, match="more than 100 characters"):
        render("<p>" * 50)
    assert shown(render("<p>next")) == ["next"]


def test_no_tab_is_held_while_stylesheets_download():
    async def test(renderer, render):
        slow = Sheets({"/a.css": ".two {display: none}"}, asyncio.Event())
        waiting = asyncio.create_task(render(LINKED, slow))
        await slow.asked.wait()
        assert shown(await render("<p>other")) == ["other"]
        assert not waiting.done()
        slow.gate.set()
        assert shown(await waiting) == ["one"]

    with_renderer(test, deadline=120)


def test_a_late_stylesheet_is_left_out_and_a_stuck_tab_replaced():
    async def test(renderer, render):
        assert shown(await render(LINKED, Sheets({}, asyncio.Event()))) == ["one", "two"]
        for tab in tabs_of(renderer):
            tab.send_signal(signal.SIGSTOP)
        with pytest.raises(PageError) as caught:
            await render("<p>stuck")
        assert caught.value.reason == "timeout"
        assert shown(await render("<p>next")) == ["next"]

    with_renderer(test, deadline=6)


def test_a_killed_tab_browser_or_driver_is_replaced(driven):
    def driver_of(renderer):
        return next(parent for parent in browser_of(renderer).parents() if "run-driver" in parent.cmdline())

    async def test(renderer, render):
        await renderer.start()
        for victims in (tabs_of, lambda _: [browser_of(renderer)], lambda _: [driver_of(renderer)])[: 2 + driven]:
            started.append(browser_of(renderer))
            for process in victims(renderer):
                process.kill()
            assert shown(await render("<p>again")) == ["again"]
        started.append(browser_of(renderer))
        assert renderer.counts["browsers_started"] == 2 + driven

    started = []
    with_renderer(test)
    assert not [process for process in started if process.is_running() and process.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("path", ["/no/such/browser", "false"])
def test_a_missing_browser_names_the_fix(path, driven):
    async def test(renderer, render):
        with pytest.raises(BrowserError, match="VB_BROWSER_PATH"):
            await render("<p>text")

    with_renderer(test, browser_path=path)


def test_the_sheet_cache_fetches_once_within_its_budget_and_only_from_the_web():
    fetched = []

    async def fetch(url):
        fetched.append(url[-1])
        await asyncio.sleep(0)
        if url.endswith("x"):
            raise OSError("no route")
        return Download(url, b"p{}" * 1000, "text/css")

    async def main():
        cache = SheetCache(budget=8000)
        assert all(await asyncio.gather(*(cache.download(f"{URL}/{name}", fetch) for name in "aabb")))
        for _ in range(2):
            with pytest.raises(OSError, match="no route"):
                await cache.download(f"{URL}/x", fetch)
        for name in "acab":
            await cache.download(f"{URL}/{name}", fetch)
        assert await cache.download("file:///site.css", fetch) is None

    asyncio.run(main())
    assert "".join(fetched) == "abxcb"


def test_a_free_place_goes_to_the_first_waiter_that_suits_it_and_a_cancelled_one_passes_it_on():
    async def main():
        line, entered = TabQueue(1), []

        async def enter(site):
            await line.enter(site)
            entered.append(site)

        waiters = [asyncio.create_task(enter(site)) for site in "abcd"]
        await asyncio.sleep(0)
        line.leave(lambda site: site == "c")
        await waiters[2]
        line.leave(lambda site: False)
        waiters[1].cancel()
        await waiters[3]
        return entered

    assert asyncio.run(main()) == ["a", "c", "d"]
