"""The one finder of repeated records. Posts, cards, a listing's entries and the page type all start from it.

Boxes that a template made from the same lines are set alike: the same tag and class, in a parent of the same kind.
Each such set is a slot. Its boxes need not be siblings, since a grid has rows and a reply is nested.
"""

from __future__ import annotations

from functools import lru_cache

from vbspider.labelling.features import numbered
from vbspider.labelling.outline import Outline
from vbspider.labelling.table import Ints

# Class words that tell one record from the next, not records from other things.
STATE = frozenset(
    ["odd", "even", "alt", "bg", "first", "last", "has", "is", "new", "unread", "depth", "parent", "active"]
)


@lru_cache(maxsize=20_000)
def first_class(names: str) -> str:
    """Without its number, which is mostly the record's own."""
    classes = (name.rstrip("0123456789") for name in names.split())
    return next((name for name in classes if name not in STATE), "")


@lru_cache(maxsize=20_000)
def _first_word(words: frozenset[str]) -> str:
    """A class word if there is one, and else the tag."""
    return min(words - STATE, key=lambda word: (word[0] in "<@", word))


def find_slots(outline: Outline) -> Ints:
    """For each group of the outline, a number that it shares with the groups that are set alike."""
    boxes, names = outline.outermost, outline.names
    return numbered(
        [
            (
                box.tag,
                first_class(box.names),
                box.parent and box.parent.tag,
                boxes[parent].tag,
                _first_word(names[parent]),
            )
            for box, parent in zip(boxes, outline.parent.tolist(), strict=True)
        ]
    )
