"""An HTML file, with the stylesheets that a browser or a mirroring tool saved beside it."""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit

from vbspider.errors import InputError
from vbspider.render.styles import MAX_SHEET_BYTES, NoStyles, Sheet, Styles
from vbspider.saved.page import SavedPage, decode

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
        if (link.scheme, link.netloc) != (self._url.scheme, self._url.netloc.lower()):
            return None
        path = unquote(link.path) or "/"
        relative = posixpath.relpath(path, posixpath.dirname(unquote(self._url.path)) or "/")
        for place in (self._folder / relative, self._root / path.lstrip("/")):
            with suppress(OSError, ValueError, RuntimeError):  # not a name that a file can have, or a loop of links
                file = place.resolve()
                if file.is_relative_to(self._root) and file.is_file() and file.stat().st_size <= MAX_SHEET_BYTES:
                    return Sheet.decode(url, file.read_bytes())
        return None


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
