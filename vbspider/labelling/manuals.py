"""Documentation, which is kept whole: the model finds the text's frame, and only furniture is taken out of it.

A signature, a one-word heading or a table of links scores low by itself, yet a manual without it says something else.
"""

from __future__ import annotations

import re

import numpy as np

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import ANCHORED, PREFORMATTED
from vbspider.labelling.cards import find_cards
from vbspider.labelling.furniture import find_buttons, find_menus
from vbspider.labelling.looks import (
    LIKELY,
    NO_HEADING,
    POSSIBLE,
)
from vbspider.labelling.outline import Mask
from vbspider.labelling.reading import Reading

CORE = 0.85  # the share of the likely text that the frame holds at least
LEAST_MARKED = 0.06  # the share of a manual's passages that are code, terms or headings to be cited
SECTION_NUMBER = re.compile(r"(?:\d+|[A-Z])(?:\.\d+)+\.?\s")
IDENTIFIER = re.compile(r"\w::\w|\w\(\)|(?<![\w@/.#])[A-Za-z]\w*_[A-Za-z]")
CODE_TAGS = frozenset(["code", "tt", "kbd", "samp", "var"])
LONGEST_SIGNATURE = 200  # characters: an identifier in a longer passage is only mentioned
SHOWN = 0.3  # the score from which a page is taken to show a byline, a price or posters
ABOVE_HEADLINE, BELOW_HEADLINE = 6, 12  # passages, where a byline stands
MOST_IN_CARDS = 0.25  # the share of a manual's passages that may be in cards with a price or a picture
HEADLINE_SHARE = 1 / 3  # of the likely text, which a <main> around the headline must hold to be the frame
# Scores as main text, from which a passage above the chosen ones opens the manual, and one below continues it.
OPENS, CONTINUES = 0.3, 0.05
ANCHOR_SCORE, SHORTEST_ANCHOR = 0.8, 60  # a box with such a passage, of that many characters, is no menu


def _is_marked(passage: Passage) -> bool:
    element = passage.element
    return bool(
        passage.flags & PREFORMATTED
        or element.flags & ANCHORED
        or element.tag == "dt"
        or (element.tag[0] == "h" and SECTION_NUMBER.match(passage.text))
        or any(span.tag in CODE_TAGS for span in passage.spans)
        or (len(passage.text) < LONGEST_SIGNATURE and IDENTIFIER.search(passage.text))
    )


def shows_item_facts(reading: Reading) -> bool:
    """Whether the page has what its type promises and a manual has not: a byline, a price or posters."""

    def found(task: str) -> bool:
        return bool(reading.scores[task].max(initial=0) > SHOWN)

    if "authors" in reading.type.fields:
        # A manual may declare who built it and when, or say so at its foot, but not by its headline.
        near_headline = slice(max(reading.headline - ABOVE_HEADLINE, 0), reading.headline + BELOW_HEADLINE)
        return any(reading.per_passage(task)[near_headline].max() > SHOWN for task in ("authors", "publication_date"))
    if reading.type.posts_field:
        return found("post_date") or bool((reading.per_passage("post_author") * reading.user_links).max() > SHOWN)
    return reading.type.has_offer and found("price")


def is_manual(reading: Reading) -> bool:
    """Whether the text is written like a manual."""
    if shows_item_facts(reading):
        return False
    start, end = reading.body_bounds()
    text = [*reading.passages[start : end + 1], reading.passages[reading.headline]]
    if sum(map(_is_marked, text)) < LEAST_MARKED * len(text):
        return False
    # Teasers and products have terms too, in their lists of facts.
    cards = [card for card in find_cards(reading).cards if card.priced or card.pictured]
    return sum(card.last - card.first for card in cards if start <= card.first <= end) < len(text) * MOST_IN_CARDS


def _is_landmark(reading: Reading, group: int) -> bool:
    return bool(group) and not reading.outline.names[group].isdisjoint(("<main", "main"))


def _frame(reading: Reading, text: Mask, menus: Mask) -> tuple[int, int]:
    """The first passage of the manual, and the one after its last. `text` are those that surely belong to one."""
    outline, headline, size = reading.outline, reading.headline, reading.features["size"]
    headings = reading.features["heading"] < NO_HEADING
    mass = outline.totals(reading.body_scores * size * text)
    holders = np.flatnonzero(mass >= mass[0] * CORE)[::-1].tolist()
    # The text of a short page may weigh little more than a note in its sidebar.
    around_headline = [one for one in outline.holders(headline)[::-1].tolist() if mass[one] > mass[0] * HEADLINE_SHARE]
    landmark = next((group for group in (*holders, *around_headline) if _is_landmark(reading, group)), None)
    titled = next(group for group in holders if outline.first[group] <= headline < outline.last[group])
    bounds = titled if landmark is None else landmark
    start, end = int(outline.first[bounds]), int(outline.last[bounds])
    if not len(inside := start + np.flatnonzero(text[start:end])):
        return 0, 0
    first, last = int(inside[0]), int(inside[-1])
    box = next(group for group in outline.holders(last)[::-1].tolist() if outline.first[group] <= first)
    if not box:  # the text stands in the page's body, beside its footer
        outermost = outline.holders(last)[1:2]
        return min(headline, first), int(outline.last[outermost[0]]) if len(outermost) else last + 1
    if start <= headline < end and (landmark is not None or not menus[headline : outline.first[box]].any()):
        # The headline may be that of a later section.
        above = slice(outline.first[box if landmark is None else landmark], first)
        opens = np.flatnonzero((headings | (reading.body_scores > OPENS))[above] & ~menus[above])
        start = min(headline, first, *(above.start + opens[:1]))
    elif landmark is None:  # the headline is the site's banner
        start, end = outline.first[box], outline.last[box]
    rest = slice(outline.last[box], end)
    goes_on = bounds and (headings[rest] | (reading.body_scores[rest] > CONTINUES)).any()
    return start, end if goes_on else min(end, int(outline.last[box]))


def _beside_the_text(reading: Reading, chosen: Mask) -> Mask:
    """Boxes in a column of their own, such as a table of contents."""
    outline, features = reading.outline, reading.features
    left, right = features["left"], features["left"] + features["width"]
    column = chosen & ~np.isnan(left)
    if not column.any():
        return column
    apart = (right <= left[column].min()) | (left >= right[column].max())
    apart &= (features["in_table"] == 0) & ~outline.inside("<dl")
    count = outline.last - outline.first
    return outline.spread((outline.totals(apart * 1.0) == count) & (count > 2))


def whole_manual(reading: Reading, chosen: Mask) -> Mask:
    """Everything in the frame of the chosen passages, but for its furniture and its pictures' captions."""
    features, scores = reading.features, reading.body_scores
    anchors = (features["preformatted"] > 0) | (reading.outline.inside("<dd") & (scores > POSSIBLE))
    menus = find_menus(reading, anchors | ((scores > ANCHOR_SCORE) & (features["size"] > SHORTEST_ANCHOR)))
    doubtful = (np.arange(len(chosen)) < reading.headline) & (scores < LIKELY)
    start, end = _frame(reading, ((chosen & ~doubtful) | anchors) & ~menus, menus)
    kept = np.zeros(len(chosen), bool)
    kept[start:end] = ~menus[start:end]
    kept &= ~_beside_the_text(reading, chosen & kept) & ~find_buttons(reading, kept)
    kept &= features["in_figcaption"] * (features["picture_before"] + features["picture_after"]) == 0
    return kept if kept.any() else chosen
