"""Writing one page's line of a label file, and nothing else in it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import orjson

from vbspider.datasets.labels import FORMAT, LabelledPage, read_labels
from vbspider.fetch.decoding import decode
from vbspider.report.document import replace_file


def _lines(path: Path) -> list[str]:
    text = decode(path.read_bytes()) if path.exists() else ""
    return text.replace("\r\n", "\n").rstrip("\n").split("\n") if text.strip() else []


def stored(path: Path) -> dict[Path, LabelledPage]:
    """The labelled pages by their files. Raises InputError, so that a damaged file is never written over."""
    return {page.path.resolve(): page for page in read_labels(path)} if _lines(path) else {}


def _record(line: str) -> dict[str, Any]:
    try:
        record = orjson.loads(line)
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}


def _merged(old: Mapping[str, Any], new: Mapping[str, Any], removed: Collection[str] = ()) -> dict[str, Any]:
    """Keys are read in any letter case, and "name" as "title", so another spelling of a changed key must go."""
    changed = {*new, *removed}
    kept = {
        key: value
        for key, value in old.items()
        if key in new or not ({key.lower(), "title" if key.lower() == "name" else key} & changed)
    }
    return kept | dict(new)


def update(path: Path, about: Mapping[str, Any], labels: Mapping[str, Any], removed: Collection[str] = ()) -> None:
    """Change the line of `about["url"]`, or add it. The file is read anew, so edits made by hand meanwhile stay."""
    lines = _lines(path)
    records = [{key.lower(): value for key, value in _record(line).items()} for line in lines]
    # Of two lines for one address, the last is the one that is read.
    at = max((at for at, record in enumerate(records) if record.get("url") == about["url"]), default=len(lines))
    old, known = (_record(lines[at]), records[at].get("labels") or {}) if at < len(lines) else ({}, {})
    line = _merged(old, {"format": FORMAT, **about, "labels": _merged(known, labels, removed)})
    lines[at : at + 1] = [orjson.dumps(line).decode()]
    replace_file(path, "".join(line + "\n" for line in lines).encode())
