"""Chosen passages as plain text and as Markdown. Page text is escaped, so it never turns into markup."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from vbspider.blocks.model import Element, Passage
from vbspider.blocks.snapshot import AFTER_BREAK, PREFORMATTED
from vbspider.labelling.reading import Reading

SPECIAL = re.compile(r"[\\`*\[\]<|~_&](?<!&(?!#?\w+;))(?<!\w_(?=\w))")  # "snake_case" and "A & B" are safe
LEADING = re.compile(r"(?:#{1,6}(?= )|>|[-+](?= )|[-=]+$)|\d+(?=[.)] )")
MARKS = {"b": "**", "strong": "**", "i": "*", "em": "*"}
MOST_IN_CELL = 4  # a cell with more passages lays out the page, and holds no datum


class Setting(NamedTuple):
    """The structure around a passage."""

    heading: int = 0
    quotes: int = 0
    items: tuple[Element, ...] = ()
    cell: Element | None = None


def _escape(text: str) -> str:
    return SPECIAL.sub(lambda found: "\\" + found[0], text)


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _inline(passage: Passage, address: Callable[[str], str | None], marks: bool = True) -> str:
    """Links and code first, then the emphasis between them: spans are not nested."""
    text, parts, position = passage.text, [], 0
    spans = [span for span in passage.spans if span.href or span.tag == "code" or (marks and span.tag in MARKS)]
    links = [span.start for span in spans if span.href]
    for span in sorted(spans, key=lambda span: (span.start, not span.href, -span.end)):
        inner = text[span.start : span.end].strip()
        if (
            span.start < position
            or not inner
            or (span.tag in MARKS and any(span.start <= at < span.end for at in links))
        ):
            continue
        start = text.index(inner, span.start)
        if span.href:
            url = None if span.href.startswith("#") else address(span.href)
            written = (
                f"[{_escape(inner)}]({re.sub(r'[ ()<>]', lambda found: f'%{ord(found[0]):X}', url)})"
                if url
                else _escape(inner)
            )
        elif span.tag == "code":
            fence, pad = _fence(inner, 1), " " * ("`" in inner)
            written = fence + pad + inner + pad + fence
        else:
            written = MARKS[span.tag] + _escape(inner) + MARKS[span.tag]
        before = _escape(text[position:start])
        parts += [before[:-1] + "\\!" if before.endswith("!") and span.href else before, written]
        position = start + len(inner)
    line = "".join(parts) + _escape(text[position:])
    if leading := LEADING.match(line):
        at = leading.end() if line[0].isdigit() else 0
        line = f"{line[:at]}\\{line[at:]}"
    return line


def _settings(passages: Sequence[Passage]) -> list[Setting]:
    """What holds all of a long text is the page's layout, not the text's structure."""
    first, last = passages[0].index, passages[-1].index
    known: dict[Element, Setting] = {}
    settings = []
    for passage in passages:
        chain, element = [], passage.element
        while element not in known and element.parent and not (element.first <= first and last < element.last):
            chain.append(element)
            element = element.parent
        setting = known.get(element, Setting())
        for element in reversed(chain):
            if element.tag == "li":
                setting = setting._replace(items=(*setting.items, element))
            elif element.tag == "blockquote":
                setting = setting._replace(quotes=setting.quotes + 1)
            elif element.tag in ("td", "th"):
                setting = setting._replace(cell=element if element.last - element.first <= MOST_IN_CELL else None)
            elif re.fullmatch("h[1-6]", element.tag):
                setting = setting._replace(heading=int(element.tag[1]))
            known[element] = setting
        settings.append(setting)
    return settings


def _table_of(cell: Element | None) -> Element | None:
    while cell and cell.tag != "table":
        cell = cell.parent
    return cell


def _table(
    reading: Reading, cells: list[tuple[Passage, Setting]], columns: dict[Element, list[Element]]
) -> tuple[str, str]:
    filled: dict[Element, list[Passage]] = defaultdict(list)
    for passage, setting in cells:
        if setting.cell:
            filled[setting.cell].append(passage)
    rows = [columns[row] for row in dict.fromkeys(cell.parent for cell in filled) if row]
    width = max(map(len, rows))
    plain = ["\t".join(" ".join(one.text for one in filled[cell]) for cell in row).rstrip() for row in rows]
    marked = [
        [" ".join(_inline(one, reading.address).replace("\n", " ") for one in filled[cell]) for cell in row]
        for row in rows
    ]
    marked.insert(1, ["---"] * width)
    return "\n".join(plain), "\n".join("| " + " | ".join(row + [""] * (width - len(row))) + " |" for row in marked)


def _lines(
    reading: Reading, run: list[tuple[Passage, Setting]], begun: set[Element], numbers: Counter[Element | None]
) -> Iterator[tuple[str, str, bool]]:
    """Each passage as text and as Markdown, and whether it follows the one before without a blank line."""
    previous = Setting()
    for passage, setting in run:
        if passage.flags & PREFORMATTED:
            text = passage.text.strip("\n")
            marked = f"{_fence(text, 3)}\n{text}\n{_fence(text, 3)}"
        else:
            text, marked = (
                passage.text,
                "#" * setting.heading
                + " " * bool(setting.heading)
                + _inline(passage, reading.address, not setting.heading),
            )
        lead, indent, opens = "", "", False
        for item in setting.items:
            ordered = item.parent is not None and item.parent.tag == "ol"
            if item not in begun:
                numbers[item.parent] += 1
            bullet = f"{numbers[item.parent]}. " if ordered else "- "
            opens = item not in begun
            lead, indent = lead + (bullet if opens else " " * len(bullet)), indent + " " * len(bullet)
            begun.add(item)
        quote = "> " * setting.quotes
        same_list = opens and bool(previous.items) and previous.items[0].parent is setting.items[0].parent
        yield (
            text,
            quote + lead + marked.replace("\n", "\n" + quote + indent),
            same_list or bool(passage.flags & AFTER_BREAK and len(text) < 100),
        )
        previous = setting


def write(reading: Reading, passages: Sequence[Passage]) -> tuple[str, str]:
    """The text, a line to each paragraph, list item or table row; and the Markdown."""
    if not passages:
        return "", ""
    pairs = list(zip(passages, _settings(passages), strict=True))
    columns: dict[Element, list[Element]] = defaultdict(list)
    for element in reading.tree.elements if any(setting.cell for _, setting in pairs) else ():
        if element.tag in ("td", "th") and element.parent:
            columns[element.parent].append(element)
    plain, marked = [], []
    begun: set[Element] = set()
    numbers = Counter[Element | None]()
    for table, group in groupby(pairs, key=lambda pair: _table_of(pair[1].cell)):
        run = list(group)
        cells = {setting.cell for _, setting in run if setting.cell}
        is_data = (
            table
            and len(cells) > len({cell.parent for cell in cells})
            and not any(one.flags & PREFORMATTED for one, _ in run)
        )
        for text, line, tight in (
            [(*_table(reading, run, columns), False)] if is_data else _lines(reading, run, begun, numbers)
        ):
            plain.append(text)
            marked += ["\n" if tight else "\n\n", line]
    return "\n".join(plain), "".join(marked[1:])
