"""The `vbspider` command. Each subcommand is a module with `add_arguments(parser)` and `run(args) -> int`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from vbspider.errors import VbspiderError
from vbspider.version import __version__

COMMANDS = {
    "extract": "write one item for each page of URLs, saved files or folders",
    "crawl": "follow links from URLs, and write the items of their sites",
    "map": "show a site's templates and address patterns, and how to crawl it",
    "inspect": "write a report that shows why a page's fields came out as they did",
    "label": "correct the fields of saved pages in your browser",
    "train": "train a model from labelled pages",
    "evaluate": "measure a model against labelled pages",
    "json-schema": "print the JSON Schema of the items",
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else list(argv)
    parser = argparse.ArgumentParser(prog="vbspider", description="Typed items from web pages, with no selectors.")
    parser.add_argument("--version", action="version", version=f"vbspider {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {name: commands.add_parser(name, help=text, description=text) for name, text in COMMANDS.items()}
    name = parser.parse_args(arguments[:1]).command
    # Only this one: the others' libraries are slow to load.
    command = import_module(f"{__name__}.{name.replace('-', '_')}")
    command.add_arguments(parsers[name])
    args = parsers[name].parse_intermixed_args(arguments[1:])
    try:
        return int(command.run(args))
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (VbspiderError, OSError) as error:
        print(f"vbspider: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
