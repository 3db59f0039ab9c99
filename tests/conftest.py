"""Real parts for tests: local web sites, a browser, and the commands in processes of their own."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import settings
from quick_tests import QuickTests
from servers import Reply, Site

from vbspider import Extractor
from vbspider.fetch.styles import NoStyles
from vbspider.render.chromium.static import StaticRenderer

# Tests import this module a second time, so a class that is checked with isinstance must be defined elsewhere.
__all__ = ["CHECKOUT", "FETCHED_AT", "PATIENCE", "Outcome", "Reply", "Site"]

CHECKOUT = Path(__file__).parents[1]
FETCHED_AT = datetime(2026, 6, 1, 12, tzinfo=UTC)
PATIENCE = 240  # seconds, on a busy machine

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# At the first cookie of a project's own spider, Scrapy would download this list. Tests reach no other machine.
os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
# A run in the background ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--store-snapshots", action="store_true", help="render the quick tests' pages, and store them")


def pytest_configure(config):
    config.pluginmanager.register(QuickTests(config, StaticRenderer(1, deadline=PATIENCE)), "quick_tests")


@pytest.fixture
def serve():
    """serve(pages) starts a Site on a loopback port of its own."""
    sites = []

    def start(pages=()):
        sites.append(Site(pages))
        return sites[-1]

    yield start
    for site in sites:
        site.shutdown()
        site.server_close()


@pytest.fixture(scope="session")
def render(pytestconfig):
    """render(html, url=, styles=, fetched_at=) gives a Snapshot.

    A quick test gets a stored one, if there is one. The rest come from one browser for the whole session."""
    loop = asyncio.new_event_loop()
    quick_tests = pytestconfig.pluginmanager.get_plugin("quick_tests")

    def snapshot(html, url="https://site.example/page", styles=None, fetched_at=FETCHED_AT):
        return loop.run_until_complete(quick_tests.renderer.render(html, url, styles or NoStyles(), fetched_at))

    yield snapshot
    loop.run_until_complete(quick_tests.browser.close())
    loop.close()


@pytest.fixture(params=[False, True], ids=["piped", "driven"])
def driven(request, monkeypatch):
    """Whether Playwright drives the browsers of this process, as it does on Windows."""
    monkeypatch.setattr("vbspider.render.chromium.manager.HAS_PIPES", not request.param)
    return request.param


@pytest.fixture(scope="session")
def extractor():
    with Extractor(timeout=PATIENCE) as warm:
        yield warm


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def items(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


@pytest.fixture
def run(tmp_path):
    """run("vbspider", ...) or run("scrapy", ...), in the test's folder unless `cwd` says otherwise."""

    def command(module, *arguments, cwd=tmp_path, stdin=b"", env=None):
        line = [sys.executable, "-m", module, *map(str, arguments)]
        done = subprocess.run(line, cwd=cwd, input=stdin, env=env, capture_output=True, timeout=PATIENCE)
        # Whether the sandbox starts depends on the machine.
        log = [line for line in done.stderr.decode().splitlines(True) if "runs without its sandbox" not in line]
        return Outcome(done.returncode, done.stdout.decode(), "".join(log))

    return command


@pytest.fixture
def crawl(run):
    """crawl("news_vb", "-a", ...) in the checkout, unthrottled, with the items on standard output."""

    def command(spider, *arguments, feed=("-o", "-:jsonl")):
        return run("scrapy", "crawl", spider, *feed, "-s", "AUTOTHROTTLE_ENABLED=0", *arguments, cwd=CHECKOUT)

    return command
