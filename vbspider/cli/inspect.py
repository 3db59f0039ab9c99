"""`vbspider inspect`: one page's report."""

from __future__ import annotations

import argparse
import asyncio
import sys
from contextlib import AsyncExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from vbspider.cli.options import add_model_options, add_type_option, output_file
from vbspider.errors import InputError
from vbspider.fetch.addresses import site_name
from vbspider.fetch.urls import SCHEME, web_url

if TYPE_CHECKING:
    from vbspider.saved import SavedPage


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a URL; an HTML, MHTML or WARC file; a folder; or -")
    parser.add_argument("-o", "--output", default="report.html", metavar="FILE", help="default: report.html")
    add_type_option(parser)
    parser.add_argument("--page", metavar="TEXT", help="of a folder or WARC file, the page with TEXT in its address")
    add_model_options(parser)
    parser.add_argument("--state", metavar="DIR", help="use the site's profile that a crawl has kept in DIR")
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
    if not output_file(args.output, None if SCHEME.match(args.input) else Path(args.input)):
        raise InputError("a report is a file: give -o its name")
    if args.state and args.pixel_weight:
        raise InputError("--pixel-weight reads the page alone: leave out --state")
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
    from vbspider.runtime.profile_store import ProfileFolder
    from vbspider.runtime.web import Web
    from vbspider.schema.own_file import model_schema

    options = Options(model_schema(args.model).checked(args.type), args.model, args.locale)
    profiles = ProfileFolder(args.state, read_only=True) if args.state else None
    warm_up(options)
    async with AsyncExitStack() as stack:
        if SCHEME.match(args.input):
            web = Web()
            stack.push_async_callback(web.close)
            page = await web.saved(web_url(args.input))
        else:
            page = _saved_page(args)
        if page.note and not args.pixel_weight:  # a recorded page is read as its crawl read it
            page_type = page.note.page_type if args.type == "auto" else args.type
            options = replace(options, page_type=model_schema(args.model).checked(page_type), profile=page.profile)
        elif profiles:
            options = replace(options, profile=profiles.get(site_name(page.url)))
            if not options.profile:
                print(f"vbspider: {args.state} has no profile of this site, so it is read alone", file=sys.stderr)
        renderer = await stack.enter_async_context(ScreenshotRenderer())
        await save_report(Path(args.output), renderer, page, options, args.pixel_weight)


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
