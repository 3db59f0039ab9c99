"""What looks add to a product's fields, on the styled products of each label file's dev split.

    python -m benchmarks.comparison.looks LABELS.jsonl... [--model MODEL_DIR] [--retrain]

The model reads each page as a product twice: as it is, and without its stylesheets. `--retrain` also trains two models
on the files' train products, one with visual features and one that sees none, not even which text is hidden.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from vbspider.analysis import Options, analyse
from vbspider.datasets.labels import LabelledPage, read_labels
from vbspider.datasets.snapshots import render_all
from vbspider.errors import InputError
from vbspider.saved import read_page

from ..comparison_store import Store
from ..comparison_tables import Items, f1, heads, table
from .ablations import Ablation, make_blind

FIELDS = (
    *("title", "price", "regular_price", "currency", "availability", "sku", "brand", "description", "image"),
    *("rating", "review_count", "specs", "breadcrumbs"),
)
STYLESHEET = re.compile(r"<style\b.*?</style\s*>|<link\b[^>]*\bstylesheet\b[^>]*>", re.IGNORECASE | re.DOTALL)
RETRAINED = {
    "retrained": Ablation("products", page_type="product"),
    "retrained without visual features": Ablation("blind-products", make_blind, page_type="product"),
}


def without_stylesheets(pages: Sequence[LabelledPage], folder: Path) -> Iterator[LabelledPage]:
    """Copies that keep only their `style` attributes, like most product pages of the corpus."""
    for number, page in enumerate(pages):
        path = folder / f"{number}.html"
        path.write_text(STYLESHEET.sub("", read_page(page.path, page.url, root=page.root).html), "utf-8-sig")
        yield replace(page, path=path, root=folder)


def _items(pages: Sequence[LabelledPage], model_dir: str | None) -> Items:
    options, pairs = Options(page_type="product", model_dir=model_dir), zip(pages, render_all(pages), strict=True)
    return {page.url: asdict(analyse(snapshot, options).item) for page, snapshot in pairs if snapshot}


def _table(name: str, pages: Sequence[LabelledPage], runs: Mapping[str, Items]) -> str:
    fields, scores = heads(pages, FIELDS), [f1(pages, items) for items in runs.values()]
    rows = [[head, *(one[field] for one in scores)] for field, head in fields.items()]
    rows.append(["mean", *(sum(one[field] for field in fields) / len(fields) for one in scores)])
    return table(f"{name}: {len(pages)} styled products", ["", *runs], rows)


def tables(files: Sequence[Path], model_dir: str | None, retrain: bool) -> Iterator[str]:
    products = {path: [page for page in read_labels(path) if page.page_type == "product"] for path in files}
    train = [page for pages in products.values() for page in pages if page.split == "train"]
    with TemporaryDirectory() as temporary:
        store = Store(Path(temporary))
        models = {name: one.model(store, train) for name, one in RETRAINED.items() if retrain}
        for path, pages in products.items():
            if not (dev := [page for page in pages if page.split == "dev" and page.record.get("styled")]):
                continue
            runs = {"the model": _items(dev, model_dir)}
            runs["without stylesheets"] = _items(list(without_stylesheets(dev, store.root)), model_dir)
            for name, model in models.items():
                pairs = zip(dev, render_all(dev), strict=True)
                runs[name] = {page.url: RETRAINED[name].extract(model, snapshot) for page, snapshot in pairs}
            yield _table(str(path), dev, runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path, nargs="+", metavar="LABELS.jsonl")
    parser.add_argument("--model", metavar="MODEL_DIR", help="default: the shipped one")
    parser.add_argument("--retrain", action="store_true", help="also train with and without visual features")
    args = parser.parse_args()
    try:
        print("\n".join(tables(args.labels, args.model, args.retrain)) or "No file has a styled product in `dev`.")
    except InputError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
