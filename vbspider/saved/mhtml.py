"""An MHTML file: a page and its resources as the parts of one MIME message."""

from __future__ import annotations

import email
import email.utils
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.message import Message
from itertools import islice
from typing import cast
from uuid import uuid4

from vbspider.errors import InputError
from vbspider.render.styles import MAX_SHEET_BYTES, Sheet
from vbspider.saved.page import HTML_TYPES, SavedPage, decode, resource_key

MAX_PARTS = 20_000
BOUNDARY = re.compile(rb"\n--[^\n:]*\n")  # without a colon, to tell it from a CSS variable
START = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?content-type:\s*multipart/related", re.IGNORECASE)


class PartStyles:
    def __init__(self, parts: list[Message]) -> None:
        self.scope = uuid4().hex
        self._parts = {
            resource_key(name): part
            for part in parts
            if part.get_content_maintype() not in ("image", "font") and part.get_content_type() not in HTML_TYPES
            for name in (_header(part, "Content-Location"), "cid:" + _header(part, "Content-ID").strip("<>"))
        }

    async def get(self, url: str) -> Sheet | None:
        part = self._parts.get(resource_key(url))
        if part is None or len(body := _body(part)) > MAX_SHEET_BYTES:
            return None
        return Sheet.decode(url, body, _header(part, "Content-Type"))


def _header(part: Message, name: str) -> str:
    return "".join(str(part.get(name, "")).split())  # long addresses are folded over lines


def _body(part: Message) -> bytes:
    return cast(bytes, part.get_payload(decode=True))


def read_mhtml(data: bytes, url: str | None, own_url: str, saved_at: datetime, encoding: str | None) -> SavedPage:
    if next(islice(BOUNDARY.finditer(data), MAX_PARTS, None), None):
        raise InputError(f"the MHTML file has more than {MAX_PARTS:,} parts")
    try:
        message = email.message_from_bytes(data)
        parts = [part for part in message.walk() if not part.is_multipart()]
    except RecursionError:
        raise InputError("the MHTML file has parts nested hundreds deep") from None
    document = next((part for part in parts if part.get_content_type() in HTML_TYPES), None)
    if document is None:
        raise InputError("the MHTML file holds no HTML page")
    with suppress(ValueError):
        dated = email.utils.parsedate_to_datetime(str(message.get("Date", "")))
        saved_at = dated if dated.tzinfo else dated.replace(tzinfo=UTC)
    url = url or _header(document, "Content-Location") or _header(message, "Snapshot-Content-Location") or own_url
    html = decode(_body(document), _header(document, "Content-Type"), encoding)
    return SavedPage(url, html, PartStyles(parts), saved_at)
