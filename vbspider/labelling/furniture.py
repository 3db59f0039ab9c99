"""Positive evidence that a passage is furniture: a menu, a button, a byline, an offer, a strip of other products."""

from __future__ import annotations

import re
from functools import lru_cache

import numpy as np

from vbspider.labelling.cards import find_cards
from vbspider.labelling.cues import PARTS, pattern
from vbspider.labelling.looks import (
    LIKELY,
    NO_HEADING,
    POSSIBLE,
    REGULAR_WEIGHT,
    RULED_OUT,
    SURE,
)
from vbspider.labelling.outline import Mask
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Floats
from vbspider.labelling.text import tokens

FURNITURE_TAGS = frozenset(["<nav", "<aside", "<footer", "<header", "<form", "<dialog"])
ENTRY_TAGS = frozenset(["<tr", "<td", "<th", "<dl", "<dt", "<dd"])
OTHER_PARTS = PARTS["comment"] | PARTS["related"] | PARTS["promo"] | PARTS["bio"]
# In characters.
LONGEST_BUTTON = 40
LONGEST_BYLINE = 100
LONGEST_OFFER = 1500
LONGEST_ACTION = 200  # the line of an offer that holds its button

ALL_BUTTON = 0.8  # the share of a passage, which leaves room for an icon or a count
MOST_ENTRY_PASSAGES = 3  # in a row of a table or an entry of a list of terms
IS_FIELD = 0.4  # the score from which a line is taken to hold the authors or the date
# An offer's button is sought in the passages around those that speak of subscribing.
ABOVE_OFFER, BELOW_OFFER, MOST_OFFER_LINES = 3, 12, 100
OFFER = re.compile(pattern("furniture", "offer").pattern)  # a case-blind search is several times slower


def is_button_label(text: str) -> bool:
    """
    >>> [is_button_label(text) for text in ("Share · Copy link", "复制链接", "Copy the file")]
    [True, True, False]
    """
    return len(text) < LONGEST_BUTTON and bool(pattern("furniture", "button", r"(?:{}[ .…|·/:：]*)+").fullmatch(text))


def _is_tab(reading: Reading, at: int) -> bool:
    return any(
        not reading.bags[around][at].isdisjoint(("tab", "tabs", "tablist", "tabbed")) for around in ("own", "near")
    )


def find_buttons(reading: Reading, among: Mask) -> Mask:
    """Buttons, and the bars that hold them. "Copy" as a heading, a cell, a term or code is text."""
    features, found = reading.features, np.zeros(len(among), bool)
    may_be = (
        among
        & (features["size"] < LONGEST_BUTTON)
        & (features["heading"] == NO_HEADING)
        & (features["preformatted"] == 0)
    )
    for at in np.flatnonzero(may_be).tolist():
        passage = reading.passages[at]
        if features["button_share"][at] > 0:
            buttons = [passage.text[span.start : span.end] for span in passage.spans if span.tag == "button"]
            is_unlikely = features["button_share"][at] > ALL_BUTTON and reading.body_scores[at] < RULED_OUT
            found[at] = any(map(is_button_label, buttons)) or (is_unlikely and not _is_tab(reading, at))
        elif passage.element.tag not in ("td", "th", "dt", "dd") and is_button_label(passage.text):
            is_item = features["in_li"][at] and not features["link_share"][at]
            found[at] = not is_item and not any(span.tag == "code" for span in passage.spans)
    return found


@lru_cache(maxsize=5000)
def _furniture_words(names: frozenset[str]) -> frozenset[str]:
    return frozenset(filter(pattern("furniture", "menu").fullmatch, names)) | (names & OTHER_PARTS)


def _is_named_after_heading(reading: Reading, group: int, words: frozenset[str]) -> bool:
    """A section's id repeats its heading: one about cookies is no cookie notice."""
    first = int(reading.outline.first[group])
    is_titled = reading.features["heading"][first] < NO_HEADING or reading.passages[first].element.tag == "dt"
    return bool(is_titled) and words <= set(tokens(reading.passages[first].text))


def _is_menu(reading: Reading, group: int, likely: float, is_linked: bool) -> bool:
    """Whether a box with a furniture's tag or name is furniture. `likely` is its mean score as text."""
    outline, headline = reading.outline, reading.headline
    names, first, last = outline.names[group], outline.first[group], outline.last[group]
    words, tags = _furniture_words(names), names & FURNITURE_TAGS
    if first > headline and any(map(pattern("furniture", "contents").fullmatch, names)) and "sidebar" not in words:
        return False  # the text's own table of contents
    if first <= headline < last:
        return bool(tags) and is_linked  # a masthead, and not the text's own head
    if tags - {"<aside", "<header"}:
        return True
    if not tags and names & ENTRY_TAGS and last - first <= MOST_ENTRY_PASSAGES:
        return False  # an entry is named after what it describes
    if not tags and likely > RULED_OUT and _is_named_after_heading(reading, group, words):
        return False
    return is_linked or "navigation" in words or (bool(words) and likely < POSSIBLE)  # else a note or a footnote


