"""The next page of an article or thread. "Next" also leads to the next article, so the address must agree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from vbspider.blocks.model import Passage, Span
from vbspider.labelling.cues import named, pattern
from vbspider.labelling.memo import once_a_page
from vbspider.labelling.reading import Reading
from vbspider.values.addresses import route_as_path, without_anchor

PART = re.compile(r"\d{1,18}|[^\W\d_]+")
NAMESAKE = re.compile(r"(?<!page)(?<!seite)(?<!part)(?<=[a-z])-2/$")  # a blog's second post of the same title
DIGIT = re.compile("[0-9]")
LABEL = re.compile(r"[\[(【第.… ]*([0-9]{1,5})[\])】页頁 ]*")
WORDED_LABEL = re.compile(r"[^\W\d_]{1,9}\.? ?([0-9]{1,5})")  # "Page 2", in any language, but also "Part 2"
LAST_NUMBER = re.compile(r"(?<![\d.:/])([0-9]{1,5})[\s\])】页頁,|·\[(【]*$")
NEXT_ICON = re.compile(r"next|(?:chevron|angle|arrow|caret)[-_]?right|forward", re.IGNORECASE)
OFFSET_WORDS = frozenset(["start", "offset", "st"])
PAGE_WORDS = OFFSET_WORDS | {"page", "p", "pg", "pn", "paged", "pageno", "pagenum", "seite", "pagina", "part"}
FILLER = PAGE_WORDS | {"index", "html", "htm", "shtml", "php"}
MOST_UNNAMED = 50  # a higher number with no word for "page" is more likely an article's id
MOST_NUMBERS = 60  # numbered links that are compared with the page's address
PAGER_REACH = 12  # passages from a page number, within which a link belongs to its pager
# In characters.
LONGEST_LINK, LONGEST_PAGER = 30, 200
LONGEST_NUMBER = 12  # a page number with its brackets and separators


class PagerEvidence(IntEnum):
    """How plainly a link speaks of a page."""

    NONE = 0
    PAGER = 1  # it stands in a pager, as a blog's link to its next post does too
    PAGE = 2  # it says "next page", or stands among page numbers
    SUCCESSOR = 3  # its label is the number after that of the page itself


class PagerLink(NamedTuple):
    href: str
    number: int | None  # its label; None for a link that says "next"
    evidence: PagerEvidence


def _follows(url: str, link: str, evidence: PagerEvidence) -> bool:
    """Whether `link` is `url` with a page number added, or raised by one.

    >>> _follows("http://a.example/s/71.html", "http://a.example/s/71_2.html", PagerEvidence.NONE)
    True
    >>> _follows("http://a.example/s/7", "http://a.example/s/8", PagerEvidence.PAGER)
    False
    """
    if evidence < PagerEvidence.PAGE and NAMESAKE.search(link):
        return False
    ours, theirs = map(PART.findall, _comparable(url, link))
    kept = [part for part in ours if part not in FILLER]
    places = [at for at, part in enumerate(theirs) if part not in FILLER]
    new = [theirs[at] for at in places]
    at = next((at for at, pair in enumerate(zip(kept, new, strict=False)) if pair[0] != pair[1]), len(kept))
    if at >= len(new) or not new[at].isdecimal():
        return False
    number, word = int(new[at]), theirs[places[at] - 1]
    counts_posts = word in OFFSET_WORDS or evidence == PagerEvidence.SUCCESSOR
    if kept[at:] == new[at + 1 :]:
        return number == 2 or (number == 1 and evidence > PagerEvidence.NONE) or (number > 2 and counts_posts)
    if kept[at + 1 :] != new[at + 1 :] or at >= len(kept) or not kept[at].isdecimal():
        return False
    step = number - int(kept[at])
    if counts_posts:
        return step > 0
    says_page = evidence >= PagerEvidence.PAGE
    return step == 1 and ((word in PAGE_WORDS and (word != "p" or says_page)) or (says_page and number <= MOST_UNNAMED))


def _comparable(url: str, link: str) -> tuple[str, str]:
    """Both without a session, and without the parameters that one alone has, such as the forum that a reader is in."""
    texts = (
        re.sub(r"(?<=[?&;])\w*(s|sid|session\w*)=[\w.-]{16,}", "", route_as_path(one.lower())) for one in (url, link)
    )
    (our_path, ours), (their_path, theirs) = map(_split, texts)
    shared = sorted(ours.keys() & theirs.keys() - PAGE_WORDS)

    def spelt(path: str, values: dict[str, str]) -> str:
        names = [*shared, *sorted(values.keys() & PAGE_WORDS, key=lambda name: name != "p")] if shared else values
        return path + "".join(f"&{name}={values[name]}" for name in names)

    return spelt(our_path, ours), spelt(their_path, theirs)


def _split(url: str) -> tuple[str, dict[str, str]]:
    path, _, query = url.partition("?")
    return path, {name: value for name, _, value in (pair.partition("=") for pair in query.split("&") if pair)}


def _in_pager(reading: Reading, passage: Passage, span: Span) -> bool:
    return named("pager", f"{span.names} {passage.element.names}") or reading.is_named("pager", passage.index)


def _label(reading: Reading, passage: Passage, span: Span) -> re.Match[str] | None:
    text = passage.text[span.start : span.end]
    worded = WORDED_LABEL.fullmatch(text)
    if worded and (text.lower().startswith("page") or _in_pager(reading, passage, span)):
        return worded
    return LABEL.fullmatch(text)


def _is_successor(reading: Reading, passage: Passage, span: Span, number: int) -> bool:
    """Whether the number before this one stands just before it, and is no link: that is the page itself."""
    end = span.start
    if not any(map(str.isdecimal, passage.text[:end])) and passage.index:
        passage = reading.passages[passage.index - 1]
        end = len(passage.text)
    found = LAST_NUMBER.search(passage.text, max(0, end - LONGEST_NUMBER), end)
    if not found or int(found[1]) != number - 1 or len(passage.text) > LONGEST_PAGER:
        return False
    links = (one for one in passage.spans if one.start <= found.start() < one.end and one.href)
    return all(one.href.startswith(("#", "javascript:")) or reading.address(one.href) == reading.url for one in links)


@once_a_page
def pager_links(reading: Reading, start: int = 0) -> list[PagerLink]:
    """The links from this passage on that say "next", and then those that are page numbers."""
    onward: list[tuple[str, int, bool]] = []  # with its passage, and whether it says "page"
    numbers: list[tuple[str, int, int, PagerEvidence]] = []
    says_next, says_page = pattern("text", "next", r"\W*{}\W*$|[›»>→❯⟩▶►]$"), pattern("text", "next_page")
    for passage in reading.passages[start:]:
        for span in passage.spans:
            if not span.href or span.end - span.start >= LONGEST_LINK:
                continue
            text = passage.text[span.start : span.end]
            if DIGIT.search(text) and (label := _label(reading, passage, span)):
                evidence = PagerEvidence.NONE
                if not span.href.startswith("#") and _is_successor(reading, passage, span, int(label[1])):
                    evidence = PagerEvidence.SUCCESSOR
                elif _in_pager(reading, passage, span):
                    evidence = PagerEvidence.PAGE
                numbers.append((span.href, passage.index, int(label[1]), evidence))
            elif says_next.match(text) or says_page.search(text) or "next" in span.names:
                onward.append((span.href, passage.index, bool(says_page.search(text))))
    for icon in reading.tree.icon_links:
        is_next = NEXT_ICON.search(icon.names) or says_next.match(icon.label) or says_page.search(icon.label)
        if is_next and icon.position >= start:
            at = min(icon.position, len(reading.passages)) - 1
            onward.append((icon.href, max(at, 0), bool(says_page.search(icon.label))))
    pagers = [at for _, at, _, evidence in numbers if evidence][:MOST_NUMBERS]

    def evidence_at(at: int) -> PagerEvidence:
        if any(abs(at - other) <= PAGER_REACH for other in pagers):
            return PagerEvidence.PAGE
        return PagerEvidence.PAGER if reading.is_named("pager", at) else PagerEvidence.NONE

    links = [PagerLink(href, None, PagerEvidence.PAGE if page else evidence_at(at)) for href, at, page in onward]
    for href, at, number, evidence in numbers if pagers else ():
        if evidence or evidence_at(at) == PagerEvidence.PAGE:
            links.append(PagerLink(href, number, evidence))
    return links


def _offers(reading: Reading) -> Iterator[tuple[str, PagerEvidence, bool]]:
    """Links that may be the next page, the surest first, and whether they at least lead onwards."""
    links = pager_links(reading, reading.headline)
    yield from ((link.href, link.evidence, True) for link in links if link.number is None)
    if declared := reading.declared.first("next"):
        yield declared, PagerEvidence.NONE, True
    numbered = [link for link in links if link.evidence and (link.number or 0) > 1][:MOST_NUMBERS]
    for link in sorted(numbered, key=lambda link: -link.evidence):
        yield link.href, link.evidence, link.evidence == PagerEvidence.SUCCESSOR


def find_next_page(reading: Reading) -> str | None:
    """The page's canonical address counts as its own: a post's permalink shows a page of its thread."""
    own = dict.fromkeys(filter(None, (reading.url, reading.address(reading.declared.first("canonical")))))
    for link, evidence, leads_on in _offers(reading):
        url = without_anchor(reading.address(link) or reading.url, reading.url)
        # A later page may name the first as canonical, and its pager then leads back to the second.
        if url not in own and any(_follows(base, url, evidence) for base in (own if leads_on else [reading.url])):
            return url
    return None
