"""Downloaded stylesheets and scripts: each is fetched once, however many pages ask, and kept within a budget."""

from __future__ import annotations

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from copy import copy
from time import monotonic
from typing import NamedTuple
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

BUDGET = 64 * 2**20
ENTRY_BYTES = 500  # so that failures count too
RETRY_SECONDS = 300  # after which a sheet that failed is tried again
PER_HOST = 6  # downloads at a time, as in a browser
PER_PAGE = PER_HOST - 1  # so that one page's endless downloads leave the host's other pages a way through
DOWNLOAD_SECONDS = 15


class Download(NamedTuple):
    url: str  # after redirects
    body: bytes
    content_type: str
    fleeting: bool = False  # its server forbids keeping it


class _Failure(NamedTuple):
    time: float
    fault: Exception | None  # None if there is no such file


Fetch = Callable[[str], Awaitable[Download | None]]


class SheetCache:
    def __init__(self, budget: int = BUDGET) -> None:
        self._room = budget
        self._kept: OrderedDict[str, Download | _Failure] = OrderedDict()
        self._running: dict[str, asyncio.Task[Download | None]] = {}
        self._hosts: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    async def download(
        self,
        url: str,
        fetch: Fetch,
        scope: str = "",
        *,
        keep_faults: bool = True,
        share: asyncio.Semaphore | None = None,
    ) -> Download | None:
        """`fetch` gives None for what is not there, and raises at any other fault, which is raised again here: with
        `keep_faults`, to later pages too.

        A new download waits for its page's `share`, and so never starts if the page gives up before then.
        """
        if not url.startswith(("http://", "https://")):  # a page must not make us read files
            return None
        key = f"{scope} {url}"
        kept = self._kept.get(key)
        if isinstance(kept, Download):
            self._kept.move_to_end(key)
            return kept
        if kept and monotonic() - kept.time < RETRY_SECONDS:
            if kept.fault:
                raise copy(kept.fault)
            return None
        if key not in self._running:
            if share:
                async with share:
                    return await self.download(url, fetch, scope, keep_faults=keep_faults)
            task = self._running[key] = asyncio.create_task(self._download(key, url, fetch, keep_faults))
            task.add_done_callback(lambda done: done.cancelled() or done.exception())  # its pages may be gone by then
        return await asyncio.shield(self._running[key])  # other pages want it even if this one gives up

    def turn(self, url: str) -> asyncio.Semaphore:
        """Hold it while downloading from that host."""
        return self._hosts.setdefault(urlsplit(url).netloc, asyncio.Semaphore(PER_HOST))

    def close(self) -> None:
        for task in self._running.values():
            task.cancel()

    async def _download(self, key: str, url: str, fetch: Fetch, keep_faults: bool) -> Download | None:
        try:
            async with self.turn(url):
                download = await fetch(url)
        except Exception as fault:
            if keep_faults:  # a copy, since the traceback holds the page
                bare = copy(fault) if isinstance(fault, ConnectionError) else ConnectionError(str(fault))
                self._keep(key, _Failure(monotonic(), bare))
            raise
        finally:
            del self._running[key]
        if download and download.content_type.lower().startswith("text/html") and download.body.lstrip()[:1] == b"<":
            download = None  # an error page under status 200
        if not (download and download.fleeting):
            self._keep(key, download or _Failure(monotonic(), None))
        return download

    def _keep(self, url: str, entry: Download | _Failure) -> None:
        if url in self._kept:
            self._room += _size(url, self._kept.pop(url))
        self._kept[url] = entry
        self._room -= _size(url, entry)
        while self._room < 0:
            self._room += _size(*self._kept.popitem(last=False))


def _size(url: str, entry: Download | _Failure) -> int:
    return ENTRY_BYTES + len(url) + (len(entry.body) if isinstance(entry, Download) else 0)
