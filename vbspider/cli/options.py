"""The options that `extract` and `crawl` share."""

import argparse

from vbspider.runtime.modes import MODES
from vbspider.schema.page_types import CHOICES


def add_item_options(parser: argparse.ArgumentParser, modes: tuple[str, ...] = MODES) -> None:
    parser.add_argument(
        "--type",
        type=str.lower,
        default="auto",
        help=f"{', '.join(CHOICES)}, or a type that the model was taught (default: auto, which detects it)",
    )
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help="replace FILE (default: standard output)")
    parser.add_argument("--append", action="store_true", help="add to FILE instead")
    parser.add_argument("--model", metavar="MODEL_DIR", help="a folder from `vbspider train`")
    parser.add_argument("--locale", help="how to read dates and prices that the page leaves open, such as en-GB")
    parser.add_argument(
        "--render",
        type=str.lower,
        choices=modes,
        default="auto",
        help="markup never starts a browser, and fast only for the pages that need one (default: auto)",
    )
    parser.add_argument("--no-learn", action="store_true", help="read each page alone, without its site's other pages")
    parser.add_argument("--schema-org", action="store_true", help="add the page's main declared entity to each item")
    parser.add_argument("-q", "--quiet", action="store_true", help="no progress bar or summary")
