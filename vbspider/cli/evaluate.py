"""`vbspider evaluate`: a model's scores on labelled pages."""

from __future__ import annotations

import argparse
import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from vbspider.cli.options import add_model_options, output_file
from vbspider.errors import InputError
from vbspider.schema.page_types import LABELS, UNTYPED

if TYPE_CHECKING:
    from vbspider.datasets.labels import LabelledPage

logger = logging.getLogger(__name__)
SUFFIXES = {".json": "json", ".html": "html", ".htm": "html"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", type=Path, metavar="LABELS.jsonl")
    add_model_options(parser)
    add("--schema", type=Path, metavar="FILE", help="your own types and fields (default: the model's, and schema.toml)")
    add("--items", type=Path, metavar="ITEMS.jsonl", help="score these items instead of a model")
    add("--split", type=str.lower, help="only the pages of this split")
    add("--type", type=str.lower, default="auto", help="only pages of this type, each read as it")
    add("--where", action="append", default=[], metavar="KEY=VALUE", help="only the lines with this value; repeatable")
    add("--bare", action="store_true", help="without the metadata that pages declare")
    add("--redesign", action="store_true", help="also score the pages after a redesign of their markup")
    add("--completeness", action="store_true", help="also measure visual-feature completeness")
    add("--by", action="append", choices=("type", "language", "site"), help="the table's groups (default: type)")
    add("--field", action="append", type=str.lower, default=[], help="list this field's failing pages; repeatable")
    add("--worst", type=int, default=10, metavar="N", help="how many of the worst pages to list (default: 10)")
    add("--reports", type=Path, metavar="DIR", help="save their reports here (default for HTML: beside the output)")
    add("--cache", type=Path, metavar="DIR", help="where snapshots are kept (default: your cache folder)")
    add("--seed", type=int, default=0, help="of the intervals and the redesign")
    add("--format", type=str.lower, choices=("table", "json", "html"), help="default: by the name of FILE, else table")
    add("-o", "--output", metavar="FILE", default="-", help="replace FILE (default: standard output)")


def run(args: argparse.Namespace) -> int:
    from vbspider.analysis import Options
    from vbspider.evaluation.evaluator import Plan, evaluate, read_items
    from vbspider.evaluation.tables import as_html, as_text
    from vbspider.report.document import replace_file

    logging.basicConfig(format="vbspider: %(message)s")
    output = output_file(args.output, args.labels, args.items)
    _check(args)
    form = args.format or (output and SUFFIXES.get(output.suffix.lower())) or "table"
    # A report shows our model's reading, which says nothing of another extractor's items.
    beside = output.with_name(output.stem + "_reports") if output and form == "html" and not args.items else None
    plan = Plan(
        options=Options(args.type, args.model, args.locale),
        bare=args.bare,
        redesign=args.redesign,
        completeness=args.completeness,
        seed=args.seed,
        worst=args.worst,
        fields=tuple(args.field),
        cache=args.cache,
        reports=args.reports or beside,
    )
    figures = evaluate(_pages(args), plan, read_items(args.items) if args.items else None)
    if unscored := [name for name in args.field if name not in figures["fields"]]:
        raise InputError(f"--field {unscored[0]} has no score: choose from {', '.join(figures['fields'])}")
    if form == "json":
        data = orjson.dumps(figures, option=orjson.OPT_APPEND_NEWLINE)
    elif form == "html":
        data = as_html(figures, output.parent if output else Path()).encode()
    else:
        data = as_text(figures, args.by or ["type"], args.field).encode()
    if output:
        replace_file(output, data)
    else:
        sys.stdout.buffer.write(data)
    return 0


def _check(args: argparse.Namespace) -> None:
    if args.items and (args.model or args.bare or args.redesign):
        raise InputError("--items are scored as they are: leave out --model, --bare and --redesign")
    if args.seed < 0 or args.worst < 0:
        raise InputError("--seed and --worst take a number from 0 up")
    if any("=" not in test for test in args.where):
        raise InputError("--where takes KEY=VALUE, such as language=zh")


def _pages(args: argparse.Namespace) -> list[LabelledPage]:
    from vbspider.datasets.labels import TEXT_LABELS, read_labels
    from vbspider.schema.own_file import model_schema, read_schema, schema_beside

    schema = taught = model_schema(args.model)
    if args.schema or schema_beside(args.labels).exists():
        schema |= read_schema(args.schema or schema_beside(args.labels))
    (schema if args.items else taught).checked(args.type)
    tests = [test.lower().split("=", 1) for test in args.where]
    pages = [
        page
        for page in read_labels(args.labels, schema=schema)
        if args.split in (None, page.split)
        and args.type in ("auto", page.page_type or UNTYPED)
        and all(str(page.record.get(key)).lower() == value for key, value in tests)
    ]
    if not pages:
        raise InputError(f"no page of {args.labels} is left: check --split, --type and --where")
    if unknown := sorted({name for page in pages for name in page.labels} - {*LABELS, *TEXT_LABELS, *schema.fields}):
        logger.warning("Not scored, since they are no fields: %s. --schema declares your own", ", ".join(unknown))
    return pages
