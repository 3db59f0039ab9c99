"""From a page's bytes to its text, alike for a crawl, a download and a file."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress

from w3lib.encoding import html_to_unicode, resolve_encoding, to_unicode

from vbspider.errors import InputError

TRUNCATED = "truncated"  # an item's `incomplete`, if the page's bytes were cut short
CLOSING_TAG = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
HTML_TYPES = ("text/html", "application/xhtml+xml")
# Servers send these as HTML too.
NOT_MARKUP = re.compile(rb'\s*(?:%PDF-|\{\s*"|\[\s*[{"\d]|<\?xml[^>]*>\s*<(?:urlset|sitemapindex|rss|feed)\b)')
# Python's codecs that browsers know by another name.
WEB_NAMES = {
    "big5hkscs": "big5",
    "cp874": "windows-874",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "euc_jp": "euc-jp",
    "iso2022_jp": "iso-2022-jp",
    "iso8859-16": "iso-8859-16",
    "mac-cyrillic": "x-mac-cyrillic",
    "mac-roman": "macintosh",
}


def decode_page(data: bytes, content_type: str | None = None, url: str | None = None) -> tuple[str, str]:
    """The encoding and the text. Valid UTF-8 is read as UTF-8 whatever it declares, and the rest as by a browser."""
    if not data.isascii():
        # Sites and editors move to UTF-8 and leave the old declaration. A page may be cut within its last character.
        with suppress(UnicodeDecodeError):
            text, length = codecs.utf_8_decode(data, "strict", False)
            if len(text) < length:
                return "utf-8", text.removeprefix("\ufeff")
    return html_to_unicode(content_type, data, url=url)


def decode(data: bytes, content_type: str | None = None, encoding: str | None = None, url: str | None = None) -> str:
    """The text of a saved document. `encoding` overrules whatever it declares."""
    if encoding:
        if not resolve_encoding(encoding):
            raise InputError(f"{encoding!r} is not an encoding of web pages: try utf-8, gbk or windows-1252")
        return to_unicode(data, encoding).removeprefix("\ufeff")
    return decode_page(data, content_type, url)[1]


def encode_page(html: str, encoding: str) -> tuple[str, bytes]:
    """A page's text in the encoding that `decode_page` found, with the name that a browser knows it by.

    >>> encode_page("価格", "cp932")
    ('shift_jis', b'\\x89\\xbf\\x8ai')
    """
    if encoding.startswith(("utf", "x-user", "replacement")):
        return "utf-8", html.encode(errors="replace")
    codec = "gb18030" if encoding == "gbk" else encoding  # which is how browsers read GBK
    return WEB_NAMES.get(encoding, encoding), html.encode(codec, "xmlcharrefreplace")


def lacks_ending(html: str) -> bool:
    """The only sign of a cut in a download whose server gave no length, and ended it by closing the connection."""
    return not CLOSING_TAG.search(html) and "<html" in html[:4096].lower()
