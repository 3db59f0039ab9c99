"""Addresses as users give them: on a command line, or in a file."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from vbspider.errors import InputError
from vbspider.fetch.addresses import without_password
from vbspider.fetch.decoding import decode
from vbspider.schema.items import Item
from vbspider.version import __version__

USER_AGENT = f"vbspider/{__version__}"
SCHEME = re.compile("https?://", re.IGNORECASE)
BARE_HOST = re.compile(r"([\w-]+\.)+[^\W\d_]{2,}(:\d+)?([/?#]|$)")


def web_url(text: str) -> str:
    """`text` as an http or https URL. A bare host name gets https."""
    url = f"https://{text}" if BARE_HOST.match(text) else text
    try:
        parts = urlsplit(url)
        if SCHEME.match(url) and parts.hostname and parts.port != 0 and not re.search(r"\s", parts.netloc):
            return url
    except ValueError:
        pass
    shown = re.sub(r"^(\w+://)?[^/]*:.*@", r"\1", text)[:200]  # a password may be why it is none
    raise InputError(f"{shown!r} is not a web address: write it like https://example.org/page")


def split_urls(text: str) -> list[str]:
    """A comma-separated list. A comma inside an address, as in /article,123.html, is kept."""
    pieces = re.split(r",\s+|,(?=https?://|$)|,(?=[\w.-]+\.(?!s?html?|php|aspx?)[a-z]{2,}(?:[/,]|$))", text, flags=re.I)
    return [web_url(piece.strip()) for piece in pieces if piece.strip()]


def read_url_list(path: str | Path, skip: Callable[[str], None]) -> list[str]:
    """The distinct addresses of a file that has one a line, or a row. `skip` is told of each line that is not one."""
    try:
        text = decode(Path(path).expanduser().read_bytes())
    except OSError as error:
        hint = ". To begin at an address, use start instead of urls" if SCHEME.match(str(path)) else ""
        raise InputError(f"cannot read the URL list {without_password(str(path))}: {error.strerror}{hint}") from error
    urls: dict[str, None] = {}
    for number, row in enumerate(_rows(text, Path(path).suffix.lower() == ".csv"), 1):
        cells = [cell for raw in row if (cell := raw.strip(' \xa0\u3000\u200b\ufeff\x1a"'))]
        if cells and not cells[0].startswith("#"):
            line = next(filter(SCHEME.match, cells), cells[0])
            try:
                urls[web_url(line)] = None
            except InputError as error:
                skip(f"{path}, line {number}: {error}")
    if not urls:
        raise InputError(f"{path} lists no URL: write one http or https address a line")
    return list(urls)


def _rows(text: str, is_csv: bool) -> list[list[str]]:
    """An address may hold commas and semicolons, so they part a CSV file's cells only if they do so in every line."""
    lines = text.splitlines()
    for delimiter in ";," if is_csv else "":
        with suppress(csv.Error):
            rows = [next(csv.reader([line], delimiter=delimiter)) for line in lines]
            if all(len(row) > 1 for row in rows if row):
                return rows
    return [line.split("\t") for line in lines]


def keep_url(item: Item, given: str) -> None:
    """Let the item carry the address that the user gave, so that they can join the two after a redirect."""
    item.url, given = without_password(item.url), without_password(given)
    if item.url != given:
        item.extra["final_url"], item.url = item.url, given
