"""Write seeded training pages and their labels: python -m training_data.generate OUT_DIR"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from training_data.archives import archive, board, directory, empty_listing, forum, found_posts, short_listing
from training_data.blog import post, standing_page
from training_data.chrome import document
from training_data.listing import listing, other
from training_data.manual import manual
from training_data.news import brief, news
from training_data.paper import paper
from training_data.phrases import expand, options, pools
from training_data.product import classified, product
from training_data.site import Site
from training_data.stories import embedding, live_blog, teaser
from training_data.thread import short_thread, thread
from training_data.utility_pages import basket, form, profile, reviews

KINDS = ("shop", "forum", "journal", "portal")
PAGES_PER_SITE = 2
# The page's type and writer, the kinds of site that have it, and how many sites in each language.
PLAN = (
    ("product", product, ("shop",), {"zh": 46, "en": 20, "de": 5, "fr": 4, "es": 4, "ja": 3, "ru": 3, "pt": 3}),
    ("product", classified, ("shop",), {"zh": 4, "en": 6}),
    ("paper", paper, ("journal",), {"zh": 21, "en": 9}),
    ("thread", thread, ("forum",), {"zh": 18, "en": 12}),
    ("thread", short_thread, ("forum",), {"zh": 7, "en": 13}),
    ("news", news, ("portal",), {"zh": 28, "en": 14}),
    ("news", brief, ("portal",), {"zh": 8, "en": 10}),
    ("news", post, ("portal",), {"zh": 9, "en": 21}),
    ("news", teaser, ("portal",), {"zh": 5, "en": 11}),
    ("news", live_blog, ("portal",), {"zh": 3, "en": 7}),
    ("news", embedding, ("portal",), {"zh": 2, "en": 5}),
    ("listing", listing, KINDS, {"zh": 24, "en": 12}),
    ("listing", listing, ("shop",), {"de": 2, "fr": 2, "es": 1, "ja": 1, "ru": 1, "pt": 1}),
    ("listing", archive, ("portal",), {"zh": 10, "en": 22}),
    ("listing", short_listing, ("shop", "forum", "shop", "forum", "portal"), {"zh": 10, "en": 20}),
    ("listing", empty_listing, KINDS, {"zh": 8, "en": 16}),
    ("listing", board, ("forum",), {"zh": 4, "en": 8}),
    ("listing", forum, ("forum",), {"zh": 7, "en": 17}),
    ("listing", found_posts, ("forum",), {"zh": 3, "en": 7}),
    ("listing", directory, ("forum", "portal"), {"zh": 4, "en": 6}),
    ("other", other, KINDS, {"zh": 16, "en": 8}),
    ("other", manual, ("portal", "journal"), {"zh": 7, "en": 11}),
    ("other", standing_page, ("portal",), {"zh": 7, "en": 17}),
    ("other", form, KINDS, {"zh": 6, "en": 12}),
    ("other", profile, ("forum",), {"zh": 4, "en": 9}),
    ("other", basket, ("shop",), {"zh": 4, "en": 10}),
    ("other", reviews, ("shop",), {"zh": 3, "en": 9}),
)


def complete_product(labels: dict[str, Any], site: Site) -> None:
    """The number in an address is the shop's code, unless another is shown. A brand in the name is left open."""
    labels["sku"] = labels["sku"] or re.findall(r"\d{5,}", site.path)[-1:]
    if not labels["brand"] and labels["title"].startswith(tuple(options(site.language, "brand"))):
        del labels["brand"]


def pages(seed: int = 0, per_site: int = PAGES_PER_SITE) -> Iterator[tuple[dict[str, Any], str]]:
    """Each page's line for labels.jsonl, and its HTML."""
    posted: set[str] = set()
    for page_type, write, kinds, sites in PLAN:
        paths = pools("paths").get(write.__name__) or pools("paths")[page_type]
        for language, number in sites.items():
            for index in range(number):
                name = f"{write.__name__}-{language}-{index}"
                site = Site(f"{seed}/{name}", language, kinds[index % len(kinds)], posted)
                form_of_path, used = site.pick("path", *paths), {site.path}
                for copy in range(per_site):
                    while site.path in used:
                        site.path = expand(form_of_path, "en", site.rng)
                    used.add(site.path)
                    page = write(site)
                    if page_type == "product":
                        complete_product(page.labels, site)
                    line = {"url": site.origin + site.path, "page": f"pages/{name}-{copy}.html", "source": "generated"}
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
