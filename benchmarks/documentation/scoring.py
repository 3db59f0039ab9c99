"""Compares Markdown with a page's main element, word by word and in order.

Both become lists of words, which are aligned by their longest common subsequence. A heading, code block, table cell or
definition term arrives when 90% of its letters are aligned. Furniture is whatever in the Markdown is not aligned:
text from outside the main element, repeated text, and text out of order.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

import lxml.html
from lxml.etree import iterwalk
from markdown_it import MarkdownIt
from rapidfuzz.distance import LCSseq

from vbspider.labelling.text import squash, tokens

KINDS = {"pre": "code", "td": "cell", "th": "cell", "dt": "term"} | {f"h{level}": "heading" for level in range(1, 7)}
BLOCKS = {*KINDS, "p", "div", "li", "dd", "br", "tr", "section", "summary", "caption", "blockquote", "figcaption"}
UNREAD = ("script", "style", "template", "svg")
ENOUGH = 0.9
LEAST_RUN, LONGEST_GAP = 4, 5000  # in letters: shorter runs match by chance
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
MARKDOWN.validateLink = lambda url: True  # the manuals are files, and by default a link to a file stays text


class Part(NamedTuple):
    kind: str
    start: int  # in the words
    end: int


@dataclass
class Text:
    words: list[str] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)


def read_html(elements: Iterable[lxml.html.HtmlElement]) -> Text:
    text, line, starts = Text(), [], []
    for root in elements:
        for event, element in iterwalk(root, events=("start", "end", "comment")):
            if element.tag in BLOCKS or element is root:
                text.words += tokens("".join(line))
                line.clear()
            if event == "start":
                starts.append(len(text.words))
                line.append("" if element.tag in UNREAD else element.text or "")
                continue
            if event == "end" and (start := starts.pop()) < len(text.words) and element.tag in KINDS:
                text.parts.append(Part(KINDS[element.tag], start, len(text.words)))
            if element is not root:
                line.append(element.tail or "")
    return text


def read_markdown(markdown: str) -> Text:
    """What a reader of the rendered Markdown sees: no link addresses, and no names of code languages."""
    return read_html([lxml.html.fragment_fromstring(MARKDOWN.render(markdown), create_parent=True)])


def _matches(truth: list[str], found: list[str]) -> list[tuple[int, int, int]]:
    """Equal runs, as their two starts and their size. A run that fits in two places joins the run that follows it."""
    numbers: dict[str, int] = {}
    left, right = ([numbers.setdefault(word, len(numbers)) for word in side] for side in (truth, found))
    runs = [(a, b, size) for a, b, size in LCSseq.editops(left, right).as_matching_blocks()]
    for at in reversed(range(len(runs) - 2)):
        (_, b, size), (next_a, next_b, _) = runs[at : at + 2]
        if b + size == next_b and left[next_a - size : next_a] == right[b:next_b]:
            runs[at] = (next_a - size, b, size)
    return runs


def _shared_letters(truth: list[str], found: list[str]) -> tuple[list[int], list[int]]:
    """For each word of two stretches that share no word, how many of its letters they share."""
    sides = "".join(truth), "".join(found)
    marks = [bytearray(len(side)) for side in sides]
    if sides[0] == sides[1] or max(map(len, sides)) < LONGEST_GAP:
        for a, b, size in LCSseq.editops(*sides).as_matching_blocks():
            if size >= LEAST_RUN or sides[0] == sides[1]:
                marks[0][a : a + size] = marks[1][b : b + size] = b"\1" * size
    left, right = (
        [sum(shared[start:end]) for start, end in pairwise(accumulate(map(len, words), initial=0))]
        for words, shared in zip((truth, found), marks, strict=True)
    )
    return left, right


def align(truth: list[str], found: list[str]) -> tuple[list[int], list[int]]:
    """For the words of each side, how many of their letters the other side has."""
    arrived, belongs = [], []
    for a, b, size in _matches(truth, found):
        # Markup parts words where a stylesheet does, and the two sides may not agree on that.
        left, right = _shared_letters(truth[len(arrived) : a], found[len(belongs) : b])
        same = list(map(len, truth[a : a + size]))
        arrived += left + same
        belongs += right + same
    return arrived, belongs


def without_title(truth: Text, found: Text, title: str) -> Text:
    """Both tools give the title apart from the text. The heading that it repeats has arrived, and needs no partner."""

    def titles(text: Text) -> list[Part]:
        headings = (part for part in text.parts if part.kind == "heading")
        return [part for part in headings if "".join(text.words[part.start : part.end]) == squash(title)]

    words = truth.words.copy()
    if len(wanted := titles(truth)) > len(titles(found)):
        words[wanted[0].start : wanted[0].end] = [""] * (wanted[0].end - wanted[0].start)
    return Text(words, truth.parts)


def lost_parts(truth: Text, arrived: list[int]) -> list[Part]:
    return [
        part
        for part in truth.parts
        if sum(arrived[part.start : part.end]) < ENOUGH * sum(map(len, truth.words[part.start : part.end]))
    ]


def score(truth: Text, markdown: str, title: str = "") -> Counter[str]:
    """Counts that add up over pages: each kind of part and "KIND lost", and letters of text and of furniture."""
    found = read_markdown(markdown)
    truth = without_title(truth, found, title)
    arrived, belongs = align(truth.words, found.words)
    counts = Counter(part.kind for part in truth.parts)
    counts.update(f"{part.kind} lost" for part in lost_parts(truth, arrived))
    counts["text"], counts["written"] = sum(map(len, truth.words)), sum(map(len, found.words))
    counts["text lost"] = counts["text"] - sum(arrived)
    counts["furniture"] = counts["written"] - sum(belongs)
    counts["pages"] = 1
    return counts
