"""Score vbspider and trafilatura on real documentation: python -m benchmarks.documentation [--split tuning]

Needs Debian 12's apt-get and dpkg, to download and unpack the manuals. The pages are then read offline.
"""

from __future__ import annotations

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import trafilatura

from benchmarks.documentation.manuals import Page, sample, unpack
from benchmarks.documentation.scoring import score
from vbspider import Extractor
from vbspider.errors import PageError
from vbspider.fetch.decoding import decode
from vbspider.saved import read_page

COLUMNS = {"heading": "Headings", "code": "Code blocks", "cell": "Table cells", "term": "Terms", "text": "All text"}


def read_with_vbspider(pages: Sequence[Page], root: Path, model: Path | None) -> Iterator[tuple[str, str]]:
    """Each page's Markdown and title, under default settings. A page that fails loses everything."""
    with Extractor(model_dir=model) as extractor:
        for _, item in extractor.extract_all(read_page(page.path, root=root) for page in pages):
            if isinstance(item, PageError):
                yield "", ""
            else:
                yield item.content_markdown or "", getattr(item, "title", None) or getattr(item, "name", None) or ""


def read_with_trafilatura(pages: Sequence[Page], *, recall: bool) -> Iterator[tuple[str, str]]:
    for page in pages:
        html = decode(page.path.read_bytes())
        markdown = trafilatura.extract(html, output_format="markdown", include_comments=False, favor_recall=recall)
        yield markdown or "", trafilatura.extract_metadata(html).title or ""


def row(name: str, counts: Counter[str]) -> str:
    shares = [f"{1 - counts[kind + ' lost'] / counts[kind]:.2%}" if counts[kind] else "" for kind in COLUMNS]
    lost = sum(counts[kind + " lost"] for kind in COLUMNS if kind != "text")
    cells = [name, counts["pages"], *shares, lost, f"{counts['furniture'] / max(counts['written'], 1):.2%}"]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("test", "tuning"), default="test")
    parser.add_argument("--root", type=Path, default=Path(".cache/documentation"), help="where to unpack the packages")
    parser.add_argument("--model", type=Path, help="a folder from `vbspider train`")
    parser.add_argument("--only", default="", help="run only the tools whose names start so")
    args = parser.parse_args()
    root = args.root.resolve()
    unpack(args.split, root)
    pages = list(sample(args.split, root))
    tools = {
        "vbspider": read_with_vbspider(pages, root, args.model),
        "trafilatura": read_with_trafilatura(pages, recall=False),
        "trafilatura, favor_recall": read_with_trafilatura(pages, recall=True),
    }
    print("Parts:", dict(Counter(part.kind for page in pages for part in page.truth.parts)))
    print("| Tool | Pages |", " | ".join(COLUMNS.values()), "| Parts lost | Furniture |\n" + "|---" * 9 + "|")
    for tool in (tool for tool in tools if tool.startswith(args.only)):
        totals: dict[str, Counter[str]] = defaultdict(Counter)
        for page, (markdown, title) in zip(pages, tools[tool], strict=True):
            counts = score(page.truth, markdown, title)
            totals[tool].update(counts)
            totals[f"{tool}: {page.generator}"].update(counts)
        print(*(row(name, counts) for name, counts in totals.items()), sep="\n", flush=True)


if __name__ == "__main__":
    main()
