"""`vbspider extract`: one line of JSON for each page, in input order."""

from __future__ import annotations

import argparse
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TYPE_CHECKING

from vbspider.cli.options import add_item_options, output_file
from vbspider.errors import InputError, PageError
from vbspider.fetch.addresses import without_password
from vbspider.fetch.urls import SCHEME, web_url

if TYPE_CHECKING:
    from vbspider.saved import SavedPage

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a page's address must not steer the terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a URL; an HTML, MHTML or WARC file, gzipped or not; a folder; or -"
    )
    add_item_options(parser)
    parser.add_argument("--url", help="the address of the one HTML or MHTML file given")
    parser.add_argument("--state", metavar="DIR", help="use the site profiles that a crawl has kept in DIR")
    parser.add_argument("--encoding", help="read saved pages in this encoding, whatever they declare")


class _Report:
    """Progress and faults, on standard error."""

    def __init__(self, quiet: bool) -> None:
        from tqdm import tqdm

        self.items = self.dropped = self.bad_inputs = 0
        tqdm.set_lock(threading.RLock())  # its own lock would start a process
        self.bar = tqdm(unit=" pages", disable=quiet or None, leave=False)

    def fault(self, where: str, error: InputError | PageError) -> None:
        if isinstance(error, PageError):
            self.dropped += 1
            message = f"dropped {without_password(where)}: {error} ({error.reason})"
        else:
            self.bad_inputs += 1
            message = str(error)
        self.bar.write("vbspider: " + CONTROL.sub(" ", message), file=sys.stderr)


def run(args: argparse.Namespace) -> int:
    from vbspider.api import Extractor
    from vbspider.cli.replay import replay
    from vbspider.schema.serialise import json_line

    _check(args)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the browser and the workers are closed
    report = _Report(args.quiet)
    with ExitStack() as stack:
        stack.enter_context(report.bar)
        extractor = stack.enter_context(
            Extractor(
                model_dir=args.model,
                locale=args.locale,
                render=args.render,
                schema_org=args.schema_org,
                learn=not args.no_learn,
                state_dir=args.state,
            )
        )
        output = None
        for url, result in replay(extractor, _pages(args, report), args.type):
            report.bar.update()
            if isinstance(result, PageError):
                report.fault(url, result)
                continue
            output = output or _open(args, stack)  # not before: a run that fails leaves the old file alone
            output.write(json_line(result))
            output.flush()
            report.items += 1
    if not report.items and not report.dropped and not report.bad_inputs:
        raise InputError("the input holds no HTML page")
    if not args.quiet and report.items and (report.dropped or sys.stderr.isatty()):
        print(f"vbspider: wrote {report.items} items, dropped {report.dropped} pages", file=sys.stderr)
    return 1 if report.bad_inputs or not report.items else 0


def _check(args: argparse.Namespace) -> None:
    """Refuse a mistyped command before any work is done."""
    from vbspider.fetch.decoding import decode
    from vbspider.schema.own_file import model_schema

    model_schema(args.model).checked(args.type)
    decode(b"", encoding=args.encoding)
    paths = [Path(spec) for spec in args.inputs if spec != "-" and not SCHEME.match(spec)]
    for spec in filter(SCHEME.match, args.inputs):
        web_url(spec)
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. A web address must begin with http:// or https://")
    if args.url and (len(args.inputs) > 1 or SCHEME.match(args.inputs[0]) or any(map(Path.is_dir, paths))):
        raise InputError("--url is the address of one saved page: give one file, or leave it out")
    output_file(args.output, *paths)


def _pages(args: argparse.Namespace, report: _Report) -> Iterator[SavedPage | str]:
    from vbspider.saved import read_input

    url = web_url(args.url) if args.url else None
    for spec in args.inputs:
        if SCHEME.match(spec):
            yield spec
        else:
            yield from read_input(spec, url=url, encoding=args.encoding, on_error=report.fault)


def _open(args: argparse.Namespace, stack: ExitStack) -> IO[bytes]:
    if args.output == "-":
        return sys.stdout.buffer
    path = Path(args.output)
    path.parent.mkdir(parents=True, exist_ok=True)
    return stack.enter_context(path.open("ab" if args.append else "wb"))
