"""The options that several commands share."""

import argparse
from pathlib import Path

from vbspider.errors import InputError
from vbspider.runtime.modes import MODES
from vbspider.schema.page_types import CHOICES


def add_type_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--type",
        type=str.lower,
        default="auto",
        help=f"{', '.join(CHOICES)}, or a type of your own (default: auto, which detects it)",
    )


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", metavar="MODEL_DIR", help="a folder from `vbspider train` (default: the shipped one)"
    )
    parser.add_argument("--locale", help="how to read dates and prices that the page leaves open, such as en-GB")


def add_render_option(parser: argparse.ArgumentParser, modes: tuple[str, ...]) -> None:
    parser.add_argument(
        "--render",
        type=str.lower,
        choices=modes,
        default="auto",
        help="markup never starts a browser, and fast only for the pages that need one (default: auto)",
    )


def add_item_options(parser: argparse.ArgumentParser, modes: tuple[str, ...] = MODES) -> None:
    add_type_option(parser)
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help="replace FILE (default: standard output)")
    parser.add_argument("--append", action="store_true", help="add to FILE instead")
    add_model_options(parser)
    add_render_option(parser, modes)
    parser.add_argument("--no-learn", action="store_true", help="read each page alone, without its site's other pages")
    parser.add_argument("--schema-org", action="store_true", help="add the page's main declared entity to each item")
    parser.add_argument("-q", "--quiet", action="store_true", help="no progress bar or summary")


def output_file(name: str, *inputs: Path | None) -> Path | None:
    """The file that -o names, or None for standard output. It must not overwrite an input."""
    if name == "-":
        return None
    if (path := Path(name)).is_dir():
        raise InputError(f"{path} is a folder: give -o a file")
    if path.exists() and any(one and one.exists() and path.samefile(one) for one in inputs):
        raise InputError(f"{path} is an input too: give -o another file")
    return path
