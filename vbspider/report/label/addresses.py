"""The real address of a saved page that notes none. A correction applies to the site of that address."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote, urlsplit

from vbspider.fetch.urls import SCHEME, web_url


def has_address(url: str) -> bool:
    return bool(SCHEME.match(url))


def completed(text: str, name: str) -> str:
    """A site alone, such as example.org, gets the page's path in the folder. Raises InputError."""
    url = web_url(text.strip())
    parts = urlsplit(url)
    is_site = parts.path in ("", "/") and not parts.query
    return f"{parts.scheme}://{parts.netloc}/{quote(os.fsencode(name))}" if is_site else url


def suggested(path: Path, declared: str | None, others: Mapping[Path, str]) -> str:
    """The address that the page declares, or else one on the site of the nearest page that has an address."""
    if declared and has_address(declared):
        return declared
    known = [other for other, url in others.items() if has_address(url)]
    if not known:
        return ""
    nearest = max(known, key=lambda other: len(os.path.commonpath([other.parent, path.parent])))
    parts = urlsplit(others[nearest])
    # As far as the address ends like the file's path, the folder mirrors the site.
    folders, top = parts.path.split("/")[:-1], nearest.parent
    while not path.is_relative_to(top) and len(folders) > 1 and folders[-1] == quote(os.fsencode(top.name)):
        folders, top = folders[:-1], top.parent
    if not path.is_relative_to(top):
        return ""
    return f"{parts.scheme}://{parts.netloc}{'/'.join(folders)}/{quote(os.fsencode(path.relative_to(top).as_posix()))}"
