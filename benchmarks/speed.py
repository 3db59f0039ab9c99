"""Pages a second of vbspider's crawls, against plain Scrapy and scrapy-playwright, both feeding trafilatura.

    python benchmarks/speed.py SHARED [--site light] [--render markup] [--peer plain] [--copies 20] [--no-memory]

SHARED holds corpus/ and tools/. The sites are `light` and `heavy` news from the corpus, and three engines of the bench:
`shop` (Oscar), `scripted` (Docsify) and `app` (Vendure behind React). On the last two, scrapy-playwright waits for each
page's item. Needs Linux and the `benchmarks` extra. Each side is timed as a whole process,
start-up included, with no download delay, throttle or robots.txt. Watching memory takes CPU from a crawl that has none
to spare, so that is a run of its own. Exits with 1 if a page gave no item, or a figure is below its floor.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from speed_sites import corpus_pages, engine_pages

from vbspider.runtime.modes import MODES

CHECKOUT = Path(__file__).resolve().parents[1]
IMPOLITE = ["-s", "AUTOTHROTTLE_ENABLED=False", "-s", "DOWNLOAD_DELAY=0", "-s", "ROBOTSTXT_OBEY=False"]
SAMPLE_SECONDS = 0.5
PEERS = {"plain": ["plain_crawl.py"], "playwright": ["stock_crawl.py", "--tuned"]}
ENGINES = {"shop": "oscar", "scripted": "docsify", "app": "vendure-react"}
WAIT_FOR = {"scripted": "article h1", "app": ".product h1"}
# The least ratio to a peer, and the most memory in MB, for the ways that each site is crawled by default.
NEWS = {
    "auto": {"playwright": 5, "plain": 0.85, "MB": 1400},
    "fast": {"plain": 1.2},
    "markup": {"plain": 1.5, "MB": 600},
}
FLOORS = {"light": NEWS, "heavy": NEWS, "shop": {"auto": {"playwright": 2}}, "scripted": {"auto": {"playwright": 0}}}
FLOORS["app"] = FLOORS["scripted"]


@dataclass
class Run:
    seconds: float = 0
    own_cpu: float = 0  # of the crawl's process, which alone cannot be spread over more cores
    urls: list[str] = field(default_factory=list)  # of its items
    stats: dict[str, int] = field(default_factory=dict)
    peak_mb: float = 0  # PSS of the whole process tree. This and the next only if it was watched.
    cpu: Counter[str] = field(default_factory=Counter)  # seconds by kind of process, as last sampled

    def count(self, prefix: str) -> int:
        return sum(count for name, count in self.stats.items() if name.startswith(prefix))


def _tree(root: psutil.Process) -> Iterator[tuple[int, str, float, int]]:
    """Each process's id, kind, CPU seconds and PSS."""
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                name = process.name()
                kind = "browser" if "chrom" in name else "workers" if name.startswith("python") else "driver"
                spent, memory = sum(process.cpu_times()[:2]), process.memory_full_info().pss
                yield process.pid, "crawl" if process is root else kind, spent, memory


def measure(command: list[str | Path], feed: Path, *, watched: bool = False) -> Run:
    run, spent = Run(), {}
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=CHECKOUT, stderr=log)
        root = psutil.Process(process.pid)
        while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT | (os.WNOHANG if watched else 0)):
            sample = list(_tree(root))
            spent |= {pid: (kind, seconds) for pid, kind, seconds, _ in sample}
            run.peak_mb = max(run.peak_mb, sum(memory for *_, memory in sample) / 1e6)
            time.sleep(SAMPLE_SECONDS)
        run.seconds, run.own_cpu = time.perf_counter() - started, sum(root.cpu_times()[:2])
        log.seek(0)
        text = log.read()
    if process.wait():
        sys.exit(f"{text[-4000:]}\n{' '.join(map(str, command))} exited with {process.returncode}")
    for kind, seconds in spent.values():
        run.cpu[kind] += seconds
    run.stats = {name: int(count) for name, count in re.findall(r"'vb/([\w/]+)': (\d+)", text)}
    with feed.open("rb") as lines:
        run.urls = [json.loads(line)["url"] for line in lines]
    return run


def served(site: str, args: argparse.Namespace) -> AbstractContextManager[list[str]]:
    if site in ENGINES:
        return engine_pages(ENGINES[site], args.limit, args.copies, args.latency_ms)
    return corpus_pages(args.shared, args.limit, args.copies, args.latency_ms, heavy=site == "heavy")


