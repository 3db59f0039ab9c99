"""Where a page's stylesheets come from. A tab has no network, so it is handed their text."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from w3lib.encoding import html_to_unicode
from w3lib.url import parse_data_uri

MAX_SHEET_BYTES = 8 * 2**20


class Sheet(NamedTuple):
    url: str  # after redirects: the base of its imports
    text: str

    @classmethod
    def decode(cls, url: str, body: bytes, content_type: str | None = None) -> Sheet:
        return cls(url, html_to_unicode(content_type, body)[1])


class Styles(Protocol):
    """A source of stylesheets. Tabs keep parsed sheets for as long as `scope` is the same."""

    scope: str

    async def get(self, url: str) -> Sheet | None:
        """The sheet, or None if it cannot be had: the page is then laid out without it."""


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
