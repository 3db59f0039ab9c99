"""Bounds what a parser makes of formatting tags that are left open, as in `<p><font color=red>One<p>Two`.

HTML has each of them copied into every later paragraph, so 5,000 of each make 25 million elements. Only three that are
alike are ever copied. So the costliest lose their attributes, and then are alike.
"""

from __future__ import annotations

import re
from collections import defaultdict

FORMATTING = re.compile(
    r"""<(/?)(b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s>])((?:[^<>"']++|"[^<>"]*+"|'[^<>']*+')*+)>""",
    re.IGNORECASE | re.ASCII,
)
COPIES_PER_TAG, FEW_COPIES = 8, 5000  # that a page may have for each of its tags, and in any case
ELEMENT_CHARACTERS = 200  # of attributes, which cost as much to copy as an element


def bound_reopening(html: str) -> str:
    """
    >>> page = bound_reopening("".join(f"<p><b id={number}>Line" for number in range(1000)))
    >>> page[:20], page[-17:]
    ('<p><b>Line<p><b>Line', '<p><b id=999>Line')
    """
    tags = html.count("<")
    starts: list[tuple[re.Match[str], int]] = []  # each start tag, with the number of tags before it
    ends: dict[int, int] = {}  # by the index in `starts`: the number of tags before its end
    opened: dict[str, list[int]] = defaultdict(list)
    latest: dict[str, int] = {}
    at = passed = 0
    for tag in FORMATTING.finditer(html):
        at, passed = tag.start(), passed + html.count("<", at, tag.start())
        stack = opened[tag[2].lower()]
        if not tag[1]:
            ends.setdefault(latest.get(tag[0], -1), passed)  # this one takes the place of the last that is alike
            latest[tag[0]] = len(starts)
            stack.append(len(starts))
            starts.append((tag, passed))
        elif stack:
            ends.setdefault(stack.pop(), passed)
    copies = defaultdict[str, float](float)
    for index, (tag, before) in enumerate(starts):
        copies[tag[0]] += (ends.get(index, tags) - before) * (1 + len(tag[3]) / ELEMENT_CHARACTERS)
    excess, bared = sum(copies.values()) - FEW_COPIES - COPIES_PER_TAG * tags, set()
    for written in sorted(copies, key=copies.__getitem__, reverse=True):
        if excess <= 0:
            break
        excess -= copies[written]
        bared.add(written)
    return FORMATTING.sub(lambda tag: f"<{tag[2]}>" if tag[0] in bared else tag[0], html) if bared else html
