"""Weak labels for an article's comments, which corpora seldom label: blog engines mark them up in a few known ways."""

from __future__ import annotations

import re
from typing import Any

from vbspider.blocks.model import Element, Passage
from vbspider.blocks.snapshot import HIDDEN
from vbspider.labelling.reading import Reading
from vbspider.values.dates import read_date

RECORD = re.compile(r"(?<!\S)(comment|depth-\d+)(?!\S)")
TEXT = re.compile(r"(?<!\S)comment[-_]?(content|text)(?!\S)")
BODY = re.compile(r"(?<!\S)comment[-_]body(?!\S)")
NAME = re.compile(r"(?<!\S)(fn|comment[-_]author[-_](name|link))(?!\S)")  # the first is hCard's
FORM = re.compile(r"(?<!\S)comment-respond(?!\S)")
LIST = re.compile(r"comments?[-_]?(list|body|content|text|author|meta)")


def _is_text(passage: Passage, record: Element) -> bool:
    element: Element | None = passage.element
    if passage.element.tag == "p" and passage.element.parent and BODY.search(passage.element.parent.names):
        return True
    while element and element is not record and not TEXT.search(element.names):
        element = element.parent
    return element is not record


def _author(passage: Passage) -> str | None:
    marked = (passage.text[span.start : span.end] for span in passage.spans if NAME.search(span.names))
    return next(marked, passage.text if NAME.search(passage.element.names) else None)


def _comment(reading: Reading, record: Element, end: int) -> dict[str, Any] | None:
    passages = [one for one in reading.passages[record.first : end] if not one.flags & HIDDEN]
    lines = [one for one in passages if _is_text(one, record)]
    author = next(filter(None, map(_author, passages)), None)
    if not lines or not author or any(map(_author, lines)):
        return None
    stamp = next((span.hint for one in passages for span in one.spans if span.tag == "time"), "")
    date = read_date(stamp, reading.now, reading.locale)
    comment = {"content": "\n".join(one.text for one in lines), "author": author.strip(" :")}
    return comment | ({"publication_date": [date.day]} if date and date.day else {})


def marked_comments(reading: Reading) -> list[dict[str, Any]] | None:
    """The comments; none where only their form stands; None unless the markup accounts for nearly all of them."""
    elements = [one for one in reading.tree.elements if one.last]
    records = {one.first: one for one in reversed(elements) if RECORD.search(one.names)}
    if not records:
        names = " ".join(one.names for one in elements)
        return [] if FORM.search(names) and not LIST.search(names) else None
    starts = sorted(records)
    ends = [*starts[1:], len(reading.passages)]  # a reply is nested in what it answers
    found = [_comment(reading, records[at], min(records[at].last, end)) for at, end in zip(starts, ends, strict=True)]
    comments = list(filter(None, found))
    return comments if len(comments) >= 0.9 * len(found) else None
