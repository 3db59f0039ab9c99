"""What learning each site costs, and how steady it is.

    python benchmarks/learning.py SHARED [--part cost] [--part order] [--part nights] [--part memory] [--runs 3]

`cost`, `order` and `nights` read the things' pages of the real sites, all served at once, with auto_vb. `memory` crawls
1,000 small sites of its own.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

import psutil
from speed import CHECKOUT, IMPOLITE

sys.path.append(str(CHECKOUT / "tests"))
import gazette
from servers import Site

UNSTEADY = ("confidence", "fetched_at")
SMALL_SITES, SMALL_PAGES = 1000, 6


@contextmanager
def real_pages(shared, folder):
    command = [sys.executable, shared / "tools/sites.py", shared / "sites", "--serve", folder / "served.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            yield (folder / "served.txt").read_text().split()
        finally:
            server.terminate()


def start(folder, urls, *options):
    (folder / "urls.txt").write_text("\n".join(urls))
    command = [sys.executable, "-m", "scrapy", "crawl", "auto_vb", "-a", f"urls={folder}/urls.txt", *IMPOLITE]
    return subprocess.Popen([*command, "-O", folder / "items.jsonl", *options], cwd=CHECKOUT, stderr=subprocess.DEVNULL)


def crawl(folder, urls, *options):
    """The seconds that it took, and its items by address."""
    began = time.perf_counter()
    start(folder, urls, *options).wait()
    seconds, items = time.perf_counter() - began, map(json.loads, (folder / "items.jsonl").read_bytes().splitlines())
    return seconds, {item["url"]: item | dict.fromkeys(UNSTEADY) for item in items}


def cost(folder, urls, runs):
    pairs = [[crawl(folder, urls, "-s", f"VB_LEARN_SITES={on}")[0] for on in (1, 0)] for _ in range(runs)]
    learning, alone = map(median, zip(*pairs, strict=True))
    return f"{len(urls)} pages: {learning:.1f} s with learning and {alone:.1f} s without, {learning / alone:.2f}x"


def order(folder, urls, _):
    """The sites, and each site's pages, are shuffled."""
    pick, turn = random.Random(1), {}
    shuffled = sorted(urls, key=lambda url: (turn.setdefault(url.split("/")[2], pick.random()), pick.random()))
    one, other = crawl(folder, urls)[1], crawl(folder, shuffled)[1]
    return f"{sum(item == other.get(url) for url, item in one.items())} of {len(one)} items agree in two orders"


def nights(folder, urls, _):
    state = "-s", f"VB_STATE_DIR={folder}/state"
    first, second = (len(crawl(folder, urls, *state)[1]) for _ in range(2))
    largest = max(path.stat().st_size for path in (folder / "state/profiles").iterdir())
    return f"{first} items on the first night and {second} on the second; the largest profile has {largest // 1000} kB"


def memory(folder, *_):
    """That of the crawl's own process, which holds the samples and the profiles."""
    pages = {f"/news/{number}": gazette.story(number) for number in range(SMALL_PAGES)}
    with ExitStack() as stack:
        sites = [stack.enter_context(Site(pages, poll_seconds=60)) for _ in range(SMALL_SITES)]
        process, sizes = (
            start(folder, [site.url + path for site in sites for path in pages], "-s", "VB_RENDER=markup"),
            [],
        )
        while process.poll() is None:
            sizes.append(psutil.Process(process.pid).memory_info().rss >> 20)
            time.sleep(0.5)
    peaks = [max(sizes[len(sizes) * quarter // 4 : len(sizes) * (quarter + 1) // 4]) for quarter in range(4)]
    items = len((folder / "items.jsonl").read_bytes().splitlines())
    return f"{items} items of {SMALL_SITES} sites; the most MB in each quarter of the crawl: {peaks}"


def main():
    parts = {part.__name__: part for part in (cost, order, nights, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path, help="the folder with sites/ and tools/")
    parser.add_argument("--part", action="append", choices=parts)
    parser.add_argument("--runs", type=int, default=3, help="of each side of `cost`, whose medians are compared")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, real_pages(args.shared, Path(scratch)) as urls:
        for name in args.part or parts:
            print(f"{name}: {parts[name](Path(scratch), urls, args.runs)}", flush=True)


if __name__ == "__main__":
    main()
