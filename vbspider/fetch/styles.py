"""Where a page's stylesheets come from. A tab has no network, so it is handed their text."""

from __future__ import annotations

import re
from typing import NamedTuple, Protocol

from w3lib.url import parse_data_uri

from vbspider.fetch.decoding import decode_page

MAX_SHEET_BYTES = 8 * 2**20
CHARSET_RULE = re.compile(rb'@charset "([\w-]+)";')


class Sheet(NamedTuple):
    url: str  # after redirects: the base of its imports
    text: str

    @classmethod
    def decode(cls, url: str, body: bytes, content_type: str | None = None) -> Sheet:
        if "charset" not in (content_type or "").lower() and (declared := CHARSET_RULE.match(body)):
            content_type = f"charset={declared[1].decode()}"
        return cls(url, decode_page(body, content_type)[1])


class Styles(Protocol):
    """A source of stylesheets. Tabs keep parsed sheets for as long as `scope` is the same."""

    scope: str

    async def get(self, url: str) -> Sheet | None:
        """The sheet, or None if there is none. The page is laid out without it then, and if this raises."""


class NoStyles:
    """For a page that has only its inline styles."""

    scope = "none"

    async def get(self, url: str) -> Sheet | None:
        return None


class DataStyles:
    """For a stylesheet that a page holds in a data: address."""

    scope = "data"

    async def get(self, url: str) -> Sheet | None:
        return Sheet.decode(url, parse_data_uri(url).data)
