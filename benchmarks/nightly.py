"""Checks what a crawl that runs each night promises, on a generated site. Exits with an error if a check fails.

python benchmarks/nightly.py [--articles 2000] [--kills 20] [--known 1000000] [CHECK...]
"""

import argparse
import random
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from newspaper import Newspaper, finish, read_items, redis_server, start_crawl, wait_until

from vbspider.fetch.addresses import address_key, site_name
from vbspider.incremental.digest import field_digests
from vbspider.incremental.records import PageRecord
from vbspider.incremental.sqlite import SqliteStore
from vbspider.schema.types.news import NewsItem

FLAT = 1.25  # the most that a large state may cost, against an empty one


def changes(folder, articles):
    """Later runs export exactly what changed, and past the correction window they ask for little."""
    with Newspaper(articles) as site:

        def night(name, **settings):
            site.requests.clear()
            feed, log = folder / f"{name}.jsonl", folder / "log"
            finish(start_crawl(site, log, VB_STATE_DIR=folder, FEEDS={str(feed): {}}, **settings), log)
            return sorted((item["url"], item["change"]) for item in read_items([feed])), len(site.requests)

        items, first = night("first")
        assert items == sorted((url, "new") for url in site.addresses)
        some = max(1, articles // 100)
        expected = site.change(new=some, changed=some, gone=some)
        items, second = night("second")
        assert items == sorted(expected.items()), items
        expected = site.change(new=some, changed=some, gone=0)
        items, third = night("third", VB_RECHECK_DAYS=0)
        assert items == sorted(expected.items()), items
        # Those, a second look at the pages that run two found changed or gone, and the indexes.
        assert third <= 4 * some + articles // 100 + 5, site.requests
        assert third < first / 10 or articles < 200
    return (
        f"run one exported {articles} articles in {first} requests; run two exactly the {some} new, {some} changed and "
        f"{some} gone, in {second}; past the window, run three exactly the {some} new and {some} changed, in {third} "
        f"({third / first:.1%} of run one)"
    )


def kills(folder, articles, count):
    """Each run writes to a growing file, a dated file and dated batches in gzip, and all but the last is killed."""
    chance, log = random.Random(1), folder / "log"
    batches = {"format": "jsonlines", "batch_item_count": max(2, articles // 200)}
    feeds = {
        f"{folder}/all/items.jsonl": {},
        f"{folder}/dated/%(batch_time)s.jsonl": {},
        f"{folder}/batches/%(batch_time)s.jsonl.gz": batches,
    }

    def delivered():
        return [read_items((folder / name).glob("[!.]*")) for name in ("all", "dated", "batches")]

    with Newspaper(articles) as site:
        for _ in range(count):
            site.requests.clear()
            process = start_crawl(site, log, VB_STATE_DIR=folder, FEEDS=feeds, CONCURRENT_REQUESTS=8)
            asked = chance.randrange(articles // count * 3 // 2) * (chance.random() > 0.15)  # some die while starting
            wait_until(lambda: len(site.requests) >= asked or process.poll() is not None)  # noqa: B023
            time.sleep(chance.random() * min(1, articles / 200))
            assert process.poll() is None, "the run ended before it could be killed"
            process.kill()
            process.wait()
        before = len({item["url"] for item in delivered()[0]})
        finish(start_crawl(site, log, VB_STATE_DIR=folder, FEEDS=feeds), log)
        found = delivered()
        assert all({item["url"] for item in items} == site.addresses for items in found)
        assert not list(folder.glob("*/.*")), "a killed run's file was left behind"
    repeats = ", ".join(str(len(items) - articles) for items in found)
    return (
        f"{count} killed runs delivered {before} articles, and one more run the rest: all {articles} are in each of "
        f"three feeds, every line is valid, and the repeats are {repeats}"
    )


def workers(folder, articles):
    """One of two workers is killed in the middle, and the other finishes its pages in the same run."""
    logs, feeds = [folder / f"{n}.log" for n in "ab"], [folder / f"{n}.jsonl" for n in "ab"]
    with Newspaper(articles) as site, redis_server(folder) as redis:
        settings = {"VB_REDIS_URL": redis, "VB_LEASE_SECONDS": 5, "VB_WORKERS": 1, "CONCURRENT_REQUESTS": 4}
        doomed, other = (
            start_crawl(site, log, FEEDS={str(feed): {}}, **settings) for log, feed in zip(logs, feeds, strict=True)
        )
        try:
            wait_until(lambda: (len(site.requests) > articles / 3 and feeds[0].exists()) or doomed.poll() is not None)
            assert doomed.poll() is None, logs[0].read_text()[-4000:]
        finally:
            doomed.kill()
            doomed.wait()
            finish(other, logs[1])
        shares = [[item["url"] for item in read_items([feed])] for feed in feeds]
        assert {*shares[0], *shares[1]} == site.addresses
        assert "of a worker that has ended" in logs[1].read_text()
        expected = site.change(new=1, changed=1, gone=1)
        finish(start_crawl(site, logs[0], FEEDS={str(folder / "next.jsonl"): {}}, **settings), logs[0])
        assert {item["url"]: item["change"] for item in read_items([folder / "next.jsonl"])} == expected
    return (
        f"the killed worker exported {len(shares[0])} articles and the other {len(shares[1])}: all {articles}, with "
        f"{sum(map(len, shares)) - articles} repeats; the next run exported exactly the 3 that had changed"
    )


def large_state(folder, known):
    """The crawl's own process: its CPU time until the first request, and its most memory."""
    figures = []
    with Newspaper(20) as site:
        store = SqliteStore(folder / "large" / "news_vb.sqlite")
        stem, name = address_key(site.url), site_name(site.url)
        digests = field_digests(NewsItem(url=site.url, title="A", content="B", authors=["C"], publication_date="D"))
        for number in range(known):
            path = f"/news/{number:08}-earlier.html"
            record = PageRecord(
                site.url + path, name, "item", True, "news", first_seen=1e9, checked=1e9, fields=digests
            )
            store.put(stem + path, record)
        store.commit()
        store.close()
        for state in ("empty", "large"):
            site.requests.clear()
            feed, log = folder / f"{state}.jsonl", folder / "log"
            process = start_crawl(site, log, VB_STATE_DIR=folder / state, FEEDS={str(feed): {}})
            watched, memory = psutil.Process(process.pid), 0
            wait_until(lambda: site.requests)
            seconds = sum(watched.cpu_times()[:2])
            with suppress(psutil.Error):
                while process.poll() is None:
                    memory = max(memory, watched.memory_info().rss / 1e6)
                    time.sleep(0.02)
            finish(process, log)
            assert len(read_items([feed])) == 20
            figures.append((seconds, memory))
    (seconds, memory), (more_seconds, more_memory) = figures
    assert more_seconds < FLAT * seconds and more_memory < FLAT * memory, figures
    size = (folder / "large" / "news_vb.sqlite").stat().st_size / 1e6
    return (
        f"with {known:,} known pages ({size:.0f} MB) against none, start-up takes {more_seconds:.2f} against "
        f"{seconds:.2f} s of CPU, and the crawl {more_memory:.0f} against {memory:.0f} MB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help="changes, kills, workers or large_state")
    parser.add_argument("--articles", type=int, default=2000)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--known", type=int, default=1_000_000)
    args = parser.parse_args()
    sizes = {changes: [args.articles], kills: [args.articles, args.kills], workers: [args.articles]}
    for check, size in (sizes | {large_state: [args.known]}).items():
        if not args.checks or check.__name__ in args.checks:
            with tempfile.TemporaryDirectory() as folder:
                print(f"{check.__name__}: {check(Path(folder), *size)}", flush=True)


if __name__ == "__main__":
    main()
