"""vbspider against its rivals on the dev split, before and after the redesign. Prints docs/comparison.md's tables.

    python -m benchmarks.comparison LABELS.jsonl [--model MODEL_DIR]

Needs the `comparison` extra. Only vbspider's own items are made afresh: delete the cache to redo the rest.
"""

from __future__ import annotations

import argparse
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from vbspider.datasets.labels import LabelledPage, read_labels
from vbspider.labelling.model import load_model

from ..comparison_store import DEFAULT, Store
from ..comparison_tables import Items, compare
from . import peers, runs
from .ablations import ABLATIONS
from .density import text_density

logger = logging.getLogger(__name__)
Runs = Mapping[str, Sequence[Items]]
NEWS = ("content", "main_text", "snippets", "title", "authors", "publication_date")
PRODUCT = ("title", "price")
PEERS = {
    "trafilatura": peers.trafilatura,
    "newspaper4k": peers.newspaper4k,
    "goose3": peers.goose3,
    "GNE": peers.gne,
    "extruct": peers.extruct,
    "text density": text_density,
}
TEMPLATES = {"templates": False, "templates with `<meta>`": True}


def language_group(page: LabelledPage) -> str:
    return {"zh": "Chinese", "en": "English"}.get(page.record.get("language"), "other languages")


def _section(name: str, pages: Sequence[LabelledPage], fields: Sequence[str], found: Runs) -> str:
    return compare(f"{name}: {len(pages)} pages of {len({page.site for page in pages})} sites", pages, fields, found)


def tables(pages: Sequence[LabelledPage], cache: Path, model_dir: str | None) -> Iterator[str]:
    def twice(name: str, run: Callable[..., Items], *arguments: object) -> dict[str, list[Items]]:
        logger.info("Running %s", name)
        return {name: [run(Store(cache, redesigned), *arguments) for redesigned in (False, True)]}

    def with_templates(name: str, own: Sequence[LabelledPage], fields: Sequence[str], found: Runs) -> str:
        own, found = runs.with_siblings(own), dict(found)
        for label, meta in TEMPLATES.items():
            found |= twice(label, partial(runs.templated, meta=meta), own)
        return _section(name, own, fields, found)

    train, dev = ([page for page in pages if page.split == split] for split in ("train", "dev"))
    news = [page for page in dev if page.page_type in ("news", None)]
    products = [page for page in dev if page.page_type == "product"]
    styled = [page for page in news if page.record.get("styled")]
    ours = twice("vbspider", runs.shipped, news + products, model_dir)

    found = dict(ours)
    for name, peer in PEERS.items():
        found |= twice(name, runs.peer, news, peer)
    yield _section("News", news, NEWS, found)
    for group in ("Chinese", "other languages", "English"):
        yield _section(f"News in {group}", [page for page in news if language_group(page) == group], NEWS, found)
    cnn = twice("CNN", runs.pixels_only, styled, [page for page in train if page.record.get("styled")])
    yield _section("Styled news", styled, NEWS, found | cnn)
    yield with_templates("News against templates", news, NEWS, {name: found[name] for name in (*ours, "trafilatura")})

    found = ours | twice("extruct", runs.peer, products, peers.extruct)
    yield _section("Products", products, PRODUCT, found)
    yield with_templates("Products against templates", products, PRODUCT, found)

    found, lessons = {}, [page for page in train if page.page_type == "news"]
    for name, ablation in ABLATIONS.items():
        found |= twice(name, runs.ablated, news, ablation, lessons)
    yield _section("Ablations on news", news, NEWS, found)
    yield _section("Ablations on styled news", styled, NEWS, found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path, metavar="LABELS.jsonl")
    parser.add_argument("--model", metavar="MODEL_DIR", help="default: the shipped one")
    parser.add_argument("--cache", type=Path, default=DEFAULT, metavar="DIR", help=f"default: {DEFAULT}")
    args = parser.parse_args()
    logging.basicConfig(format="%(message)s", level=logging.CRITICAL)  # the peers are talkative
    for name in (__name__, __package__.partition(".")[0]):
        logging.getLogger(name).setLevel(logging.INFO)
    print(f"The model is {load_model(args.model).version}.\n")
    for table in tables(read_labels(args.labels), args.cache, args.model):
        print(table, flush=True)


if __name__ == "__main__":
    main()
