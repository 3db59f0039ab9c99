"""The API in pools and forks, and a crawl on an event loop that cannot start a process."""

import subprocess
import sys

from conftest import PATIENCE, Reply
from projects import by_path, run_spider, samples
from stories import headline, story

PROGRAM = """
import multiprocessing, os, sys, vbspider

def alone(html):
    return vbspider.extract(html).title, multiprocessing.current_process().daemon

def inherited(html):
    return extractor.extract(html).title

if __name__ == "__main__":
    html = sys.stdin.read()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(*pool.apply(alone, [html]), flush=True)
    with vbspider.Extractor(workers=1, tabs=1, timeout=120) as extractor:
        extractor.extract(html)
        pool = multiprocessing.get_context("fork").Pool(1)
        print(pool.apply(inherited, [html]), flush=True)
        print(pool.apply(extractor.extract, [html]).title, flush=True)
        pool.close()
        pool.join()  # with the child's Extractor never closed
        if not os.fork():
            sys.exit()  # through the `with` block and the exit handlers
        assert os.wait()[1] == 0
        print(inherited(html), flush=True)
        counts = extractor._session().engine.counts
        print(counts["browsers_started"], counts["workers_started"])
"""
REFUSING_LOOP = """
import asyncio

class Loop(asyncio.SelectorEventLoop):
    async def _make_subprocess_transport(self, *args, **kwargs):
        raise NotImplementedError  # as the selector loop does on Windows
"""


def test_pools_and_forks_get_answers_and_leave_the_parent_its_browser(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, "program.py"]
    done = subprocess.run(command, cwd=tmp_path, input=story("Alby"), text=True, capture_output=True, timeout=PATIENCE)
    title = headline("Alby")
    assert done.stdout.splitlines() == [f"{title} True", title, title, title, "1 1"], done.stderr
    assert done.returncode == 0


def test_a_crawl_on_a_loop_that_refuses_subprocesses(serve, run, tmp_path):
    (tmp_path / "refusing.py").write_text(REFUSING_LOOP)
    styled = story("Alby", head='<link rel="stylesheet" href="/a.css">')
    site = serve(samples("shop") | {"/a": styled, "/a.css": "nav { color: red }"})
    site.pages["/shop/blanket.html"].headers["Set-Cookie"] = "visitor=7"
    site.pages["/robots.txt"] = Reply(status=404)
    urls = [f"{site.url}/a", f"{site.url}/shop/blanket.html"]
    items = by_path(run_spider(run, tmp_path, urls, ASYNCIO_EVENT_LOOP="refusing.Loop", ROBOTSTXT_OBEY=True))
    assert (items["/a"]["title"], items["/shop/blanket.html"]["price"]) == (headline("Alby"), "69.00")
    assert "/a.css" in site.paths
    assert dict(site.requests)["/shop/prices.json"]["Cookie"] == "visitor=7"
