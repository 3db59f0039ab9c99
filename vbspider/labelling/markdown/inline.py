"""The pieces of a passage as one line of Markdown, which a CommonMark parser reads back as the same text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import groupby
from urllib.parse import quote

from vbspider.labelling.markdown.notation import (
    EMPHASIS_OF,
    GAP,
    HREF_OF,
    KIND_OF,
    STRUCK_OF,
    TEXT_OF,
    Piece,
    PieceKind,
)

SPECIAL = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")  # "snake_case" and "A & B" are safe
MAY_BE_SPECIAL = re.compile(r"[\\`*\[\]<|~&_]")  # found ten times as fast, and most text has none
LEADING = re.compile(r"#{1,6}(?= |$)|>|[-+:](?= |$)|[-=: ]+$|[0-9]+(?=[.)](?: |$))")
UNSAFE_IN_ADDRESS = re.compile(r"[\s()<>\\|`$\x00-\x1f\x7f]|&(?=#?\w+;)")


def escape(text: str, *, dollars: bool = True) -> str:
    escaped = SPECIAL.sub(r"\\\g<0>", text) if MAY_BE_SPECIAL.search(text) else text
    return escaped.replace("$", "\\$") if dollars else escaped


def fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code_span(text: str) -> str:
    ticks, pad = fence(text, 1), " " * ("`" in text)
    return ticks + pad + text + pad + ticks


def link(label: str, url: str) -> str:
    """
    >>> link("plan", "https://a.example/plan (new)")
    '[plan](https://a.example/plan%20%28new%29)'
    """
    safe = UNSAFE_IN_ADDRESS.sub(lambda found: "&amp;" if found[0] == "&" else quote(found[0]), url)
    return f"[{label}]({safe})"


def _is_mark(char: str) -> bool:
    return unicodedata.category(char)[0] in "PS"


def _edge(piece: Piece, at: int) -> str:
    """The first or last character of a piece as it is written."""
    return piece.text[at] if piece.kind is PieceKind.TEXT and not piece.href else "["


def _flanks(inside: str, outside: str) -> bool:
    """Whether a delimiter between these characters counts as one."""
    is_open = outside == " " or (_is_mark(outside) and (outside.isascii() or unicodedata.category(outside)[0] == "P"))
    return not inside.isspace() and (is_open or not _is_mark(inside))


def _emphasised(pieces: list[Piece]) -> list[Piece]:
    """With emphasis only where Markdown can mark it: around whole links, and between fitting characters."""
    whole: list[Piece] = []
    for href, group in groupby(pieces, HREF_OF):
        run = list(group)
        is_mixed = href and len({one.emphasis for one in run}) > 1
        whole += [one._replace(emphasis="") for one in run] if is_mixed else run
    runs = [list(group) for _, group in groupby(whole, EMPHASIS_OF)]
    kept: list[Piece] = []
    for run, following in zip(runs, [*runs[1:], [GAP]], strict=True):
        before, after = _edge(kept[-1], -1) if kept else " ", _edge(following[0], 0)
        last, rest = run[-1], []
        if last.emphasis and not _flanks(_edge(last, -1), after) and _edge(last, -1) != "[" and len(last.text) > 1:
            # "**注意：**请" is no emphasis, and "**注意**：请" is.
            run[-1], rest, after = last._replace(text=last.text[:-1]), [Piece(last.text[-1])], last.text[-1]
        touches = bool(kept and kept[-1].emphasis)
        fits = not touches and _flanks(_edge(run[0], 0), before) and _flanks(_edge(run[-1], -1), after)
        kept += (run if fits or not last.emphasis else [one._replace(emphasis="") for one in run]) + rest
    return kept


def _words(pieces: Iterable[Piece], dollars: bool, in_cell: bool) -> str:
    written = ""
    for kind, group in groupby(pieces, KIND_OF):
        text = "".join(map(TEXT_OF, group))
        if kind is PieceKind.TEXT:
            text = escape(text, dollars=dollars)
            written += "\\" * (written.endswith("]") and text[0] in "(:") + text
        elif kind is PieceKind.NOTE and re.fullmatch(r"(?:\[[\w ,–-]+\])+", text) and "_" not in text:
            written += text
        elif kind is PieceKind.NOTE:
            written += escape(text)
        else:
            text = code_span(text) if kind is PieceKind.CODE else text
            written += text.replace("|", "\\|") if in_cell else text
    return written


def _links(pieces: Iterable[Piece], dollars: bool, in_cell: bool) -> str:
    parts = [""]
    for url, group in groupby(pieces, HREF_OF):
        text = _words(group, dollars, in_cell)
        if url and parts[-1].endswith("!"):
            parts[-1] = parts[-1][:-1] + "\\!"
        parts.append(link(text, url) if url else text)
    return "".join(parts)


def _resolved(piece: Piece, address: Callable[[str], str | None], keeps_emphasis: bool) -> Piece:
    text, kind, href, emphasis, struck = piece
    url = href and not href.startswith("#") and address(href)
    return Piece(text, kind, url or "", emphasis if keeps_emphasis else "", struck)


def as_markdown(
    pieces: list[Piece], address: Callable[[str], str | None], *, emphasis: bool = True, in_cell: bool = False
) -> str:
    text = "".join(map(TEXT_OF, pieces))
    # A lone "$5" can neither open nor close a formula.
    dollars = "$" in text and (text.count("$") > 1 or not re.search(r"\$\d", text))
    if len(pieces) == 1 and pieces[0].is_plain:
        return escape(text, dollars=dollars)
    pieces = [_resolved(one, address, emphasis) if one.href or not emphasis else one for one in pieces if one.text]
    if not any(map(EMPHASIS_OF, pieces)) and not any(map(STRUCK_OF, pieces)):
        return _links(pieces, dollars, in_cell)
    parts = []
    for struck, group in groupby(pieces, STRUCK_OF):
        run = list(group)
        run = _emphasised(run) if any(map(EMPHASIS_OF, run)) else run
        inner = "".join([mark + _links(same, dollars, in_cell) + mark for mark, same in groupby(run, EMPHASIS_OF)])
        parts.append(f"~~{inner}~~" if struck else inner)
    return "".join(parts)


def as_paragraph(line: str) -> str:
    """Keep the start of a line from opening a heading, a list, a quote or a rule."""
    if leading := LEADING.match(line):
        at = leading.end() if line[0].isdigit() else 0
        return f"{line[:at]}\\{line[at:]}"
    return line
