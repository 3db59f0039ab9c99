"""A local web site that answers as a test tells it to."""

import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

TYPES = {".css": "text/css", ".txt": "text/plain", ".json": "application/json", ".js": "text/javascript"}


@dataclass
class Reply:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Site(ThreadingHTTPServer):
    """Serves `pages`: path -> text, bytes, a Reply, or a function of the request that gives one.

    A path is looked up with its query, and then without. `requests` notes each path with its headers."""

    request_queue_size = 64

    def __init__(self, pages, poll_seconds=0.02):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages = dict(pages)
        self.requests = []
        self.connections = 0
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(poll_seconds,), daemon=True).start()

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
