"""Adding rows to a CSV file, under the header that it has."""

from __future__ import annotations

import csv
import gzip
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

from vbspider.errors import InputError

LONGEST_CELL = 2**31 - 1


def continue_file(file: IO[bytes], encoding: str, dialect: Any, headings: dict[str, str]) -> dict[str, str] | None:
    """The fields and their headings in the order of the file's columns, or None if it has no header yet.

    Columns that it lacks are added at its right. Raises InputError if it lacks some and is compressed.
    """
    stored = getattr(file, "file", file)  # behind Scrapy's post-processing
    path, header = Path(str(getattr(stored, "name", ""))), []
    if not path.is_file():
        return None
    stored.flush()
    csv.field_size_limit(LONGEST_CELL)
    opener: Any = open if stored is file else gzip.open
    with (
        suppress(EOFError, gzip.BadGzipFile),
        opener(path, "rt", encoding=encoding, errors="replace", newline="") as text,
    ):
        header = [one.removeprefix("\ufeff") for one in next(filter(None, csv.reader(text, dialect)), [])]
    fields = {heading: name for name, heading in headings.items()}
    if fields.keys().isdisjoint(header):
        return None
    added = [heading for heading in fields if heading not in header]
    if added and stored is not file:
        raise InputError(f"the compressed CSV feed has no column {added[0]}: choose another name for it")
    if added or (stored is file and not _ends_line(path)):
        _widen(file, path, encoding, dialect, added)
    # A column that is no field of these items gets a name that none has, and so stays empty.
    return {fields.pop(heading, f"\0{at}"): heading for at, heading in enumerate(header + added)}


def _ends_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-min(2, path.stat().st_size), os.SEEK_END)
        return file.read().endswith((b"\n", b"\n\0"))  # the second in UTF-16


def _widen(file: IO[bytes], path: Path, encoding: str, dialect: Any, added: list[str]) -> None:
    """In place, because the feed has the file open. If that breaks off, the earlier rows are in the copy beside it."""
    copy = Path(shutil.copyfile(path, f"{path}.{uuid4().hex[:8]}.bak"))
    options: dict[str, Any] = {"encoding": encoding, "errors": "surrogateescape", "newline": ""}
    with copy.open(**options) as earlier, path.open("w", **options) as wider:
        for number, row in enumerate(filter(None, csv.reader(earlier, dialect))):
            csv.writer(wider, dialect).writerow(row + ([""] * len(added) if number else added))
    file.seek(0, os.SEEK_END)
    copy.unlink()
