"""A passage's words as a reader takes them: with raised, lowered and struck text apart, and formulas as TeX."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cache
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from vbspider.blocks.model import Passage, Span
from vbspider.blocks.reach import is_unreachable
from vbspider.blocks.snapshot import LOWERED, NUDGED, PREFORMATTED, RAISED, STRUCK
from vbspider.labelling.cues import named
from vbspider.labelling.looks import NO_HEADING
from vbspider.labelling.markdown import scripts
from vbspider.labelling.markdown.formulas import formula, may_hold_source, source_formulas
from vbspider.labelling.memo import once_a_page
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import HAS_CJK

EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*"}
CODE_TAGS = ("code", "kbd", "samp", "tt")
SETTING_TAGS = frozenset([*EMPHASIS, *CODE_TAGS])
NOTE_NAME = re.compile(r"foot-?note|\bfn|noteref|\bref(?:erence)?\b|\bcit(?:e|ation)|\bxref", re.IGNORECASE)
CONTEXT = 24  # characters on each side of raised text that say what it is
BRACKETED_WORDS = re.compile(r"[\[【]\D+[\]】]")
LONGEST_CONTROLS = 60  # characters of the links at the end of a heading
NEAR = 60  # passages on each side in which to look for the first footnote mark


class PieceKind(Enum):
    TEXT = auto()
    CODE = auto()
    FORMULA = auto()
    NOTE = auto()  # a footnote mark


class Piece(NamedTuple):
    """Characters that are set alike."""

    text: str
    kind: PieceKind = PieceKind.TEXT
    href: str = ""
    emphasis: str = ""  # its Markdown delimiter
    struck: bool = False

    @property
    def is_plain(self) -> bool:
        return self[1:] == PLAIN


TEXT_OF, KIND_OF, HREF_OF, EMPHASIS_OF, STRUCK_OF = map(attrgetter, Piece._fields)
GAP = Piece(" ")
PLAIN = GAP[1:]  # the setting of ordinary text


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    kind: PieceKind = PieceKind.TEXT


def _shift(span: Span, passage: Passage) -> int:
    if span.flags & NUDGED and not (passage.font and span.size < 0.9 * passage.font.size):
        return 0
    return LOWERED if span.tag == "sub" else span.flags & (RAISED | LOWERED)


def _has_notes(reading: Reading, passage: Passage) -> bool:
    return any(
        span.flags & RAISED and one.text[span.start : span.end].strip("[] ") == "1" and one.text[span.end :][:1] != "/"
        for one in reading.passages[max(passage.index - NEAR, 0) : passage.index + NEAR]
        for span in one.spans
    )


def _script(reading: Reading, passage: Passage, span: Span, related: list[Span], has_notes: Callable[[], bool]) -> Edit:
    """`related` are the spans inside this one and just around it."""
    whole, shift = passage.text, _shift(span, passage)
    before, after = whole[max(span.start - CONTEXT, 0) : span.start], whole[span.end : span.end + CONTEXT]
    text = whole[span.start : span.end]
    for inner in sorted(related, reverse=True) if len(text) <= scripts.LONGEST else ():
        if span.start < inner.start and (nested := _shift(inner, passage)):
            at = inner.start - span.start
            text = text[:at] + ("^" if nested & RAISED else "_") + text[at:]
    space, text = " " * text.startswith(" "), text.strip()
    if shift & LOWERED:
        return Edit(span.start, span.end, space + scripts.lowered(before + space, text, after))
    is_linked = any(one.href or NOTE_NAME.search(one.names) for one in related) and text not in ("®", "™", "©", ",")
    is_price = any(named("price", names) for names in (passage.element.names, *(one.names for one in related)))
    is_price = is_price and len(whole) < 40
    if len(text) <= scripts.LONGEST and not is_price:
        is_mark = is_linked and (len(text) < 5 or any(map(str.isdigit, text))) and len(text) < len(whole)
        if is_mark or scripts.is_note(before + space, text, after, has_notes):
            mark = text if scripts.BRACKETED.fullmatch(text) else f"[{text.strip('(),')}]"
            return Edit(span.start, span.end, mark, PieceKind.NOTE)
    language = (reading.language or "en").partition("-")[0]
    written = scripts.raised(before + space, text, after, language=language, is_price=is_price)
    return Edit(span.start, span.end, space + written)


def _edits(reading: Reading, passage: Passage) -> Sequence[Edit]:
    """What is written otherwise than its characters run. Of two that overlap, the earlier counts."""
    if passage in _section_controls(reading):
        return _known_edits(reading, passage)
    for span in passage.spans:
        if span.tag == "math" or _may_be_script(span) or is_unreachable(span, passage):
            return _known_edits(reading, passage)
    return _known_edits(reading, passage) if may_hold_source(passage.text) else ()


@once_a_page
def _known_edits(reading: Reading, passage: Passage) -> list[Edit]:
    return list(_find_edits(reading, passage))


def _closing_links(heading: Passage) -> tuple[int, str]:
    """Where the links that follow a heading's words begin, with their bracket, and where the first leads."""
    text, start, href = heading.text, len(heading.text), ""
    for link in sorted((span for span in heading.spans if span.href), reverse=True):
        if not link.start or any(map(str.isalnum, text[link.end : start])) or link.href.startswith("#"):
            break
        start, href = len(text[: link.start].rstrip(" [【|")), link.href
    return start, href