def report(name: str, run: Run, pages: list[str], peers: dict[str, Run], floors: dict[str, float]) -> list[str]:
    """Prints a crawl's row, and returns what it fails."""
    ratios = {peer: other.seconds / run.seconds for peer, other in peers.items()}
    each = 1000 / len(pages)
    shares = ", ".join(f"{kind} {seconds * each:.1f}" for kind, seconds in run.cpu.most_common())
    cells = [name, f"{len(pages) / run.seconds:.1f}", len(run.urls)]
    cells += [f"{ratios[peer]:.2f}x" if peer in ratios else "" for peer in PEERS]
    cells += [f"{run.own_cpu * each:.1f}", shares, f"{run.peak_mb:.0f}" if run.peak_mb else ""]
    cells += (
        [run.count("browsers_retired"), run.count("path/static") + run.count("path/scripted")]
        if run.stats
        else ["", ""]
    )
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    checks = {
        "not exactly one item for each page": bool(run.stats) and sorted(run.urls) != sorted(pages),
        "a browser was retired for memory": run.count("browsers_retired/memory") > 0,
        f"more than {floors.get('MB')} MB": run.peak_mb > floors.get("MB", run.peak_mb),
        **{f"below {floors.get(peer)}x of {peer}": ratio < floors.get(peer, 0) for peer, ratio in ratios.items()},
    }
    return [f"{name}: {fault}" for fault, fails in checks.items() if fails]


def bench(site: str, args: argparse.Namespace, folder: Path) -> list[str]:
    urls, feed, faults, peers = folder / "urls.txt", folder / "items.jsonl", [], {}
    spider = args.spider or ("product_vb" if site in ("shop", "app") else "news_vb")
    with served(site, args) as pages:
        urls.write_text("\n".join(pages))
        for peer in [peer for peer in args.peer or PEERS if peer in FLOORS[site]["auto"]]:
            script, *options = PEERS[peer]
            program = args.shared / "tools" / script
            if site in WAIT_FOR:
                program, options = Path(__file__).with_name("waiting_peer.py"), [WAIT_FOR[site]]
            peers[peer] = measure([sys.executable, program, urls, feed, *options], feed)
            report(f"{site}, {peer}", peers[peer], pages, {}, {})
        for mode in args.render or FLOORS[site]:
            crawl = [sys.executable, "-m", "scrapy", "crawl", spider, "-a", f"urls={urls}", "-O", feed, *IMPOLITE]
            crawl += ["-s", f"VB_RENDER={mode}"]
            run = measure(crawl, feed, watched=args.memory_only)
            if not (args.no_memory or args.memory_only):
                watched = measure(crawl, feed, watched=True)
                run.cpu, run.peak_mb = watched.cpu, watched.peak_mb
            faults += report(f"{site}, {spider} {mode}", run, pages, peers, FLOORS[site].get(mode, {}))
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=lambda path: Path(path).resolve())
    parser.add_argument("--site", action="append", choices=FLOORS, help="repeatable; default: all")
    parser.add_argument(
        "--render", action="append", choices=MODES, help="repeatable; default: auto, and for news fast and markup"
    )
    parser.add_argument("--peer", action="append", choices=[*PEERS, "none"], help="repeatable; default: both")
    parser.add_argument("--spider", help="default: news_vb, and product_vb for the shops")
    parser.add_argument("--limit", type=int, default=30, help="distinct pages")
    parser.add_argument("--copies", type=int, default=20)
    parser.add_argument("--latency-ms", type=float, default=50)
    memory = parser.add_mutually_exclusive_group()
    memory.add_argument("--no-memory", action="store_true", help="leave out the run that watches memory and CPU")
    memory.add_argument("--memory-only", action="store_true", help="make only that run, whose times are then too long")
    args = parser.parse_args()
    print(f"{psutil.cpu_count()} cores; CPU in ms a page, start-up included\n")
    print("| Crawl | Pages a second | Items | Against plain Scrapy | Against scrapy-playwright ", end="")
    print("| CPU of the crawl's process | CPU of all | Peak PSS, MB | Browsers retired | Pages in the browser |")
    print("|---" * 10 + "|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        faults = [fault for site in args.site or FLOORS for fault in bench(site, args, Path(folder))]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
