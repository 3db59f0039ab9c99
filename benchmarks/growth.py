"""CPU time of the whole process tree for a usual page and for one ten times as long, on both render paths.

python benchmarks/growth.py
"""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
from hostile import PARAGRAPHS, headline

import vbspider

RUNS = 3


def sentence(number):
    return PARAGRAPHS[number % len(PARAGRAPHS)].format(f"Isle {number}")


def paragraph(number):
    return f"<p>{sentence(number)}</p>"


def post(number):
    head = (
        f'<a class=author href="/user/{number % 37}">sailor{number % 37}</a> <time>{number % 28 + 1} March 2025</time>'
    )
    return f"<div class=post><div class=head>{head}</div><div class=text>{sentence(number)}</div></div>"


def row(number):
    return f"<tr><td>Isle {number}<td>{number % 24}:15<td>£{number % 90}.50<td>{number % 28 + 1} March 2025<td>Daily"


SHAPES = {  # the type, the usual count of parts, a part, and what holds them
    "article": ("news", 100, paragraph, "<article>{}</article>"),
    "thread": ("thread", 200, post, "<main>{}</main>"),
    "table": ("news", 300, row, f"<article>{paragraph(0)}<table>{{}}</table></article>"),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        _, shape, count = self.path.split("/")
        _, _, part, holder = SHAPES[shape]
        parts = holder.format("".join(map(part, range(int(count)))))
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"<!doctype html><title>{headline('Alby')}</title><h1>{headline('Alby')}</h1>{parts}".encode())

    def log_message(self, *_):
        pass


def cpu_seconds():
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def cost(extractor, url, page_type):
    before = cpu_seconds()
    [(_, item)] = extractor.extract_all([url], page_type=page_type)
    if isinstance(item, vbspider.PageError):
        raise item
    return cpu_seconds() - before


def main():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print("| Page | Path | Usual | 10x | Ratio |\n|---|---|---|---|---|")
    for path in ("static", "scripted"):
        with vbspider.Extractor(tabs=1, workers=1, render=path, timeout=120) as extractor:
            for shape, (page_type, count, *_) in SHAPES.items():
                urls = [f"http://127.0.0.1:{server.server_port}/{shape}/{size}" for size in (count, 10 * count)]
                usual, large = (min(cost(extractor, url, page_type) for _ in range(RUNS)) for url in urls)
                print(f"| {shape} | {path} | {usual:.2f} s | {large:.2f} s | {large / usual:.1f} |", flush=True)


if __name__ == "__main__":
    main()
