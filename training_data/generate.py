"""Write seeded training pages and their labels: python -m training_data.generate OUT_DIR"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from training_data.chrome import document
from training_data.listing import listing, other
from training_data.news import news
from training_data.paper import paper
from training_data.phrases import pools
from training_data.product import product
from training_data.site import Site
from training_data.thread import thread

KINDS = ("shop", "forum", "journal", "portal")
PAGES_PER_SITE = 2
# The page's writer (named as its page type), the kinds of site that have it, and how many sites in each language.
PLAN = (
    (product, ("shop",), {"zh": 42, "en": 11, "de": 4, "fr": 3, "es": 3, "ja": 3, "ru": 2, "pt": 2}),
    (paper, ("journal",), {"zh": 21, "en": 9}),
    (thread, ("forum",), {"zh": 18, "en": 12}),
    (news, ("portal",), {"zh": 28, "en": 14}),
    (listing, KINDS, {"zh": 32, "en": 12}),
    (other, KINDS, {"zh": 24, "en": 8}),
)


def pages(seed: int = 0, per_site: int = PAGES_PER_SITE) -> Iterator[tuple[dict[str, Any], str]]:
    """Each page's line for labels.jsonl, and its HTML."""
    posted: set[str] = set()
    for write, kinds, sites in PLAN:
        page_type = write.__name__
        for language, number in sites.items():
            for index in range(number):
                name = f"{page_type}-{language}-{index}"
                site = Site(f"{seed}/{name}", language, kinds[index % len(kinds)], posted)
                for copy in range(per_site):
                    page = write(site)
                    path = site.pick("path", *pools("paths")[page_type]).format(site.rng.randrange(10**7))
                    line = {"url": site.origin + path, "page": f"pages/{name}-{copy}.html", "source": "generated"}
                    line |= {"split": "train", "page_type": page_type, "language": language}
                    yield line | {"styled": True, "labels": page.labels, "model_labelled": []}, document(site, page)


def generate(folder: Path, seed: int = 0, per_site: int = PAGES_PER_SITE) -> int:
    (folder / "pages").mkdir(parents=True, exist_ok=True)
    lines = []
    for line, html in pages(seed, per_site):
        (folder / line["page"]).write_bytes(html.encode())
        lines.append(json.dumps(line, ensure_ascii=False) + "\n")
    (folder / "labels.jsonl").write_bytes("".join(lines).encode())
    return len(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="OUT_DIR")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other sites")
    args = parser.parse_args()
    print(f"Wrote {generate(args.folder, args.seed)} pages to {args.folder}")


if __name__ == "__main__":
    main()
