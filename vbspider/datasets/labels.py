"""Label files: JSON Lines, a page and its field values on each line. docs/training.md gives the format."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import orjson

from vbspider.datasets.label_values import UnreadableLabelError, read_label
from vbspider.errors import InputError
from vbspider.fetch.decoding import decode
from vbspider.labelling.correction import site_of
from vbspider.schema.fields import Field, Kind
from vbspider.schema.own import BUILT_IN, Schema
from vbspider.schema.page_type import PageType
from vbspider.schema.page_types import FIELDS, LABELS, UNTYPED

logger = logging.getLogger(__name__)

FORMAT = 1
# Labels of the main text that are no field.
TEXT_LABELS = {
    "main_text": Field(Kind.LONG_TEXT, label="main_text"),
    "must_have": Field(Kind.LIST, label="must_have"),
    "must_not_have": Field(Kind.LIST, label="must_not_have"),
}


@dataclass(frozen=True)
class LabelledPage:
    url: str
    path: Path
    page_type: str | None  # None: not labelled, and read as news
    labels: dict[str, Any] = field(repr=False)
    split: str = "train"
    record: dict[str, Any] = field(default_factory=dict, repr=False)  # the whole line
    root: Path | None = None  # the label file's folder, where stylesheets are looked for
    schema: Schema = field(default=BUILT_IN, repr=False)
    where: str = ""  # its file and line, for messages

    @property
    def type(self) -> PageType:
        """With the user's own fields."""
        return self.schema.types[self.page_type or UNTYPED]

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


def _labels(where: str, record: dict[str, Any], page_type: PageType) -> dict[str, Any]:
    """A name that is no field is kept as it is, for whoever uses the labels to report."""
    labels = {}
    for written, value in record["labels"].items():
        name = written.strip().lower()
        known = page_type.fields.get(name) or FIELDS.get(name) or LABELS.get(name) or TEXT_LABELS.get(name)
        if not known or known.kind is Kind.NOTE:
            labels[name] = value
            continue
        try:
            labels[known.label] = read_label(known, value, record["url"])
        except UnreadableLabelError as error:  # one slip must not cost the other pages of a large file
            logger.warning("%s: %s. This label is left out", where, error)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
    return labels


def _page_type(where: str, record: dict[str, Any], schema: Schema) -> str | None:
    page_type = str(record.get("page_type") or "").strip().lower() or None
    if page_type and page_type not in schema.types:
        raise InputError(
            f'{where}: "page_type" is {page_type!r}, and must be one of {", ".join(schema.types)}. '
            "A type of your own needs its table in the file that --schema gives"
        )
    if not page_type:  # an own field shows which type is meant
        names = {name.strip().lower() for name in record["labels"]} - FIELDS.keys()
        meant = [name for name, own in schema.tables if names & dict(own).keys()]
        if len(meant) > 1:
            raise InputError(f'{where} needs "page_type": its labels fit {" and ".join(meant)}')
        return next(iter(meant), None)
    return page_type


def with_schema(page: LabelledPage, schema: Schema) -> LabelledPage:
    """The page under a schema that teaches more of its labels."""
    own = {one.name: one for one in schema.types[page.type.name].taught_fields if one not in page.type.taught_fields}
    labels = {
        name: read_label(own[name], value, page.url) if name in own else value for name, value in page.labels.items()
    }
    return replace(page, labels=labels, schema=schema)


def read_labels(
    path: Path, overlays: Sequence[Path] = (), schema: Schema = BUILT_IN, *, missing_ok: bool = False
) -> list[LabelledPage]:
    """A page's labels may be on several lines. An overlay adds to them by the URL, and replaces none.

    Raises InputError.
    """
    pages: dict[str, LabelledPage] = {}
    for where, record in _records(path):
        if not isinstance(record.get("page"), str):
            raise InputError(f'{where} needs "page": the saved page\'s path, relative to this file')
        saved = path.parent / record["page"].replace("\\", "/")
        if not missing_ok and not saved.is_file():
            raise InputError(f"{where} names {saved}, which does not exist")
        # Pages without an address are told apart by their files.
        key = record["url"] if site_of(record["url"]) else str(saved)
        if (earlier := pages.get(key)) and earlier.path.resolve() != saved.resolve():
            logger.warning("%s is left out: %s has another file for the same address", earlier.where, where)
            earlier = None
        record = earlier.record | record if earlier else record
        split = str(record.get("split") or "train").lower()
        page_type = _page_type(where, record, schema) or (earlier.page_type if earlier else None)
        labels = _labels(where, record, schema.types[page_type or UNTYPED])
        if earlier:
            if differing := [name for name, value in labels.items() if earlier.labels.get(name, value) != value]:
                logger.warning("%s replaces the %s of %s", where, " and ".join(differing), earlier.where)
            labels, record["labels"] = earlier.labels | labels, earlier.record["labels"] | record["labels"]
            where = f"{earlier.where} and {where.rpartition(', ')[2]}"
        pages[key] = LabelledPage(record["url"], saved, page_type, labels, split, record, path.parent, schema, where)
    for overlay in overlays:
        for where, record in _records(overlay):
            if page := pages.get(record["url"]):
                page = replace(page, page_type=page.page_type or _page_type(where, record, schema))
                pages[page.url] = replace(page, labels=_labels(where, record, page.type) | page.labels)
    if not pages:
        raise InputError(f"{path} has no labelled pages")
    return list(pages.values())
