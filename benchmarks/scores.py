"""The shipped model's scores on the corpus's dev split, by the corpus's own tools, as the tables of docs/figures.md.

python benchmarks/scores.py SHARED            # print the tables
python benchmarks/scores.py SHARED --check    # fail if the docs say otherwise
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

DOCS = Path(__file__).parents[1] / "docs" / "figures.md"
TOLERANCE = 0.01  # fonts and browser versions move a few boxes; on a small set, one page is allowed too

WHOLE_PAGE = ("content", "posts", "entries")  # scored by degree, not as right or wrong
NEWS = ["content", "title", "authors", "publication_date"]
# Each table: the --type that reads the pages, and for each group its pages and fields.
TABLES = [
    ("news", {
        "news": (lambda page: True, NEWS),
        "news, styled": (lambda page: page["styled"], NEWS),
        "news, Chinese": (lambda page: page["language"] == "zh", NEWS),
        "news, other non-English": (lambda page: page["language"] not in ("zh", "en"), NEWS),
    }),
    ("auto", {
        "all": (lambda page: True, ["page_type"]),
        "product": (lambda page: page["page_type"] == "product", [
            "price", "regular_price", "currency", "title", "availability", "out_of_stock", "description", "image",
            "sku", "brand", "rating", "review_count", "breadcrumbs", "specs",
        ]),
        "listing": (lambda page: page["page_type"] == "listing", ["page_type", "entries", "entry_name", "entry_price"]),
        "paper": (lambda page: page["page_type"] == "paper", [
            "title", "authors", "abstract", "keywords", "journal", "doi",
        ]),
        "thread": (lambda page: page["page_type"] == "thread", ["posts", "post_author", "post_date", "main_text"]),
        "wcxb": (lambda page: page["source"] == "wcxb", ["main_text"]),
    }),
]  # fmt: skip


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.PIPE).stdout


def write_labels(path, pages):
    path.write_text("".join(json.dumps(page) + "\n" for page in pages))
    return path


def extract(shared, pages, page_type, bare, folder):
    labels, warc = write_labels(folder / "pages.jsonl", pages), folder / "pages.warc.gz"
    python(shared / "tools" / "pack.py", labels, warc, *["--bare"] * bare)
    items = folder / f"{page_type}-{bare}.jsonl"
    items.write_bytes(python("-m", "vbspider", "extract", warc, "--type", page_type))
    return items


def measure(shared, folder):
    """Rows of group, field, n, F1 and F1 on bare pages."""
    corpus = shared.resolve() / "corpus"
    lines = map(json.loads, (corpus / "labels.jsonl").read_bytes().splitlines())
    dev = [page | {"page": str(corpus / page["page"])} for page in lines if page["split"] == "dev"]
    for page_type, groups in TABLES:
        pages = [page for page in dev if page_type == "auto" or page["page_type"] in ("news", None)]
        runs = [extract(shared, pages, page_type, bare, folder) for bare in (False, True)]
        for group, (belongs, fields) in groups.items():
            labels = write_labels(folder / "group.jsonl", filter(belongs, pages))
            full, bare = (
                json.loads(python(shared / "tools" / "score.py", labels, run, "--json"))["all"] for run in runs
            )
            yield from ((group, field, full[field]["n"], full[field]["f1"], bare[field]["f1"]) for field in fields)
        if page_type == "auto":
            yield sure_values(shared, pages, runs, folder)


def sure_values(shared, pages, runs, folder):
    """The share that is right, of the labelled values given a confidence of 0.9 or more."""
    shares = []
    for run in reversed(runs):
        confidence = {item["url"]: item["confidence"] for item in map(json.loads, run.read_bytes().splitlines())}
        sure = []
        for page in pages:
            given = confidence.get(page["url"], {})
            given |= {"title": given.get("title") or given.get("name", 0)}
            names = [name for name in page["labels"] if given.get(name, 0) >= 0.9 and name not in WHOLE_PAGE]
            sure.append(page | {"page_type": None, "labels": {name: page["labels"][name] for name in names}})
        labels = write_labels(folder / "group.jsonl", sure)
        fields = json.loads(python(shared / "tools" / "score.py", labels, run, "--json"))["all"]
        fields.pop("out_of_stock", None)
        count = sum(one["n"] for one in fields.values())
        shares.append(sum(one["n"] * one["precision"] for one in fields.values()) / count)
    return "confidence of 0.9 or more", "share right", count, *reversed(shares)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path, help="the folder with corpus/ and tools/")
    parser.add_argument("--check", action="store_true")
    args = parser.parse_args()
    docs, differing = DOCS.read_text() if args.check else "", []
    with TemporaryDirectory() as folder:
        for group, field, count, *scores in measure(args.shared, Path(folder)):
            print(f"| {group} | {field} | {count} | {scores[0]:.3f} | {scores[1]:.3f} |", flush=True)
            row = re.search(rf"^\| {re.escape(group)} \| {field} \| \d+ \| ([\d.]+) \| ([\d.]+) \|", docs, re.MULTILINE)
            slack = max(TOLERANCE, 1.05 / count) if field != "content" else TOLERANCE
            if not row or any(abs(float(said) - got) > slack for said, got in zip(row.groups(), scores, strict=True)):
                differing.append(f"{group}: {field}")
    if args.check and differing:
        sys.exit(f"{DOCS} differs in: " + "; ".join(differing))


if __name__ == "__main__":
    main()
