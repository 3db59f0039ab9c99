"""A WARC file. It is read twice: first for its stylesheets, which may come after their pages, then for the pages."""

from __future__ import annotations

import gzip
import sqlite3
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from io import BufferedIOBase, BytesIO
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit
from uuid import uuid4

from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeadersParserException

from vbspider.blocks.snapshot import Snapshot
from vbspider.errors import InputError, PageError
from vbspider.render.styles import MAX_SHEET_BYTES, Sheet
from vbspider.saved.page import HTML_TYPES, MAX_FILE_BYTES, SavedPage, decode, resource_key
from vbspider.saved.recording import HEADER, SNAPSHOT_TYPE, Note

MAX_REDIRECTS = 10
MAX_HEADER_BYTES = 2**20
MAX_EXPANSION = 200  # of a gzipped file, once it is past the size of one page. HTML packs about tenfold.
# warcio raises AttributeError for a record that lacks its address.
DAMAGE = (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError, OSError, zlib.error)


class Capture(NamedTuple):
    number: int
    url: str
    status: int
    content_type: str
    location: str | None
    date: str
    body: bytes  # of the wanted kind only
    note: str | None = None


class SheetStore:
    """A file's stylesheets and redirects in a temporary database, so that memory does not grow with the file."""

    def __init__(self) -> None:
        self.name = uuid4().hex
        self._db = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.execute("CREATE TABLE sheets (key, number, location, content_type, body)")
        self._db.execute("CREATE INDEX by_key ON sheets (key, number)")
        self._db.execute("CREATE TABLE changes (number INTEGER PRIMARY KEY)")

    def add(self, capture: Capture) -> None:
        key, row = resource_key(capture.url), (capture.location, capture.content_type, capture.body)
        earlier = self._find(key, capture.number)
        if earlier != row:
            self._db.execute("INSERT INTO sheets VALUES (?, ?, ?, ?, ?)", (key, capture.number, *row))
            if earlier:
                self._db.execute("INSERT INTO changes VALUES (?)", (capture.number,))

    def last_change(self, number: int) -> int:
        """Where a sheet was last captured anew with other content. Tabs must not keep the old one past that."""
        return self._db.execute("SELECT max(number) FROM changes WHERE number < ?", (number,)).fetchone()[0] or 0

    def get(self, url: str, number: int) -> Sheet | None:
        for _ in range(MAX_REDIRECTS):
            if not (row := self._find(resource_key(url), number)):
                break
            location, content_type, body = row
            if not location:
                return Sheet.decode(url, body, content_type)
            url = urljoin(url, location)
        return None

    def _find(self, key: str, number: int) -> tuple[str | None, str, bytes] | None:
        """The last capture before record `number`, or else the first after it."""
        query = "SELECT location, content_type, body FROM sheets WHERE key = ? AND number {} LIMIT 1"
        for side in ("< ? ORDER BY number DESC", "> ? ORDER BY number"):
            if row := self._db.execute(query.format(side), (key, number)).fetchone():
                return row[0], row[1], row[2]
        return None


class WarcStyles:
    def __init__(self, store: SheetStore, number: int) -> None:
        self._store = store
        self._number = number
        self.scope = f"{store.name} {store.last_change(number)}"

    async def get(self, url: str) -> Sheet | None:
        return self._store.get(url, self._number)


class _Reader:
    """Hands over all that precedes a cut in a gzip stream, then notes the cut: warcio takes EOFError as a clean end."""

    def __init__(self, stream: BufferedIOBase) -> None:
        self._stream = stream
        self.cut = False
        self.last = b""
        self.header_room: int | None = MAX_HEADER_BYTES  # None within a body
        self._size = 0

    def read(self, size: int = -1) -> bytes:
        try:
            data = self._stream.read1(size)
        except EOFError:
            self.cut = True
            return b""
        self.last = data[-1:] or self.last
        self._check(len(data))
        return data

    def _check(self, size: int) -> None:
        self._size += size
        if self.header_room is not None:
            self.header_room -= size
            if self.header_room < 0:
                raise InputError(f"the WARC file has a record with more than {MAX_HEADER_BYTES >> 20} MB of headers")
        packed = getattr(self._stream, "fileobj", None)
        if packed and self._size > MAX_FILE_BYTES and self._size > MAX_EXPANSION * packed.tell():
            raise InputError(
                f"the WARC file unpacks to more than {MAX_EXPANSION} times its size: gunzip it if you trust it"
            )


