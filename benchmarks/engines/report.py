"""Prints nights as rows of a Markdown table, and their faults."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from .nights import Night
from .scoring import Fault, is_right

COLUMNS = [
    "Engine",
    "Night",
    "Found",
    "Junk",
    "Duplicates",
    "False changes",
    "Fields right",
    "Requests/pages",
    "Passed",
]
HEADER = f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|"
SHOWN = 200  # characters of a value


def row(name: str, night: Night) -> str:
    score = night.score
    cells = [
        name,
        night.number,
        f"{score.found}/{score.due}",
        score.count("junk"),
        score.count("duplicate"),
        score.count("change"),
        f"{score.fields - score.count('field')}/{score.fields} ({score.share_right:.1%})",
        f"{len(night.requests)}/{len(night.pages)}",
        "yes" if night.passed else f"no (exit code {night.exit_code})" if night.exit_code else "no",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def details(name: str, night: Night) -> Iterator[str]:
    yield f"\n{name}, night {night.number}:"
    for fault in sorted(night.score.faults, key=lambda fault: (fault.kind, fault.field)):
        yield f"  {_describe(fault)}"
    for address in sorted(set(night.refused)):
        yield f"  outside request {address}"
    pages, asked, extra = set(night.pages), set(), Counter[str]()
    for request in night.requests:
        if request.path in asked or request.path not in pages:
            extra[f"{request.status} {_pattern(request.path)}{' again' if request.path in asked else ''}"] += 1
        asked.add(request.path)
    for pattern, count in extra.most_common(8):
        yield f"  {count} requests beyond the site's pages: {pattern}"


def _pattern(path: str) -> str:
    """The address without its slugs, numbers and the values of its query."""
    return re.sub(r"=[^&]*", "=*", re.sub(r"(?<=/)[^/?]*[-\d][^/?]*", "*", path))


def _describe(fault: Fault) -> str:
    label, expected, got = fault.field or fault.kind, fault.expected, fault.got
    if fault.field.startswith("posts.") and isinstance(expected, list) and isinstance(got, list):
        pairs = enumerate(zip(expected, got, strict=False), 1)
        wrong = [(number, pair) for number, pair in pairs if not is_right(fault.field, *pair)]
        label += f" ({len(got)} posts of {len(expected)}, {len(wrong)} differ)"
        number, (expected, got) = wrong[0] if wrong else (0, (None, None))
        label += f" post {number}" if number else ""
    if isinstance(expected, str) and isinstance(got, str) and max(len(expected), len(got)) > SHOWN:
        expected, got = " ".join(expected.split()), " ".join(got.split())
        same = next((at for at, letter in enumerate(got) if expected[at : at + 1] != letter), len(got))
        start = max(0, same - 30)
        label += f" ({len(got)} characters of {len(expected)}, from {start})"
        expected, got = expected[start:], got[start:]
    if fault.kind == "request":
        return f"request for an entry's own page {fault.address}"
    if fault.kind == "junk":
        return f"junk {fault.address[:SHOWN]}: {got!r}"
    return f"{label} {fault.address}: expected {repr(expected)[:SHOWN]}, got {repr(got)[:SHOWN]}"
