"""What vbspider costs beside the crawl's rate, each as a ratio in one run: `python benchmarks/costs.py SHARED`.

Needs the `benchmarks` extra.
"""

import gc
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import trafilatura
from speed_sites import corpus_pages

from vbspider.analysis import Options, analyse
from vbspider.datasets.labels import read_labels
from vbspider.datasets.snapshots import render_all
from vbspider.saved import read_page

RUNS = 9
WARM_UP = 100  # pages of the train split, after which both sides have loaded what they need


def row(name, ours, theirs, unit):
    print(f"| {name} | {ours:.3g} {unit} | {theirs:.3g} {unit} | {ours / theirs:.2f} |", flush=True)


def python_cpu(shared):
    """Each page is read once by each side, so no cache has seen it."""
    news = [page for page in read_labels(shared / "corpus/labels.jsonl") if page.page_type in ("news", None)]
    train = [page for page in news if page.split == "train"]
    pages = train[:: len(train) // WARM_UP] + [page for page in news if page.split == "dev"]
    jobs = [
        (page, read_page(page.path, page.url).html, one) for page, one in zip(pages, render_all(pages), strict=True)
    ]
    gc.freeze()
    costs = {}
    for page, html, snapshot in jobs:
        started = time.thread_time()
        analyse(snapshot, Options("news"))
        between = time.thread_time()
        trafilatura.bare_extraction(html, url=page.url, with_metadata=True)
        costs[page.url] = between - started, time.thread_time() - between
    dev = [page for page in pages if page.split == "dev"]
    for name, own in (("news", dev), ("styled news", [page for page in dev if page.record["styled"]])):
        means = (1000 * sum(costs[page.url][side] for page in own) / len(own) for side in (0, 1))
        row(f"Python's CPU a page, {len(own)} {name} pages, against trafilatura's", *means, "ms")


def seconds(*commands):
    """The median of each command, given with its folder. They take turns."""
    times = [[] for _ in commands]
    for _ in range(RUNS):
        for own, (folder, *arguments) in zip(times, commands, strict=True):
            started = time.perf_counter()
            subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
            own.append(time.perf_counter() - started)
    return map(median, times)


def cold_start(shared, folder):
    with corpus_pages(shared, limit=1, copies=1, latency_ms=50) as [url]:
        (folder / "urls.txt").write_text(url)
        ours = (folder, "-m", "vbspider", "extract", url)
        theirs = (folder, shared / "tools/stock_crawl.py", "urls.txt", "items.jsonl", "--tuned")
        row("`vbspider extract` of one URL, cold, against the baseline", *seconds(ours, theirs), "s")


def listing(folder):
    for name in ("ours", "plain"):
        subprocess.run(
            [sys.executable, "-m", "scrapy", "startproject", name], cwd=folder, check=True, capture_output=True
        )
    with (folder / "ours/ours/settings.py").open("a") as settings:
        settings.write('ADDONS = {"vbspider.Addon": 500}\n')
    commands = ((folder / name, "-m", "scrapy", "list") for name in ("ours", "plain"))
    row("`scrapy list` with the add-on, against without", *seconds(*commands), "s")


def main():
    shared = Path(sys.argv[1]).resolve()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    python_cpu(shared)
    with TemporaryDirectory() as folder:
        cold_start(shared, Path(folder))
        listing(Path(folder))


if __name__ == "__main__":
    main()
