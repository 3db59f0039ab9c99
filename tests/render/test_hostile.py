"""Whatever pages and the browser do, the other pages give their items and nothing is left behind."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime

import psutil
import pytest
from conftest import PATIENCE, Reply
from hostile import GOOD, LOSSES, SURVIVORS, HostileSite, article, headline, sheet, shell
from projects import by_path, run_spider, stat
from soak import is_alive, kill_browsers

import vbspider
from vbspider.errors import PageError
from vbspider.fetch.styles import NoStyles, Sheet
from vbspider.render.chromium import manager as managing
from vbspider.render.chromium import static, tabs
from vbspider.render.chromium.manager import BrowserManager
from vbspider.render.chromium.static import StaticRenderer
from vbspider.render.chromium.tab import evaluate
from vbspider.render.chromium.tabs import TabPool
from vbspider.runtime import workers
from vbspider.runtime.jobs import Job

DEADLINE = 8
NOW = datetime(2026, 6, 1, tzinfo=UTC)
KINDS = [*LOSSES, *SURVIVORS, *GOOD]
TITLES = {kind: headline("Alby") for kind in (*SURVIVORS, *GOOD)}


@pytest.fixture
def urls():
    with HostileSite() as site:
        yield {f"{site.url}/{kind}/Alby": kind for kind in KINDS}


@pytest.mark.parametrize("mode", ["auto", "scripted"])
def test_hostile_pages_in_a_crawl(urls, crawl, tmp_path, mode):
    (tmp_path / "urls.txt").write_text("\n".join(urls))
    outcome = crawl("news_vb", f"-aurls={tmp_path}/urls.txt", f"-sVB_TIMEOUT={DEADLINE}", f"-sVB_RENDER={mode}")

    assert {urls[item["url"]]: item["title"] for item in outcome.items} == TITLES, outcome.err
    reasons = Counter(reason for reason, _ in LOSSES.values())
    assert {reason: stat(outcome, f"vb/dropped/{reason}") for reason in reasons} == reasons
    for name in ("blocked/dialog", "blocked/pop_up", "blocked/navigation", "stylesheets/failed"):
        assert stat(outcome, f"vb/{name}"), name
    assert "Traceback" not in outcome.err
    assert outcome.code == 0


def test_hostile_pages_through_the_api(urls, driven):
    with vbspider.Extractor(timeout=DEADLINE) as extractor:
        results = {urls[url]: result for url, result in extractor.extract_all(urls)}
    reasons = {kind: reason for kind, (reason, _) in LOSSES.items()}
    assert {kind: getattr(one, "reason", None) or one.title for kind, one in results.items()} == TITLES | reasons


def test_endless_stylesheets_leave_room_for_the_next_pages(serve):
    ended, hang = threading.Event(), "".join(sheet(f"/hang.css?{number}") for number in range(20))
    site = serve(
        {"/hang.css": lambda _: ended.wait(PATIENCE) and "", "/site.css": "", "/own.css": "h2 {display: none}"}
    )

    async def main():
        async with vbspider.Extractor(timeout=PATIENCE) as extractor:
            first = asyncio.create_task(extractor.extract_async(article("Alby", hang), site.url, fetch_styles=True))
            while sum(path.startswith("/hang") for path in site.paths) < 5 and not first.done():
                await asyncio.sleep(0.02)
            await extractor.extract_async(article("Brae", sheet("/own.css")), site.url, fetch_styles=True)
            asked = list(site.paths)
            ended.set()
            await first
            return asked

    asked = asyncio.run(main())
    assert ("/own.css" in asked, sum(path.startswith("/hang") for path in asked)) == (True, 5)


async def open_tab(tab):
    async def run(script):
        async with tab.within(PATIENCE):
            return await evaluate(tab.session, script)

    return run


def test_a_page_that_kills_the_browser_takes_no_neighbour_along():
    manager = BrowserManager()
    pool = TabPool(3, open_tab, manager)

    async def killer(run):
        await asyncio.sleep(0.1)
        kill_browsers([manager.chromium.process])
        await run("new Promise(() => {})")

    async def neighbour(run):
        return await run("new Promise((resolve) => setTimeout(resolve, 500, 'read'))")

    async def main():
        try:
            pages = (pool.retrying(work, PATIENCE) for work in (neighbour, killer, neighbour, neighbour))
            return await asyncio.gather(*pages, return_exceptions=True)
        finally:
            await manager.close()

    assert [getattr(result, "reason", result) for result in asyncio.run(main())] == ["read", "crash", "read", "read"]


@pytest.mark.parametrize("victim", ["--type=renderer", "--remote-debugging-pipe"])
def test_a_scripted_page_outlives_its_tab_or_browser(serve, victim, driven):
    def kill_once(_):
        if site.paths.count("/data") == 1:
            for process in set(psutil.Process().children(recursive=True)) - others:
                with suppress(psutil.Error):
                    if victim in " ".join(process.cmdline()):
                        process.kill()
        return "{}"

    site = serve({"/": shell("Alby", "fetch('/data')"), "/data": kill_once})
    others = set(psutil.Process().children(recursive=True))
    with vbspider.Extractor(render="scripted", timeout=PATIENCE, workers=1) as extractor:
        [(_, item)] = extractor.extract_all([site.url], page_type="news")
    assert (item.title, site.paths.count("/data")) == (headline("Alby"), 2)


def test_a_frozen_browser_costs_no_page(monkeypatch, driven):
    monkeypatch.setattr(tabs, "CLOSE_SECONDS", 0.5)
    monkeypatch.setattr("vbspider.render.chromium.browser.CLOSE_SECONDS", 0.5)

    async def main():
        async with StaticRenderer(1, deadline=3) as renderer:
            await renderer.start()
            renderer.manager.chromium.process.suspend()
            return await renderer.render("<p>thawed", "about:blank", NoStyles(), NOW)

    assert "thawed" in asyncio.run(main()).layout


def test_browsers_are_retired_by_pages_and_by_memory(monkeypatch):
    monkeypatch.setattr(managing, "BROWSER_USES", 4)
    monkeypatch.setattr(managing, "WATCH_SECONDS", 0.1)
    manager = BrowserManager()
    pool = TabPool(2, open_tab, manager)

    def run(script):
        return pool.retrying(lambda run: run(script), PATIENCE)

    def hoard(megabytes, ms):
        return f"new Promise((end) => (kept = new Uint8Array({megabytes} << 20).fill(1), setTimeout(end, {ms}, 1)))"

    async def main():
        try:
            assert await asyncio.gather(*(run("1") for _ in range(6))) == [1] * 6
            assert (manager.counts["browsers_started"], manager.counts["browsers_retired/pages"]) == (2, 1)
            monkeypatch.setattr(managing, "TAB_BYTES", 0)
            monkeypatch.setattr(managing, "BROWSER_BYTES", sum(manager.chromium.memory().values()) + 100 * 2**20)
            assert await run(hoard(200, 500)) == await run("1")
            assert (manager.counts["browsers_retired/memory"], manager.counts["retries"]) == (1, 0)
            monkeypatch.setattr(managing, "PROCESS_BYTES", 180 * 2**20)
            with pytest.raises(PageError, match="failed on this page"):
                await run(hoard(200, PATIENCE * 1000))
            assert await run("1") == 1
        finally:
            await manager.close()

    asyncio.run(main())


def test_workers_that_died_idle_or_grew_cost_no_page(render, monkeypatch):
    job = Job(render(article("Alby")), "news")

    async def main():
        pool = workers.Workers(2, None, None, PATIENCE)
        try:
            await asyncio.gather(pool.analyse(job), pool.analyse(job))
            idle = [psutil.Process(worker.ready.result()) for worker in pool._idle]
            for process in idle:
                process.kill()
            while any(map(is_alive, idle)):
                await asyncio.sleep(0.02)
            await pool.analyse(job)
            monkeypatch.setattr(workers, "WORKER_BYTES", 1)
            assert (await pool.analyse(job)).item.title == headline("Alby")
            return pool.counts
        finally:
            pool.close()

    assert asyncio.run(main()) == Counter(workers_started=4)


def test_a_killed_driver_leaves_no_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(managing, "HAS_PIPES", False)

    async def main():
        async with StaticRenderer(1, deadline=PATIENCE) as renderer:
            await renderer.start()
            assert list(tmp_path.iterdir())
            next(one for one in renderer.manager.chromium.process.parents() if "run-driver" in one.cmdline()).kill()
            await renderer.render("<p>again", "about:blank", NoStyles(), NOW)

    asyncio.run(main())
    assert not list(tmp_path.iterdir())


def test_a_pages_stylesheets_have_a_budget(render, monkeypatch):
    monkeypatch.setattr(static, "MAX_CSS_CHARACTERS", 500)

    class Styles:
        scope = "budget"

        async def get(self, url):
            return Sheet(url, f"#{url[-1]} {{ display: none }}".ljust(100))

    names = "abcdef"
    page = "".join(f"{sheet(name)}<p id={name}>{name}</p>" for name in names)
    rows = json.loads(render(page, styles=Styles()).layout)["passages"]
    assert [row[1] for row in rows if not row[7]] == ["f"]


@pytest.mark.parametrize(
    ("command", "signals"),
    [
        ("crawl", [signal.SIGINT]),
        ("crawl", [signal.SIGINT] * 3),
        ("crawl", [signal.SIGTERM]),
        ("crawl", [signal.SIGKILL]),
        ("extract", [signal.SIGINT]),
        ("extract", [signal.SIGTERM]),
    ],
)
def test_nothing_outlives_a_signal(serve, tmp_path, command, signals):
    stuck = "const r = new XMLHttpRequest(); r.open('GET', '/stuck', false); r.send(); for (;;);"
    site = serve({"/": shell("Alby", stuck), "/stuck": Reply()})
    (temporary := tmp_path / "tmp").mkdir()
    line = [sys.executable, "-m", "vbspider", command, site.url]
    options = ["-sAUTOTHROTTLE_ENABLED=0", "-sVB_TIMEOUT=4"] if command == "crawl" else []
    environment = os.environ | {"TMPDIR": str(temporary)}
    with psutil.Popen([*line, *options], env=environment, stderr=subprocess.PIPE, process_group=0) as process:
        while "/stuck" not in site.paths and process.poll() is None:
            time.sleep(0.05)
        family = process.children(recursive=True)
        for number in signals:
            # A terminal sends Ctrl-C to the whole group, and a supervisor signals the one process that it knows.
            (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
            time.sleep(0.3)
        log = process.communicate(timeout=PATIENCE)[1].decode()
    end = time.monotonic() + 45
    while (any(map(is_alive, family)) or any(temporary.iterdir())) and time.monotonic() < end:
        time.sleep(0.1)
    assert len(family) > 5
    assert [one.cmdline() for one in family if is_alive(one)] == []
    assert not list(temporary.iterdir())
    assert len(signals) > 1 or signals == [signal.SIGKILL] or "Traceback" not in log, log


SLOW_PIPELINE = """
import asyncio, scrapy, vbspider
from vbspider.scrapy_ext import backlog

