"""Candidates that are addresses: links, addresses that are written out, and pictures."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import urlsplit

from vbspider.blocks.snapshot import INVISIBLE
from vbspider.labelling.own_fields.evidence import PageEvidence
from vbspider.labelling.own_fields.marks import STEM, markup, signature, stems, steps, wording
from vbspider.labelling.own_fields.parts import LONGEST_LINE, surroundings
from vbspider.labelling.own_fields.proposal import Proposal, counted, text_likeness
from vbspider.labelling.text import name_words
from vbspider.schema.fields import Kind

WRITTEN = re.compile(r"(?:https?://|\bwww\.)[!#-;=?-~]*[\w/]", re.ASCII)
MOST_ADDRESSES = 400  # pictures or links without text, on one page
MOST_LINKS = 30  # in one line


def address_marks(evidence: PageEvidence, kind: Kind, url: str) -> list[str]:
    try:
        parts, own = urlsplit(url), urlsplit(evidence.reading.url)
    except ValueError:
        return []
    folder, _, name = parts.path.rpartition("/")
    marks = [f"same_host={parts.hostname == own.hostname}", f"host={parts.hostname}", f"query={bool(parts.query)}"]
    marks += [f"folder={wording(folder)}", f"ending={name.rpartition('.')[2][:5] if '.' in name else ''}"]
    marks += [f"depth={parts.path.count('/')}", *stems("address", f"{parts.path} {parts.query}"[:120])]
    return marks + evidence.agreement(kind, url)


def links_in(evidence: PageEvidence, at: int) -> Iterator[Proposal]:
    passage, reading = evidence.passages[at], evidence.reading
    links = [(span.start, span.end, span.href, "link") for span in passage.spans if span.href]
    links += [(*found.span(), found[0], "written") for found in WRITTEN.finditer(passage.text[:LONGEST_LINE])]
    for turn, (start, end, link, way) in enumerate(links[:MOST_LINKS]):
        if url := reading.address(f"http://{link}" if way == "written" and link.startswith("www.") else link):
            text = passage.text[start:end]
            marks = [f"way={way}", f"link={turn}", f"link_says={wording(text)}", *stems("cue", text[:60])]
            marks += surroundings(passage, start, end) + address_marks(evidence, Kind.URL, url)
            yield Proposal(url, text, "link", counted(marks), (at,), start, end)


def _line_at(evidence: PageEvidence, position: int) -> tuple[int]:
    return (min(position, len(evidence.passages) - 1),)


def wordless_links(evidence: PageEvidence) -> Iterator[Proposal]:
    """Icons and pictures that lead somewhere."""
    tree = evidence.reading.tree
    links = [(one.href, one.position, one.names, one.label) for one in tree.icon_links]
    links += [(one.href, one.position, one.names, one.alt) for one in tree.pictures if one.href]
    for turn, (link, position, names, label) in enumerate(links[:MOST_ADDRESSES]):
        if url := evidence.reading.address(link):
            marks = ["way=wordless", f"inside={markup('a', names)}", f"link_says={wording(label)}"]
            marks += stems("cue", f"{names} {label}"[:80]) + address_marks(evidence, Kind.URL, url)
            yield Proposal(url, label, "link", counted(marks), _line_at(evidence, position), -turn - 1, -turn)


def pictures(evidence: PageEvidence) -> Iterator[Proposal]:
    reading = evidence.reading
    shown = reading.tree.pictures[:MOST_ADDRESSES]
    sizes = [(max(one.box[2] - one.box[0], one.width), max(one.box[3] - one.box[1], one.height)) for one in shown]
    largest = sorted({width * height for width, height in sizes}, reverse=True)
    headline, turns = evidence.passages[reading.headline].text, Counter[str]()
    for turn, (picture, (width, height)) in enumerate(zip(shown, sizes, strict=True)):
        if not (url := reading.address(picture.source)):
            continue
        element, own = picture.element, markup("img", picture.names)
        where = f"{signature(element.parent)}>{signature(element)}>{own}"
        turns[where] += 1
        marks = ["way=picture", f"picture={own}", f"picture_in={signature(element)}", f"picture_place={where}"]
        marks += [f"picture_turn={min(turns[where], 3)}", f"picture_nth={where}#{turns[where]}"]
        marks += [f"pixels={width}x{height}", *steps("picture_width", width), *steps("picture_height", height)]
        marks += [f"size_rank={min(largest.index(width * height), 3)}", f"linked={bool(picture.href)}"]
        marks += [
            f"alt_like_headline={round(3 * text_likeness(picture.alt, headline))}",
            *stems("alt", picture.alt[:60]),
        ]
        names = name_words("img", f"{picture.names} {element.names} {element.parent.names if element.parent else ''}")
        marks += [f"inside:{word[:STEM]}" for word in sorted(names)] + ["unseen"] * bool(picture.flags & INVISIBLE)
        marks += address_marks(evidence, Kind.IMAGE, url)
        yield Proposal(
            url, picture.alt, "picture", counted(marks), _line_at(evidence, picture.position), -turn - 1, -turn
        )
