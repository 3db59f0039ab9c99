"""The sites that the speed benchmark crawls, served on loopback. Each gives the addresses of its pages."""

from __future__ import annotations

import asyncio
import re
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, urlsplit

from aiohttp import web
from engines.running import running
from engines.sites import ENGINES

from vbspider.fetch.loops import LoopThread

COPY = re.compile(r"[?&]copy=\d+")


@contextmanager
def corpus_pages(
    shared: Path, limit: int, copies: int, latency_ms: float, *, heavy: bool = False
) -> Iterator[list[str]]:
    """Styled news pages: those of `dev`, or the heaviest of all."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--styled --page-type news --limit {limit} --copies {copies} --latency-ms {latency_ms} --port {port}"
    options += " --heaviest" if heavy else " --split dev"
    server = subprocess.Popen(
        [sys.executable, shared / "tools/serve.py", shared / "corpus/labels.jsonl", *options.split()]
    )
    try:
        while (listed := _get(f"http://127.0.0.1:{port}/urls.txt")) is None:
            if server.poll() is not None:
                sys.exit("The server did not start.")
            time.sleep(0.2)
        yield listed.split()
    finally:
        server.terminate()
        server.wait()


def _get(url: str) -> str | None:
    with suppress(OSError), urllib.request.urlopen(url) as response:
        return response.read().decode()
    return None


class Mirror:
    """Answers as a site did when it was first asked. The engine itself would take the cores from the crawl."""

    def __init__(self, site: str, latency_ms: float) -> None:
        self._site, self._latency = site, latency_ms / 1000
        self._answers: dict[tuple[str, bytes], asyncio.Future[tuple[int, str, bytes]]] = {}
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.origin = f"http://127.0.0.1:{self._socket.getsockname()[1]}"

    async def start(self) -> web.ServerRunner:
        runner = web.ServerRunner(web.Server(self._answer, access_log=None))
        await runner.setup()
        await web.SockSite(runner, self._socket).start()
        return runner

    async def _answer(self, request: web.BaseRequest) -> web.Response:
        asked = COPY.sub("", request.raw_path), await request.read()
        if asked not in self._answers:
            self._answers[asked] = asyncio.ensure_future(asyncio.to_thread(self._fetch, *asked))
        await asyncio.sleep(self._latency)
        status, kind, body = await asyncio.shield(self._answers[asked])
        if is_page := "html" in kind:
            body += f"<!-- {request.query.get('copy')} -->".encode()
        caching = "no-store" if is_page else "max-age=86400"
        return web.Response(status=status, body=body, headers={"Content-Type": kind, "Cache-Control": caching})

    def _fetch(self, path: str, query: bytes) -> tuple[int, str, bytes]:
        connection = HTTPConnection(urlsplit(self._site).netloc)
        connection.request("POST" if query else "GET", path, query or None, {"Content-Type": "application/json"})
        with connection.getresponse() as response:
            body = response.read().replace(self._site.encode(), self.origin.encode())
            return response.status, response.getheader("Content-Type", "text/plain"), body


@contextmanager
def engine_pages(name: str, limit: int, copies: int, latency_ms: float) -> Iterator[list[str]]:
    """The products or articles of one of the bench's engines, with its own scripts and stylesheets."""
    with running(ENGINES[name]) as site:
        mirror, thread = Mirror(site.front.origin, latency_ms), LoopThread("mirror")
        runner = asyncio.run_coroutine_threadsafe(mirror.start(), thread.loop).result()
        try:
            paths = list(map(quote, site.expected()))[:limit]
            for path in paths:
                _get(mirror.origin + path)
            yield [f"{mirror.origin}{path}?copy={copy}" for copy in range(copies) for path in paths]
        finally:
            asyncio.run_coroutine_threadsafe(runner.cleanup(), thread.loop).result()
            thread.close()