backlog.PAGES = 8

class Slow:
    @classmethod
    def from_crawler(cls, crawler):
        pipeline = cls()
        pipeline.stats, pipeline.turn, pipeline.done = crawler.stats, asyncio.Lock(), 0
        return pipeline

    async def process_item(self, item):
        async with self.turn:
            await asyncio.sleep(0.02)
            self.done += 1
            self.stats.max_value("ahead", self.stats.get_value("response_received_count") - self.done)
        return item

class Own(scrapy.Spider):
    name = "own"
    start_urls = [f"URL/page?{number}" for number in range(60)]
    custom_settings = {"ITEM_PIPELINES": {Slow: 500}, "CONCURRENT_REQUESTS": 4}

    def parse(self, response):
        yield vbspider.Page(response, "news")
"""


def test_a_slow_pipeline_holds_downloads_back(serve, run, tmp_path):
    site = serve({"/page": article("Alby")})
    outcome = run_spider(run, tmp_path, SLOW_PIPELINE.replace("URL", site.url))
    assert len(by_path(outcome)) == 60
    assert 0 < stat(outcome, "ahead") <= 24


def test_a_crawl_that_renders_nothing_starts_no_process(serve, run, tmp_path):
    spider = f"""
import psutil, scrapy, sys

class Own(scrapy.Spider):
    name = "own"
    start_urls = ["{serve({"/": article("Alby")}).url}"]

    def parse(self, response):
        yield {{"children": len(psutil.Process().children()), "loaded": "playwright" in sys.modules}}
