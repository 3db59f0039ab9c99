"""An HTML file, with the stylesheets that a browser or a mirroring tool saved beside it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

from vbspider.errors import InputError
from vbspider.fetch.decoding import decode
from vbspider.fetch.styles import MAX_SHEET_BYTES, NoStyles, Sheet, Styles
from vbspider.saved.page import SavedPage

# The comments in which browsers and SingleFile note a page's address.
SAVED_FROM = re.compile(r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://\S+)")
HEAD_CHARACTERS = 4096


class FolderStyles:
    """The files under `root`, for a page that lies in `folder` and has the address `url`."""

    def __init__(self, url: str, folder: Path, root: Path) -> None:
        self._url = urlsplit(url)
        self._folder = folder
        self._root = root.resolve()
        # Pages that agree on this find the same file at each address.
        self.scope = f"{self._root} {folder} {self._url.netloc}{posixpath.dirname(self._url.path)}"

    async def get(self, url: str) -> Sheet | None:
        link = urlsplit(url)
        for place in self._places(link):
            for ending in _endings(link.query):
                with suppress(OSError, ValueError, RuntimeError):  # not a name that a file can have, or a loop of links
                    file = Path(f"{place}{ending}").resolve()
                    if file.is_relative_to(self._root) and file.is_file() and file.stat().st_size <= MAX_SHEET_BYTES:
                        return Sheet.decode(url, file.read_bytes())
        return None

    def _places(self, link: SplitResult) -> Iterator[Path]:
        """Any folder above the page may be its site's top, or hold a folder for each host, as wget makes them."""
        path = unquote(link.path) or "/"
        above = [folder for folder in (self._folder, *self._folder.parents) if folder.is_relative_to(self._root)]
        is_own = (link.scheme, link.netloc) == (self._url.scheme, self._url.netloc.lower())
        if is_own:
            yield self._folder / posixpath.relpath(path, posixpath.dirname(unquote(self._url.path)) or "/")
        if link.netloc:
            for folder in (*above, self._root.parent):
                for host in dict.fromkeys((link.netloc, link.netloc.replace(":", "+"))):
                    yield folder / host / path.lstrip("/")
        # A page that does not know its own host may name it in full.
        if is_own or (self._url.scheme == "file" and link.netloc):
            yield from (folder / path.lstrip("/") for folder in reversed(above))


def _endings(query: str) -> list[str]:
    """What wget adds to a file's name: the query, after "@" on Windows, and with -E the extension."""
    name = unquote(query).replace("/", "%2F")
    queries = [f"?{name}", f"@{name}", ""] if query else [""]
    return [ending + extension for ending in queries for extension in ("", ".css")]


def read_html(
    data: bytes, path: Path | None, root: Path | None, url: str | None, saved_at: datetime, encoding: str | None
) -> SavedPage:
    html = decode(data, encoding=encoding)
    head = html.lstrip()[:HEAD_CHARACTERS]
    if not head:
        raise InputError("the file is empty")
    if head.startswith(("%PDF", "{", "[")) or head.count("\0") > 4 or not re.search("<[a-zA-Z!]", head):
        raise InputError("this is not HTML, MHTML or WARC")
    if not url:
        noted = SAVED_FROM.search(head)
        url = noted[1] if noted else path.as_uri() if path else "about:blank"
    styles: Styles = FolderStyles(url, path.parent, root or path.parent) if path else NoStyles()
    return SavedPage(url, html, styles, saved_at)
