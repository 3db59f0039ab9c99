"""Candidates within one line: the whole of it, a part of it, or a number or a date in it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import STRUCK
from vbspider.labelling.own_fields.evidence import LONGEST_VALUE, PageEvidence
from vbspider.labelling.own_fields.lines import inline_label
from vbspider.labelling.own_fields.marks import STEM, markup, rough_shape, shape, stems, steps, wording
from vbspider.labelling.own_fields.proposal import Proposal, counted
from vbspider.labelling.text import CJK, TOKEN, name_words, squash, tokens
from vbspider.schema.fields import Kind
from vbspider.values.by_kind import find_values
from vbspider.values.wording import is_spaced_letter

SEPARATOR = re.compile(
    rf"[|｜·•;；，、：()（）\[\]【】《》“”\"。]|[:,](?!\d|//)|\s[-–—/&]\s|\.\s|(?<=[{CJK}])\s+|\s+(?=[{CJK}])"
)
EDGES = " \n\t|｜·•;；,，、:：/»›–—"
MOST_CUTS = 14  # in one line, from its start, and a few from its end
MOST_PIECES = 4  # that a part may span, unless it reaches the line's end or start
FEW_WORDS = 10  # a line this short may be cut at every word
MOST_LINES = 4  # of a text that runs on over line breaks, as an address does
MOST_FIGURES = 12
LONGEST_LINE = 2000
CONTEXT = 30  # letters on each side of a value
RANGE_LINK = re.compile(r" ?[-–—~～至到] ?\d| \w{1,3} \d")
SIGN = re.compile(rf"\d+|[{CJK}]|[^\W\d{CJK}]+|\S")


@dataclass(frozen=True)
class Cutting:
    """Where a field's values begin and end, beyond elements and punctuation. Its labelled pages show it."""

    openers: tuple[str, ...] = ()  # the words before a value
    closers: tuple[str, ...] = ()
    at_words: bool = False
    longest: int = LONGEST_VALUE
    trims: tuple[tuple[int, int], ...] = ()  # how many entries a list drops at each end, as a trail drops "Home"


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    return start + len(part) - len(part.lstrip(EDGES)), start + len(part.rstrip(EDGES))


def _cuts(passage: Passage, cutting: Cutting) -> tuple[dict[int, str], dict[int, str]]:
    """Where a value may start and where it may end, each with the reason."""
    text = passage.text[:LONGEST_LINE]
    starts: dict[int, str] = {}
    ends: dict[int, str] = {}

    def cut(end: int, start: int, reason: str) -> None:
        ends[trimmed(text, 0, end)[1]] = starts[trimmed(text, start, len(text))[0]] = reason

    if cutting.at_words and len(found := list(TOKEN.finditer(text))) <= FEW_WORDS:
        starts |= {word.start(): "word" for word in found}
        ends |= {word.end(): "word" for word in found}
    for opener in cutting.openers:
        starts |= {trimmed(text, one.end(), len(text))[0]: "opener" for one in _whole(opener).finditer(text)}
    for closer in cutting.closers:
        ends |= {trimmed(text, 0, one.start())[1]: "closer" for one in _whole(closer).finditer(text)}
    for separator in SEPARATOR.finditer(text):
        cut(*separator.span(), separator[0].strip() or "space")
    for span in passage.spans[: 4 * MOST_CUTS]:
        for edge in (span.start, span.end):
            cut(edge, edge, "element")
    first, last = trimmed(text, 0, len(text))
    starts[first] = ends[last] = "edge"
    return starts, ends


def _whole(word: str) -> re.Pattern[str]:
    letter = rf"[^\W\d{CJK}]"
    spaced = re.match(letter, word)
    return re.compile(f"(?<!{letter}){re.escape(word)}(?!{letter})" if spaced else re.escape(word), re.IGNORECASE)


def _is_balanced(text: str) -> bool:
    return all(text.count(one) == text.count(other) for one, other in ("()", "（）", "[]", "【】", "《》", "“”"))


def surroundings(passage: Passage, start: int, end: int) -> list[str]:
    """The marks of a stretch of a line: the words on both sides, and the inline elements around and before it."""
    text = passage.text
    lead, trail = text[max(start - CONTEXT, 0) : start], text[end : end + CONTEXT]
    before, after = (SIGN.findall(re.sub(r"\d+", "0", side.lower())) for side in (lead, trail))
    label = next(filter(None, reversed(re.split(r"[|｜·•;；,，。]|\d\s", lead.rstrip(EDGES)))), "")
    marks = [f"lead={' '.join(before[-1:])}", f"lead2={' '.join(before[-2:])}", f"own_label={wording(label + ':')}"]
    marks += [f"trail={' '.join(after[:1])}", f"trail2={' '.join(after[:2])}"]
    unit = "".join(re.split(r"(\W+)", trail.strip())[:3])
    marks += stems("lead", label) + stems("trail", unit) + stems("cue", f"{label} {unit}")
    marks += ["after_label"] * (0 < inline_label(passage) <= start) + ["in_label"] * (start < inline_label(passage))
    for span in passage.spans[:200]:
        covers = 2 * (min(span.end, end) - max(span.start, start)) > end - start
        if covers:
            exactly = trimmed(text, span.start, span.end) == (start, end)
            marks += [f"inside={markup(span.tag, span.names)}", f"{'exactly' if exactly else 'within'}={span.tag}"]
            marks += [f"inside:{word[:STEM]}" for word in sorted(name_words(span.tag, span.names))]
            marks += stems("cue", span.names)
            marks += ["struck"] * (span.flags & STRUCK)
            marks += [f"link:{word}" for word in tokens(re.sub(r"\d|^.*?//[^/]*", "", span.href))[:2]]
        elif start <= span.start and span.end <= end:
            marks.append(f"spans={span.tag}")
    return marks


