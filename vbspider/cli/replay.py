"""Extracting a crawl's own recording, so that it gives the items that the crawl gave."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator

from vbspider.api import Extractor
from vbspider.errors import InputError, PageError
from vbspider.fetch.urls import keep_url
from vbspider.runtime.incomplete import mark
from vbspider.runtime.joining import join
from vbspider.saved.page import SavedPage
from vbspider.saved.recording import Note
from vbspider.schema.items import Item


def replay(
    extractor: Extractor, pages: Iterable[SavedPage | str], page_type: str
) -> Iterator[tuple[str, Item | PageError]]:
    """As `extract_all`, but recorded pages are taken and joined as their crawl did it."""
    notes: deque[Note | None] = deque()

    def noted() -> Iterator[SavedPage | str]:
        for page in pages:
            notes.append(None if isinstance(page, str) else page.note)
            yield page

    first: Item | None = None
    try:
        for url, result in extractor.extract_all(noted(), page_type=page_type):
            note = notes.popleft()
            if note and isinstance(result, Item):
                mark(result, note.incomplete, note.withheld)
            if first and note and note.continues and isinstance(result, Item):
                join(first, result)
                first.extra.setdefault("joined_urls", []).append(url)
                continue
            if first:
                yield first.url, first
                first = None
            if note and not note.continues and isinstance(result, Item):
                first = result
                keep_url(first, note.url)
            else:
                yield url, result
    except InputError:  # the pages before a bad file still count
        if first:
            yield first.url, first
        raise
    if first:
        yield first.url, first