@once_a_page
def _section_controls(reading: Reading) -> dict[Passage, int]:
    """Where a heading's "[edit]" begins: links in brackets, or with the same words and another address each time."""
    linked = np.flatnonzero((reading.features["heading"] < NO_HEADING) & (reading.features["links"] > 0))
    starts, addresses = {}, defaultdict(set)
    for heading in (reading.passages[at] for at in linked.tolist()):
        start, href = _closing_links(heading)
        if href and start and len(heading.text) - start < LONGEST_CONTROLS:
            starts[heading] = start
            addresses[heading.text[start:].strip()].add(href)
    controls = {tail for tail, own in addresses.items() if len(own) > 1 or BRACKETED_WORDS.fullmatch(tail)}
    return {heading: start for heading, start in starts.items() if heading.text[start:].strip() in controls}


def _find_edits(reading: Reading, passage: Passage) -> Iterator[Edit]:
    text, spans = passage.text, passage.spans
    if start := _section_controls(reading).get(passage):
        yield Edit(start, len(text), "")
    for span in spans:
        if span.end - span.start < len(text) and is_unreachable(span, passage):
            yield Edit(span.start, span.end, "")
    for span in spans:
        if span.tag == "math":
            yield Edit(span.start, span.end, formula(span, text[span.start : span.end]), PieceKind.FORMULA)
    if found := list(source_formulas(passage, reading.tree.page.get("typesetter"))):
        code = {at for span in spans if span.tag in CODE_TAGS for at in range(span.start, span.end)}
        yield from (Edit(start, end, tex, PieceKind.FORMULA) for start, end, tex in found if start not in code)
    yield from _script_edits(reading, passage) if any(map(_may_be_script, spans)) else ()


def _may_be_script(span: Span) -> bool:
    return bool(span.flags & (RAISED | LOWERED)) or span.tag == "sub" or span.href.startswith("#")


def _script_edits(reading: Reading, passage: Passage) -> Iterator[Edit]:
    text, spans = passage.text, passage.spans
    has_notes = cache(lambda: _has_notes(reading, passage))
    # Spans are listed as they close, so what a span holds comes just before it, and what holds it just after.
    for at in range(len(spans) - 1, -1, -1):
        span = spans[at]
        if _shift(span, passage) and span.end - span.start < len(text):
            near = [one for one in spans[max(at - 12, 0) : at + 3] if one.end > span.start and one.start < span.end]
            related = [one for one in near if span.start - 1 <= one.start and one.end <= span.end + 1]
            yield _script(reading, passage, span, related, has_notes)
        elif span.href.startswith("#") and span.start and NOTE_NAME.search(span.names):
            mark = text[span.start : span.end]
            if re.fullmatch(r"\[?\d{1,3}\]?", mark) and text[span.start - 1] != " ":
                yield Edit(span.start, span.end, f"[{mark.strip('[]')}]", PieceKind.NOTE)


