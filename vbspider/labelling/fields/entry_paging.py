"""A listing's next page. An article's "next" may be another article, but a listing's counts at any address."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vbspider.labelling.cues import pattern
from vbspider.labelling.fields.entry_records import EntryAnchor
from vbspider.labelling.paging import PagerEvidence, find_next_page, pager_links
from vbspider.labelling.reading import Reading
from vbspider.values.addresses import is_other_page, without_anchor

FOOT = 12  # passages after the last entry, in which a lone "next" or "older posts" is the listing's
BUTTON_REACH = 2  # passages after the last entry; further down, a bare "Show more" unfolds some other text


def _offers(reading: Reading, entries: Sequence[EntryAnchor]) -> Iterator[str | None]:
    links = pager_links(reading)
    yield from (link.href for link in links if link.number is None and link.evidence >= PagerEvidence.PAGE)
    end = entries[-1].last
    below = {href for href, passage in reading.tree.links if passage and end <= passage.index < end + FOOT}
    # Elsewhere, numbers in a row may be a filter's, such as sizes or stars.
    yield from (link.href for link in links if link.evidence == PagerEvidence.SUCCESSOR and link.href in below)
    yield reading.declared.first("next")
    yield from (link.href for link in links if link.number is None and (link.evidence or link.href in below))


def find_next_listing_page(reading: Reading, entries: Sequence[EntryAnchor]) -> str | None:
    """A link that counts on from this page's address, or else one that the pager offers as the next."""
    if (counted := find_next_page(reading)) or not entries:
        return counted
    taken = {without_anchor(reading.url, reading.url), *(one.url for one in entries)}
    urls = (without_anchor(url, reading.url) for link in _offers(reading, entries) if (url := reading.address(link)))
    return next((url for url in urls if url not in taken and is_other_page(url)), None)


def has_more_button(reading: Reading, entries: Sequence[EntryAnchor]) -> bool:
    """Whether a "Load more" in view follows the entries. The last one's record may have taken it in."""
    if not entries:
        return False
    last = entries[-1]
    for passage in reading.passages[last.at + 1 : last.last + FOOT]:
        is_next = last.last <= passage.index < last.last + BUTTON_REACH
        cues = ("load_more", "show_more") if is_next else ("load_more",)
        says_more = any(pattern("text", cue, r"\W*{}[\W\d]*$").match(passage.text) for cue in cues)
        if says_more and not reading.features["hidden"][passage.index]:
            return True
    return False
