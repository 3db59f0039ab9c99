"""Pages a second of `scrapy crawl news_vb` against scrapy-playwright feeding trafilatura, in one run.

    python benchmarks/speed.py SHARED [--copies 20] [--spider auto_vb] [--render scripted]

SHARED holds corpus/ and tools/. Needs the `benchmarks` extra, and Linux for PSS. Each side is timed as a whole
process, start-up included, with no download delay, throttle or robots.txt. Exits with 1 if a page gave no item.
Watching memory takes CPU from a crawl that has none to spare, so --resources does that in a run of its own.
"""

from __future__ import annotations

import argparse
import json
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import psutil

CHECKOUT = Path(__file__).resolve().parents[1]
IMPOLITE = ["-s", "AUTOTHROTTLE_ENABLED=False", "-s", "DOWNLOAD_DELAY=0", "-s", "ROBOTSTXT_OBEY=False"]
MODES = ("auto", "static", "scripted")
SAMPLE_SECONDS = 0.5


@dataclass
class Run:
    seconds: float
    cpu: float  # seconds of the whole process tree, as last sampled
    peak_pss: int
    urls: list[str]  # of its items


@contextmanager
def served(shared: Path, limit: int, copies: int, latency_ms: float) -> Iterator[str]:
    """The list of the benchmark's URLs, while they are served."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--styled --page-type news --split dev --limit {limit} --copies {copies} --latency-ms {latency_ms}"
    command = [sys.executable, shared / "tools/serve.py", shared / "corpus/labels.jsonl", f"--port={port}"]
    server = subprocess.Popen([*command, *options.split()])
    try:
        while (listed := _get(f"http://127.0.0.1:{port}/urls.txt")) is None:
            if server.poll() is not None:
                sys.exit("The server did not start.")
            time.sleep(0.2)
        yield listed
    finally:
        server.terminate()
        server.wait()


def _get(url: str) -> str | None:
    with suppress(OSError), urllib.request.urlopen(url) as response:
        return response.read().decode()
    return None


def tree_pss(root: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def note_cpu(root: psutil.Process, spent: dict[int, float]) -> None:
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                spent[process.pid] = sum(process.cpu_times()[:2])


def measure(command: list[str | Path], feed: Path, *, watched: bool = False) -> Run:
    started, peak = time.perf_counter(), 0
    spent: dict[int, float] = {}
    process = subprocess.Popen(command, cwd=CHECKOUT)
    root = psutil.Process(process.pid)
    while process.returncode is None:
        try:
            process.wait(SAMPLE_SECONDS if watched else None)
        except subprocess.TimeoutExpired:
            peak = max(peak, tree_pss(root))
            note_cpu(root, spent)
    seconds = time.perf_counter() - started
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited with {process.returncode}")
    with feed.open("rb") as lines:
        return Run(seconds, sum(spent.values()), peak, [json.loads(line)["url"] for line in lines])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=lambda path: Path(path).resolve())
    parser.add_argument("--copies", type=int, default=20)
    parser.add_argument("--limit", type=int, default=30, help="distinct pages")
    parser.add_argument("--latency-ms", type=float, default=50)
    parser.add_argument("--spider", action="append", help="repeatable; default: news_vb")
    parser.add_argument("--render", action="append", choices=MODES, help="VB_RENDER; repeatable; default: auto")
    parser.add_argument("--no-baseline", action="store_true")
    parser.add_argument("--resources", action="store_true", help="crawl again for CPU time and peak memory")
    args = parser.parse_args()
    ways = list(product(args.spider or ["news_vb"], args.render or ["auto"]))
    runs = {}
    with tempfile.TemporaryDirectory() as folder, served(args.shared, args.limit, args.copies, args.latency_ms) as text:
        urls, feed = Path(folder, "urls.txt"), Path(folder, "items.jsonl")
        urls.write_text(text)
        for spider, mode in ways:
            crawl = [sys.executable, "-m", "scrapy", "crawl", spider, "-a", f"urls={urls}", "-O", feed, "-L", "WARNING"]
            crawl += [*IMPOLITE, "-s", f"VB_RENDER={mode}"]
            run = runs[f"{spider} {mode}"] = measure(crawl, feed)
            if args.resources:
                watched = measure(crawl, feed, watched=True)
                run.cpu, run.peak_pss = watched.cpu, watched.peak_pss
        if not args.no_baseline:
            stock = [sys.executable, args.shared / "tools/stock_crawl.py", urls, feed, "--tuned"]
            runs["baseline"] = measure(stock, feed)

    pages = text.split()
    print(f"{len(pages)} pages, {psutil.cpu_count()} cores")
    print(f"{'':20} {'seconds':>8} {'pages/s':>8} {'items':>6} {'ratio':>6}")
    for name, run in runs.items():
        ratio = f"{runs['baseline'].seconds / run.seconds:5.2f}x" if "baseline" in runs else ""
        spent = f"{run.cpu:.1f} s of CPU, {run.peak_pss / 1e6:.0f} MB at most" if run.cpu else ""
        print(f"{name:20} {run.seconds:8.1f} {len(pages) / run.seconds:8.1f} {len(run.urls):6} {ratio:6} {spent}")
    incomplete = [name for name, run in runs.items() if name != "baseline" and sorted(run.urls) != sorted(pages)]
    for name in incomplete:
        print(f"{name} did not give exactly one item for each page", file=sys.stderr)
    return 1 if incomplete else 0


if __name__ == "__main__":
    sys.exit(main())