"""
    outcome = run_spider(run, tmp_path, spider)
    assert outcome.items == [{"children": 0, "loaded": False}]
    assert not stat(outcome, "vb/browsers_started")


def test_a_paused_crawl_resumes(serve, crawl, tmp_path):
    site = serve({f"/{name}": article(name) for name in "abcdefghijkl"})
    (tmp_path / "urls.txt").write_text("\n".join(urls := [site.url + path for path in site.pages]))
    arguments = ("news_vb", f"-aurls={tmp_path}/urls.txt", f"-sJOBDIR={tmp_path}/job", "-sCONCURRENT_REQUESTS=2")
    site.pages |= {path: lambda _, page=page: time.sleep(0.4) or page for path, page in site.pages.items()}
    first = crawl(*arguments, "-sCLOSESPIDER_PAGECOUNT=3")
    second = crawl(*arguments)
    assert 0 < len(first.items) < len(urls)
    assert sorted(item["url"] for item in first.items + second.items) == urls
    assert "unserializable" not in first.err


def test_a_failed_pages_response_is_freed(serve, run, tmp_path):
    site = serve({"/": "%PDF-1.7"})
    (tmp_path / "spider.py").write_text(f"""
import gc, scrapy, vbspider
from scrapy.utils.trackref import live_refs

class Failing(scrapy.Spider):
    name, custom_settings = "failing", {{"ADDONS": {{"vbspider.Addon": 500}}}}
    start_urls = ["{site.url}/?%d" % number for number in range(20)]

    def parse(self, response):
        yield vbspider.Page(response)

    def closed(self, reason):
        gc.collect()
        print(sum(len(refs) for kind, refs in live_refs.items() if issubclass(kind, scrapy.http.Response)))
""")
    outcome = run("scrapy", "runspider", "spider.py")
    assert stat(outcome, "vb/dropped/not_html") == 20
    assert int(outcome.out) < 5
