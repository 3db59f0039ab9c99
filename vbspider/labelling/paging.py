"""The next page of an article or thread. "Next" also leads to the next article, so the address must agree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import urldefrag

from vbspider.labelling.cues import pattern
from vbspider.labelling.reading import Reading

PART = re.compile(r"\d{1,18}|[^\W\d_]+")
NAMESAKE = re.compile(r"(?<!page)(?<!seite)(?<!part)(?<=[a-z])-2/$")  # a blog's second post of the same title
PAGE_WORDS = frozenset(
    ["page", "p", "pg", "pn", "paged", "pageno", "pagenum", "seite", "pagina", "part", "start", "offset", "st"]
)
OFFSET_WORDS = frozenset(["start", "offset", "st"])
FILLER = PAGE_WORDS | {"index", "html", "htm", "shtml", "php"}
MOST_UNNAMED = 50  # a higher number with no word for "page" is more likely an article's id


def _follows(url: str, link: str, says_page: bool) -> bool:
    """Whether `link` is `url` with a page number added, or raised by one.

    >>> _follows("http://a.example/s/71.html", "http://a.example/s/71_2.html", False)
    True
    >>> _follows("http://a.example/s/7", "http://a.example/s/8", False)
    False
    """
    if not says_page and NAMESAKE.search(link):
        return False
    ours, theirs = (
        PART.findall(re.sub(r"[?&;](sid|s|phpsessid)=\w{16,}", "", urldefrag(one.lower())[0])) for one in (url, link)
    )
    kept = [part for part in ours if part not in FILLER]
    places = [at for at, part in enumerate(theirs) if part not in FILLER]
    new = [theirs[at] for at in places]
    at = next((at for at, pair in enumerate(zip(kept, new, strict=False)) if pair[0] != pair[1]), len(kept))
    if at >= len(new) or not new[at].isdecimal():
        return False
    number, word = int(new[at]), theirs[places[at] - 1]
    if kept[at:] == new[at + 1 :]:
        return (number in (1, 2) and (number == 2 or says_page)) or (number > 2 and word in OFFSET_WORDS)
    if kept[at + 1 :] != new[at + 1 :] or at >= len(kept) or not kept[at].isdecimal():
        return False
    step = number - int(kept[at])
    if word in OFFSET_WORDS:
        return step > 0
    return step == 1 and ((word in PAGE_WORDS and (word != "p" or says_page)) or (says_page and number <= MOST_UNNAMED))


def _offers(reading: Reading) -> Iterator[tuple[str, bool]]:
    """Links that may lead on, and whether they speak of a page."""
    numbered = []
    for passage in reading.passages[reading.headline :]:
        for span in passage.spans:
            if span.href and span.end - span.start < 30:
                text = passage.text[span.start : span.end]
                if text.isdecimal():
                    numbered.append((span.href, text, passage.index))
                elif (
                    pattern("text", "next", r"\W*{}\W*$|[›»>→]$").match(text)
                    or pattern("text", "next_page").search(text)
                    or "next" in span.names
                ):
                    yield (
                        span.href,
                        reading.is_named("pager", passage.index) or bool(pattern("text", "next_page").search(text)),
                    )
    if declared := reading.declared.first("next"):
        yield declared, False
    for href, text, at in numbered[:40]:
        if int(text) > 1 and text in PART.findall(href) and reading.is_named("pager", at):
            yield href, True


def find_next_page(reading: Reading) -> str | None:
    for link, says_page in _offers(reading):
        if (url := reading.address(link)) and _follows(reading.url, url, says_page):
            return urldefrag(url)[0]
    return None