def _is_page(url: str, content_type: str) -> bool:
    return content_type.lower().startswith((*HTML_TYPES, SNAPSHOT_TYPE))


def _is_sheet(url: str, content_type: str) -> bool:
    with suppress(ValueError):
        return content_type.lower().startswith("text/css") or urlsplit(url).path.endswith(".css")
    return False


def _capture(number: int, record: ArcWarcRecord, wanted: Callable[[str, str], bool], limit: int) -> Capture | None:
    url, http = record.rec_headers.get_header("WARC-Target-URI"), record.http_headers
    if record.rec_type not in ("response", "resource") or not url:
        return None
    status = int(code) if http and (code := http.get_statuscode()).isdecimal() else 200
    content_type = (http.get_header("Content-Type") if http else record.content_type) or ""
    location = http.get_header("Location") if 300 <= status < 400 else None
    marked = record.rec_headers.get_header("VB-Stylesheet")  # by our recorder, whatever type the server gave
    if not location and not (wanted is _is_sheet if marked else wanted(url, content_type)):
        return None
    body = b"" if location else record.content_stream().read(limit + 1)
    date, note = record.rec_headers.get_header("WARC-Date", ""), record.rec_headers.get_header(HEADER)
    return Capture(number, url, status, content_type, location, date, body, note)


def _captures(stream: BufferedIOBase, wanted: Callable[[str, str], bool], limit: int) -> Iterator[Capture]:
    stream.seek(0)
    reader, whole = _Reader(stream), 0
    try:
        records = WARCIterator(reader)
        for record in records:
            reader.header_room = None
            capture = _capture(whole + 1, record, wanted, limit)
            while record.raw_stream.read(2**16):
                pass
            if record.length is None or record.raw_stream.tell() < record.length:
                reader.cut = True
                break
            whole += 1
            reader.header_room = MAX_HEADER_BYTES
            if capture:
                yield capture
    except DAMAGE as error:
        raise InputError(f"the WARC file is damaged or cut short after record {whole}") from error
    if reader.cut or reader.last != b"\n" or records.offset < stream.tell():
        raise InputError(f"the WARC file is cut short after record {whole}")


def read_warc(
    stream: BufferedIOBase, saved_at: datetime, encoding: str | None, skip: Callable[[str, PageError], None]
) -> Iterator[SavedPage]:
    store = SheetStore()
    with suppress(InputError):  # the pages before the damage come first, and the second pass meets it again
        for capture in _captures(stream, _is_sheet, MAX_SHEET_BYTES):
            if capture.location or (capture.status == 200 and len(capture.body) <= MAX_SHEET_BYTES):
                store.add(capture)
    snapshot = None
    for capture in _captures(stream, _is_page, MAX_FILE_BYTES):
        if capture.content_type == SNAPSHOT_TYPE:  # of the page that follows
            snapshot = _snapshot(capture.body)
            continue
        if capture.status >= 400:
            skip(capture.url, PageError(f"the server answered {capture.status}", "error_page"))
        elif len(capture.body) > MAX_FILE_BYTES:
            skip(capture.url, PageError(f"the page is larger than {MAX_FILE_BYTES >> 20} MB", "too_large"))
        elif capture.status < 300:
            html = decode(capture.body, capture.content_type, encoding)
            styles, note = WarcStyles(store, capture.number), Note.loads(capture.note) if capture.note else None
            yield SavedPage(capture.url, html, styles, _date(capture.date) or saved_at, note, snapshot)
        snapshot = None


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
