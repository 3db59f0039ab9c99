"""`vbspider label`: correct saved pages in the browser."""

from __future__ import annotations

import argparse
import asyncio
import logging
import sys
import webbrowser
from contextlib import aclosing
from pathlib import Path

from vbspider.cli.options import add_model_options, add_type_option
from vbspider.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="saved HTML or MHTML pages")
    add_type_option(parser)
    parser.add_argument(
        "--schema", type=Path, metavar="FILE", help="your own types and fields (default: FOLDER/schema.toml)"
    )
    add_model_options(parser)
    parser.add_argument("--port", type=int, default=0, help="on 127.0.0.1 (default: any free one)")
    parser.add_argument("--open", action="store_true", help="open the page in your browser")


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.port < 2**16:
        raise InputError(f"--port is {args.port}: give a number from 1 to 65535")
    logging.basicConfig(format="vbspider: %(message)s")
    asyncio.run(_label(args))
    return 0


async def _label(args: argparse.Namespace) -> None:
    from vbspider.analysis import Options, warm_up
    from vbspider.report.folder import Folder
    from vbspider.report.label.server import serving
    from vbspider.report.label.session import LabelSession

    options = Options(args.type, args.model, args.locale)
    warm_up(options)
    folder = Folder(args.folder, options, args.schema)
    async with aclosing(LabelSession(folder)) as session:
        await folder.survey()
        async with serving(session, args.port) as address:
            print(
                f"vbspider: {len(folder.pages)} pages. Labels go to {folder.file}; Ctrl-C ends. Open", file=sys.stderr
            )
            print(address, flush=True)
            if args.open:
                webbrowser.open(address)
            await asyncio.Event().wait()
