"""Finds the value within a clicked line, which may also hold a label, other values and buttons."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from vbspider.blocks.model import Passage, Span
from vbspider.labelling.cues import after_label, has_cue, named
from vbspider.labelling.fields.codes import CODE
from vbspider.labelling.fields.posts import is_control
from vbspider.labelling.fields.speech import end_of_name
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import squash
from vbspider.schema.fields import Field
from vbspider.values.dates import find_dates
from vbspider.values.names import read_names

SEPARATOR = re.compile(r"[|｜丨•]| · ")  # a dot without spaces joins the parts of a foreign name in Chinese
LABEL = re.compile(r"[^:：]{0,24}[^\W\d](?:[ -]?\d{1,2}(?=.\s))?[ .]?(?:：|:(?!//))\s*")  # "ISBN-13: " too, but no time
LATER_LABEL = re.compile(r"(?<=[\s,，;；])[^\W\d]{1,12}(?:：|:(?!//))")
BETWEEN_NAMES = re.compile(r"[|｜丨•,，»()（）]| [-–—/·] ")
COUNT = re.compile(r"[#+-]?\d[\d,.]*[kK]?(?:\s|[^\x00-\x7f]|$)")  # "13 points", "3楼"
TRIM = " :：,，;；·•|/–—-(（"
HEADLINES = ("h1", "h2")
CLICKABLE = ("a", "button")
STRESSED = ("a", "b", "strong", "cite")


class LinePart(NamedTuple):
    """Characters of a line. Its label, if it has one, runs from `opening` to `start`."""

    opening: int
    start: int
    end: int


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    return start + len(part) - len(part.lstrip(" ")), start + len(part.rstrip(" ,，;；"))


def _holds(span: Span, at: int | None) -> bool:
    return at is not None and span.start <= at < span.end


def pieces(text: str) -> list[LinePart]:
    """
    >>> [text[one.start : one.end] for text in ["Sold by: Acme Ltd | 作者：张三 ISBN: 97801"] for one in pieces(text)]
    ['Acme Ltd', '张三', '97801']
    """
    found = []
    edges = [0, *(edge for mark in SEPARATOR.finditer(text) for edge in mark.span()), len(text)]
    for opening, stop in zip(edges[::2], edges[1::2], strict=True):
        while opening < stop:
            label = LABEL.match(text, opening, stop)
            start = label.end() if label else opening
            later = LATER_LABEL.search(text, start + 1, stop)
            end = later.start() if later else stop
            found.append(LinePart(opening, *_trimmed(text, start, end)))
            opening = end
    return [one for one in found if squash(text[one.start : one.end])]


def piece_for(field: Field, text: str, pointer: int | None) -> LinePart:
    """The piece that is labelled with the field's name or cue, else the one that was clicked, else the first."""

    def is_announced(piece: LinePart) -> bool:
        label = text[piece.opening : piece.start].strip()
        is_cued = has_cue("text", field.cue) and after_label(field.cue, label) == ""
        return is_cued or squash(label) == squash(field.name.replace("_", " "))

    found = pieces(text) or [LinePart(0, 0, len(text))]
    clicked = [one for one in found if pointer is not None and one.opening <= pointer < one.end]
    return next(filter(is_announced, clicked + found), (clicked or found)[0])


def text_in(field: Field, passage: Passage, pointer: int | None) -> str:
    """A short text without its label and the links after it, or the one element of the line that was clicked."""
    text = passage.text
    if passage.element.tag in HEADLINES:  # whose colon is a subtitle's
        return text
    opening, start, end = piece_for(field, text, pointer)
    name = re.compile(re.escape(field.name.replace("_", " ")) + r"\s+(?=\S)", re.IGNORECASE)
    if label := name.match(text, start, end):
        start = label.end()
    elif has_cue("text", field.cue) and (rest := after_label(field.cue, text[start:end])):
        start = end - len(rest)
    if field.cue == "sku" and (code := CODE.match(text, start, end)):
        return code[0]
    inner = [one for one in passage.spans if start <= one.start and one.end <= end]
    links = [one for one in inner if one.tag in CLICKABLE]
    if text[opening:start].strip():
        for link in sorted(links, key=lambda one: -one.start):
            if link.start > start and not squash(text[link.end : end]):
                end = link.start
        return text[start:end].strip(TRIM)
    is_parted = len(inner) > 1 and not squash(
        "".join(text[at] for at in range(start, end) if not any(_holds(one, at) for one in inner))
    )
    clicked = next((one for one in (inner if is_parted else links) if _holds(one, pointer)), None)
    return text[clicked.start : clicked.end] if clicked else text[start:end]


def poster_in(passage: Passage, pointer: int | None, reading: Reading) -> str:
    """The name in a line such as "FenRider · 13 points · 2 Nov 2025"."""
    text = passage.text
    dates = [(one.start, one.end) for one in find_dates(text, reading.now, reading.locale)]

    def is_name(start: int, end: int) -> bool:
        value = text[start:end].strip(TRIM)
        is_dated = any(start < last and first < end for first, last in dates)
        return bool(squash(value)) and not (is_dated or is_control(value) or COUNT.match(value))

    spans = [one for one in passage.spans if one.tag in STRESSED and is_name(one.start, one.end)]
    if users := [one for one in spans if named("user", f"{one.href} {one.names}")]:
        chosen = next((one for one in users if _holds(one, pointer)), users[0])
        return text[chosen.start : chosen.end].strip(TRIM)
    marks = [*(mark.span() for mark in BETWEEN_NAMES.finditer(text)), *dates]
    cuts = sorted({0, len(text), *(edge for mark in marks for edge in mark)})
    parts = [part for part in pairwise(cuts) if is_name(*part)]
    if not parts:
        return text
    start, end = next((part for part in parts if pointer is not None and part[0] <= pointer < part[1]), parts[0])
    if inner := [one for one in spans if start <= one.start and one.end <= end and text[one.end - 1] not in ":："]:
        chosen = next((one for one in inner if _holds(one, pointer)), inner[0])
        return text[chosen.start : chosen.end].strip(TRIM)
    part = text[start : end_of_name(passage, start, end, set())].strip(TRIM)
    # Its cue may be known only with the date after it, as in "Posted by ann on 3 May".
    return next((name for name in read_names(text[start:]) if name in part), part)
