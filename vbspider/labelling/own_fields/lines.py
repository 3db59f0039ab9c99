"""The marks of each line of a page: its markup, looks, place, wording, and the labels that stand near it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from vbspider.blocks.model import Element, Passage
from vbspider.labelling.own_fields.marks import DIGITS, STEM, markup, rough_shape, signature, stems, steps, wording
from vbspider.labelling.reading import Reading

LONGEST_LABEL = 45  # in letters
SHORT_LINE = 25  # the words of such a line with a number are its label or its unit
LONGEST_HEADING = 90
WIDEST_TABLE = 16  # columns
ANCESTORS = 7
MOST_SPANS = 8
INLINE_LABEL = re.compile(rf"[^:：]{{1,{LONGEST_LABEL}}}(?:：|:(?!\d\d|//))")
FLAGS = ("hidden", "transparent", "clipped", "fixed", "after_break", "ends_sentence", "in_region", "in_li", "in_table",
         "in_nav", "in_aside", "in_footer", "in_header", "in_form", "in_article", "in_main")  # fmt: skip
SHARES = ("link_share", "bold_share", "digit_share", "button_share", "position", "font_ratio", "left", "width")
AMOUNTS = ("size", "repeats", "peers", "up1_passages", "up2_passages")
AS_LABEL = 7  # the heading level of a line that only looks like one


def inline_label(passage: Passage) -> int:
    """Where the label that opens a line ends, as in "Salary: 50k"; 0 if there is none."""
    text = passage.text
    if found := INLINE_LABEL.match(text):
        return found.end() if text[found.end() :].strip() else 0
    opening = (span.end for span in passage.spans if not span.start and span.tag in ("b", "strong", "label"))
    return next((end for end in opening if end <= LONGEST_LABEL and text[end:].strip()), 0)


def heading_levels(reading: Reading) -> list[int]:
    """For each line its level as a heading, or 0."""
    features, levels = reading.features, []
    bold = (features["bold_share"] > 0.9) | (features["font_weight"] >= 600) | (features["font_ratio"] > 1.15)
    for passage, level, is_bold in zip(reading.passages, features["heading"].tolist(), bold.tolist(), strict=True):
        text = passage.text
        looks_so = (is_bold or text.endswith((":", "："))) and len(text) < LONGEST_LABEL and not text[0].isdigit()
        levels.append(0 if len(text) > LONGEST_HEADING else int(level) if level < AS_LABEL else AS_LABEL * looks_so)
    return levels


def _ancestors(element: Element | None) -> Iterator[Element]:
    for _ in range(ANCESTORS):
        if not element or element.tag in ("body", "html"):
            return
        yield element
        element = element.parent


def place(passage: Passage) -> str:
    return f"{signature(passage.element.parent)}>{signature(passage.element)}"


def _markup(element: Element) -> list[str]:
    chain = list(_ancestors(element))
    signatures = list(map(signature, chain))
    return [
        f"tag={element.tag}",
        "tags=" + "<".join(one.tag for one in chain[:2]),
        "nesting=" + "<".join(one.tag for one in chain),
        f"element={signature(element)}",
        "place=" + "<".join(signatures[:2]),
        "path=" + "<".join(signatures[:4]),
        *(f"in={one}" for one in dict.fromkeys(signatures[1:]) if "." in one),
    ]


def _column_heads(reading: Reading) -> list[int]:
    """For a line in a row like the one before it: the line in the same column of the first such row. Else -1."""
    outline, heads = reading.outline, [-1] * len(reading.passages)
    rows = outline.around[0].tolist()
    widths, parents = (outline.last - outline.first).tolist(), outline.parent.tolist()
    for at, row in enumerate(rows):
        above = at - widths[row]
        if above >= 0 and widths[row] <= WIDEST_TABLE and widths[other := rows[above]] == widths[row]:
            is_row = outline.outermost[row].tag in ("tr", "tbody") or parents[other] == parents[row]
            if is_row and abs(reading.passages[above].box[0] - reading.passages[at].box[0]) < 30:
                heads[at] = heads[above] if heads[above] >= 0 else above
    return heads


def _labels(reading: Reading, levels: list[int]) -> Iterator[list[str]]:
    """A label opens the line, or stands before it, above it or as a heading over it. A unit may follow it."""
    passages, rows = reading.passages, reading.outline.around[0].tolist()
    texts = [passage.text for passage in passages]
    said = [*map(wording, texts), "", ""]
    telling = [at for at, text in enumerate(said) if text]  # not bullets and other lone signs
    headings: list[int] = []
    turn = 0
    for at, head in enumerate(_column_heads(reading)):
        while turn < len(telling) and telling[turn] < at:
            turn += 1
        earlier, before = [-1, -1, *telling[max(turn - 2, 0) : turn]][-2:]
        after = next((one for one in telling[turn : turn + 2] if one > at), -1)
        marks = [f"before={said[before]}", f"earlier={said[earlier]}", f"after={said[after]}"]
        marks += stems("cue", texts[at]) if len(texts[at]) <= SHORT_LINE and DIGITS.search(texts[at]) else []
        if end := inline_label(passages[at]):
            marks += [f"label={wording(texts[at][:end])}", *stems("cue", texts[at][:end])]
        elif before >= 0 and len(texts[before]) <= LONGEST_LABEL and not inline_label(passages[before]):
            together = rows[before] == rows[at] or levels[before]
            marks += [f"label={said[before]}", *stems("cue" if together else "before", texts[before])]
        if after >= 0 and len(texts[after]) <= LONGEST_LABEL:
            marks += stems("beside" if rows[after] == rows[at] else "after", texts[after])
            marks += stems("cue", texts[after]) if rows[after] == rows[at] and texts[at].isdigit() else []
        if head >= 0 and len(texts[head]) <= LONGEST_LABEL:
            marks += [f"column={said[head]}", *stems("column", texts[head])]
        for name, heading in zip(("heading", "section"), reversed(headings), strict=False):
            marks += [f"{name}={said[heading]}", *stems("heading", texts[heading])]
        if headings:
            marks += steps("under_heading", at - headings[-1])
        if levels[at]:
            headings = [*(one for one in headings if levels[one] < levels[at]), at]
            marks.append(f"level={levels[at]}")
        yield marks


def _looks(reading: Reading) -> list[list[str]]:
    features, count = reading.features, len(reading.passages)
    rows: list[list[str]] = [["any"] for _ in range(count)]
    for name in FLAGS:
        for at in np.flatnonzero(features[name] > 0).tolist():
            rows[at].append(f"is={name}")
    shares = {name: features[name] for name in SHARES}
    shares |= {"main_text": reading.per_passage("main"), "title": reading.per_passage("title")}
    for name, column in shares.items():
        for row, step in zip(rows, np.nan_to_num(column * 4, nan=-1).round().astype(int).tolist(), strict=True):
            row.append(f"{name}={step}")
    amounts = {name: features[name] for name in AMOUNTS}
    amounts["from_headline"] = np.arange(count, dtype=float) - reading.headline
    for name, column in amounts.items():
        marks = {amount: steps(name, amount) for amount in set(column.tolist())}
        for row, amount in zip(rows, column.tolist(), strict=True):
            row += marks[amount]
    return rows


def line_marks(reading: Reading, levels: list[int]) -> list[list[str]]:
    outline, bags, rows = reading.outline, reading.bags, _looks(reading)
    of_element: dict[int, list[str]] = {}
    turns = Counter[str]()
    for passage, marks, labels in zip(reading.passages, rows, _labels(reading, levels), strict=True):
        at, element, text = passage.index, passage.element, passage.text
        if element.index not in of_element:
            of_element[element.index] = _markup(element)
        group, where = outline.around[0][at], place(passage)
        turns[where] += 1
        marks += of_element[element.index] + labels
        marks += [f"{bag}:{word}" for bag in ("own", "near", "far") for word in bags[bag][at]]
        marks += [f"text:{word[: STEM + 1]}" for word in bags["text"][at]]
        marks += [f"cue:{word[:STEM]}" for word in bags["own"][at] if word[0].isalpha()]
        marks += [f"holds={markup(span.tag, span.names)}" for span in passage.spans[:MOST_SPANS]]
        marks += [f"font={passage.font and tuple(passage.font[:4])}", f"says={wording(text)}"]
        marks += [f"form={rough_shape(text)}", f"opens={rough_shape(text[:8])[:2]}", f"ends={rough_shape(text[-1])}"]
        marks += [f"turn={where}#{at - outline.first[group]}", f"nth={where}#{turns[where]}"]
        marks[:] = sorted(set(marks))  # sums then come out the same in every process
    return rows
