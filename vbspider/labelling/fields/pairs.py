"""The names and values that a page sets in pairs: table rows, terms, boxes with a label, and "Name: value" lines."""

from __future__ import annotations

import re
from collections import Counter
from itertools import groupby, takewhile
from typing import NamedTuple

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import INVISIBLE
from vbspider.labelling.cards import find_cards
from vbspider.labelling.markdown import plain_text
from vbspider.labelling.reading import Reading

LONGEST_NAME, LONGEST_VALUE = 80, 700
MOST_LINES = 14  # of one value
MOST_PAIRS = 1000
COLONS = (":", "：", " -")
INLINE = re.compile(r"[-•*·\s]*([^:：。!?]{1,50}?)\s*(?:：|:(?!//|(?<=\d:)\d))\s*(?=\S)")
DASHED = re.compile(r"([^-–:：。!?.,]{2,35}) [-–] (?=\S)")
MEASURE = re.compile(
    r"\d ?(?:[cmk]?m|[km]?g|m?l|in|inch\w*|oz|lbs?|[gtm]b|[kmg]?hz|k?w|v|mah|[\"”″°%×]|x ?\d|[克米升寸页])(?![a-z])"
)
MEASURED = re.compile(r"([^\W\d][^\d:：,.]{1,28}) (?=\d.{1,40}$)")  # as in "Waist width 65 mm"
NEXT_IN_LINE = re.compile(r"[\s;；]+(?=[^\W\d]{2,6}：)")  # Chinese shops set several pairs in one line
WORDS = re.compile(r"[^\W\d_]")


class Pair(NamedTuple):
    first: int  # it holds the passages `first` to `last` - 1
    last: int
    name: str
    value: str
    form: str  # "cells", "columns" (three cells), "term", "box", "colon", "dash", "measure", "span" or "lines"


def _opens_in_bold(passage: Passage) -> bool:
    """Whether bold words are followed by plain ones. Such lines differ in their main font, so they are not peers."""
    ends = [span.end for span in passage.spans if not span.start and span.tag in ("b", "strong")]
    return bool(ends) and min(ends) < len(passage.text.rstrip(" :："))


