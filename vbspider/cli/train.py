"""`vbspider train`: labelled pages in, a model folder out."""

from __future__ import annotations

import argparse
import logging
import os
import sys
from collections import Counter
from pathlib import Path

from tqdm import tqdm

from vbspider.analysis import collector_paused
from vbspider.datasets.labels import read_labels
from vbspider.datasets.snapshots import render_all
from vbspider.errors import InputError
from vbspider.labelling.model import MANIFEST, load_model
from vbspider.training.corrections import train_corrections, unfound
from vbspider.training.examples import Example, examples

MOST_NAMED = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", nargs="+", type=Path, metavar="LABELS.jsonl")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="MODEL_DIR")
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


def _name_unfound(taught: list[Example]) -> None:
    missing = [(one.page, name) for one in taught if not one.copy for name in unfound(one)]
    for page, name in missing[:MOST_NAMED]:
        print(f"Not found on its page: {name} {page.labels[name]!r:.80} in {page.path}", file=sys.stderr)
    if len(missing) > MOST_NAMED:
        counts = Counter(name for _, name in missing[MOST_NAMED:])
        print("and more:", ", ".join(f"{count} {name}" for name, count in counts.most_common()), file=sys.stderr)


def run(args: argparse.Namespace) -> int:
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # spinning threads make a busy machine many times slower
    logging.basicConfig(format="%(message)s")
    logging.getLogger("vbspider.training").setLevel(logging.INFO)
    folder: Path = args.output
    if folder.exists() and not (folder / MANIFEST).exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not a model folder: give a new or empty one")
    base = None if args.from_scratch else load_model(args.model)
    split = args.split.lower()
    pages = [
        page
        for path in args.labels
        for page in read_labels(path, args.overlay)
        if page.split == split or not page.record.get("split")
    ]
    if not pages:
        raise InputError(f'no line has "split": "{split}": choose another with --split')
    rendered = [
        (page, snapshot) for page, snapshot in zip(pages, render_all(pages, args.cache), strict=True) if snapshot
    ]
    with collector_paused():
        taught = [
            one
            for pair in tqdm(rendered, "Reading", unit=" pages", disable=None, leave=False)
            for one in examples(*pair, copies=not base)
        ]
        if not taught:
            raise InputError("none of the pages has any text")
        if base:
            model = train_corrections(base, taught)
        else:
            from vbspider.training.scratch import cross_validation, train_from_scratch  # slow to import

            model = train_from_scratch(taught)
            print(*cross_validation(model, taught), sep="\n")
    _name_unfound(taught)
    model.save(folder)
    print(
        f"Wrote model {model.version} to {folder}. Use it with --model, or the VB_MODEL_DIR setting.", file=sys.stderr
    )
    return 0
