"""A listing's next page. An article's "next" may be another article, but a listing's counts at any address."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from urllib.parse import urldefrag

from vbspider.labelling.fields.entry_records import EntryAnchor
from vbspider.labelling.paging import PagerEvidence, find_next_page, pager_links
from vbspider.labelling.reading import Reading
from vbspider.values.addresses import is_other_page

FOOT = 12  # passages after the last entry, in which a lone "next" or "older posts" is the listing's


def _offers(reading: Reading, entries: Sequence[EntryAnchor]) -> Iterator[str | None]:
    links = pager_links(reading)
    yield from (link.href for link in links if link.number is None and link.evidence >= PagerEvidence.PAGE)
    yield from (link.href for link in links if link.evidence == PagerEvidence.SUCCESSOR)
    yield reading.declared.first("next")
    end = entries[-1].last
    below = {href for href, passage in reading.tree.links if passage and end <= passage.index < end + FOOT}
    yield from (link.href for link in links if link.number is None and (link.evidence or link.href in below))


def find_next_listing_page(reading: Reading, entries: Sequence[EntryAnchor]) -> str | None:
    """A link that counts on from this page's address, or else one that the pager offers as the next."""
    if (counted := find_next_page(reading)) or not entries:
        return counted
    taken = {urldefrag(reading.url)[0], *(one.url for one in entries)}
    urls = (urldefrag(url)[0] for link in _offers(reading, entries) if (url := reading.address(link)))
    return next((url for url in urls if url not in taken and is_other_page(url)), None)
