"""Label files: JSON Lines, a page and its field values on each line. docs/training.md gives the format."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import orjson

from vbspider.errors import InputError
from vbspider.fetch.decoding import decode
from vbspider.labelling.correction import site_of
from vbspider.schema.fields import Kind
from vbspider.schema.page_types import FIELDS, LABELS, TYPES

FORMAT = 1
SNIPPETS = ("must_have", "must_not_have")  # labels of the main text that are no field
LISTS = {*SNIPPETS, *(name for name, one in LABELS.items() if one.label_is_list)}
WRITTEN = (Kind.TEXT, Kind.LONG_TEXT, Kind.OUTLET, Kind.DOI, Kind.CURRENCY, Kind.IMAGE)
TEXTS = {"main_text", *(name for name, one in LABELS.items() if one.kind in WRITTEN)}
POSTS = {name for name, one in LABELS.items() if one.kind is Kind.POSTS}


@dataclass(frozen=True)
class LabelledPage:
    url: str
    path: Path
    page_type: str | None  # None: not labelled, and read as news
    labels: dict[str, Any] = field(repr=False)
    split: str = "train"
    record: dict[str, Any] = field(default_factory=dict, repr=False)  # the whole line
    root: Path | None = None  # the label file's folder, where stylesheets are looked for

    @property
    def site(self) -> str:
        return site_of(self.url)


def _records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        try:
            record = orjson.loads(line)
        except ValueError as error:
            raise InputError(f"{where} is not JSON ({error}): write one object a line") from error
        record = {key.lower(): value for key, value in record.items()} if isinstance(record, dict) else {}
        if not isinstance(record.get("url"), str) or not isinstance(record.get("labels"), dict):
            raise InputError(f'{where} needs "url" (a string) and "labels" (an object)')
        if not isinstance(version := record.get("format", FORMAT), int) or version > FORMAT:
            raise InputError(f"{where} has format {version}, from a later release: upgrade vbspider")
        yield where, record


def _label_name(name: str) -> str:
    return FIELDS[name].label if name in FIELDS else name


def _labels(where: str, given: dict[str, Any]) -> dict[str, Any]:
    labels = {_label_name(name.lower()): value for name, value in given.items()}
    for name, value in labels.items():
        if name in LISTS:
            labels[name] = [
                str(one) for one in (value if isinstance(value, list) else [value]) if one not in (None, "")
            ]
        elif name in TEXTS:
            if value and not isinstance(value, str):
                raise InputError(f'{where}: "{name}" must be a string')
            labels[name] = value or ""
        elif name in POSTS and not (
            isinstance(value, list)
            and all(isinstance(post, dict) and isinstance(post.get("content"), str) for post in value)
        ):
            raise InputError(f'{where}: "{name}" must be a list of objects, each with "content"')
    return labels


def _page_type(where: str, record: dict[str, Any]) -> str | None:
    page_type = str(record.get("page_type") or "").lower() or None
    if page_type and page_type not in TYPES:
        raise InputError(f'{where}: "page_type" is {page_type!r}, and must be one of {", ".join(TYPES)}')
    return page_type


def read_labels(path: Path, overlays: Sequence[Path] = ()) -> list[LabelledPage]:
    """An overlay adds labels to pages by their URL, and replaces none. Raises InputError."""
    pages = {}
    for where, record in _records(path):
        if not isinstance(record.get("page"), str):
            raise InputError(f'{where} needs "page": the saved page\'s path, relative to this file')
        saved = path.parent / record["page"].replace("\\", "/")
        if not saved.is_file():
            raise InputError(f"{where} names {saved}, which does not exist")
        split = str(record.get("split") or "train").lower()
        pages[record["url"]] = LabelledPage(
            record["url"],
            saved,
            _page_type(where, record),
            _labels(where, record["labels"]),
            split,
            record,
            path.parent,
        )
    for overlay in overlays:
        for where, record in _records(overlay):
            if page := pages.get(record["url"]):
                labels = _labels(where, record["labels"]) | page.labels
                pages[page.url] = replace(page, labels=labels, page_type=page.page_type or _page_type(where, record))
    if not pages:
        raise InputError(f"{path} has no labelled pages")
    return list(pages.values())
