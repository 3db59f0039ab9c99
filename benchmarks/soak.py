"""A long crawl with 5% hostile pages and the browser killed again and again.

    python benchmarks/soak.py [--pages 10000] [--kill-every 500]

It fails unless every good URL gives exactly one item, memory at the end is within 15% of that after a tenth of the
pages, and no process or temporary file is left.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from statistics import median

import psutil
from hostile import GOOD, LOSSES, SURVIVORS, HostileSite, headline

TOLERANCE = 0.15
DEADLINE = 6
SLOW = ("endless_script", "endless_sheet", "import_chain")  # each takes seconds, so they come a third as often


def plan(pages):
    """Each page's kind: one in 20 is hostile, and one in 50 is a good page that needs its scripts."""
    kinds = [*SURVIVORS, *LOSSES]
    hostile = cycle(kinds + 2 * [kind for kind in kinds if kind not in SLOW])
    return [next(hostile) if n % 20 == 10 else "shell" if n % 50 == 5 else "article" for n in range(pages)]


def memory(processes):
    """In MB, with shared pages counted once."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


def is_browser(process):
    line = " ".join(process.cmdline())
    return "--remote-debugging-pipe" in line and "--type=" not in line


def kill_browsers(processes):
    killed = 0
    for process in processes:
        with suppress(psutil.Error):
            if is_browser(process) and not any(map(is_browser, process.children())):  # not its wrapper script
                process.kill()
                killed += 1
    return killed


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def soak(pages, kill_every, folder):
    (temporary := folder / "tmp").mkdir()
    with HostileSite() as site, (folder / "log").open("w") as log:
        urls = {f"{site.url}/{kind}/Isle{number}x": kind for number, kind in enumerate(plan(pages))}
        (folder / "urls.txt").write_text("\n".join(urls))
        settings = [f"VB_TIMEOUT={DEADLINE}", "AUTOTHROTTLE_ENABLED=0", "STATS_DUMP=1"]
        command = [sys.executable, "-m", "vbspider", "crawl", "--urls", folder / "urls.txt", "--type", "news"]
        started = time.monotonic()
        crawl = psutil.Popen(
            [*command, *(f"-s{setting}" for setting in settings)],
            stdout=subprocess.PIPE,
            stderr=log,
            env=os.environ | {"TMPDIR": str(temporary)},
        )
        expected = sum(kind not in LOSSES for kind in urls.values())
        found, seen, sizes, kills, passed = Counter(), set(), [], 0, 0
        for count, line in enumerate(crawl.stdout, 1):
            item = json.loads(line)
            name = item["url"].rpartition("/")[2]
            found[item["url"]] += 1 if item["title"] == headline(name) and name in item["content"] else 0
            page = count * pages // expected
            if page // (kill_every // 20) > passed:
                passed += 1
                family = crawl.children(recursive=True)
                seen.update(family)
                sizes.append((page, memory([crawl, *family])))
                if passed % 20 == 0 and page < pages:
                    kills += kill_browsers(family)
        code = crawl.wait()
        seconds = time.monotonic() - started
    psutil.wait_procs(list(filter(is_alive, seen)), timeout=5)

    def size_at(page):
        """The median of the second half of a browser's life, so that both ends are measured alike."""
        return round(median(size for at, size in sizes if page - kill_every / 2 <= at <= page))

    stats = dict(re.findall(r"'vb/([\w/]+)': (\d+)", (folder / "log").read_text()))
    return {
        "pages": pages,
        "hostile": sum(kind not in GOOD for kind in urls.values()),
        "seconds": round(seconds),
        "exit_code": code,
        "browsers_killed": kills,
        "good_urls": sum(kind in GOOD for kind in urls.values()),
        "good_urls_with_one_item": sum(kind in GOOD and found[url] == 1 for url, kind in urls.items()),
        "hostile_pages_with_an_item": sum(kind not in GOOD and found[url] == 1 for url, kind in urls.items()),
        "survivors_lost": Counter(kind for url, kind in urls.items() if kind in SURVIVORS and found[url] != 1),
        "megabytes_early": size_at(max(pages // 10, kill_every)),
        "megabytes_at_the_end": size_at(pages),
        "processes_left": sum(map(is_alive, seen)),
        "files_left": sorted(path.name for path in temporary.iterdir()),
        "stats": {name: int(count) for name, count in stats.items() if not name.startswith("blocks/")},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--kill-every", type=int, default=500)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        result = soak(args.pages, args.kill_every, Path(folder))
        print(json.dumps(result, indent=2))
        passed = (
            result["good_urls_with_one_item"] == result["good_urls"]
            and abs(result["megabytes_at_the_end"] / result["megabytes_early"] - 1) <= TOLERANCE
            and not (result["exit_code"] or result["processes_left"] or result["files_left"])
        )
        if not passed:
            print(Path(folder, "log").read_text()[-20_000:], file=sys.stderr)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
