"""Writing one page's line of a label file, and nothing else in it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import orjson

from vbspider.datasets.labels import FORMAT, LabelledPage, read_labels
from vbspider.fetch.decoding import decode
from vbspider.report.document import replace_file
from vbspider.schema.own import Schema


def _lines(path: Path) -> list[str]:
    text = decode(path.read_bytes()) if path.exists() else ""
    return text.replace("\r\n", "\n").rstrip("\n").split("\n") if text.strip() else []


def stored(path: Path, schema: Schema) -> dict[Path, LabelledPage]:
    """The labelled pages by their files. Raises InputError, so that a damaged file is never written over."""
    return (
        {page.path.resolve(): page for page in read_labels(path, schema=schema, missing_ok=True)}
        if _lines(path)
        else {}
    )


def _record(line: str) -> dict[str, Any]:
    try:
        record = orjson.loads(line)
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}


def _merged(old: Mapping[str, Any], new: Mapping[str, Any], removed: Collection[str] = ()) -> dict[str, Any]:
    """Keys are read in any letter case, so another spelling of a changed key must go."""
    changed = {*new, *removed}
    return {key: value for key, value in old.items() if key in new or key.strip().lower() not in changed} | dict(new)


def _lower(line: str) -> dict[str, Any]:
    return {key.lower(): value for key, value in _record(line).items()}


def _write(path: Path, lines: list[str]) -> None:
    replace_file(path, "".join(line + "\n" for line in lines).encode())


def update(
    path: Path,
    about: Mapping[str, Any],
    labels: Mapping[str, Any],
    removed: Collection[str] = (),
    old_url: str | None = None,
) -> None:
    """Change the page's line, or add it. The file is read anew, so edits made by hand meanwhile stay."""
    lines = _lines(path)
    records, url = list(map(_lower, lines)), old_url or about["url"]
    *earlier, at = [at for at, record in enumerate(records) if record.get("url") == url] or [len(lines)]
    for other in earlier:  # a page's lines are read together, so these must not bring an old label back
        kept = _merged(records[other].get("labels") or {}, {}, [*labels, *removed])
        lines[other] = orjson.dumps(_merged(_record(lines[other]), {"url": about["url"], "labels": kept})).decode()
    old, known = (_record(lines[at]), records[at].get("labels") or {}) if at < len(lines) else ({}, {})
    line = _merged(old, {"format": FORMAT, **about, "labels": _merged(known, labels, removed)})
    lines[at : at + 1] = [orjson.dumps(line).decode()]
    _write(path, lines)


def remove(path: Path, url: str) -> None:
    _write(path, [line for line in _lines(path) if _lower(line).get("url") != url])