def find_menus(reading: Reading, anchors: Mask) -> Mask:
    """What floats over the page, and the boxes whose tag or name says furniture, unless the model takes them for text.

    A box that holds one of the `anchors` is no furniture, whatever it is called.
    """
    outline, features = reading.outline, reading.features
    size = features["size"]
    sizes = outline.totals(size)
    linked = outline.totals(size * features["link_share"]) > sizes / 2
    likely = outline.totals(size * reading.body_scores) / (sizes + 1)
    found = (features["fixed"] > 0) & (reading.body_scores < LIKELY)
    for group in np.flatnonzero((outline.totals(anchors * 1.0) == 0) & (likely < LIKELY)).tolist():
        is_telling = _furniture_words(outline.names[group]) or outline.names[group] & FURNITURE_TAGS
        if is_telling and _is_menu(reading, group, likely[group], bool(linked[group])):
            found[outline.first[group] : outline.last[group]] = True
    return np.asarray(found)


def find_bylines(reading: Reading, chosen: Mask) -> Mask:
    """A line that opens or closes an article, and holds little but its authors or its date."""
    features, found = reading.features, np.zeros(len(chosen), bool)
    taken = np.flatnonzero(chosen)
    ends = [at for at in {*taken[:2].tolist(), *taken[-1:].tolist()} if features["size"][at] < LONGEST_BYLINE]
    if len(taken) > 1 and ends:
        signed, dated = (reading.per_passage(task)[ends] > IS_FIELD for task in ("authors", "publication_date"))
        is_label = (features["size"][ends] < LONGEST_BYLINE / 2) & (features["ends_sentence"][ends] == 0)
        found[ends] = (signed & dated) | ((signed | dated) & is_label)
    return found if (chosen & ~found).any() else ~chosen


def _speaks_of_offer(text: str) -> bool:
    return OFFER.search(text.lower()) is not None


def _asks_to_join(reading: Reading, at: int) -> bool:
    """A button or link that leads to a subscription or an account."""
    passage = reading.passages[at]
    return any(
        span.tag == "button"
        or pattern("furniture", "account").search(span.href)
        or (span.href and _speaks_of_offer(passage.text[span.start : span.end]))
        for span in passage.spans
    )


def _offer_around(reading: Reading, action: int, speaks: Floats, teaser: int) -> slice:
    """The largest box around the action that mostly speaks of subscribing, else the lines just above it that all do."""
    outline, features = reading.outline, reading.features
    for group in reversed(list(outline.outwards(action))):
        box = slice(outline.first[group], outline.last[group])
        size = features["size"][box]
        if box.start > teaser and speaks[box].sum() > 1 and size.sum() < min(LONGEST_OFFER, 2 * speaks[box] @ size):
            start = box.start
            while not speaks[start] and features["heading"][start] == NO_HEADING:
                start += 1  # the teaser's end may fade out inside the offer's box
            return slice(start, box.stop)
    start = action
    while start - 1 > teaser and speaks[start - 1]:
        start -= 1
    if not speaks[action] or start == action or features["prose"][teaser:start].sum() > LONGEST_OFFER:
        return slice(0, 0)
    return slice(start - (start - 1 > teaser and features["heading"][start - 1] < NO_HEADING), action + 1)


def find_offers(reading: Reading, chosen: Mask) -> Mask:
    """A subscription offer at the end of a text: it speaks of subscribing throughout, and has a way to do so."""
    size, passages, found = reading.features["size"], reading.passages, np.zeros(len(chosen), bool)
    taken = np.flatnonzero(chosen)
    tail = taken[np.cumsum(size[taken][::-1])[::-1] < LONGEST_OFFER].tolist()
    says = [at for at in tail if at > max(reading.headline, taken[0]) and _speaks_of_offer(passages[at].text)]
    if not says:
        return found
    near = range(
        max(says[0] - ABOVE_OFFER, reading.headline + 1),
        min(says[-1] + BELOW_OFFER, says[0] + MOST_OFFER_LINES, len(chosen)),
    )
    speaks = np.zeros(len(chosen), np.float32)
    speaks[near] = [_speaks_of_offer(passages[at].text) for at in near]
    for at in near:
        if size[at] < LONGEST_ACTION and _asks_to_join(reading, at):
            found[_offer_around(reading, at, speaks, int(taken[0]))] = True
    # A report about subscriptions uses the same words, from its headline on.
    if found.any() and _speaks_of_offer(passages[reading.headline].text):
        found &= reading.body_scores < SURE
    return found


def find_other_products(reading: Reading, chosen: Mask) -> Mask:
    """The strips of other products on a product's page, with their captions."""
    features, cards, found = reading.features, find_cards(reading).cards, np.zeros(len(chosen), bool)
    priced, captioned = {card.strip for card in cards if card.priced}, set()
    for card in (card for card in cards if card.strip in priced):
        above = card.first - 1
        stands_out = features["heading"][above] < NO_HEADING or features["font_weight"][above] > REGULAR_WEIGHT
        has_caption = card.strip not in captioned and above > reading.headline and stands_out
        found[above if has_caption else card.first : card.last] = True
        captioned.add(card.strip)
    return found
