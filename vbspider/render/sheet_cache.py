"""Downloaded stylesheets: each is fetched once, however many pages ask at a time, and kept as bytes within a budget."""

from __future__ import annotations

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import NamedTuple
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from vbspider.render.styles import Sheet

BUDGET = 64 * 2**20
ENTRY_BYTES = 500  # so that failures count too
RETRY_SECONDS = 300  # after which a sheet that failed is tried again
PER_HOST = 6  # downloads at a time, as in a browser
DOWNLOAD_SECONDS = 15


class Download(NamedTuple):
    url: str  # after redirects
    body: bytes
    content_type: str


Fetch = Callable[[str], Awaitable[Download | None]]


class SheetCache:
    def __init__(self, budget: int = BUDGET) -> None:
        self._room = budget
        self._kept: OrderedDict[str, Download | float] = OrderedDict()  # a float is the time of a failure
        self._running: dict[str, asyncio.Task[Download | None]] = {}
        self._hosts: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    async def get(self, url: str, fetch: Fetch) -> Sheet | None:
        if not url.startswith(("http://", "https://")):  # a page must not make us read files
            return None
        kept = self._kept.get(url)
        if isinstance(kept, Download):
            self._kept.move_to_end(url)
            download: Download | None = kept
        elif kept is not None and monotonic() - kept < RETRY_SECONDS:
            return None
        else:
            if url not in self._running:
                self._running[url] = asyncio.create_task(self._download(url, fetch))
            download = await asyncio.shield(self._running[url])  # other pages want it even if this one gives up
        return Sheet.decode(*download) if download else None

    def close(self) -> None:
        for task in self._running.values():
            task.cancel()

    async def _download(self, url: str, fetch: Fetch) -> Download | None:
        try:
            async with self._hosts.setdefault(urlsplit(url).netloc, asyncio.Semaphore(PER_HOST)):
                download = await fetch(url)
        except Exception:  # whatever went wrong, the page is laid out without this sheet
            download = None
        finally:
            del self._running[url]
        if download and download.content_type.lower().startswith("text/html") and download.body.lstrip()[:1] == b"<":
            download = None  # an error page under status 200
        self._keep(url, download or monotonic())
        return download

    def _keep(self, url: str, entry: Download | float) -> None:
        if url in self._kept:
            self._room += _size(url, self._kept.pop(url))
        self._kept[url] = entry
        self._room -= _size(url, entry)
        while self._room < 0:
            self._room += _size(*self._kept.popitem(last=False))


def _size(url: str, entry: Download | float) -> int:
    return ENTRY_BYTES + len(url) + (len(entry.body) if isinstance(entry, Download) else 0)
