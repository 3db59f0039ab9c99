"""One saved page, and what the readers of every format share."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import datetime

from w3lib.encoding import resolve_encoding, to_unicode
from w3lib.url import canonicalize_url

from vbspider.blocks.snapshot import Snapshot
from vbspider.fetch.decoding import decode_page
from vbspider.errors import InputError
from vbspider.fetch.styles import Styles
from vbspider.saved.recording import Note

HTML_TYPES = ("text/html", "application/xhtml+xml")
# Servers send these as HTML too.
NOT_MARKUP = re.compile(rb'\s*(?:%PDF-|\{\s*"|\[\s*[{"\d]|<\?xml[^>]*>\s*<(?:urlset|sitemapindex|rss|feed)\b)')
MAX_FILE_BYTES = 128 * 2**20  # of one page with its pictures, unpacked


@dataclass(frozen=True)
class SavedPage:
    url: str
    html: str = field(repr=False)
    styles: Styles = field(repr=False)
    fetched_at: datetime
    note: Note | None = None  # these two only from a crawl's own recording
    snapshot: Snapshot | None = field(default=None, repr=False)
    incomplete: str | None = None  # for its item


def decode(data: bytes, content_type: str | None = None, encoding: str | None = None, url: str | None = None) -> str:
    """The text of a saved document. `encoding` overrules whatever it declares."""
    if encoding:
        if not resolve_encoding(encoding):
            raise InputError(f"{encoding!r} is not an encoding of web pages: try utf-8, gbk or windows-1252")
        return to_unicode(data, encoding).removeprefix("\ufeff")
    return decode_page(data, content_type, url)[1]


def resource_key(url: str) -> str:
    """The same for an address as an archive spells it and as the browser does."""
    try:
        return canonicalize_url(url)
    except ValueError:
        return url