def _cut(text: str, spans: Sequence[Span], edits: Sequence[Edit], start: int, end: int) -> list[Piece]:
    marks: list[Span | Edit] = [*spans, *edits]
    cuts = sorted({start, end, *[at for one in marks for at in (one.start, one.end) if start < at < end]})
    pieces = [Piece(text[left:right]) for left, right in pairwise(cuts)]

    def covered(one: Span | Edit) -> range:
        return range(bisect_left(cuts, one.start), bisect_left(cuts, one.end, hi=len(pieces)))

    for span in reversed(spans):
        for at in covered(span):
            words, kind, href, emphasis, struck = pieces[at]
            pieces[at] = Piece(
                words,
                PieceKind.CODE if span.tag in CODE_TAGS else kind,
                span.href or href,
                emphasis if emphasis == "**" else EMPHASIS.get(span.tag, emphasis),
                struck or bool(span.flags & STRUCK),
            )
    edited: set[int] = set()
    for edit in edits:
        if (places := covered(edit)) and edited.isdisjoint(places):
            edited.update(places)
            first = pieces[places[0]]
            pieces[places[0] : places[-1] + 1] = [Piece("")] * len(places)
            if edit.kind is PieceKind.TEXT:
                pieces[places[0]] = first._replace(text=edit.text)
            else:
                pieces[places[0]] = Piece(edit.text, edit.kind, struck=first.struck)
    return pieces


def _needs_space(left: Piece, right: Piece) -> bool:
    last, first = left.text[-1], right.text[0]
    if " " in (last, first):
        return False
    if right.kind is PieceKind.NOTE:
        return left.kind is not PieceKind.NOTE and last < "\u2e80" and last not in "(["
    if left.kind is PieceKind.NOTE:
        return first.isalnum() and not HAS_CJK.match(first)
    if left.kind is PieceKind.FORMULA:
        return right.kind is PieceKind.FORMULA or first.isdigit()
    return left.struck != right.struck and (first not in ".,;:!?)" if left.struck else last != "(")


def _gap(left: Piece, right: Piece) -> Piece:
    if left.is_plain or right.is_plain:
        return GAP
    href = left.href if left.href == right.href else ""
    is_code = left.kind is right.kind is PieceKind.CODE and left.href == right.href
    emphasis = left.emphasis if left.emphasis == right.emphasis else ""
    return Piece(" ", PieceKind.CODE if is_code else PieceKind.TEXT, href, emphasis, left.struck and right.struck)


def _spaced(pieces: list[Piece]) -> list[Piece]:
    """With each space at an edge as a piece of its own, set only as both of its neighbours are."""
    spaced: list[Piece] = []
    gap = False
    for piece in pieces:
        gap = gap or piece.text.startswith(" ")
        if text := piece.text.strip():
            word = piece if text == piece.text else Piece(text, *piece[1:])
            if spaced and (gap or _needs_space(spaced[-1], word)):
                spaced.append(_gap(spaced[-1], word))
            spaced.append(word)
            gap = piece.text.endswith(" ")
    return spaced


def read_pieces(reading: Reading, passage: Passage, start: int = 0, end: int | None = None) -> list[Piece]:
    """The characters from `start` to `end`, cut where their setting changes."""
    edits = _edits(reading, passage)
    spans = [span for span in passage.spans if span.href or span.flags & STRUCK or span.tag in SETTING_TAGS]
    if not edits and not spans:
        return [Piece(passage.text[start:end].strip())]
    return _spaced(_cut(passage.text, spans, edits, start, len(passage.text) if end is None else end))


def as_text(pieces: list[Piece]) -> str:
    if not any(map(STRUCK_OF, pieces)):
        return "".join(map(TEXT_OF, pieces))
    parts = (("".join(one.text for one in run), struck) for struck, run in groupby(pieces, STRUCK_OF))
    return "".join(f"~~{text}~~" if struck else text for text, struck in parts)


def plain_text(
    reading: Reading, passage: Passage, start: int = 0, end: int | None = None, *, notes: bool = True
) -> str:
    """A passage, or a part of it, as plain text. A title has no use for footnote marks: pass `notes=False`."""
    if passage.flags & PREFORMATTED or (
        not _edits(reading, passage) and not any(span.flags & STRUCK for span in passage.spans)
    ):
        return passage.text[start:end]
    pieces = read_pieces(reading, passage, start, end)
    if not notes:
        kept = [
            one for one, after in pairwise([*pieces, Piece("")]) if after.kind is not PieceKind.NOTE or one.text != " "
        ]
        pieces = _spaced([one for one in kept if one.kind is not PieceKind.NOTE])
    return as_text(pieces)
