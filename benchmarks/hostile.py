"""A local site of small good pages and of pages that try to stop a crawl, for the soak and the tests."""

import gzip
import json
import threading
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PARAGRAPHS = (
    "The ferry to {0} will run twice a day from next month, the council said on Monday, after a winter in which "
    "islanders often waited most of a week for fresh food and post.",
    "Shopkeepers in {0} welcomed the news, though several said that the fare for vans was still too high for a small "
    "business to bear and asked the council to look at it again.",
    "The new timetable for {0} is a trial. It will be reviewed in the autumn, when the operator has to show how many "
    "people used the later crossing and what it cost to run.",
)


def headline(name):
    return f"Ferry to {name} will run twice a day"


def body(name):
    paragraphs = "".join(f"<p>{text.format(name)}</p>" for text in PARAGRAPHS)
    return f"<article><h1>{headline(name)}</h1><p>By Ada Finch, <time>3 March 2025</time></p>{paragraphs}</article>"


def article(name, head=""):
    return f"<!doctype html><html lang=en><title>{headline(name)}</title>{sheet('/site.css')}{head}{body(name)}"


def shell(name, script=""):
    """Only its script fills it, so `auto` has to run it."""
    fill = f"document.body.innerHTML = {json.dumps(body(name))}"
    return f"<!doctype html><html lang=en><title>{headline(name)}</title><body><script>{fill}; {script}</script>"


def sheet(path):
    return f'<link rel=stylesheet href="{path}">'


def click(attributes):
    return f"Object.assign(document.createElement('a'), {attributes}).click()"


@cache
def bomb():
    return gzip.compress(b"<p>" + b" " * 40 * 2**20, 6)


GOOD = {"article": article, "shell": shell}
# Each of these still has an article to give.
SURVIVORS = {
    "endless_sheet": lambda name: article(name, sheet(f"/drip/{name}.css")),
    "sheet_loop": lambda name: article(name, sheet(f"/loop/{name}.css")),
    "import_loop": lambda name: article(name, sheet(f"/imports/{name}.css")),
    "import_chain": lambda name: article(name, sheet(f"/chain/{name}.css")),
    "broken_sheet": lambda name: article(name, sheet(f"/broken/{name}.css")),
    "dialogs": lambda name: shell(name, "alert(1); confirm(2); prompt(3); onbeforeunload = () => 'Stay'"),
    "download": lambda name: shell(name, click("{href: '/site.css', download: 'x'}") + "; location = '/site.css'"),
    "pop_up": lambda name: shell(name, "open('/article/x'); " + click("{href: 'about:blank', target: '_blank'}")),
    "reload": lambda name: shell(name, "location.reload()"),
}
# These cost their page, for this reason.
LOSSES = {
    "endless_script": ("timeout", lambda name: shell(name, "for (;;);")),
    "elements": ("too_large", lambda name: article(name) + "<br>" * 300_001),
    "nesting": ("too_large", lambda name: article(name) + "<div>" * 100_000),
    "not_html": ("not_html", lambda name: "%PDF-1.7"),
    "loop": ("download", None),
    "bomb": ("too_large", None),
    "broken": ("download", None),
}


class HostileSite(ThreadingHTTPServer):
    """Serves /KIND/NAME."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.ended = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.ended.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        kind, _, name = self.path[1:].partition("/")
        css = {"Content-Type": "text/css"}
        with suppress(ConnectionError):
            if page := GOOD.get(kind) or SURVIVORS.get(kind) or LOSSES.get(kind, (None, None))[1]:
                self.send(page(name).encode())
            elif kind == "site.css":
                self.send(b"body { margin: 0 auto; max-width: 720px; font: 17px/1.5 serif }", css)
            elif kind == "imports":
                self.send(f'@import "{name}";'.encode(), css)
            elif kind == "chain":
                self.send(f'@import "x{name}";'.encode(), css)
            elif kind == "loop":
                self.send(b"", {"Location": self.path}, 302)
            elif kind == "bomb":
                self.send(bomb(), {"Content-Encoding": "gzip"})
            elif kind == "drip":
                self.send(b"", css | {"Content-Length": "1000000"})
                while not self.server.ended.wait(0.5):
                    self.wfile.write(b" ")
            elif kind != "broken":  # which gets no answer at all
                self.send(b"", status=404)

    def send(self, data, headers=None, status=200):
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html", "Content-Length": str(len(data))} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
