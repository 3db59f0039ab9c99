"""The pages on which each field fails, with what was expected beside what the item has."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from vbspider.datasets.measures import ENTRY_IS_RIGHT, IS_RIGHT, Record, add_up, pair_entries, pair_posts
from vbspider.evaluation.results import ScoredPage
from vbspider.labelling.text import squash
from vbspider.report.values import as_text

Fault = dict[str, Any]
MOST_PARTS = 5  # differing lines, posts or entries that are given for a page
LONGEST_PART = 200  # characters
POST_PARTS = {"author": "author", "date": "publication_date"}  # the end of a score's name, and the key in a post


def _cut(parts: Iterable[object]) -> list[str]:
    texts = [" ".join(str(part).split()) for part in parts]
    shown = [text if len(text) <= LONGEST_PART else text[:LONGEST_PART] + "…" for text in texts[:MOST_PARTS]]
    return shown + [f"and {len(texts) - MOST_PARTS} more"] * (len(texts) > MOST_PARTS)


def _lacking(lines: Iterable[str], text: str) -> list[str]:
    flat = squash(text)
    return [line for line in lines if squash(line) not in flat]


def _unpaired(truth: Sequence[Record], given: Sequence[Record], pairs: Sequence[int | None], key: str) -> list[Any]:
    taken = set(pairs)
    return [
        [one.get(key) or one.get("url") for one, twin in zip(truth, pairs, strict=True) if twin is None],
        [one.get(key) or one.get("url") for number, one in enumerate(given) if number not in taken],
    ]


def _wrong_parts(truth: Sequence[Record], given: Sequence[Record], pairs: Sequence[int | None], key: str) -> list[Any]:
    """Of the posts or entries whose `key` differs, the labels and the answers in the same order."""
    same = ENTRY_IS_RIGHT.get(key) or IS_RIGHT.get(key) or IS_RIGHT["title"]
    values = [
        (one[key], None if twin is None else given[twin].get(key))
        for one, twin in zip(truth, pairs, strict=True)
        if (key in one if key == "price" else one.get(key)) and (twin is not None or key not in ENTRY_IS_RIGHT)
    ]
    wrong = [
        (label, answer)
        for label, answer in values
        if (label or answer) and not (label and answer and same(label, answer))
    ]
    return [[as_text(pair[side]) or "nothing" for pair in wrong] for side in (0, 1)]


def _differences(name: str, labels: Record, item: Record) -> list[Any] | None:
    """For a score that counts parts: those that only the label has, and those that only the item has."""
    content, (records, _, part) = item.get("content") or "", name.partition("_")
    if name in ("content", "main_text"):
        title = item.get("title") or item.get("name") or ""
        return [_lacking(labels[name].splitlines(), f"{title} {content}"), _lacking(content.splitlines(), labels[name])]
    if name == "snippets":
        leaked = [one for one in labels.get("must_not_have", ()) if not _lacking([one], content)]
        return [_lacking(labels["must_have"], content), leaked]
    if records in ("entries", "entry"):
        truth, given = labels["entries"], item.get("entries") or []
        pairs = pair_entries(truth, given)
        return _wrong_parts(truth, given, pairs, part) if part else _unpaired(truth, given, pairs, "name")
    if (field := records.removesuffix("s") + "s") in ("posts", "comments"):
        truth, given = labels[field], item.get(field) or []
        pairs = pair_posts(truth, [one.get("content") or "" for one in given])
        return (
            _wrong_parts(truth, given, pairs, POST_PARTS[part]) if part else _unpaired(truth, given, pairs, "content")
        )
    return None


def _compared(name: str, one: ScoredPage) -> Fault:
    labels = one.page.labels | {"page_type": one.page.page_type}
    if name not in one.own_names and (found := _differences(name, labels, one.item)):
        return {"label": _cut(found[0]), "answer": _cut(found[1]), "differences_only": True}
    name = "availability" if name == "out_of_stock" and name not in labels else name
    return {"label": labels[name], "answer": one.item.get(one.key_of(name))}


def faults_of(one: ScoredPage) -> list[Fault]:
    fields = defaultdict(list)
    for name, tally in one.tallies:
        if any(tally):  # else the page has none, and none was given
            fields[name].append(tally)
    rates = {name: add_up(name, tallies).f1 for name, tallies in sorted(fields.items())}
    return [{"field": name, "f1": f1} | _compared(name, one) for name, f1 in rates.items() if f1 < 1]


def failing_pages(pages: Sequence[ScoredPage], only: Sequence[str] = ()) -> list[dict[str, Any]]:
    """Those whose fields lose the most F1 come first. With `only`, just these fields count."""
    rows: list[dict[str, Any]] = [
        {"url": one.page.url, "loss": sum(1 - fault["f1"] for fault in faults), "faults": faults, "report": None}
        for one in pages
        if (faults := [fault for fault in faults_of(one) if not only or fault["field"] in only])
    ]
    return sorted(rows, key=lambda row: -row["loss"])


def by_field(failing: Sequence[dict[str, Any]]) -> dict[str, list[Fault]]:
    """Each field's failing pages, the worst first."""
    fields = defaultdict(list)
    for row in failing:
        for fault in row["faults"]:
            fields[fault["field"]].append({"url": row["url"], **fault, "report": row["report"]})
    return {name: sorted(faults, key=lambda fault: fault["f1"]) for name, faults in sorted(fields.items())}
