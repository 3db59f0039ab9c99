"""The server that a crawl talks to. It passes requests to the engine, counts them, and keeps them on this machine."""

from __future__ import annotations

import re
import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

PLACEHOLDER = "http://bench.invalid"  # for engines that must know their address before there is a port
VOCABULARIES = rb"(?:www\.)?(?:schema\.org|w3\.org|ogp\.me|sitemaps\.org|purl\.org)\b"  # names, never fetched
OUTSIDE = re.compile(
    rb"""(?:https?:|(?<=["'(=]))(?://|\\/\\/)(?!%s)((?:[a-z0-9-]+\.)+[a-z]{2,})\b""" % VOCABULARIES, re.IGNORECASE
)
INTEGRITY = re.compile(rb' integrity="[^"]*"')  # a file whose addresses were replaced has another hash
TEXT_TYPE = re.compile("html|css|javascript|json|xml|text/")
RESOURCE_PATH = re.compile(r"\.(css|m?js|json|md|map|png|jpe?g|gif|svg|webp|ico|woff2?|ttf|eot)$|^/shop-api$")
HOP_HEADERS = {"connection", "keep-alive", "transfer-encoding", "content-length", "accept-encoding"}


@dataclass(frozen=True)
class Request:
    path: str
    status: int

    @property
    def is_page(self) -> bool:
        """Whether it is anything but a stylesheet, script, picture, font or a script's data."""
        return not RESOURCE_PATH.search(urlsplit(self.path).path)


class FrontServer(ThreadingHTTPServer):
    """Serves the site as 127.0.0.1. As `localhost` it stands in for all outside hosts, and answers 404."""

    request_queue_size = 128

    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.engine_port = 0
        self.requests: list[Request] = []
        self.refused: list[str] = []  # outside addresses that were asked of it as a proxy

    def __enter__(self) -> FrontServer:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()

    def proxy_environment(self) -> dict[str, str]:
        """Variables that send a program's outside requests here, should an address escape `localise`."""
        variables = {"http_proxy": self.origin, "https_proxy": self.origin, "no_proxy": "127.0.0.1,localhost"}
        return variables | {name.upper(): value for name, value in variables.items()}

    def localise(self, text: bytes) -> bytes:
        site = urlsplit(PLACEHOLDER).netloc.encode()
        text = INTEGRITY.sub(b"", text).replace(site, urlsplit(self.origin).netloc.encode())
        return OUTSIDE.sub(rb"http://localhost:%d/\1" % self.server_port, text)


class _Handler(BaseHTTPRequestHandler):
    server: FrontServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # a browser hangs up on what it no longer needs
            super().handle()

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.path.startswith("/"):
            self.server.refused.append(self.path)
            self._answer(403, [], b"")
        elif self.headers.get("Host", "").startswith("localhost"):
            self._answer(404, [], b"")
        else:
            self._forward(body)

    do_HEAD = do_POST = do_CONNECT = do_GET

    def _forward(self, body: bytes) -> None:
        headers = {name: value for name, value in self.headers.items() if name.lower() not in HOP_HEADERS}
        with closing(HTTPConnection("127.0.0.1", self.server.engine_port)) as engine:
            engine.request(self.command, self.path, body or None, headers)
            response = engine.getresponse()
            content = response.read()
        if TEXT_TYPE.search(response.getheader("Content-Type", "")):
            content = self.server.localise(content)
        self.server.requests.append(Request(self.path, response.status))
        self._answer(response.status, response.getheaders(), content)

    def _answer(self, status: int, headers: list[tuple[str, str]], content: bytes) -> None:
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in HOP_HEADERS:
                self.send_header(name, self.server.localise(value.encode("latin-1")).decode("latin-1"))
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
