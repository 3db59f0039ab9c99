"""A post's signature: the few lines at its end that a rule, a typed line or a class name sets apart."""

from __future__ import annotations

import re
from collections.abc import Sequence

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import AFTER_RULE, PREFORMATTED
from vbspider.labelling.reading import Reading

TYPED_RULE = re.compile(r"([-_=~*—–─＿·.])(?: ?\1){3,}|--")
MOST_LINES, LONGEST = 10, 600  # forums limit a signature to about this many lines and characters
BRIEF = 120  # characters: after "--", more is an afterthought
LONGEST_BLANK = 8  # underscores: more are the rule that forum software types above a signature
LONGEST_GREETING = 15  # characters: "Thanks!" recurs without being a signature


def _is_smaller(passage: Passage, text: Passage) -> bool:
    return bool(passage.font and text.font and passage.font.size < text.font.size)


def _opens_signature(reading: Reading, post: Sequence[Passage], place: int) -> bool:
    """Writers rule off their own afterthoughts too, but not in every post, and in the type of their text."""
    passage, features = post[place], reading.features
    at, recurs = passage.index, features["repeats"][passage.index] > 1
    if features["in_blockquote"][at] > features["in_blockquote"][post[place - 1].index]:
        return False
    if typed := TYPED_RULE.fullmatch(passage.text):
        if sum(one.text == passage.text for one in post) > 1:
            return False
        is_brief = sum(len(one.text) for one in post[place:]) < BRIEF
        return bool(recurs or (typed[1] == "_" and len(typed[0]) > LONGEST_BLANK) or (typed[0] == "--" and is_brief))
    if not recurs and not passage.flags & AFTER_RULE:
        return False
    is_smaller = _is_smaller(passage, max(post[:place], key=lambda one: len(one.text)))
    if passage.flags & AFTER_RULE:
        return bool(recurs or is_smaller)
    is_quoted = features["repeats"][post[place - 1].index] > 1  # then the text above it recurs too
    return bool(
        is_smaller and not is_quoted and features["font_ratio"][at] < 1 and len(passage.text) > LONGEST_GREETING
    )


def without_signature(reading: Reading, passages: Sequence[Passage]) -> list[Passage]:
    own, near = reading.bags["own"], reading.bags["near"]
    kept = [one for one in passages if "signature" not in own[one.index] and "signature" not in near[one.index]]
    end, length = len(kept), 0
    for place in range(len(kept) - 1, max(len(kept) - MOST_LINES - 1, 0), -1):
        length += len(kept[place].text)
        if length > LONGEST or kept[place].flags & PREFORMATTED:
            break
        if _opens_signature(reading, kept, place):
            end = place
    return kept[:end]
