"""`vbspider train`: labelled pages in, a model folder out."""

from __future__ import annotations

import argparse
import logging
import os
import sys
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from operator import or_
from pathlib import Path

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from vbspider.analysis import collector_paused
from vbspider.blocks.snapshot import Snapshot
from vbspider.blocks.tree import build_tree
from vbspider.datasets.labels import LabelledPage, read_labels, with_schema
from vbspider.datasets.snapshots import render_all
from vbspider.errors import InputError
from vbspider.labelling.model import MANIFEST, Model, load_model
from vbspider.schema.own import BUILT_IN, Schema
from vbspider.schema.own_file import read_schema, schema_beside
from vbspider.training.corrections import train_corrections, unfound
from vbspider.training.examples import Example, examples
from vbspider.training.own_fields.types import checked_lines
from vbspider.training.teaching import (
    ALREADY_RIGHT,
    NOT_FOUND,
    Rendered,
    Unused,
    built_in_part,
    foreign_labels,
    teach_own_fields,
    unused_labels,
    with_common_fields,
)

MOST_NAMED = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", nargs="+", type=Path, metavar="LABELS.jsonl")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="MODEL_DIR")
    parser.add_argument(
        "--schema",
        type=Path,
        metavar="FILE.toml",
        help="fields and types of your own (default: schema.toml beside the labels)",
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--model", metavar="MODEL_DIR", help="the model to correct (default: the shipped one)")
    start.add_argument("--from-scratch", action="store_true", help="fit a whole model; needs hundreds of sites")
    parser.add_argument("--split", default="train", help="use the lines with this split, or with none (default: train)")
    parser.add_argument(
        "--overlay", action="append", default=[], type=Path, metavar="FILE", help="more labels for the same pages"
    )
    parser.add_argument(
        "--cache", type=Path, metavar="DIR", help="where snapshots are kept (default: the user's cache)"
    )


def run(args: argparse.Namespace) -> int:
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # spinning threads make a busy machine many times slower
    logging.basicConfig(format="%(message)s")
    logging.getLogger("vbspider.training").setLevel(logging.INFO)
    folder: Path = args.output
    if folder.exists() and not (folder / MANIFEST).exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not a model folder: give a new or empty one")
    base = None if args.from_scratch else load_model(args.model)
    schema = (base.schema if base else BUILT_IN) | _schema(args)
    pages = _pages(args, schema)
    schema = with_common_fields(schema, pages)
    pages = [with_schema(page, schema) for page in pages]
    rendered = [
        (page, snapshot) for page, snapshot in zip(pages, render_all(pages, args.cache), strict=True) if snapshot
    ]
    unused = [one for page in pages for one in foreign_labels(page)]
    with collector_paused(), threadpool_limits(None if args.from_scratch else 1):  # small fits only lose by threads
        rendered = [(page, snapshot) for page, snapshot in rendered if _has_text(page, snapshot)] if base else rendered
        if not rendered:
            raise InputError("none of the pages has any text")
        model = _corrected(base, rendered, unused) if base else _from_scratch(rendered, unused)
        if schema:
            model, teaching = teach_own_fields(model, schema, rendered)
            unused += [Unused(page, name, NOT_FOUND) for page, name in teaching.unfound]
            _say(*checked_lines(teaching), *_untaught(model))
    _name_unused(unused)
    model.save(folder)
    _say(f"Wrote model {model.version} to {folder}. Use it with --model, or the VB_MODEL_DIR setting.")
    return 0


def _schema(args: argparse.Namespace) -> Schema:
    beside = (path for path in map(schema_beside, args.labels) if path.is_file())
    return reduce(or_, map(read_schema, [args.schema] if args.schema else beside), BUILT_IN)


def _pages(args: argparse.Namespace, schema: Schema) -> list[LabelledPage]:
    split = args.split.lower()
    pages = [
        page
        for path in args.labels
        for page in read_labels(path, args.overlay, schema)
        if page.split == split or not page.record.get("split")
    ]
    if not pages:
        raise InputError(f'no line has "split": "{split}": choose another with --split')
    return pages


def _has_text(page: LabelledPage, snapshot: Snapshot) -> bool:
    if not (has_text := bool(build_tree(snapshot).passages)):
        _say(f"Left out {page.path}: it has no text")
    return has_text


def _examples(rendered: Rendered, *, copies: bool) -> list[Example]:
    reading = tqdm(rendered, "Reading", unit=" pages", disable=None, leave=False)
    return [one for page, snapshot in reading for one in examples(page, snapshot, copies=copies)]


def _corrected(base: Model, rendered: Rendered, unused: list[Unused]) -> Model:
    taught = _examples([(part, snapshot) for page, snapshot in rendered if (part := built_in_part(page))], copies=False)
    model = train_corrections(base, taught)
    unused += [one for example in taught for one in unused_labels(model, example)]
    if files := sum(one.page.url.startswith("file:") and bool(one.page.labels) for one in taught):
        _say(f'{files} pages have no address, so each corrects only its own file: give them their "url".')
    return model


def _from_scratch(rendered: Rendered, unused: list[Unused]) -> Model:
    from vbspider.training.scratch import cross_validation, train_from_scratch  # slow to import

    if not (
        taught := _examples([(page, snapshot) for page, snapshot in rendered if not page.type.taught], copies=True)
    ):
        raise InputError("none of the pages of built-in types has any text")
    model = train_from_scratch(taught)
    print(*cross_validation(model, taught), sep="\n")
    unused += [Unused(one.page, name, NOT_FOUND) for one in taught if not one.copy for name in unfound(one)]
    return model


def _untaught(model: Model) -> Iterator[str]:
    for name, own in model.schema.tables:
        taught = model.taught[name]
        if name in model.schema.new_types and not taught.templates:
            yield f'No page has "page_type": "{name}", so that type is never detected.'
        if name == "auto":
            yield "--type auto means detection, so pages of your type auto are detected, and cannot be asked for."
        for field in (field for field, _ in own if field not in taught.fields):
            yield f"No page taught {name}.{field}, so it stays empty: label it on pages that show it."


def _name_unused(unused: list[Unused]) -> None:
    if harmless := sorted({one.name for one in unused if one.cause == ALREADY_RIGHT}):
        _say(f"{ALREADY_RIGHT}: {', '.join(harmless)}")
    unused = [one for one in unused if one.cause != ALREADY_RIGHT]
    for page, name, cause, outcome in unused[:MOST_NAMED]:
        value = f"{name} {page.labels[name]!r:.80}"
        if cause == NOT_FOUND:
            _say(f"{NOT_FOUND}: {value} in {page.path} ({page.where})")
        else:
            _say(f"{outcome}: {value} ({page.where}): {cause}")
    if len(unused) > MOST_NAMED:
        counts = Counter(one.name for one in unused[MOST_NAMED:])
        _say("and more: " + ", ".join(f"{count} {name}" for name, count in counts.most_common()))


def _say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)
