"""From a page's bytes to its text, alike for a crawl, a download and a file."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress

from w3lib.encoding import html_to_unicode

TRUNCATED = "truncated"  # an item's `incomplete`, if the page's bytes were cut short
CLOSING_TAG = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)


def decode_page(data: bytes, content_type: str | None = None, url: str | None = None) -> tuple[str, str]:
    """The encoding and the text. Valid UTF-8 is read as UTF-8 whatever it declares, and the rest as by a browser."""
    if not data.isascii():
        # Sites and editors move to UTF-8 and leave the old declaration. A page may be cut within its last character.
        with suppress(UnicodeDecodeError):
            text, length = codecs.utf_8_decode(data, "strict", False)
            if len(text) < length:
                return "utf-8", text.removeprefix("\ufeff")
    return html_to_unicode(content_type, data, url=url)


def lacks_ending(html: str) -> bool:
    """The only sign of a cut in a download whose server gave no length, and ended it by closing the connection."""
    return not CLOSING_TAG.search(html) and "<html" in html[:4096].lower()
