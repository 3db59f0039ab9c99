"""Places: where something stands in a site's markup, as a number that is the same on the site's other pages."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from zlib import crc32

from vbspider.blocks.model import Element, Span
from vbspider.blocks.snapshot import INVISIBLE, STRUCK
from vbspider.labelling.candidate import Candidate
from vbspider.labelling.fields.candidates import covering
from vbspider.labelling.fields.posts import Stretch
from vbspider.labelling.memo import once_a_page
from vbspider.labelling.reading import Reading
from vbspider.labelling.records import first_class
from vbspider.labelling.text import words

DIGITS = re.compile(r"\d+")
LONGEST_LABEL = 30  # characters
LABEL_WORDS = 2
CUTS = ("cut_front", "cut_back", "order", "from_end", "joined")  # the features that say how a value was cut out


def number(text: str) -> int:
    """Unlike `hash`, it is the same in every process."""
    return crc32(text.encode(errors="replace"))


@lru_cache(maxsize=20_000)
def _markup(tag: str, names: str) -> str:
    """The classes of <body> describe the whole page, and digits in a name are mostly a record's own."""
    return tag if tag in ("html", "body") else f"{tag}.{DIGITS.sub('', first_class(names))}"


@lru_cache(maxsize=50_000)
def place_from(*parts: object) -> int:
    return number(repr(parts))


@once_a_page
def element_places(reading: Reading) -> list[int]:
    """For each element, its own markup with that of its parent and grandparent."""
    paths: list[tuple[str, ...]] = []
    for element in reading.tree.elements:
        above = paths[element.parent.index][-2:] if element.parent else ()
        paths.append((*above, _markup(element.tag, element.names)))
    return [place_from(*path) for path in paths]


def _place_of(reading: Reading, element: Element) -> int:
    return element_places(reading)[element.index]


@once_a_page
def passage_places(reading: Reading) -> list[int]:
    """A hidden copy of a line has a place of its own."""
    places = element_places(reading)
    return [place_from(places[one.element.index], bool(one.flags & INVISIBLE)) for one in reading.passages]


def _inline(spans: Iterable[Span]) -> tuple[str, ...]:
    return tuple(_markup(span.tag, span.names) + "-" * (span.flags & STRUCK) for span in spans)


def page_shape(reading: Reading) -> set[int]:
    """How the page is built: the places of its boxes and lines, the classes of its body and the types it declares."""
    shape = {*element_places(reading), place_from("headline", passage_places(reading)[reading.headline])}
    for passage, is_text in zip(reading.passages, (reading.per_passage("main") > 0.5).tolist(), strict=True):
        if passage.spans and not is_text:  # the links and stresses of a text are its author's, not the template's
            place = _place_of(reading, passage.element)
            shape.update(place_from(place, _markup(span.tag, span.names)) for span in passage.spans)
    names = " ".join(one.names for one in reading.tree.elements[:3] if one.tag in ("html", "body"))
    return shape | {place_from("page", name) for name in (*DIGITS.sub("", names).split(), *reading.declared.types)}


def _labelled(place: int, reading: Reading, at: int, start: int) -> int:
    """The place with the last words before a value: in its line, or else in a short line above."""
    before = reading.passages[at].text[max(start - LONGEST_LABEL, 0) : start]
    if not start and at and len(above := reading.passages[at - 1].text) < LONGEST_LABEL:
        before = above
    label = [word for word in words(before) if word.isalpha()][-LABEL_WORDS:]
    return place_from(place, *label) if label else place


def candidate_places(reading: Reading, one: Candidate) -> tuple[int, int, int]:
    """Where it stands; the same with the label before it, which tells a table's rows apart; and its passage's place."""
    cut = tuple(int(one.features.get(name, 0)) for name in CUTS)
    if one.at < 0:
        place = place_from(one.source, cut)
        return place, place_from(place, *sorted(word for word in one.context if word.startswith("/"))), 0
    passage, start = reading.passages[one.at], int(one.features.get("offset", 0))
    end = start + len(one.raw or "")
    spans, anchor = covering(passage, start, end), passage_places(reading)[one.at]
    is_last = end >= min((span.end for span in spans), default=len(passage.text))
    place = place_from(anchor, _inline(spans), cut, bool(start), is_last, one.features.get("from_post", 0) > 0)
    return place, _labelled(place, reading, one.at, start), anchor


def text_places(reading: Reading, one: Candidate) -> tuple[int, int, int]:
    """The same for a long text, which goes by the smallest box that holds it and by whether it fills that box."""
    outline = reading.outline
    box = outline.outermost[next((group for group in outline.outwards(one.at) if outline.last[group] >= one.end), 0)]
    anchor = _place_of(reading, box)
    place = place_from(anchor, box.first == one.at, box.last == one.end)
    return place, _labelled(place, reading, one.at, 0), anchor


def stretch_place(reading: Reading, post: Stretch) -> int:
    box = reading.outline.outermost[post.group]
    is_hidden = bool(reading.passages[post.first].flags & reading.passages[post.last - 1].flags & INVISIBLE)
    return place_from(_place_of(reading, box), box.first == post.first, box.last == post.last, is_hidden)
