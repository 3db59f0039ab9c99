"""Crawl real site engines on two nights, and score the items. Exits with 1 if an engine misses a target."""

from __future__ import annotations

import argparse
import shlex
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from . import report
from .nights import crawl_nights
from .processes import BenchError
from .running import running
from .sites import ENGINES


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.engines", description=__doc__)
    add = parser.add_argument
    add("engines", nargs="*", metavar="ENGINE", help=f"any of {', '.join(ENGINES)}; the default is all")
    add("-v", "--verbose", action="store_true", help="list each fault")
    add("--nights", type=int, choices=[1, 2], default=2)
    add("--only", choices=["items", "listings"], help="leave out a shop's other crawl")
    add("--keep", type=Path, metavar="DIR", help="keep the items, logs, requests and state in DIR/ENGINE")
    add("--vbspider", type=Path, metavar="PROGRAM", default=Path(sys.executable).with_name("vbspider"))
    add("--options", type=shlex.split, default=[], help="more options of the crawl, as in --options='--model DIR'")
    add("--serve", action="store_true", help="only serve one engine, until Ctrl-C")
    add("--edited", action="store_true", help="with --serve: the site of the second night")
    add("--port", type=int, default=0, help="the site's port; the default is a free one")
    arguments = parser.parse_args()
    if unknown := set(arguments.engines) - set(ENGINES):
        parser.error(f"no engine is called {', '.join(sorted(unknown))}: choose from {', '.join(ENGINES)}")
    if arguments.serve and len(arguments.engines) != 1:
        parser.error("--serve takes one engine")
    return arguments


def serve(arguments: argparse.Namespace) -> int:
    with running(ENGINES[arguments.engines[0]], arguments.port) as site, suppress(KeyboardInterrupt):
        if arguments.edited:
            site.edit()
        print(site.url, *(site.front.origin + path for path in site.expected()), sep="\n", flush=True)
        signal.pause()
    return 0


def measure(arguments: argparse.Namespace) -> int:
    nights = []
    print(report.HEADER, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.engines or ENGINES:
            folder = Path(arguments.keep or scratch, name).absolute()
            folder.mkdir(parents=True, exist_ok=True)
            with running(ENGINES[name], arguments.port) as site:
                program, own = arguments.vbspider.absolute(), site.engine.content.page_type
                page_types = [own] * (arguments.only != "listings")
                page_types += ["listing"] * (own == "product" and arguments.only != "items")
                for night in crawl_nights(site, program, arguments.options, folder, page_types, arguments.nights):
                    title = f"{name}, listings" if night.page_type == "listing" else name
                    print(report.row(title, night), flush=True)
                    nights.append((title, night))
    if arguments.verbose:
        for name, night in nights:
            print(*report.details(name, night), sep="\n")
    return 0 if all(night.passed for _, night in nights) else 1


def main() -> int | str:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` stops the servers too
    try:
        return serve(arguments) if arguments.serve else measure(arguments)
    except BenchError as error:
        return str(error)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
