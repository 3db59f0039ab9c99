"""Real parts for tests: local web sites, a browser, and the commands in processes of their own."""

import asyncio
import json
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

from vbspider import Extractor
from vbspider.fetch.styles import NoStyles
from vbspider.render.chromium.static import StaticRenderer

CHECKOUT = Path(__file__).parents[1]
FETCHED_AT = datetime(2026, 6, 1, 12, tzinfo=UTC)
TYPES = {".css": "text/css", ".txt": "text/plain", ".json": "application/json", ".js": "text/javascript"}
PATIENCE = 240  # seconds, on a busy machine

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A run in the background ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@dataclass
class Reply:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Site(ThreadingHTTPServer):
    """Serves `pages`: path -> text, bytes, a Reply, or a function of the request that gives one.

    A path is looked up with its query, and then without. `requests` notes each path with its headers."""

    request_queue_size = 64

    def __init__(self, pages):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages = dict(pages)
        self.requests = []
        self.connections = 0
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    @property
    def paths(self):
        return [path for path, _ in self.requests]

    def answer(self, path, body=b"", status=200, **headers):
        self.pages[path] = Reply(body, status, headers)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        path = self.path.partition("?")[0]
        reply = self.server.pages.get(self.path, self.server.pages.get(path, Reply(status=404)))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send(reply(self) if callable(reply) else reply, Path(path).suffix)

    do_POST = do_GET

    def send(self, reply, suffix=""):
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        kind = TYPES.get(suffix)
        self.send_response(reply.status)
        for name, value in {"Content-Type": kind or "text/html", "Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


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
def render():
    """render(html, url=, styles=, fetched_at=) gives a Snapshot, from one browser for the whole session."""
    loop = asyncio.new_event_loop()
    renderer = StaticRenderer(1, deadline=PATIENCE)

    def snapshot(html, url="https://site.example/page", styles=None, fetched_at=FETCHED_AT):
        return loop.run_until_complete(renderer.render(html, url, styles or NoStyles(), fetched_at))

    yield snapshot
    loop.run_until_complete(renderer.close())
    loop.close()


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
        return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())

    return command


@pytest.fixture
def crawl(run):
    """crawl("news_vb", "-a", ...) in the checkout, unthrottled, with the items on standard output."""

    def command(spider, *arguments, feed=("-o", "-:jsonl")):
        return run("scrapy", "crawl", spider, *feed, "-s", "AUTOTHROTTLE_ENABLED=0", *arguments, cwd=CHECKOUT)

    return command