def text_marks(evidence: PageEvidence, text: str) -> list[str]:
    """The form of a short text, and where else the page has it."""
    key, title = squash(text), evidence.tab_title
    marks = [f"shape={shape(text)[:24]}", f"rough_shape={rough_shape(text)}", f"first={rough_shape(text[0])}"]
    marks += [f"last={rough_shape(text[-1])}", *steps("letters", len(text)), *steps("words", len(tokens(text)))]
    marks += [f"has={sign}" for sign in dict.fromkeys(re.findall(r"[^\sAa字]", shape(text)))]
    marks += stems("value", text[:80]) + steps("as_line", evidence.line_counts[key])
    marks += ["in_tab_title"] * (key in title) + ["opens_tab_title"] * title.startswith(key)
    return marks + evidence.agreement(Kind.TEXT, text)


def texts_in(evidence: PageEvidence, at: int, cutting: Cutting) -> Iterator[Proposal]:
    passage = evidence.passages[at]
    text, (starts, ends) = passage.text, _cuts(passage, cutting)
    first, last = trimmed(text, 0, len(text))
    opening, closing = sorted(starts), sorted(ends)
    taught = ("opener", "closer")
    opening = [one for turn, one in enumerate(opening) if turn < MOST_CUTS or starts[one] in taught][: 2 * MOST_CUTS]
    for turn, start in enumerate(dict.fromkeys([*opening, *sorted(starts)[-3:]])):
        later = [end for end in closing if start < end <= start + cutting.longest]
        for pieces, end in enumerate(later[: 2 * MOST_CUTS] + later[2 * MOST_CUTS :][-1:], 1):
            is_edge = start == first or end == last or ends[end] in taught or cutting.at_words
            if (pieces <= MOST_PIECES or is_edge) and _is_balanced(part := text[start:end]) and squash(part):
                marks = [f"from={starts[start]}", f"to={ends[end]}", f"cut={starts[start]} {ends[end]}"]
                marks += [f"pieces={min(pieces, MOST_PIECES)}", f"part={min(turn, MOST_CUTS)}"]
                marks += surroundings(passage, start, end) + text_marks(evidence, part)
                yield Proposal(" ".join(part.split()), part, "line", counted(marks), (at,), start, end)
    yield from _joined(evidence, at, cutting)


def _joined(evidence: PageEvidence, at: int, cutting: Cutting) -> Iterator[Proposal]:
    passage, outline = evidence.passages[at], evidence.reading.outline
    stop, start = int(outline.last[outline.around[0][at]]), inline_label(passage)
    for last in range(at + 1, min(at + MOST_LINES, stop)):
        later = evidence.passages[at + 1 : last + 1]
        text = " ".join(" ".join([passage.text[start:], *(one.text for one in later)]).split()).strip(EDGES)
        if len(text) <= cutting.longest and squash(text):
            marks = ["joined", f"joined={len(later)}", f"fills_box={last + 1 == stop}", *text_marks(evidence, text)]
            marks += [f"until={wording(one.text)}" for one in evidence.passages[last + 1 : last + 2]]
            marks += ["one_element"] * (later[-1].element is passage.element)
            yield Proposal(text, text, "line", counted(marks), tuple(range(at, last + 1)))


def figure_marks(evidence: PageEvidence, kind: Kind, value: Any, text: str) -> list[str]:
    marks = [f"shape={shape(text)[:24]}", f"rough_shape={rough_shape(text)}", *evidence.agreement(kind, value)]
    return marks + (steps("amount", float(value)) if kind is not Kind.DATE else [])


def _figure_edges(text: str, start: int, end: int) -> list[str]:
    """Whether a figure is an end of a range, or a part of a word such as "A4"."""
    found = {
        "range=from": RANGE_LINK.match(text, end),
        "range=to": RANGE_LINK.fullmatch(text[max(start - 4, 0) : start + 1].lstrip("0123456789.,")),
        "in_word=end": is_spaced_letter(text[start - 1 : start]),
        "in_word=start": is_spaced_letter(text[end : end + 1]),
    }
    return [mark for mark, holds in found.items() if holds]


def figures_in(evidence: PageEvidence, at: int, kind: Kind) -> Iterator[Proposal]:
    """Numbers, amounts, dates or durations: those that the line shows, and those in its `datetime` and tooltips."""
    passage, reading = evidence.passages[at], evidence.reading
    text = passage.text[:LONGEST_LINE]
    found = find_values(kind, text, reading.now, reading.locale)[:MOST_FIGURES]
    places = sorted({one.start for one in found})
    for one in found:
        written, turn = text[one.start : one.end], places.index(one.start)
        marks = [f"read={one.way}", f"figure={turn}", f"figure={turn} of {len(places)}", f"figures={len(places)}"]
        marks += _figure_edges(text, one.start, one.end)
        marks += ["whole_line"] * (squash(written) == evidence.squashed[at])
        marks += surroundings(passage, one.start, one.end) + figure_marks(evidence, kind, one.value, written)
        yield Proposal(one.value, written, "line", counted(marks), (at,), one.start, one.end)
    for span in [span for span in passage.spans if span.hint][:MOST_FIGURES]:
        for one in find_values(kind, span.hint[: CONTEXT * 3], reading.now, reading.locale)[:1]:
            marks = ["in_attribute", *surroundings(passage, span.start, span.end)]
            marks += figure_marks(evidence, kind, one.value, span.hint)
            yield Proposal(one.value, span.hint, "line", counted(marks), (at,), span.start, span.end)
