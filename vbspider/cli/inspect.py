"""`vbspider inspect`: one page's report."""

from __future__ import annotations

import argparse
import asyncio
import sys
from contextlib import AsyncExitStack
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from vbspider.errors import InputError
from vbspider.fetch.urls import SCHEME, web_url

if TYPE_CHECKING:
    from vbspider.saved import SavedPage


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a URL; an HTML, MHTML or WARC file; a folder; or -")
    parser.add_argument("-o", "--output", type=Path, default="report.html", metavar="FILE", help="default: report.html")
    parser.add_argument(
        "--type",
        type=str.lower,
        default="auto",
        help="the page's type, built in or the model's own (default: detect it)",
    )
    parser.add_argument("--page", metavar="TEXT", help="of a folder or WARC file, the page with TEXT in its address")
    parser.add_argument("--model", metavar="MODEL_DIR", help="a folder from `vbspider train`")
    parser.add_argument("--locale", help="how to read dates and prices that the page leaves open, such as en-GB")
    parser.add_argument("--url", help="the address of a saved HTML or MHTML file")
    parser.add_argument("--encoding", help="read a saved page in this encoding, whatever it declares")
    parser.add_argument(
        "--pixels", action="store_true", help="class the blocks by their pixels too (an optional extra)"
    )
    parser.add_argument(
        "--pixel-weight",
        type=float,
        metavar="W",
        help="--pixels, and give that verdict a share of 0 to 1 in title and text",
    )


def run(args: argparse.Namespace) -> int:
    if args.output.is_dir():
        raise InputError(f"{args.output} is a folder: give -o a file")
    if not SCHEME.match(args.input) and args.output.exists() and args.output.resolve() == Path(args.input).resolve():
        raise InputError(f"{args.output} is the input too: give -o another file")
    if args.pixels and args.pixel_weight is None:
        args.pixel_weight = 0.0
    if args.pixel_weight is not None:
        if not 0 <= args.pixel_weight <= 1:
            raise InputError(f"--pixel-weight is {args.pixel_weight:g}: give a share from 0 to 1")
        from vbspider.pixels.classifier import load_classifier

        load_classifier()  # a missing extra is named before the page is fetched
    asyncio.run(_inspect(args))
    print(f"vbspider: wrote {args.output}", file=sys.stderr)
    return 0


async def _inspect(args: argparse.Namespace) -> None:
    from vbspider.analysis import Options, warm_up
    from vbspider.report.inspection import save_report
    from vbspider.report.stage import ScreenshotRenderer
    from vbspider.runtime.web import Web
    from vbspider.schema.own_file import model_schema

    options = Options(model_schema(args.model).checked(args.type), args.model, args.locale)
    warm_up(options)
    async with AsyncExitStack() as stack:
        if SCHEME.match(args.input):
            web = Web()
            stack.push_async_callback(web.close)
            page = await web.saved(web_url(args.input))
        else:
            page = _saved_page(args)
        renderer = await stack.enter_async_context(ScreenshotRenderer())
        await save_report(args.output, renderer, page, options, args.pixel_weight)


def _saved_page(args: argparse.Namespace) -> SavedPage:
    from vbspider.saved import read_input

    pages = read_input(args.input, url=web_url(args.url) if args.url else None, encoding=args.encoding)
    found = list(islice((page for page in pages if (args.page or "") in page.url), 1 if args.page else 2))
    if not found:
        raise InputError(
            f"{args.input} holds no HTML page" + (f" with {args.page!r} in its address" if args.page else "")
        )
    if len(found) > 1:
        raise InputError(f"{args.input} holds several pages: choose one with --page and a part of its address")
    return found[0]
