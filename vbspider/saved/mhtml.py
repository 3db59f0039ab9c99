"""An MHTML file: a page and its resources as the parts of one MIME message."""

from __future__ import annotations

import email
import email.utils
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message
from html import unescape
from itertools import islice
from typing import cast
from urllib.parse import urljoin
from uuid import uuid4

from vbspider.errors import InputError
from vbspider.fetch.addresses import resource_key
from vbspider.fetch.decoding import HTML_TYPES, TRUNCATED, decode, lacks_ending
from vbspider.fetch.network import origin
from vbspider.fetch.styles import MAX_SHEET_BYTES, Sheet
from vbspider.saved.page import SavedPage

MAX_PARTS = 20_000
BOUNDARY = re.compile(rb"\n--[^\n:]*\n")  # without a colon, to tell it from a CSS variable
START = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?content-type:\s*multipart/related", re.IGNORECASE)
SHADOW_MODE = re.compile(r"(<template\s(?:[^<>]*\s)?)shadowmode=", re.IGNORECASE)  # Chromium's own spelling
FRAME = re.compile(r"<i?frame(\s[^<>]*)>(?:[^<]*</iframe>)?", re.IGNORECASE)
SOURCE = re.compile(r"""\ssrc\s*=\s*["']?([^"'\s>]+)""", re.IGNORECASE)
FRAMESET = re.compile(r"(</?)frameset\b", re.IGNORECASE)
ADDRESS_HEADERS = ("Content-Location", "Snapshot-Content-Location")
ABSOLUTE = re.compile(r"https?://", re.IGNORECASE)
MAX_FRAME_DEPTH = 5
LONGEST_TYPE = 1000  # characters of a Content-Type, whose parameters the email package reads in quadratic time


class _Part(Message):
    def set_raw(self, name: str, value: str) -> None:
        super().set_raw(name, value[:LONGEST_TYPE] if name.lower() == "content-type" else value)


class PartStyles:
    def __init__(self, parts: list[Message]) -> None:
        self.scope = uuid4().hex
        self._parts = {
            resource_key(name): part
            for part in parts
            if part.get_content_maintype() not in ("image", "font") and part.get_content_type() not in HTML_TYPES
            for name in _names(part)
        }

    async def get(self, url: str) -> Sheet | None:
        part = self._parts.get(resource_key(url))
        if part is None or len(body := _body(part)) > MAX_SHEET_BYTES:
            return None
        return Sheet.decode(url, body, _header(part, "Content-Type"))


class _Documents:
    """The HTML parts. A frame of the page's origin is read as part of the page, as it is in a crawl."""

    def __init__(self, parts: list[Message], encoding: str | None) -> None:
        self._unread = {resource_key(name): part for part in parts for name in _names(part)}
        self._encoding = encoding

    def html(self, part: Message, url: str, depth: int = 0) -> str:
        for name in _names(part):  # each once, so that frames that name each other cannot multiply
            self._unread.pop(resource_key(name), None)
        html = decode(_body(part), _header(part, "Content-Type"), self._encoding)
        html = SHADOW_MODE.sub(r"\1shadowrootmode=", html)
        if not self._unread or depth >= MAX_FRAME_DEPTH:
            return html
        return FRAMESET.sub(r"\1div", FRAME.sub(lambda tag: self._frame(tag, url, depth), html))

    def _frame(self, tag: re.Match[str], url: str, depth: int) -> str:
        """As a shadow root, which keeps the frame's styles and the page's apart."""
        with suppress(ValueError):  # not an address
            source = SOURCE.search(tag[1])
            if source and (part := self._unread.get(resource_key(urljoin(url, unescape(source[1]))))):
                own = _header(part, "Content-Location")
                if not own.startswith("http") or origin(own) == origin(url):
                    html = self.html(part, own or url, depth + 1)
                    return f'<span{tag[1]}><template shadowrootmode="open">{html}</template></span>'
        return tag[0]


def _names(part: Message) -> list[str]:
    location, content_id = _header(part, "Content-Location"), _header(part, "Content-ID").strip("<>")
    return [name for name in (location, content_id and f"cid:{content_id}") if name]


def _root(message: Message, documents: list[Message]) -> Message:
    """The part that `start` names, or else the first (RFC 2387)."""
    start = email.utils.collapse_rfc2231_value(message.get_param("start") or "").strip("<> ")
    named = next((part for part in message.walk() if {start, f"cid:{start}"} & set(_names(part))), message)
    return next((part for part in named.walk() if part.get_content_type() in HTML_TYPES), documents[0])


def _resolve_locations(part: Message, base: str) -> None:
    """Make each Content-Location absolute, by the headers of its part and of the parts around it (RFC 2557, 5)."""
    for name in ("Content-Base", "Content-Location"):
        if location := _header(part, name):
            del part[name]
            with suppress(ValueError):  # not an address
                part[name] = base = urljoin(base, location)
    for inner in cast(list[Message], part.get_payload()) if part.is_multipart() else ():
        _resolve_locations(inner, base)


def _header(part: Message, name: str) -> str:
    return "".join(str(part.get(name, "")).split())  # long addresses are folded over lines


def _body(part: Message) -> bytes:
    return cast(bytes, part.get_payload(decode=True))


def read_mhtml(data: bytes, url: str | None, own_url: str, saved_at: datetime, encoding: str | None) -> SavedPage:
    if next(islice(BOUNDARY.finditer(data), MAX_PARTS, None), None):
        raise InputError(f"the MHTML file has more than {MAX_PARTS:,} parts")
    try:
        message = email.message_from_bytes(data, _Part)
        parts: list[Message] = [part for part in message.walk() if not part.is_multipart()]
        documents = [part for part in parts if part.get_content_type() in HTML_TYPES]
        if not documents:
            raise InputError("the MHTML file holds no HTML page")
        document = _root(message, documents)
    except RecursionError:
        raise InputError("the MHTML file has parts nested hundreds deep") from None
    except (TypeError, ValueError):  # the email package's, for parameters that are encoded wrongly
        raise InputError("the MHTML file has a damaged Content-Type header") from None
    with suppress(ValueError, OverflowError):
        dated = email.utils.parsedate_to_datetime(str(message.get("Date", "")))
        saved_at = dated if dated.tzinfo else dated.replace(tzinfo=UTC)
    noted = (_header(one, name) for one in (document, message) for name in ADDRESS_HEADERS)
    _resolve_locations(message, next(filter(ABSOLUTE.match, noted), url or own_url))
    saved_from = _header(document, "Content-Location") or _header(message, "Snapshot-Content-Location")
    saved_from = saved_from or _header(message, "Content-Location") or own_url
    html = _Documents(documents, encoding).html(document, saved_from)
    is_cut = any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects)
    incomplete = TRUNCATED if is_cut and document is parts[-1] and lacks_ending(html) else None
    return SavedPage(url or saved_from, html, PartStyles(parts), saved_at, incomplete=incomplete)
