"""Blocks of code: their text without line numbers and buttons, and their language."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from vbspider.blocks.model import Element, Passage, Span
from vbspider.blocks.snapshot import PLACED, PREFORMATTED, UNSELECTABLE
from vbspider.labelling.markdown.structure import ancestors

GUTTER = re.compile(
    r"line-?_?(?:no|num)|gutter|numbering|blob-num|ln-num|(?<![\w-])(?:lnt?|gl)(?![\w-])", re.IGNORECASE
)
TOOL = re.compile(r"copy|clipboard|toolbar", re.IGNORECASE)
LINE = re.compile(r"(?<![a-z])line(?![a-z])|blob-code|Line\b")
NUMBERS = re.compile(r"[\d\s.:|]+")
LANGUAGE = re.compile(
    r"(?<![\w-])(?:lang(?:uage)?-|highlight-(?:source-|text-)?|brush:\s*|sourceCode |syntaxhighlighter +|src-|hljs )"
    r"(?!lang|hljs|sourceCode|notranslate|line-|nogutter)([A-Za-z][\w+#.-]{0,24})"
)
LANGUAGE_NAME = re.compile(r"[a-z][a-z0-9+#.-]{0,24}")
NO_LANGUAGE = {"default", "none", "text", "plain", "plaintext", "txt", "undefined", "auto", "nohighlight"}
NOT_A_LANGUAGE = {"wrap", "wrapper", "container", "block", "code", "copy", "pre", "content"}
MOST_AROUND = 3  # passages that a box around code may hold besides: a title, a button and line numbers


def _steps(numbers: Sequence[str]) -> set[int]:
    return {int(b) - int(a) for a, b in pairwise(numbers)}


def _counts(numbers: Sequence[str]) -> bool:
    return bool(numbers) and all(len(one) < 7 for one in numbers) and _steps(numbers) in ({1}, {2}, {5}, {10}, set())


def _furniture(passage: Passage) -> Iterator[Span]:
    text = passage.text
    numbers = []
    for span in passage.spans:
        inner = text[span.start : span.end] if span.end - span.start < len(text) else ""
        if not inner:
            continue
        if span.tag == "button" or (len(inner) < 30 and (span.flags & PLACED or TOOL.search(span.names))):
            yield span
        elif NUMBERS.fullmatch(inner):
            if span.flags & UNSELECTABLE or GUTTER.search(span.names):
                yield span
            elif text[span.start - 1 : span.start] in ("", "\n"):
                numbers.append(span)
    # Unnamed numbers count only if they open every line, and touch the code as no token of it could.
    starts = {span.start: span for span in numbers}.values()
    if (
        len(starts) == text.strip("\n").count("\n") + 1 > 2
        and _counts(re.findall(r"\d+", " ".join(text[span.start : span.end] for span in starts)))
        and any(text[span.end - 1].isdigit() and text[span.end : span.end + 1].isalpha() for span in starts)
    ):
        yield from starts


def code_text(passage: Passage) -> str:
    parts, position = [], 0
    for span in sorted(_furniture(passage)):
        parts.append(passage.text[position : span.start])
        position = max(position, span.end)
    text = "".join([*parts, passage.text[position:]]).replace("\xa0", " ").replace("\u200b", "")
    return re.sub(r"\A(?:[ \t]*\n)+", "", re.sub(r"\r\n?", "\n", text).rstrip())


def is_gutter(passage: Passage, passages: Sequence[Passage]) -> bool:
    """Whether a passage is line numbers that stand beside code. `passages` are the page's."""
    if not passage.text.lstrip()[:1].isdigit() or not _counts(numbers := re.findall(r"\d+", passage.text)):
        return False
    if not NUMBERS.fullmatch(passage.text):
        return False
    for box in islice(ancestors(passage.element), 3):
        after = passages[box.last] if box.last < len(passages) else None
        is_before_code = after and (after.flags & PREFORMATTED or LINE.search(after.element.names))
        if is_before_code and GUTTER.search(box.names) and box.length <= 8 * (box.last - box.first) * len(numbers):
            return True
    beside = passages[passage.index + 1] if passage.index + 1 < len(passages) else None
    if beside is None or not beside.flags & PREFORMATTED:
        return False
    in_one_row = (
        passage.box[2] <= beside.box[0] + 2 and passage.box[1] < beside.box[3] and beside.box[1] < passage.box[3]
    )
    is_column = len(numbers) > 1 or passage.flags & PREFORMATTED or is_line(beside)
    return bool(in_one_row and is_column and abs(len(numbers) - beside.text.count("\n") - 1) <= 1)


def is_line(passage: Passage) -> bool:
    """Whether it is one line of a block whose lines each have a box."""
    return bool(passage.flags & PREFORMATTED and "\n" not in passage.text and LINE.search(passage.element.names))


def joined_lines(lines: Sequence[Passage]) -> str:
    """An empty line has no passage, and shows as a gap."""
    parts = [code_text(lines[0])]
    for above, line in pairwise(lines):
        height = max(line.box[3] - line.box[1], 8)
        parts += [""] * min(max(round((line.box[1] - above.box[3]) / height), 0), 2) + [code_text(line)]
    return "\n".join(parts)


def _wrappers(first: Passage, count: int) -> Iterator[Element]:
    for element in islice(ancestors(first.element), 8):
        if element.last - element.first > 2 * count + MOST_AROUND or element.tag in ("body", "article", "main"):
            return
        yield element


def language(lines: Sequence[Passage]) -> str:
    first = lines[0]
    said = [
        found
        for span in first.spans[-8:]
        if span.tag in ("code", "pre", "div")
        for found in LANGUAGE.findall(span.names)
    ]
    for element in _wrappers(first, len(lines)):
        said += [value for name, value in element.attributes.items() if "lang" in name]
        said += LANGUAGE.findall(element.names)
    name = next((one for one in map(str.lower, said) if LANGUAGE_NAME.fullmatch(one) and one not in NOT_A_LANGUAGE), "")
    return "" if name in NO_LANGUAGE else name


def header_label(passage: Passage, code: Passage) -> str | None:
    """The words beside the button, if a passage is the bar with a copy button on top of this code."""
    if len(passage.text) > 80 or passage.flags & PREFORMATTED or passage.element.tag == "p":
        return None
    if not any(one.first <= passage.index for one in _wrappers(code, 1)):
        return None
    tools = [span for span in passage.spans if span.tag == "button" or TOOL.search(span.names)]
    if not tools:
        return None
    return (passage.text[: min(span.start for span in tools)] + passage.text[max(span.end for span in tools) :]).strip()
