"""Compare the block classifiers, and measure what the shipped one adds to the labeller. Prints docs/pixels.md's tables.

    python -m benchmarks.pixels LABELS.jsonl [--ship]

It trains on the styled `train` pages and scores on the styled `dev` pages. Needs the `comparison` extra.
"""

from __future__ import annotations

import argparse
import logging
import pickle
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from vbspider.analysis import Options, trace, warm_up
from vbspider.datasets.labels import LabelledPage, read_labels
from vbspider.pixels import classifier
from vbspider.pixels.classifier import KINDS, SHIPPED, Classifier
from vbspider.pixels.features import GROUPS, NAMES
from vbspider.pixels.verdicts import classify, feed

from ..comparison_store import DEFAULT, Store
from ..comparison_tables import compare, table
from . import cnn
from .blocks import MOST_OF_A_KIND, Blocks, labelled_blocks

WEIGHTS = (0, 0.1, 0.25, 0.5, 1)


def forest() -> RandomForestClassifier:
    return RandomForestClassifier(60, min_samples_leaf=3, max_features=0.2, random_state=0)


def _macro(blocks: Blocks, kinds: np.ndarray) -> float:
    return float(f1_score(blocks.kinds, kinds, average="macro"))


def _row(
    name: str, dev: Blocks, predict: Callable[[], np.ndarray], size: int, *, measured: bool = True
) -> list[object]:
    start = time.process_time()
    kinds, pages = predict(), len(dev.seconds)
    seconds = (time.process_time() - start) / pages
    by_kind = f1_score(dev.kinds, kinds, labels=range(len(KINDS)), average=None).tolist()
    preparing = dev.seconds.mean(axis=0)[: 1 + measured].sum()
    return [name, *by_kind, _macro(dev, kinds), f"{preparing * 1000:.0f} + {seconds * 1000:.0f}", f"{size / 1000:.0f}"]


def classifiers(train: Blocks, dev: Blocks, kept: Classifier, network: cnn.Network) -> Iterator[list[object]]:
    rivals = {
        "SVM": make_pipeline(QuantileTransformer(n_quantiles=100, random_state=0), SVC(C=10)),
        "decision tree": DecisionTreeClassifier(min_samples_leaf=10, random_state=0),
    }
    for name, model in rivals.items():
        model.fit(train.features, train.kinds)
        size = len(zlib.compress(pickle.dumps(model)))  # only to weigh it
        yield _row(name, dev, lambda model=model: model.predict(dev.features), size)
    yield _row("random forest", dev, lambda: kept.probabilities(dev.features).argmax(axis=1), len(kept.to_bytes()))
    places, size = dev.features[:, -len(GROUPS["place"]) :], sum(4 * one.numel() for one in network.parameters())
    yield _row("CNN", dev, lambda: network.probabilities(dev.thumbnails, places).argmax(axis=1), size, measured=False)


def feature_groups(train: Blocks, dev: Blocks) -> Iterator[list[object]]:
    for name, names in {**GROUPS, "all but place": NAMES[: -len(GROUPS["place"])]}.items():
        columns = [NAMES.index(one) for one in names]
        model = forest().set_params(n_estimators=20).fit(train.features[:, columns], train.kinds)
        yield [name, len(names), _macro(dev, model.predict(dev.features[:, columns]))]


def fed(store: Store, pages: Sequence[LabelledPage]) -> str:
    runs, options, seconds = {weight: {} for weight in WEIGHTS}, Options("news"), 0.0
    warm_up(options)
    for page in pages:
        if photographed := store.photographed(page):
            snapshot, screenshot = photographed
            verdicts = classify(trace(snapshot, options).tree, screenshot)
            for weight, items in runs.items():
                start, traced = time.process_time(), trace(snapshot, options)
                seconds += time.process_time() - start
                items[page.url] = asdict(feed(traced, verdicts, options, weight).analysis.item)
    named = {f"weight {weight:g}": [items] for weight, items in runs.items()}
    cost = f"\nThe labeller alone takes {seconds / len(WEIGHTS) / len(pages) * 1000:.0f} ms of CPU a page.\n"
    return compare("The verdict in the labeller", pages, ("title", "content"), named) + cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path, metavar="LABELS.jsonl")
    parser.add_argument("--cache", type=Path, default=DEFAULT, metavar="DIR", help="for screenshots and features")
    parser.add_argument("--ship", action="store_true", help="write the random forest into the package")
    args = parser.parse_args()
    logging.basicConfig(format="%(message)s", level=logging.INFO)
    store, styled = Store(args.cache), [page for page in read_labels(args.labels) if page.record.get("styled")]
    train_pages, dev_pages = ([page for page in styled if page.split == split] for split in ("train", "dev"))
    if not train_pages or not dev_pages:
        parser.error(f'{args.labels} needs lines with "styled": true in both the train and the dev split')
    train, dev = labelled_blocks(store, train_pages, MOST_OF_A_KIND), labelled_blocks(store, dev_pages)
    for name, blocks in (("train", train), ("dev", dev)):
        counts = dict(zip(KINDS, np.bincount(blocks.kinds).tolist(), strict=False))
        print(f"{name}: {len(blocks.seconds)} pages, {len(blocks.kinds)} blocks, {counts}\n")
    kept = Classifier.from_forest(forest().fit(train.features, train.kinds))
    if args.ship:
        Path(classifier.__file__).with_name(SHIPPED).write_bytes(kept.to_bytes())
    rows = classifiers(train, dev, kept, cnn.trained(store, train_pages))
    print(table("Classifiers", ["", *KINDS, "mean", "ms a page", "kB"], rows))
    print(table("Groups of features", ["", "features", "mean F1"], feature_groups(train, dev)))
    print(fed(store, [page for page in dev_pages if page.page_type == "news"]))


if __name__ == "__main__":
    main()
