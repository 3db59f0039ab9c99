"""A generated news site that changes between runs, and the crawls and servers that the nightly checks need."""

import gzip
import json
import random
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
PER_INDEX = 100
FIRST = 1000
SENTENCES = [
    "The council of district {0} voted on Tuesday to rebuild the old river bridge, which has been closed to lorries "
    "since the floods of last winter, and said that work would begin before the end of the summer.",
    "Traders in district {0} told the meeting that the long way round had cost them a fifth of their custom, and "
    "several said that they could not wait another year for the repairs.",
    '"We have talked about this for long enough," the leader of the council said after the vote, adding that the '
    "region had agreed to pay for about two thirds of the work in district {0}.",
    "Engineers expect the work to take fourteen months. A footbridge will stay open throughout, and the buses of "
    "district {0} will follow a new route from the first of next month.",
]
CORRECTION = "An earlier version of this report gave the wrong day for the vote, which the council took on Wednesday."
PAGE = """<!doctype html><html lang="en"><head><title>{title}</title>{head}</head>
<body><nav><a href="/">Home</a></nav><main>{main}</main><footer>© The Valley Post</footer></body></html>"""


class Newspaper(ThreadingHTTPServer):
    """Articles with ETags, index pages of 100, and a sitemap. `requests` lists the paths that were asked for."""

    request_queue_size = 128

    def __init__(self, articles):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.corrected = {}  # article -> when
        self.articles = list(range(FIRST, FIRST + articles))
        self.requests = []
        self._random = random.Random(5)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A killed crawl breaks its connections."""

    def address(self, number):
        return f"{self.url}/news/{number}-bridge.html"

    @property
    def addresses(self):
        return set(map(self.address, self.articles))

    def change(self, *, new, changed, gone):
        """Gives the `change` that each touched address should be exported with."""
        touched = self._random.sample([n for n in self.articles if n not in self.corrected], changed + gone)
        added = list(range(max(self.articles) + 1, max(self.articles) + 1 + new))
        self.corrected |= dict.fromkeys(touched[:changed], datetime.now(UTC))
        self.articles = [n for n in self.articles if n not in touched[changed:]] + added
        kinds = {"new": added, "changed": touched[:changed], "gone": touched[changed:]}
        return {self.address(number): kind for kind, numbers in kinds.items() for number in numbers}

    def page(self, path):
        """The body, type and ETag, or None."""
        name = path.rpartition("/")[2]
        if path == "/robots.txt":
            return f"User-agent: *\nAllow: /\nSitemap: {self.url}/sitemap.xml", "text/plain", None
        if path == "/sitemap.xml":
            dates = {n: self.corrected[n].isoformat() if n in self.corrected else "2025-03-12" for n in self.articles}
            rows = "".join(f"<url><loc>{self.address(n)}</loc><lastmod>{d}</lastmod></url>" for n, d in dates.items())
            return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</urlset>', "text/xml", None
        if path == "/" or (path.startswith("/archive/") and name.isdecimal()):
            return self._index(int(name or 0)), "text/html", None
        if path.startswith("/news/") and (number := int(name.partition("-")[0])) in self.articles:
            return self._article(number), "text/html", f'"{number}-{number in self.corrected}"'
        return None

    def _index(self, page):
        rows = "".join(
            f'<li><h2><a href="{self.address(n)}">{_headline(n)}</a></h2><time>12 March</time></li>'
            for n in self.articles[::-1][page * PER_INDEX :][:PER_INDEX]
        )
        older = f'<a href="/archive/{page + 1}">Older</a>' * ((page + 1) * PER_INDEX < len(self.articles))
        return PAGE.format(title="Latest news", head="", main=f"<h1>Latest news</h1><ul>{rows}</ul>{older}")

    def _article(self, number):
        lines = [*SENTENCES[:2], *[CORRECTION] * (number in self.corrected), *SENTENCES[2:]]
        text = "".join(f"<p>{line.format(number)}</p>" for line in lines)
        main = f"""<article><h1>{_headline(number)}</h1>
            <p class="byline">By Edith Marsh, <time datetime="2025-03-12">12 March 2025</time></p>
            <div class="article-body">{text}</div></article>"""
        return PAGE.format(title=_headline(number), head='<meta property="og:type" content="article">', main=main)


def _headline(number):
    return f"Council of district {number} votes to rebuild the river bridge"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        text, kind, tag = self.server.page(self.path) or ("", None, None)
        status = 404 if not kind else 304 if tag and tag == self.headers["If-None-Match"] else 200
        body = text.encode() * (status == 200)
        self.send_response(status)
        for name, value in {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": len(body), "ETag": tag}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


def start_crawl(site, log, **settings):
    """An unthrottled news_vb in a process of its own."""
    command = [sys.executable, "-m", "scrapy", "crawl", "news_vb", "-a", f"start={site.url}/"]
    for name, value in ({"AUTOTHROTTLE_ENABLED": 0, "VB_TIMEOUT": 240} | settings).items():
        command += ["-s", f"{name}={json.dumps(value) if isinstance(value, dict) else value}"]
    with log.open("ab") as output:
        return subprocess.Popen(command, cwd=CHECKOUT, stdout=output, stderr=output)


def finish(process, log):
    try:
        assert process.wait(1800) == 0, log.read_text()[-4000:]
    finally:
        process.kill()


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the wait was in vain"
        time.sleep(0.01)


def read_items(paths):
    """Raises at a line that is not JSON, or not whole."""
    items = []
    for path in paths:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert data[-1:] in (b"", b"\n"), f"{path} ends within a line"
        items += map(json.loads, data.splitlines())
    return items


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def redis_server(folder):
    """Gives the address of a Redis of its own."""
    assert shutil.which("redis-server"), "install redis-server"
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: is_listening(port))
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.terminate()