class PairReader:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._outline, self._passages = reading, reading.outline, reading.passages
        self._peers: list[int] = reading.peers.tolist()
        self._peer_count = Counter(self._peers)
        self._first: list[int] = reading.outline.first.tolist()
        self._last: list[int] = reading.outline.last.tolist()
        self._around: list[int] = reading.outline.around[0].tolist()

    def _is_name(self, at: int) -> bool:
        text = self._passages[at].text
        return len(text) <= LONGEST_NAME and bool(WORDS.search(text)) and not text.endswith(("。", "!", "?"))

    def _pair(self, at: int, start: int, end: int, form: str) -> list[Pair]:
        """The passage `at` as the name of those from `start` to `end`."""
        lines = self._passages[start:end]
        lines = [one for one in lines if not one.flags & INVISIBLE] or lines
        lines = [one for one in lines if self._reading.features["button_share"][one.index] < 0.9] or lines
        if not lines or sum(len(one.text) for one in lines) > LONGEST_VALUE or not self._is_name(at):
            return []
        if len(lines) > 2 and sum(bool(self._in_line(one.index)) for one in lines) > 2:  # it heads a list of pairs
            return []
        name = plain_text(self._reading, self._passages[at]).strip(" :：-?")
        texts = dict.fromkeys(plain_text(self._reading, one).strip(", ") for one in lines)
        value = ", ".join(text for text in texts if text and text != name).lstrip(":： ")
        return [Pair(at, end, name, value, form)] if name and value else []

    def _cells(self, at: int) -> list[Pair]:
        """A table's row of two cells, or of several such pairs side by side."""
        outline = self._outline
        starting = takewhile(lambda group: self._first[group] == at, outline.outwards(at))
        row = next((group for group in starting if "<tr" in outline.names[group]), None)
        if row is None or not 1 < self._last[row] - at <= MOST_LINES + 2:
            return []

        def cell_of(index: int) -> int:
            return [row, *takewhile(lambda group: group != row, outline.outwards(index))][-1]

        cells = [list(own) for _, own in groupby(range(at, self._last[row]), cell_of)]
        tags = [self._outline.outermost[cell_of(cell[0])].tag for cell in cells]
        if len(cells) < 2 or len(cells[0]) > 3 or set(tags) == {"th"}:
            return []
        if len(cells) == 2 and all(self._in_line(cell[0]) for cell in cells):
            return []
        settings = [(self._peers[cell[0]], self._passages[cell[0]].text.endswith(COLONS)) for cell in cells]
        if (
            len(cells) % 2 == 0
            and len(set(settings[::2])) == 1
            and (len(cells) == 2 or settings[0] not in settings[1::2])
        ):
            halves = zip(cells[::2], cells[1::2], strict=True)
            return [one for name, own in halves for one in self._pair(name[0], own[0], own[-1] + 1, "cells")]
        if len(cells) != 3:
            return []
        name = tags[1] == "th"  # after a number or a tooltip
        return self._pair(cells[name][0], cells[name + 1][0], self._last[row], "columns")

    def _in_line(self, at: int) -> list[Pair]:
        passage = self._passages[at]
        has_colon = ":" in passage.text or "：" in passage.text
        if not has_colon or len(passage.text) > LONGEST_VALUE or not INLINE.match(passage.text):
            return []
        pairs = []
        for text in NEXT_IN_LINE.split(plain_text(self._reading, passage)):
            if (found := INLINE.match(text)) and WORDS.search(found[1]) and found[1].count(" ") < 7:
                pairs.append(Pair(at, at + 1, found[1].strip("【】"), text[found.end() :], "colon"))
        return pairs

    def _in_spans(self, passage: Passage) -> list[Pair]:
        """One of several like lines, whose name or value has an element of its own."""
        at, text = passage.index, passage.text
        if (self._peer_count[self._peers[at]] < 2 and not _opens_in_bold(passage)) or len(text) > 200:
            return []
        if found := DASHED.match(text):
            return [Pair(at, at + 1, found[1], text[found.end() :], "dash")]
        if (found := MEASURED.match(text)) and found[1].count(" ") < 3 and MEASURE.search(text.lower(), found.end()):
            return [Pair(at, at + 1, found[1], text[found.end() :], "measure")]
        inner = [span for span in passage.spans if span.end - span.start < len(text) and span.tag not in ("sup", "sub")]
        opening = [span.end for span in inner if not span.start and not span.href]
        cut = max(opening, default=0) or min((span.start for span in inner if span.end == len(text)), default=0)
        name, value = text[:cut].strip(), text[cut:].strip()
        is_pair = 1 < len(name) <= 40 and value and WORDS.search(name) and value[0] not in ",.;)"
        return [Pair(at, at + 1, name, value, "span")] if is_pair else []

    def _starts_pair(self, at: int) -> bool:
        """Whether a passage opens a pair of its own, so that what stands above it is a heading."""
        group, passage = self._around[at], self._passages[at]
        boxed = self._first[group] == at and self._last[group] - at <= 4 and self._peers[at] != self._peers[at + 1]
        return boxed or passage.element.tag in ("dt", "th") or passage.text.endswith(COLONS) or bool(self._in_line(at))

    def _is_grid_row(self, at: int) -> bool:
        """Whether just these two passages stand side by side, in a box of several such rows."""
        group, (one, other, *rest) = self._around[at], self._passages[at : at + 3]
        if one.element.tag == "li" or self._last[group] - self._first[group] < 4:
            return False
        is_last = at + 2 == self._last[group] or rest[0].box[1] > one.box[1]
        return one.box[1] == other.box[1] and 0 < one.box[2] <= other.box[0] and is_last

    def _over_lines(self, at: int) -> list[Pair]:
        """A name in a passage of its own, and the passages after it."""
        passages, peers, group = self._passages, self._peers, self._around[at]
        stop = min(self._last[group], at + MOST_LINES + 2)
        if stop - at < 2 or not self._is_name(at) or self._reading.features["link_share"][at] > 0.9:
            return []
        has_colon = passages[at].text.endswith(COLONS)
        if "<dt" in self._reading.bags["own"][at]:
            end = next((end for end in range(at + 1, stop) if "<dt" in self._reading.bags["own"][end]), stop)
            return self._pair(at, at + 1, end, "term")
        is_whole_box = self._first[group] == at and self._last[group] - at == 2
        if is_whole_box:
            repeated = self._peer_count[peers[at]] > 2 + (peers[at] == peers[at + 1])
            is_list = peers[at] == peers[at + 1] and passages[at].element.tag == "li"
            return self._pair(at, at + 1, at + 2, "box") if has_colon or (repeated and not is_list) else []
        if self._starts_pair(at + 1):
            return []
        if peers[at] == peers[at + 1]:
            return self._pair(at, at + 1, at + 2, "lines") if has_colon or self._is_grid_row(at) else []
        end = next((end for end in range(at + 2, stop) if peers[end] == peers[at] or self._starts_pair(end)), stop)
        if end - at > MOST_LINES + 1 or not (has_colon or self._peer_count[peers[at]] > 1):
            return []
        if self._first[group] == at and end == self._last[group]:
            return self._pair(at, at + 1, end, "box")
        alternates = (end < stop and peers[end] == peers[at]) or (at > 1 and peers[at - 2] == peers[at])
        return self._pair(at, at + 1, end, "lines") if has_colon or (alternates and end - at < 5) else []

    def read(self) -> list[Pair]:
        features, pairs, at = self._reading.features, list[Pair](), 0
        skipped = (find_cards(self._reading).holds | (features["in_footer"] > 0)).tolist()
        while at < len(skipped) and len(pairs) < MOST_PAIRS:
            found = []
            if not skipped[at] and at != self._reading.headline:
                found = (self._cells(at) if features["in_table"][at] else []) or self._in_line(at)
                if not found and not _opens_in_bold(self._passages[at]):
                    found = self._over_lines(at)
                found = found or self._in_spans(self._passages[at])
            pairs += found
            at = found[-1].last if found else at + 1
        return pairs
