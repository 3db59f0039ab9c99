"""What our own recordings add to WARC: how each page was taken, and the layout of one whose scripts ran."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from vbspider.errors import InputError, PageError
from vbspider.runtime.incomplete import mark
from vbspider.schema.items import Item
from vbspider.runtime.joining import join
from vbspider.fetch.urls import keep_url

if TYPE_CHECKING:
    from vbspider.api import Extractor
    from vbspider.saved.page import SavedPage

FORMAT = 2  # format 1 is the same without `incomplete`
HEADER = "VB-Page"
SNAPSHOT_TYPE = "application/x-vbspider-snapshot"


@dataclass(frozen=True)
class Note:
    page_type: str  # as the crawl asked for it
    url: str  # the item's
    continues: bool = False  # it is a later page of the item before it
    withheld: tuple[str, ...] = ()  # fields that the page shows, and that the crawl knew to be out of date
    incomplete: str | None = None  # the item's

    def dumps(self) -> str:
        return json.dumps({"format": FORMAT} | asdict(self))

    @classmethod
    def loads(cls, text: str) -> Note:
        try:
            fields = json.loads(text)
            if (found := fields.pop("format")) > FORMAT:
                raise InputError(f"the recording has format {found}, from a later release: upgrade vbspider")
            return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"the recording has a damaged {HEADER} header") from error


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
