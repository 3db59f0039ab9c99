"""What `markup` and `fast` cost in accuracy, on the corpus's dev split.

    python benchmarks/render_modes.py SHARED [--styled] [--no-peer]

Two conditions, and it exits with 1 if either fails. On styled pages `fast` is within 0.005 F1 of the browser for news
text, and within one page for each other field. Over all news pages `markup` beats trafilatura on every field; that
needs the `benchmarks` extra. The browser's snapshots come from training's cache; the pages have no scripts to run.
"""

from __future__ import annotations

import argparse
import sys
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

from vbspider.analysis import Analysis, Options, analyse
from vbspider.datasets.labels import LabelledPage, read_labels
from vbspider.datasets.measures import Tally, score, tally_page
from vbspider.datasets.snapshots import render_all
from vbspider.render.markup.renderer import snapshot_of
from vbspider.runtime.fast import browser_reason
from vbspider.saved import read_page

NEWS_FIELDS = ("content", "title", "authors", "publication_date")
TEXT_SLACK = 0.005
WAYS = ("browser", "fast", "markup", "trafilatura")
Tallies = list[tuple[str, Tally]]


def tallied(page: LabelledPage, analysis: Analysis) -> Tallies:
    return tally_page(page.labels, None, {} if analysis.rejection else asdict(analysis.item))


def peer_item(html: str, url: str) -> dict[str, Any]:
    import trafilatura

    if not (found := trafilatura.bare_extraction(html, url=url, with_metadata=True)):
        return {}
    authors = found.author.split("; ") if found.author else []
    return {"title": found.title, "authors": authors, "publication_date": found.date, "content": found.text}


def measure(pages: list[LabelledPage], *, peer: bool) -> tuple[dict[tuple[str, str], list[Tallies]], Counter[str]]:
    """Each page's tallies by its group and the way it was read, and why `fast` sent styled news to the browser."""
    results: dict[tuple[str, str], list[Tallies]] = defaultdict(list)
    reasons: Counter[str] = Counter()
    styled = [page for page in pages if page.record["styled"]]
    snapshots = {page.path: snapshot for page, snapshot in zip(styled, render_all(styled), strict=True)}
    for page in pages:
        is_news = page.page_type in ("news", None)
        snapshot, options = snapshots.get(page.path), Options("news" if is_news else "auto")
        if not snapshot and not is_news:
            continue
        saved = read_page(page.path, page.url, root=page.root)
        markup = analyse(snapshot_of(saved.html, page.url, (snapshot or saved).fetched_at), options)
        if is_news:
            results["news", "markup"].append(tallied(page, markup))
            if peer:
                results["news", "trafilatura"].append(tally_page(page.labels, None, peer_item(saved.html, page.url)))
        if snapshot:
            browser, reason = analyse(snapshot, options), browser_reason(markup, saved.html, page.url)
            reasons[reason or "kept"] += is_news
            for way, analysis in (("browser", browser), ("fast", browser if reason else markup), ("markup", markup)):
                results[f"styled {'news' if is_news else page.page_type}", way].append(tallied(page, analysis))
    return results, reasons


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path, help="the folder with corpus/")
    parser.add_argument("--styled", action="store_true", help="only the styled pages, and so the first condition")
    parser.add_argument("--no-peer", action="store_true", help="leave trafilatura out")
    args = parser.parse_args()
    pages = [page for page in read_labels(args.shared / "corpus/labels.jsonl") if page.split == "dev"]
    pages = [page for page in pages if page.record["styled"] or not args.styled]
    results, reasons = measure(pages, peer=not (args.no_peer or args.styled))
    failures = []
    print("| Pages | Field | n |", " | ".join(WAYS), "|\n" + "|---" * (3 + len(WAYS)) + "|")
    for group in sorted({group for group, _ in results} - ({"news"} if args.styled else set())):
        scores = {way: score(results[group, way]) for way in WAYS if (group, way) in results}
        for field, own in scores["markup"].items():
            if group == "news" and field not in NEWS_FIELDS:
                continue
            f1 = {way: found[field].f1 for way, found in scores.items() if field in found}
            print(
                f"| {group} | {field} | {own.pages} |",
                " | ".join(f"{f1[way]:.3f}" if way in f1 else "" for way in WAYS),
                "|",
            )
            slack = TEXT_SLACK if (group, field) == ("styled news", "content") else 1.05 / own.pages
            if f1.get("fast", 1) < f1.get("browser", 0) - slack or f1["markup"] <= f1.get("trafilatura", -1):
                failures.append(f"{group}: {field}")
    print("\nStyled news under `fast`:", ", ".join(f"{count} {reason}" for reason, count in reasons.most_common()))
    if failures:
        print("A condition fails for", "; ".join(failures), file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
