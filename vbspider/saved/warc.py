"""A WARC file. It is read first for its stylesheets, which may come after their pages, and then for the pages."""

from __future__ import annotations

import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from io import BufferedIOBase, BytesIO
from urllib.parse import urlsplit

from vbspider.blocks.snapshot import Snapshot
from vbspider.errors import InputError, PageError
from vbspider.fetch.decoding import HTML_TYPES, NOT_MARKUP, TRUNCATED, decode, lacks_ending
from vbspider.fetch.styles import MAX_SHEET_BYTES
from vbspider.saved.page import HEAD_BYTES, MAX_FILE_BYTES, PAGE_START, SavedPage
from vbspider.saved.recording import PROFILE_TYPE, SNAPSHOT_TYPE, Note
from vbspider.saved.warc_records import Capture, read_captures
from vbspider.saved.warc_stores import RevisitStore, SheetStore, WarcStyles


def read_warc(
    stream: BufferedIOBase, saved_at: datetime, encoding: str | None, skip: Callable[[str, PageError], None]
) -> Iterator[SavedPage]:
    originals = RevisitStore()
    sheets = _read_sheets(stream, originals)
    if originals.are_needed:  # only a file with revisits is read twice more
        _read_originals(stream, originals)
        sheets = _read_sheets(stream, originals)
    snapshot = profile = None
    for capture in map(originals.resolve, read_captures(stream, _may_be_page, MAX_FILE_BYTES)):
        if capture.content_type == SNAPSHOT_TYPE:  # of the page that follows
            snapshot = _snapshot(capture.body)
            continue
        if capture.content_type == PROFILE_TYPE:  # likewise
            profile = capture.body
            continue
        is_known = capture.content_type or capture.fault or PAGE_START.match(capture.body[:HEAD_BYTES])
        if 300 <= capture.status < 400 or not (is_known and _may_be_page(capture)):
            pass
        elif error := _error(capture):
            skip(capture.url, error)
        else:
            html = decode(capture.body, capture.content_type, encoding, capture.url)
            styles, note = WarcStyles(sheets, capture.number), Note.loads(capture.note) if capture.note else None
            is_cut = capture.is_truncated or (not (note or capture.is_whole) and lacks_ending(html))
            fetched_at = _date(capture.date) or saved_at
            yield SavedPage(
                capture.url, html, styles, fetched_at, note, snapshot, TRUNCATED if is_cut else None, profile
            )
        snapshot = profile = None


def _may_be_page(capture: Capture) -> bool:
    """A record need not say what it is."""
    kind = capture.content_type.lower()
    return not capture.is_stylesheet and (not kind or kind.startswith((*HTML_TYPES, SNAPSHOT_TYPE, PROFILE_TYPE)))


def _is_sheet(capture: Capture) -> bool:
    with suppress(ValueError):
        kind, path = capture.content_type.lower(), urlsplit(capture.url).path
        return capture.is_stylesheet or kind.startswith("text/css") or path.endswith(".css")
    return False


def _read_sheets(stream: BufferedIOBase, originals: RevisitStore) -> SheetStore:
    """Also tells `originals` of the revisits."""
    store = SheetStore()
    captures = read_captures(
        stream, lambda one: bool(one.location) or one.is_revisit or _is_sheet(one), MAX_SHEET_BYTES
    )
    with suppress(InputError):  # the pages before the damage come first, and the last pass meets it again
        for capture in map(originals.resolve, captures):
            if capture.is_revisit and (_is_sheet(capture) or _may_be_page(capture)):
                originals.expect(capture)
            is_usable = capture.status == 200 and not capture.fault and len(capture.body) <= MAX_SHEET_BYTES
            if capture.location or (is_usable and _is_sheet(capture)):
                store.add(capture)
    return store


def _read_originals(stream: BufferedIOBase, originals: RevisitStore) -> None:
    with suppress(InputError):
        for capture in read_captures(stream, originals.is_expected, MAX_FILE_BYTES):
            if not capture.location:
                originals.add(capture)


def _error(capture: Capture) -> PageError | None:
    if capture.status >= 400:
        return PageError(f"the server answered {capture.status}", "error_page")
    if capture.fault:
        return PageError(capture.fault, "bad_record")
    if len(capture.body) > MAX_FILE_BYTES:
        return PageError(f"the page is larger than {MAX_FILE_BYTES >> 20} MB", "too_large")
    return PageError("it is not HTML", "not_html") if NOT_MARKUP.match(capture.body) else None


def _snapshot(data: bytes) -> Snapshot:
    with suppress(OSError, EOFError, zlib.error):  # Snapshot names the damage
        if gzip.GzipFile(fileobj=BytesIO(data)).seek(MAX_FILE_BYTES + 1) > MAX_FILE_BYTES:
            raise InputError(f"a recorded layout is larger than {MAX_FILE_BYTES >> 20} MB")
    return Snapshot.from_bytes(data)


def _date(text: str) -> datetime | None:
    with suppress(ValueError):
        date = datetime.fromisoformat(text)
        return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None
