"""The records of a WARC file, with their bodies unpacked as the server packed them."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BufferedIOBase, BytesIO

from urllib3 import HTTPResponse
from urllib3.exceptions import DecodeError
from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser, StatusAndHeadersParserException

from vbspider.errors import InputError
from vbspider.saved.page import MAX_FILE_BYTES
from vbspider.saved.recording import HEADER

MAX_HEADER_BYTES = 2**20
MAX_EXPANSION = 200  # of a gzipped file, once it is past the size of one page. HTML packs about tenfold.
# warcio raises AttributeError for a record that lacks its address.
DAMAGE = (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError, OSError, zlib.error)
BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a]")
INTERIM = re.compile(r"1(?!01)\d\d")  # statuses, such as 103 Early Hints, that the real answer follows
LAST_CHUNK = re.compile(rb"(?:^|\n)0+\r?\n(?:[\w-]+:.*\n)*\s*$")


@dataclass(frozen=True)
class Capture:
    """A response, resource or revisit record."""

    number: int
    url: str
    status: int
    content_type: str
    location: str | None
    date: str
    keys: tuple[str, ...]  # by which a revisit finds its original, the surest first
    is_revisit: bool = False
    is_stylesheet: bool = False  # so marked by our recorder, whatever type the server gave
    note: str | None = None
    body: bytes = b""
    is_truncated: bool = False  # by its own account
    is_whole: bool = True  # by its length or its last chunk; without either, it may or may not be
    fault: str | None = None  # why it has no body


class _RecordReader:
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


def _capture(number: int, record: ArcWarcRecord) -> Capture | None:
    """Without its body."""
    header, http = record.rec_headers.get_header, record.http_headers
    url, date, is_revisit = header("WARC-Target-URI"), header("WARC-Date", ""), record.rec_type == "revisit"
    if record.rec_type not in ("response", "resource", "revisit") or not url:
        return None
    with suppress(EOFError):
        while http and INTERIM.match(http.get_statuscode()):
            http = record.http_headers = StatusAndHeadersParser([], verify=False).parse(record.raw_stream)
    status = int(code) if http and (code := http.get_statuscode()[:3]).isdecimal() else 200
    content_type = http.get_header("Content-Type") if http else not is_revisit and record.content_type
    content_type = content_type or header("WARC-Identified-Payload-Type", "")
    if is_revisit:
        original = header("WARC-Refers-To-Target-URI", url)
        keys = [header("WARC-Refers-To"), header("WARC-Payload-Digest"), f"{original} {header('WARC-Refers-To-Date')}"]
        keys += [] if keys[0] or keys[1] or header("WARC-Refers-To-Date") else [original]
    else:
        keys = [header("WARC-Record-ID"), header("WARC-Payload-Digest"), f"{url} {date}", url]
    return Capture(
        number,
        url,
        200 if is_revisit and status == 304 else status,
        content_type,
        http.get_header("Location") if 300 <= status < 400 else None,
        date,
        tuple(filter(None, keys)),
        is_revisit,
        is_stylesheet=bool(header("VB-Stylesheet")),
        note=header(HEADER),
        is_truncated=bool(header("WARC-Truncated") or header("WARC-Segment-Number")),
    )


def _with_body(capture: Capture, record: ArcWarcRecord, limit: int) -> Capture:
    """A body past `limit` comes back one byte longer than that."""
    http: StatusAndHeaders | None = record.http_headers
    body = record.raw_stream.read(limit + 1)
    if not http or len(body) > limit:
        return replace(capture, body=body)
    if "chunked" in http.get_header("Transfer-Encoding", "").lower():
        is_whole = bool(LAST_CHUNK.search(body[-1024:]))
        body = ChunkedDataReader(BytesIO(body)).read()
    else:
        length = http.get_header("Content-Length", "")
        is_whole = length.isdecimal() and len(body) >= float(length) and capture.status != 206
    coding = http.get_header("Content-Encoding", "")
    if (unpacked := _unpacked(body, coding, limit)) is None:
        return replace(capture, fault=f"its {coding} data is damaged or cut short")
    return replace(capture, body=unpacked, is_whole=is_whole)


def _unpacked(body: bytes, coding: str, limit: int) -> bytes | None:
    if not (coding and body):
        return body
    with suppress(DecodeError):
        response = HTTPResponse(BytesIO(body), {"Content-Encoding": coding}, preload_content=False)
        if (unpacked := response.read(limit + 1)) and unpacked != body:
            return unpacked
    # Archivers that work in a browser store the unpacked body under the server's header.
    return None if BINARY.search(body[:1024]) else body


def read_captures(stream: BufferedIOBase, wanted: Callable[[Capture], bool], limit: int) -> Iterator[Capture]:
    stream.seek(0)
    reader, whole = _RecordReader(stream), 0
    try:
        records = WARCIterator(reader)
        for record in records:
            capture = _capture(whole + 1, record)
            reader.header_room = None
            capture = capture if capture and wanted(capture) else None
            if capture and not (capture.location or capture.is_revisit):
                capture = _with_body(capture, record, limit)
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
